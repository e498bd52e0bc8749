"""Sparse tables: what every adapter hands to the native model builder."""

import array as packed
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from ._native import NumberReader

Number = float | Fraction | str


@dataclass
class Sparse:
    """The non-zero entries of a table: their positions on each axis, and the numbers."""

    positions: list["packed.array[int]"]
    numbers: "list[Any] | packed.array[float]"
    single: bool = False
    """Whether the numbers are packed single-precision floats that were widened."""

    @staticmethod
    def of(axes: int, entries: Iterable[tuple[Any, ...]]) -> "Sparse":
        """From entries that each hold a position on every axis, and then a number."""
        columns = [list(column) for column in zip(*(entry for entry in entries if not is_zero(entry[-1])), strict=True)]
        *positions, numbers = columns or [[]] * (axes + 1)
        return Sparse([pack(axis) for axis in positions], numbers)


def is_zero(number: Any) -> bool:
    """A masked entry is neither equal to 0 nor unequal. It is kept, for the builder to refuse."""
    return bool(number == 0)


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
    reader: NumberReader | None = None
    """What read the numbers, if they were multiplied or added first."""
