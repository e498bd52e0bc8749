"""The belief that an audited policy is given."""

from collections.abc import Callable
from fractions import Fraction


class Belief(dict[str, float]):
    """The nearest float to each state's probability, for every state in the model's order."""

    __slots__ = ("_exact",)
    _exact: Callable[[], dict[str, Fraction]]

    @property
    def exact(self) -> dict[str, Fraction]:
        """The exact probability of each possible state."""
        return self._exact()

    def __reduce__(self) -> tuple[type[dict[str, float]], tuple[dict[str, float]]]:
        """A copy, or a pickle for another process, is a plain dict."""
        return dict, (dict(self),)
