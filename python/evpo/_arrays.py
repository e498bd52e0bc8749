"""Models from nested lists, NumPy arrays or sparse arrays whose axes are named."""

from collections.abc import Iterable
from itertools import chain, repeat
from typing import Any

from ._native import EvpoError, Model, build
from ._reading import read_array
from ._tables import Number, Sparse, Tables, pack

_KINDS = {"state": "states", "next_state": "states", "action": "actions", "observation": "observations"}


def from_arrays(
    *,
    transitions: Any,
    transition_axes: str,
    emissions: Any,
    emission_axes: str,
    rewards: Any,
    reward_axes: str,
    start: Any = None,
    discount: Number = 1,
    costs: bool = False,
    states: Iterable[object] | None = None,
    actions: Iterable[object] | None = None,
    observations: Iterable[object] | None = None,
    name: str = "model",
    strict: bool = False,
) -> Model:
    """Builds a model from T, Z and R. Each `*_axes` names its array's axes in order, as "action, state, next_state".

    Transitions have the axes `state`, `action` and `next_state`. Emissions have `next_state`, `observation` and
    perhaps `action`. Rewards have any of `state`, `action` and `next_state`. The start is uniform unless given, and
    items without names are numbered. A float is its shortest decimal, and rounded rows are repaired unless `strict`.
    """
    given = {"states": states, "actions": actions, "observations": observations}
    names = {kind: [str(item) for item in items] for kind, items in given.items() if items is not None}
    steps = ["state", "action", "next_state"]
    moves = _read("transitions", transitions, transition_axes, steps, [], names)
    sights = _read("emissions", emissions, emission_axes, ["next_state", "observation"], ["action"], names)
    payoffs = _read("rewards", rewards, reward_axes, [], steps, names)
    return build(
        Tables(
            name,
            names["states"],
            names["actions"],
            names["observations"],
            _arrange(*moves, steps, names),
            _arrange(*sights, ["action", "next_state", "observation"], names),
            _arrange(*payoffs, steps if "next_state" in payoffs[0] else steps[:2], names),
            None if start is None else _read("start", start, "state", ["state"], [], names)[1],
            discount,
            costs,
            strict,
        )
    )


def _read(
    name: str, array: Any, spelt: str, required: list[str], optional: list[str], names: dict[str, list[str]]
) -> tuple[list[str], Sparse]:
    """An array's axes and entries. Its sizes must agree with `names`, and supply those that are missing."""
    axes = spelt.replace(",", " ").split()
    if len(set(axes)) < len(axes) or not set(required) <= set(axes) <= {*required, *optional}:
        wanted = ", ".join(required + [f"perhaps {axis}" for axis in optional])
        raise EvpoError(f"`{name}` cannot have the axes {spelt!r}\nhelp: name these in the array's order: {wanted}")
    shape, entries = read_array(name, array)
    if len(shape) != len(axes):
        raise EvpoError(f"`{name}` has the shape {shape}, which does not fit the axes {spelt!r}")
    for axis, size in zip(axes, shape, strict=True):
        kind = _KINDS[axis]
        if len(names.setdefault(kind, [str(position) for position in range(size)])) != size:
            raise EvpoError(f"the `{axis}` axis of `{name}` has length {size}, but there are {len(names[kind])} {kind}")
    return axes, entries


def _arrange(axes: list[str], entries: Sparse, wanted: list[str], names: dict[str, list[str]]) -> Sparse:
    """The entries with their axes in the `wanted` order, repeated along any that they lack."""
    positions, numbers = dict(zip(axes, entries.positions, strict=True)), entries.numbers
    for axis in wanted:
        if axis not in positions:
            size = len(names[_KINDS[axis]])
            positions = {known: column * size for known, column in positions.items()}
            positions[axis] = pack(chain.from_iterable(repeat(at, len(numbers)) for at in range(size)))
            numbers = numbers * size
    return Sparse([positions[axis] for axis in wanted], numbers, entries.single)
