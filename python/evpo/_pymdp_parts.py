"""Gathers the parts of a pymdp model from bare arrays, labelled arrays or an agent."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ._native import EvpoError

Links = Sequence[Sequence[int]]


@dataclass
class Parts:
    """pymdp's arrays, and how they are linked. `None` leaves a part to pymdp's default."""

    A: list[Any]
    B: list[Any]
    C: list[Any]
    D: list[Any] | None
    A_dependencies: Links | None
    B_dependencies: Links | None
    B_action_dependencies: Links | None
    num_controls: Sequence[int] | None
    allowed: set[tuple[int, ...]] | None = None
    """The steps that an agent's policies take, each with a control for every factor."""


def of_whole(whole: Any) -> Parts:
    """From an agent of either API, or from what `compile_model` returns."""
    if not all(hasattr(whole, name) for name in "ABCD"):
        raise TypeError("give a pymdp Agent, or else A, B and C")
    A, B, C, D = (list(getattr(whole, name)) for name in "ABCD")
    if not hasattr(whole, "policies"):
        return unlabelled(Parts(A, B, C, D, None, None, whole.B_action_dependencies, whole.num_controls))
    if not hasattr(whole, "A_dependencies"):
        # Versions of the legacy API that lack these lists have only the default links.
        reads, parents = getattr(whole, "A_factor_list", None), getattr(whole, "B_factor_list", None)
        return Parts(A, B, C, D, reads, parents, None, None, _steps(whole.policies))
    A, B, C = _unbatched("A", A), _unbatched("B", B), _unbatched("C", C)
    # An agent that was given its policies leaves them to say which controls go together.
    drivers, counts = (whole.B_action_dependencies, whole.num_controls_multi) if whole.action_maps else (None, None)
    steps = _steps(getattr(whole.policies, "policy_arr", whole.policies))
    return Parts(A, B, C, _unbatched("D", D), whole.A_dependencies, whole.B_dependencies, drivers, counts, steps)


def _unbatched(letter: str, arrays: list[Any]) -> list[Any]:
    """Each array as a batch of one. An agent leaves some vectors without the batch axis."""
    for at, array in enumerate(arrays):
        if array.ndim > 1 and (array[1:] != array[:1]).any():
            raise EvpoError(
                f"`{letter}[{at}]` differs across the agent's batch\nhelp: give the arrays of one member of the batch"
            )
    return [array[:1] if array.ndim > 1 else array for array in arrays]


def _steps(policies: Any) -> set[tuple[int, ...]]:
    """The steps in `policies`. A POMDP allows any action after any other, so they must hold every sequence."""
    listed = policies.tolist() if hasattr(policies, "tolist") else [policy.tolist() for policy in policies]
    sequences = {tuple(tuple(map(int, step)) for step in policy) for policy in listed}
    steps = {step for sequence in sequences for step in sequence}
    lengths = {len(sequence) for sequence in sequences}
    if len(lengths) != 1 or len(sequences) != len(steps) ** max(lengths):
        raise EvpoError(
            "the agent's `policies` leave out some sequences of its actions, which a POMDP cannot do\n"
            "help: give its arrays and dependencies in place of the agent, to allow every sequence"
        )
    return steps


def unlabelled(parts: Parts) -> Parts:
    """With each `Distribution` replaced by its array, and the dependencies that their labels state."""
    if all(map(_is_labelled, parts.B)):
        factors = [next(iter(move.event)) for move in parts.B]
        if parts.B_dependencies is None:
            parents = [[factors.index(axis) for axis in move.batch if axis in factors] for move in parts.B]
            parts = replace(parts, B_dependencies=parents)
        if parts.A_dependencies is None and all(map(_is_labelled, parts.A)):
            if unknown := [axis for sense in parts.A for axis in sense.batch if axis not in factors]:
                raise EvpoError(f"`A` depends on `{unknown[0]}`, which is not a factor of `B`")
            parts = replace(parts, A_dependencies=[[factors.index(axis) for axis in sense.batch] for sense in parts.A])
        if parts.B_action_dependencies is None:
            _refuse_shared_controls(parts.B, factors)
    D = None if parts.D is None else _arrays(parts.D)
    return replace(parts, A=_arrays(parts.A), B=_arrays(parts.B), C=_arrays(parts.C), D=D)


def _refuse_shared_controls(B: list[Any], factors: list[str]) -> None:
    """By its label such a control is one, but pymdp makes it two unless it is told otherwise."""
    controls = [axis for move in B for axis, values in move.batch.items() if axis not in factors and len(values) > 1]
    if shared := [control for control in controls if controls.count(control) > 1]:
        raise EvpoError(
            f"several factors of `B` name the control `{shared[0]}`\n"
            "help: give B_action_dependencies, or the whole compiled model"
        )


def _is_labelled(array: Any) -> bool:
    return hasattr(array, "event") and hasattr(array, "batch")


def _arrays(given: Iterable[Any]) -> list[Any]:
    return [array.data if _is_labelled(array) else array for array in given]
