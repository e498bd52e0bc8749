"""Writes Smith and Simmons's RockSample(n, k) as POMDPX, with the robot fully observed.

A robot on an n × n grid earns 10 for sampling a good rock, loses 10 for a bad one, and earns 10 for leaving to the
east. Any other move off the grid, or a sample where there is no rock, costs 100 and ends the episode too.
"""

import argparse
import math
import random
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import product

Cell = tuple[int, int]

# The positions that published results use.
USUAL_ROCKS: dict[tuple[int, int], list[Cell]] = {
    (7, 8): [(2, 0), (0, 1), (3, 1), (6, 3), (2, 4), (3, 4), (5, 5), (1, 6)],
    (11, 11): [(0, 3), (0, 7), (1, 8), (2, 4), (3, 3), (3, 8), (4, 3), (5, 8), (6, 1), (9, 3), (9, 9)],
}
MOVES = {"north": (0, 1), "east": (1, 0), "south": (0, -1), "west": (-1, 0)}
# The distance at which the sensor has lost half of its edge over a coin.
HALF_EFFICIENCY = 20
END = "end"

# An instance, and its numbers.
Entry = tuple[str, object]


def name(cell: Cell) -> str:
    return f"x{cell[0]}y{cell[1]}"


def table(variable: str, parents: str, entries: Iterable[Entry], is_reward: bool = False) -> str:
    element, numbers = ("Func", "ValueTable") if is_reward else ("CondProb", "ProbTable")
    lines = [f'<{element}><Var>{variable}</Var><Parent>{parents}</Parent><Parameter type="TBL">']
    lines += [f"<Entry><Instance>{at}</Instance><{numbers}>{values}</{numbers}></Entry>" for at, values in entries]
    return "\n".join([*lines, f"</Parameter></{element}>"])


@dataclass(frozen=True)
class World:
    size: int
    rocks: list[Cell]

    def cells(self) -> list[Cell]:
        return [(x, y) for x in range(self.size) for y in range(self.size)]

    def only(self, rock: int | None = None) -> str:
        """The part of an instance that enumerates one rock and ignores the others."""
        return " ".join("-" if other == rock else "*" for other in range(len(self.rocks)))

    def moved(self, cell: Cell, move: str) -> str:
        x, y = cell[0] + MOVES[move][0], cell[1] + MOVES[move][1]
        return name((x, y)) if 0 <= x < self.size and 0 <= y < self.size else END

    def variables(self) -> Iterator[str]:
        def values(names: Iterable[str]) -> str:
            return f"<ValueEnum>{' '.join(names)}</ValueEnum>"

        def state(variable: str, names: Iterable[str], is_seen: str) -> str:
            attributes = f'vnamePrev="{variable}" vnameCurr="next_{variable}" fullyObs="{is_seen}"'
            return f"<StateVar {attributes}>{values(names)}</StateVar>"

        rocks = range(len(self.rocks))
        yield state("robot", [*map(name, self.cells()), END], "true")
        yield from (state(f"rock{rock}", ["bad", "good"], "false") for rock in rocks)
        yield f'<ObsVar vname="reading">{values(["good", "bad"])}</ObsVar>'
        actions = [*MOVES, *(f"check{rock}" for rock in rocks), "sample"]
        yield f'<ActionVar vname="action">{values(actions)}</ActionVar>'
        yield '<RewardVar vname="reward"/>'

    def start(self) -> Iterator[str]:
        yield table("robot", "null", [(name((0, self.size // 2)), 1)])
        yield from (table(f"rock{rock}", "null", [("-", "0.5 0.5")]) for rock in range(len(self.rocks)))

    def transitions(self) -> Iterator[str]:
        def robot() -> Iterator[Entry]:
            for cell in self.cells():
                here = name(cell)
                yield from ((f"{move} {here} {self.moved(cell, move)}", 1) for move in MOVES)
                yield from ((f"check{rock} {here} {here}", 1) for rock in range(len(self.rocks)))
                yield f"sample {here} {here if cell in self.rocks else END}", 1
            yield f"* {END} {END}", 1

        yield table("next_robot", "action robot", robot())
        for rock, cell in enumerate(self.rocks):
            entries = [("* * - -", "1 0 0 1"), (f"sample {name(cell)} * -", "1 0")]
            yield table(f"next_rock{rock}", f"action robot rock{rock}", entries)

    def readings(self) -> Iterator[Entry]:
        yield f"* * {self.only()} -", "1 0"
        for (rock, place), cell in product(enumerate(self.rocks), self.cells()):
            right = round((1 + 2 ** (-math.dist(cell, place) / HALF_EFFICIENCY)) / 2, 6)
            yield f"check{rock} {name(cell)} {self.only(rock)} -", f"{1 - right:.6f} {right} {right} {1 - right:.6f}"

    def rewards(self) -> Iterator[Entry]:
        for cell in self.cells():
            for move in MOVES:
                if self.moved(cell, move) == END:
                    yield f"{move} {name(cell)} {self.only()}", 10 if move == "east" else -100
            rock = self.rocks.index(cell) if cell in self.rocks else None
            yield f"sample {name(cell)} {self.only(rock)}", -100 if rock is None else "-10 10"


def pomdpx(size: int, count: int) -> str:
    """The model. A size that has no usual rocks gets seeded ones."""
    rocks = USUAL_ROCKS.get((size, count)) or random.Random(0).sample(World(size, []).cells(), count)
    world = World(size, rocks)
    before, after = (" ".join(f"{prefix}rock{rock}" for rock in range(count)) for prefix in ("", "next_"))
    sections: dict[str, Iterable[str]] = {
        "Description": [f"RockSample({size}, {count}), with rocks at {' '.join(map(name, rocks))}"],
        "Discount": ["0.95"],
        "Variable": world.variables(),
        "InitialStateBelief": world.start(),
        "StateTransitionFunction": world.transitions(),
        "ObsFunction": [table("reading", f"action next_robot {after}", world.readings())],
        "RewardFunction": [table("reward", f"action robot {before}", world.rewards(), is_reward=True)],
    }
    lines = ['<?xml version="1.0" encoding="UTF-8"?>', '<pomdpx version="1.0">']
    for section, parts in sections.items():
        lines += [f"<{section}>", *parts, f"</{section}>"]
    return "\n".join([*lines, "</pomdpx>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("n", type=int, help="the side of the grid")
    parser.add_argument("k", type=int, help="the number of rocks")
    arguments = parser.parse_args()
    if arguments.n < 1 or not 1 <= arguments.k <= arguments.n**2:
        parser.error("n must be positive, and k between 1 and n²")
    print(pomdpx(arguments.n, arguments.k), end="")


if __name__ == "__main__":
    main()
