"""Seeded `.pomdp` models of varied shape, which no solver was tuned on."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

# Probabilities are whole numbers of these parts, so that every row sums to exactly 1 in decimals.
PARTS = 10_000
MOVES = [(0, 1), (1, 0), (0, -1), (-1, 0)]


def preamble(discount: float, states: int, actions: int, observations: int) -> str:
    return f"discount: {discount}\nvalues: reward\nstates: {states}\nactions: {actions}\nobservations: {observations}"


def cells(head: str, parts: Counter[int]) -> Iterator[str]:
    return (f"{head} : {column} {part / PARTS:.4f}" for column, part in sorted(parts.items()))


def shares(chance: random.Random, columns: Sequence[int]) -> Counter[int]:
    """A random distribution in which each of `columns` is possible."""
    cuts = [0, *sorted(chance.sample(range(1, PARTS), len(columns) - 1)), PARTS]
    return Counter({column: cuts[at + 1] - cuts[at] for at, column in enumerate(columns)})


@dataclass(frozen=True)
class Unstructured:
    """Each row has a given number of entries, in random columns."""

    discount: float
    states: int
    actions: int
    observations: int
    successors: int
    readings: int

    def lines(self, chance: random.Random) -> Iterator[str]:
        yield preamble(self.discount, self.states, self.actions, self.observations)
        yield "start: uniform"
        for action in range(self.actions):
            for state in range(self.states):
                successors = chance.sample(range(self.states), self.successors)
                readings = chance.sample(range(self.observations), self.readings)
                yield from cells(f"T: {action} : {state}", shares(chance, successors))
                yield from cells(f"O: {action} : {state}", shares(chance, readings))
                yield f"R: {action} : {state} : * : * {chance.randint(-10, 10)}"


@dataclass(frozen=True)
class Grid:
    """A robot slips about a grid, and senses its cell's colour. The goal pays and restarts it; pits cost."""

    discount: float
    width: int
    height: int
    colours: int
    # The chances of going the way meant, and of seeing the true colour.
    grip: float
    accuracy: float

    def moved(self, state: int, move: int) -> int:
        x, y = state % self.width + MOVES[move % 4][0], state // self.width + MOVES[move % 4][1]
        return y * self.width + x if 0 <= x < self.width and 0 <= y < self.height else state

    def lines(self, chance: random.Random) -> Iterator[str]:
        states = self.width * self.height
        goal, *pits = chance.sample(range(states), 1 + states // 10)
        slip, error = round((1 - self.grip) * PARTS / 2), round((1 - self.accuracy) * PARTS)
        yield preamble(self.discount, states, len(MOVES), self.colours)
        yield "start: uniform"
        for state in range(states):
            for action in range(len(MOVES)):
                reached: Counter[int] = Counter()
                for turn, part in [(0, PARTS - 2 * slip), (1, slip), (-1, slip)]:
                    reached[self.moved(state, action + turn)] += part
                yield from cells(f"T: {action} : {state}", shares(chance, range(states)) if state == goal else +reached)
            true, false = chance.sample(range(self.colours), 2)
            yield from cells(f"O: * : {state}", +Counter({true: PARTS - error, false: error}))
        yield f"R: * : {goal} : * : * 10"
        yield from (f"R: * : {pit} : * : * -5" for pit in pits)


SHAPES: dict[str, Unstructured | Grid] = {
    "seeded-dense-small": Unstructured(0.95, 8, 3, 3, successors=8, readings=3),
    "seeded-dense-large": Unstructured(0.95, 60, 4, 6, successors=60, readings=6),
    "seeded-dense-many-observations": Unstructured(0.9, 20, 3, 60, successors=20, readings=60),
    "seeded-sparse-small": Unstructured(0.99, 12, 3, 3, successors=2, readings=2),
    "seeded-sparse-large": Unstructured(0.95, 500, 4, 10, successors=3, readings=2),
    "seeded-sparse-few-observations": Unstructured(0.95, 40, 4, 2, successors=2, readings=2),
    "seeded-sparse-many-observations": Unstructured(0.95, 100, 4, 50, successors=4, readings=5),
    "seeded-many-actions": Unstructured(0.95, 20, 25, 4, successors=3, readings=3),
    "seeded-deterministic": Unstructured(0.98, 80, 3, 4, successors=1, readings=2),
    "seeded-grid-small": Grid(0.95, 5, 5, colours=2, grip=0.8, accuracy=0.9),
    "seeded-grid-large": Grid(0.98, 15, 15, colours=12, grip=0.9, accuracy=0.8),
    "seeded-corridor": Grid(0.99, 30, 2, colours=3, grip=0.7, accuracy=1),
}


def pomdp(name: str) -> str:
    return "".join(f"{line}\n" for line in SHAPES[name].lines(random.Random(name)))
