"""The rewards of a pomdp-py model, which can only be sampled."""

import threading
from functools import partial
from typing import Any

from ._native import EvpoError
from ._randomness import bookmark_generators, draws_from_the_system

Step = tuple[Any, Any, Any]
"""A state, an action and the state reached."""


def certain_rewards(model: Any, steps: list[Step]) -> list[Any]:
    """The reward for each step. A random one is refused, and the generators that it drew from are put back."""
    bookmarks = bookmark_generators()
    rewards, random_steps = [], []
    for step in steps:
        sample = partial(model.sample, *step)
        rewards.append(sample())
        if any(sample() != rewards[-1] for _ in range(4)) or draws_from_the_system(sample):
            random_steps.append(step)
            break
    drawn_from = []
    for bookmark in [bookmark for bookmark in bookmarks if bookmark.has_moved()]:
        drawing = next((step for step in steps if bookmark.moves_with(partial(model.sample, *step))), None)
        if drawing:
            random_steps.append(drawing)
        # With no other thread to blame, the model drew from it, if only now and then.
        if drawing or threading.active_count() == 1:
            drawn_from.append(bookmark)
    for bookmark in drawn_from:
        bookmark.rewind()
    if random_steps or drawn_from:
        which = f"the reward for `{random_steps[0][1]}` in `{random_steps[0][0]}`" if random_steps else "a reward"
        raise EvpoError(f"{which} is random\nhelp: have the reward model return its mean, and draw no random numbers")
    return rewards
