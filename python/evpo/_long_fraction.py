"""Fractions with more digits than Python may agree to print."""

from decimal import Decimal
from fractions import Fraction


class LongFraction(Fraction):
    """Prints as a `Fraction` would if `sys.set_int_max_str_digits` set no limit."""

    __slots__ = ()

    def __repr__(self) -> str:
        return f"Fraction({_digits(self.numerator)}, {_digits(self.denominator)})"

    def __str__(self) -> str:
        return _digits(self.numerator) + ("" if self.denominator == 1 else f"/{_digits(self.denominator)}")

    def __format__(self, spec: str, /) -> str:
        try:
            return super().__format__(spec)
        except ValueError:
            # From Python 3.13, a Fraction spells its own integers here. A bad `spec` fails again.
            return format(str(self), spec)


def _digits(integer: int) -> str:
    # The limit does not cover Decimal.
    return str(Decimal(integer))
