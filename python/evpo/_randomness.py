"""Notices when a function draws random numbers, from Python's generators or NumPy's."""

import gc
import pickle
import random
import sys
from collections.abc import Callable
from functools import partial
from types import FrameType
from typing import Any

_SYSTEM_DRAWS = {getattr(random.SystemRandom, draw).__code__ for draw in ("random", "getrandbits", "randbytes")}
_SEEDING = random.Random.seed.__code__


class Bookmark:
    """A generator, and the state that it had."""

    def __init__(self, generator: Any) -> None:
        self._read: Callable[[], Any]
        self._write: Callable[[Any], object]
        if isinstance(generator, random.Random):
            # The base class's methods, because SystemRandom refuses its own.
            self._read = partial(random.Random.getstate, generator)
            self._write = partial(random.Random.setstate, generator)
        elif hasattr(generator, "get_state"):
            self._read, self._write = partial(generator.get_state, legacy=False), generator.set_state
        else:
            self._read, self._write = partial(getattr, generator, "state"), partial(setattr, generator, "state")
        self._marked = self._state()

    def has_moved(self) -> bool:
        return self._state() != self._marked

    def moves_with(self, call: Callable[[], object]) -> bool:
        """It must move with each of several calls, because another thread may be drawing from it."""
        for _ in range(3):
            before = self._state()
            call()
            if self._state() == before:
                return False
        return True

    def rewind(self) -> None:
        self._write(pickle.loads(self._marked))

    def _state(self) -> bytes:
        # NumPy's states hold arrays, which do not compare as a whole.
        return pickle.dumps(self._read())


def bookmark_generators() -> list[Bookmark]:
    """Marks every generator in the process, since a function may reach one by any route."""
    kinds: tuple[type, ...] = (random.Random,)
    # The collector does not list objects after `gc.freeze`, so the global generators are named too.
    shared = [random.random]
    if numpy_random := sys.modules.get("numpy.random"):
        kinds += (numpy_random.RandomState, numpy_random.BitGenerator)
        shared.append(numpy_random.random)
    objects = gc.get_objects() + [getattr(draw, "__self__", None) for draw in shared]
    return [Bookmark(found) for found in objects if issubclass(type(found), kinds)]


def draws_from_the_system(call: Callable[[], object]) -> bool:
    """Whether `call` uses SystemRandom or makes an unseeded generator, neither of which leaves a state to compare."""
    drew = False

    def watch(frame: FrameType, event: str, _: object) -> None:
        nonlocal drew
        if event == "call":
            drew |= frame.f_code in _SYSTEM_DRAWS or (frame.f_code is _SEEDING and frame.f_locals["a"] is None)

    # A running profiler could not be put back.
    if sys.getprofile() is None:
        sys.setprofile(watch)
        try:
            call()
        finally:
            sys.setprofile(None)
    return drew
