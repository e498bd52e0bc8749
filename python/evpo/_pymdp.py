"""Models from pymdp's A, B, C and D."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import product
from math import prod
from typing import Any

from ._native import EvpoError, Model, build, fraction
from ._reading import read_array
from ._tables import Number, Sparse, Tables

_MOST = 1_000_000
_Column = list[tuple[int, Fraction]]


class _Factor:
    """One of pymdp's arrays: for each value of its later axes, a sparse column over its first."""

    def __init__(self, name: str, array: Any, axes: int) -> None:
        shape, entries = read_array(name, array)
        positions = entries.positions
        # An Agent's arrays have a batch axis in front.
        if len(shape) == axes + 1 and shape[0] == 1:
            shape, positions = shape[1:], positions[1:]
        if len(shape) != axes:
            raise EvpoError(
                f"`{name}` has the shape {shape}, where {axes} axes are expected\n"
                "help: give A_dependencies and B_dependencies; batches and preferences that vary in time are not read"
            )
        self.name, self.shape = name, shape
        self.columns: dict[tuple[int, ...], _Column] = defaultdict(list)
        for (first, *rest), number in zip(zip(*positions, strict=True), entries.numbers, strict=True):
            self.columns[tuple(rest)].append((first, fraction(name, number, entries.single)))

    def check(self, *shape: int) -> None:
        if self.shape[: len(shape)] != shape:
            raise EvpoError(f"`{self.name}` has the shape {self.shape}, which should begin {shape}")


def from_pymdp(
    A: Sequence[Any],
    B: Sequence[Any],
    C: Sequence[Any],
    D: Sequence[Any] | None = None,
    *,
    A_dependencies: Sequence[Sequence[int]] | None = None,
    B_dependencies: Sequence[Sequence[int]] | None = None,
    discount: Number = 1,
    name: str = "pymdp model",
    strict: bool = False,
) -> Model:
    """Builds the joint model of pymdp's factors and modalities. pymdp's policy length is the horizon.

    The reward is the expected preference C of the observation that follows. States, actions and observations are
    named by their indices, as in "3-0". A factor with only one control has no part in an action's name.
    """
    factors = range(len(B))
    reads = A_dependencies or [factors] * len(A)
    parents = B_dependencies or [[factor] for factor in factors]
    if not len(A) == len(C) == len(reads) or not len(B) == len(parents) == len(B if D is None else D):
        raise EvpoError("give one A and one C for each modality, and one B and one D for each factor")
    if any(factor not in factors for group in (*reads, *parents) for factor in group):
        raise EvpoError(f"a dependency is not one of the {len(B)} factors")
    senses = [_Factor(f"A[{m}]", A[m], 1 + len(reads[m])) for m in range(len(A))]
    moves = [_Factor(f"B[{f}]", B[f], 2 + len(parents[f])) for f in factors]
    likes = [_Factor(f"C[{m}]", C[m], 1) for m in range(len(C))]
    priors = [] if D is None else [_Factor(f"D[{f}]", D[f], 1) for f in factors]
    sizes, controls = [move.shape[0] for move in moves], [move.shape[-1] for move in moves]
    outcomes = [sense.shape[0] for sense in senses]
    for table, group in zip(senses + moves, (*reads, *parents), strict=True):
        table.check(table.shape[0], *(sizes[factor] for factor in group))
    for table, size in zip(likes + priors, outcomes + sizes, strict=False):
        table.check(size)
    if max(prod(sizes) * prod(controls), prod(outcomes)) > _MOST:
        raise EvpoError(f"the joint model is past the limit of {_MOST} (state, action) pairs, or of observations")

    states, actions, observations = (list(product(*map(range, each))) for each in (sizes, controls, outcomes))
    transitions = (
        (s, a, *entry)
        for (s, state), (a, action) in product(enumerate(states), enumerate(actions))
        for entry in _joint((moves[f], (*(state[p] for p in parents[f]), action[f])) for f in factors)
    )
    sights = (_joint((sense, tuple(state[f] for f in reads[m])) for m, sense in enumerate(senses)) for state in states)
    emissions = ((a, s, *entry) for s, column in enumerate(sights) for a in range(len(actions)) for entry in column)
    worth = [dict(like.columns[()]) for like in likes]
    rewards = ((o, sum(worth[m].get(at, 0) for m, at in enumerate(seen))) for o, seen in enumerate(observations))
    return build(
        Tables(
            name,
            [_label(state) for state in states],
            [_label(u for u, count in zip(action, controls, strict=True) if count > 1) for action in actions],
            [_label(seen) for seen in observations],
            Sparse.of(3, transitions),
            Sparse.of(3, emissions),
            Sparse.of(1, rewards),
            Sparse.of(1, _joint((prior, ()) for prior in priors)) if priors else None,
            discount,
            strict=strict,
        )
    )


def _joint(parts: Iterable[tuple[_Factor, tuple[int, ...]]]) -> _Column:
    """The product of one column from each factor, with the last changing fastest."""
    joint = [(0, Fraction(1))]
    for factor, where in parts:
        size, column = factor.shape[0], factor.columns[where]
        joint = [(at * size + index, p if q == 1 else p * q) for at, p in joint for index, q in column]
    return joint


def _label(indices: Iterable[int]) -> str:
    return "-".join(map(str, indices)) or "0"
