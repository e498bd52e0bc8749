"""One of pymdp's arrays, in exact numbers."""

from collections import defaultdict
from collections.abc import Sequence
from decimal import Context, Decimal
from fractions import Fraction
from itertools import product
from math import prod

from ._native import EvpoError, NumberReader
from ._reading import read_array

Column = list[tuple[int, Fraction]]

# As in the rule for rounded rows, which goes on to repair the joint model.
_MOST_ROUNDING = Fraction(1, 100_000)


class Factor:
    """For each value of the array's later axes, a sparse column over its first."""

    def __init__(self, name: str, array: object, reader: NumberReader) -> None:
        self.name = name
        self.shape, entries = read_array(name, array)
        self.was_batched = False
        self.columns: dict[tuple[int, ...], Column] = defaultdict(list)
        if self.shape:
            for (first, *rest), number in zip(zip(*entries.positions, strict=True), entries.numbers, strict=True):
                self.columns[tuple(rest)].append((first, reader.fraction(name, number, entries.single)))

    def has_axes(self, count: int) -> bool:
        """Whether there are `count` axes, perhaps behind the batch axis that an agent puts in front."""
        return len(self.shape) == count or (len(self.shape) == count + 1 and self.shape[0] == 1)

    def with_axes(self, count: int) -> "Factor":
        """Drops the batch axis, if there is one."""
        if not self.has_axes(count):
            raise EvpoError(
                f"`{self.name}` has the shape {self.shape}, where {count} axes are expected\n"
                "help: give the whole Agent, or A_dependencies, B_dependencies and B_action_dependencies; "
                "batches and preferences that vary in time are not read"
            )
        if len(self.shape) > count:
            self.was_batched = True
            batched, self.shape, self.columns = self.columns, self.shape[1:], defaultdict(list)
            for (first, *rest), column in batched.items():
                self.columns[tuple(rest)] += [(first, number) for _, number in column]
        return self

    def merge_last_axes(self, count: int) -> None:
        """Makes one axis of the last `count`, with the last changing fastest."""
        kept, sizes = len(self.shape) - count, self.shape[len(self.shape) - count :]
        self.shape = (*self.shape[:kept], prod(sizes))
        merged = {(*at[: kept - 1], ravel(at[kept - 1 :], sizes)): column for at, column in self.columns.items()}
        self.columns = defaultdict(list, merged)

    def check_shape(self, *shape: int) -> None:
        if self.shape[: len(shape)] != shape:
            raise EvpoError(f"`{self.name}` has the shape {self.shape}, which should begin {shape}")

    def check_distributions(self, strict: bool) -> None:
        """The joint model's rows cannot show this, because the faults of two factors may cancel."""
        for where in product(*map(range, self.shape[1:])):
            chances = [chance for _, chance in self.columns[where]]
            total = sum(chances, Fraction())
            if any(chance < 0 for chance in chances):
                fault = "has a negative probability"
            elif abs(total - 1) > _MOST_ROUNDING:
                fault = f"sums to {_shown(total)}, not 1"
            elif strict and total != 1:
                fault = f"sums to {_shown(total)}, not exactly 1"
            else:
                continue
            column = f"[:, {', '.join(map(str, where))}]" if where else ""
            raise EvpoError(f"`{self.name}{column}` {fault}\nhelp: each factor must be a distribution by itself")


def ravel(indices: Sequence[int], sizes: Sequence[int]) -> int:
    """The position of `indices` among all that `sizes` allow, with the last changing fastest."""
    position = 0
    for index, size in zip(indices, sizes, strict=True):
        position = position * size + index
    return position


def _shown(total: Fraction) -> Decimal:
    # A float could overflow, or round a near miss to 1.
    return Context(prec=40).divide(total.numerator, total.denominator)
