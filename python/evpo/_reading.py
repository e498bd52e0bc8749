"""Reads nested lists, NumPy arrays and SciPy's sparse arrays into sparse tables."""

import array as packed
from collections.abc import Sequence
from itertools import chain, repeat
from typing import Any

from ._native import EvpoError, refuse_masked
from ._tables import Sparse, is_zero, pack

Shape = tuple[int, ...]


def read_array(name: str, array: Any) -> tuple[Shape, Sparse]:
    """The shape and the entries of nested lists, a sparse array, or anything that NumPy takes for an array."""
    if _is_sparse(array):
        return _read_sparse(array)
    if not hasattr(array, "__array__"):
        return _read_lists(name, array)
    import numpy

    refuse_masked(name, array)
    array = numpy.asarray(array)
    if array.ndim == 0 or array.dtype == object or array.dtype.kind in "US":
        return _read_lists(name, array.tolist())
    positions = numpy.nonzero(array)
    return array.shape, _from_numpy(positions, array[positions])


def _read_sparse(array: Any) -> tuple[Shape, Sparse]:
    # SciPy adds up entries at one position, and does so in place.
    entries = array.tocoo(copy=True)
    entries.sum_duplicates()
    entries.eliminate_zeros()
    positions = entries.coords if hasattr(entries, "coords") else (entries.row, entries.col)
    return entries.shape, _from_numpy(positions, entries.data)


def _from_numpy(positions: Sequence[Any], values: Any) -> Sparse:
    axes = [pack(axis.astype("int64", copy=False).tobytes()) for axis in positions]
    single = values.dtype == "float32"
    if single or values.dtype == "float64":
        return Sparse(axes, packed.array("d", values.astype(float, copy=False).tobytes()), single)
    return Sparse(axes, values.astype(int if values.dtype == bool else str).tolist())


def _read_lists(name: str, array: Any) -> tuple[Shape, Sparse]:
    shape: list[int] = []
    level: list[Any] = [array]
    while level and _is_row(level[0]):
        if any(map(_is_sparse, level)):
            return _stack(name, shape, [read_array(name, part) for part in level])
        shape.append(len(level[0]))
        if len(shape) > 32 or not all(_is_row(row) and len(row) == shape[-1] for row in level):
            raise EvpoError(f"the rows of `{name}` differ in length along axis {len(shape) - 1}")
        level = [item for row in level for item in row]
    if any(_is_row(item) for item in level if not isinstance(item, float | int)):
        raise EvpoError(f"the rows of `{name}` differ in length along axis {len(shape)}")
    flat = [at for at, number in enumerate(level) if not is_zero(number)]
    return tuple(shape), Sparse(_unravel(flat, shape), [level[at] for at in flat])


def _stack(name: str, outer: list[int], parts: list[tuple[Shape, Sparse]]) -> tuple[Shape, Sparse]:
    """One table from `parts`, which fill the axes `outer` with the last changing fastest."""
    shapes, tables = zip(*parts, strict=True)
    if len(set(shapes)) > 1:
        raise EvpoError(f"the parts of `{name}` differ in shape")
    owners = list(chain.from_iterable(repeat(at, len(table.numbers)) for at, table in enumerate(tables)))
    inner = [pack(chain.from_iterable(axes)) for axes in zip(*(table.positions for table in tables), strict=True)]
    numbers = list(chain.from_iterable(map(_in_own_precision, tables)))
    return (*outer, *shapes[0]), Sparse(_unravel(owners, outer) + inner, numbers)


def _in_own_precision(table: Sparse) -> Sequence[Any]:
    import numpy

    return list(numpy.array(table.numbers, dtype="float32")) if table.single else table.numbers


def _unravel(flat: list[int], shape: list[int]) -> list["packed.array[int]"]:
    positions = []
    for size in reversed(shape):
        positions.append(pack([at % size for at in flat]))
        flat = [at // size for at in flat]
    return positions[::-1]


def _is_sparse(item: Any) -> bool:
    return hasattr(item, "tocoo")


def _is_row(item: Any) -> bool:
    return (isinstance(item, Sequence) and not isinstance(item, str)) or getattr(item, "ndim", 0) > 0
