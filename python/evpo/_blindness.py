"""Results by the k of Q^k."""

import math
from typing import Any, TypeVar

_Value = TypeVar("_Value")


class ByBlindness(dict[Any, _Value]):
    """Its keys are whole numbers and "inf". Each is also found by any spelling that the `blind` option takes."""

    __slots__ = ()

    def __missing__(self, k: object) -> _Value:
        if k not in self:
            raise KeyError(k)
        return self[_key(k)]

    def __contains__(self, k: object, /) -> bool:
        return super().__contains__(_key(k))

    def get(self, k: object, default: Any = None, /) -> Any:
        return super().get(_key(k), default)


def _key(k: object) -> object:
    if not isinstance(k, str):
        return "inf" if k == math.inf else k
    word = k.strip().lower()
    if word in ("inf", "infinity", "∞"):
        return "inf"
    return int(word) if word.isdecimal() else k
