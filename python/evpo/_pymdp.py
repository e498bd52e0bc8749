"""Models from pymdp."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import product
from math import prod
from typing import Any

from ._native import EvpoError, Model, NumberReader, build
from ._pymdp_controls import Controls, refuse_possible_sharing
from ._pymdp_factor import Column, Factor
from ._pymdp_parts import Links, Parts, of_whole, unlabelled
from ._tables import Number, Sparse, Tables

_MOST = 1_000_000


def from_pymdp(
    A: Any,
    B: Iterable[Any] | None = None,
    C: Iterable[Any] | None = None,
    D: Iterable[Any] | None = None,
    *,
    A_dependencies: Links | None = None,
    B_dependencies: Links | None = None,
    B_action_dependencies: Links | None = None,
    num_controls: Sequence[int] | None = None,
    discount: Number = 1,
    name: str = "pymdp model",
    strict: bool = False,
) -> Model:
    """Builds the joint model of pymdp's factors and modalities. pymdp's policy length is the horizon.

    Give an `Agent` alone, or A, B, C and D with the keywords that an `Agent` would need. Without
    `B_action_dependencies`, each factor has a control of its own. An agent's own B is refused without them if its
    factors could share one.

    The reward is the expected preference C of the observation that follows. States, actions and observations are
    named by their indices, as in "3-0". A control with only one value has no part in an action's name.
    """
    links = A_dependencies, B_dependencies, B_action_dependencies, num_controls
    if B is not None and C is not None:
        parts = unlabelled(Parts(list(A), list(B), list(C), None if D is None else list(D), *links))
    elif all(part is None for part in (B, C, D, *links)):
        parts = of_whole(A)
    else:
        raise TypeError("give a pymdp Agent without arrays or dependencies, or else A, B and C")
    return build(_tables(parts, name, discount, strict))


def _tables(parts: Parts, name: str, discount: Number, strict: bool) -> Tables:
    A, B, C, D = parts.A, parts.B, parts.C, parts.D
    factors = range(len(B))
    reads = parts.A_dependencies or [factors] * len(A)
    parents = parts.B_dependencies or [[factor] for factor in factors]
    if not len(A) == len(C) == len(reads) or not len(B) == len(parents) == len(B if D is None else D):
        raise EvpoError("give one A and one C for each modality, and one B and one D for each factor")
    if any(factor not in factors for group in (*reads, *parents) for factor in group):
        raise EvpoError(f"a dependency is not one of the {len(B)} factors")
    reader = NumberReader(strict)
    senses = [Factor(f"A[{m}]", A[m], reader).with_axes(1 + len(reads[m])) for m in range(len(A))]
    moves = [Factor(f"B[{f}]", B[f], reader) for f in factors]
    controls = Controls(moves, parents, parts.B_action_dependencies, parts.num_controls)
    if parts.B_action_dependencies is None and parts.allowed is None:
        refuse_possible_sharing(moves)
    likes = [Factor(f"C[{m}]", C[m], reader).with_axes(1) for m in range(len(C))]
    priors = [] if D is None else [Factor(f"D[{f}]", D[f], reader).with_axes(1) for f in factors]
    sizes, outcomes = [move.shape[0] for move in moves], [sense.shape[0] for sense in senses]
    for table, group in zip(senses + moves, (*reads, *parents), strict=True):
        table.check_shape(table.shape[0], *(sizes[factor] for factor in group))
    for table, size in zip(likes + priors, outcomes + sizes, strict=False):
        table.check_shape(size)
    if max(prod(sizes) * prod(controls.counts), prod(outcomes)) > _MOST:
        raise EvpoError(f"the joint model is past the limit of {_MOST} (state, action) pairs, or of observations")
    for table in senses + moves + priors:
        table.check_distributions(strict)

    states, observations = (list(product(*map(range, each))) for each in (sizes, outcomes))
    actions = controls.actions(parts.allowed)
    transitions = (
        (s, a, *entry)
        for (s, state), (a, step) in product(enumerate(states), enumerate(actions.values()))
        for entry in _joint((moves[f], (*(state[p] for p in parents[f]), step[f])) for f in factors)
    )
    sights = (_joint((sense, tuple(state[f] for f in reads[m])) for m, sense in enumerate(senses)) for state in states)
    emissions = ((a, s, *entry) for s, column in enumerate(sights) for a in range(len(actions)) for entry in column)
    worth = [dict(like.columns[()]) for like in likes]
    rewards = ((o, sum(worth[m].get(at, 0) for m, at in enumerate(seen))) for o, seen in enumerate(observations))
    return Tables(
        name,
        [_label(state) for state in states],
        [_label(u for u, count in zip(action, controls.counts, strict=True) if count > 1) for action in actions],
        [_label(seen) for seen in observations],
        Sparse.of(3, transitions),
        Sparse.of(3, emissions),
        Sparse.of(1, rewards),
        Sparse.of(1, _joint((prior, ()) for prior in priors)) if priors else None,
        discount,
        strict=strict,
        reader=reader,
    )


def _joint(parts: Iterable[tuple[Factor, tuple[int, ...]]]) -> Column:
    """The product of one column from each factor, with the last changing fastest."""
    joint = [(0, Fraction(1))]
    for factor, where in parts:
        size, column = factor.shape[0], factor.columns[where]
        joint = [(at * size + index, p if q == 1 else p * q) for at, p in joint for index, q in column]
    return joint


def _label(indices: Iterable[int]) -> str:
    return "-".join(map(str, indices)) or "0"
