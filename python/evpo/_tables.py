"""Sparse tables: what every adapter hands to the native model builder."""

import array as packed
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from ._native import EvpoError

Number = float | Fraction | str


@dataclass
class Sparse:
    """The non-zero entries of a table: their positions on each axis, and the numbers."""

    positions: list["packed.array[int]"]
    numbers: "list[Any] | packed.array[float]"
    single: bool = False
    """Whether the numbers are single-precision floats that were widened."""

    @staticmethod
    def of(axes: int, entries: Iterable[tuple[Any, ...]]) -> "Sparse":
        """From entries that each hold a position on every axis, and then a number."""
        columns = [list(column) for column in zip(*(entry for entry in entries if entry[-1] != 0), strict=True)]
        *positions, numbers = columns or [[]] * (axes + 1)
        return Sparse([pack(axis) for axis in positions], numbers)


def pack(positions: Iterable[int] | bytes) -> "packed.array[int]":
    """Positions in the form that the native builder copies at once."""
    return packed.array("Q", positions)


@dataclass
class Tables:
    """A whole model, by position."""

    name: str
    states: list[str]
    actions: list[str]
    observations: list[str]
    transitions: Sparse
    """By state, action and next state."""
    emissions: Sparse
    """By action, next state and observation."""
    rewards: Sparse | None
    """By observation; by state and action; or by state, action and next state."""
    start: Sparse | None
    discount: Number
    costs: bool = False
    strict: bool = False


def read_array(name: str, array: Any) -> tuple[tuple[int, ...], Sparse]:
    """The shape and the entries of nested lists, or of anything that NumPy takes for an array."""
    if not hasattr(array, "__array__"):
        return _read_lists(name, array)
    import numpy

    array = numpy.asarray(array)
    if array.ndim == 0 or array.dtype == object or array.dtype.kind in "US":
        return _read_lists(name, array.tolist())
    positions = numpy.nonzero(array)
    values, single = array[positions], array.dtype == numpy.float32
    axes = [pack(axis.astype(numpy.int64, copy=False).tobytes()) for axis in positions]
    if single or array.dtype == numpy.float64:
        return array.shape, Sparse(axes, packed.array("d", values.astype(float, copy=False).tobytes()), single)
    return array.shape, Sparse(axes, values.astype(int if array.dtype == bool else str).tolist())


def _read_lists(name: str, array: Any) -> tuple[tuple[int, ...], Sparse]:
    shape: list[int] = []
    level: list[Any] = [array]
    while level and _is_row(level[0]):
        shape.append(len(level[0]))
        if len(shape) > 32 or not all(_is_row(row) and len(row) == shape[-1] for row in level):
            raise EvpoError(f"the rows of `{name}` differ in length along axis {len(shape) - 1}")
        level = [item for row in level for item in row]
    flat = [at for at, number in enumerate(level) if number != 0]
    numbers, positions = [level[at] for at in flat], []
    for size in reversed(shape):
        positions.append(pack([at % size for at in flat]))
        flat = [at // size for at in flat]
    return tuple(shape), Sparse(positions[::-1], numbers)


def _is_row(item: Any) -> bool:
    return (isinstance(item, Sequence) and not isinstance(item, str)) or getattr(item, "ndim", 0) > 0
