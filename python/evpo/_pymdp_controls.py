"""Which of pymdp's controls drive which factors, and the actions that they make."""

from collections.abc import Sequence
from itertools import combinations, product
from math import gcd, prod

from ._native import EvpoError
from ._pymdp_factor import Factor, ravel
from ._pymdp_parts import Links


class Controls:
    """Leaves each factor of B with one last axis for all of its controls, as an agent does."""

    def __init__(self, moves: list[Factor], parents: Links, drivers: Links | None, counts: Sequence[int] | None):
        self.drivers = [[factor] for factor in range(len(moves))] if drivers is None else drivers
        named = [control for group in self.drivers for control in group]
        controls = range(max(named, default=-1) + 1 if counts is None else len(counts))
        if len(self.drivers) != len(moves) or any(control not in controls for control in named):
            raise EvpoError(f"B_action_dependencies must list, for each factor, some of the {len(controls)} controls")
        known = {} if counts is None else dict(enumerate(counts))
        for move, states, group in zip(moves, parents, self.drivers, strict=True):
            _merge_controls(move, 1 + len(states), group, known)
        self.counts = [known.get(control, 1) for control in controls]

    def actions(self, allowed: set[tuple[int, ...]] | None) -> dict[tuple[int, ...], tuple[int, ...]]:
        """For each value of the controls that is `allowed`, the position on every factor's last axis."""
        actions = {values: self._step(values) for values in product(*map(range, self.counts))}
        if allowed is None:
            return actions
        if unknown := allowed - set(actions.values()):
            raise EvpoError(f"the agent's `policies` take the step {min(unknown)}, which `B` does not have")
        return {values: step for values, step in actions.items() if step in allowed}

    def _step(self, values: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(ravel([values[c] for c in group], [self.counts[c] for c in group]) for group in self.drivers)


def refuse_possible_sharing(moves: list[Factor]) -> None:
    """Arrays with a batch axis come out of an agent, which leaves no trace in them of which controls they share."""
    for one, other in combinations(moves, 2):
        if one.was_batched and gcd(one.shape[-1], other.shape[-1]) > 1:
            raise EvpoError(
                f"`{one.name}` and `{other.name}` come from an agent, and may or may not share a control\n"
                "help: give the whole Agent, or its B_action_dependencies; [[0], [1]] gives two factors a control each"
            )


def _merge_controls(move: Factor, state_axes: int, group: Sequence[int], counts: dict[int, int]) -> None:
    """`move` has an axis for each control in `group`, or already one for all. It supplies any missing `counts`."""
    if all(control in counts for control in group):
        is_merged = move.has_axes(state_axes + 1) and move.shape[-1] == prod(counts[control] for control in group)
        if is_merged:
            move.with_axes(state_axes + 1)
            return
    sizes = move.with_axes(state_axes + len(group)).shape[state_axes:]
    for control, size in zip(group, sizes, strict=True):
        if counts.setdefault(control, size) != size:
            raise EvpoError(
                f"`{move.name}` gives control {control} {size} values, but it has {counts[control]}\n"
                "help: give the whole Agent, or check B_action_dependencies and num_controls"
            )
    move.merge_last_axes(len(group))
