"""Models from pomdp-py."""

from collections.abc import Iterable
from itertools import product
from typing import Any

from ._native import EvpoError, Model, build
from ._tables import Number, Sparse, Tables


def from_pomdp_py(agent: Any, *, discount: Number, name: str = "pomdp-py model", strict: bool = False) -> Model:
    """Builds the model that a `pomdp_py.Agent` plans with, starting from its current belief.

    Its models must list their states, actions and observations, which are named by `str` and sorted. Its reward model
    must be deterministic. pomdp-py keeps the discount in the planner, so it is given here.
    """
    try:
        states, actions = _ordered(agent.all_states), _ordered(agent.all_actions)
        observations = _ordered(agent.all_observations)
    except NotImplementedError as error:
        raise EvpoError(
            "the agent's models must have get_all_states, get_all_actions and get_all_observations"
        ) from error
    chance_of_move, chance_of_sight = agent.transition_model.probability, agent.observation_model.probability
    each_state, each_action = list(enumerate(states)), list(enumerate(actions))
    transitions = Sparse.of(
        3,
        (
            (s, a, n, chance_of_move(reached, state, action))
            for (s, state), (a, action), (n, reached) in product(each_state, each_action, each_state)
        ),
    )
    emissions = (
        (a, n, o, chance_of_sight(seen, reached, action))
        for (a, action), (n, reached), (o, seen) in product(each_action, each_state, enumerate(observations))
    )
    rewards = (
        (s, a, n, _reward(agent.reward_model, states[s], actions[a], states[n]))
        for s, a, n in zip(*transitions.positions, strict=True)
    )
    belief = agent.belief.get_histogram() if hasattr(agent.belief, "particles") else agent.belief
    return build(
        Tables(
            name,
            [str(state) for state in states],
            [str(action) for action in actions],
            [str(seen) for seen in observations],
            transitions,
            Sparse.of(3, emissions),
            Sparse.of(3, rewards),
            Sparse.of(1, ((s, belief[state]) for s, state in each_state)),
            discount,
            strict=strict,
        )
    )


def _ordered(items: Iterable[Any]) -> list[Any]:
    """By name. pomdp-py's own order comes from sets and changes between runs, as the model's hash then would."""
    return sorted(items, key=str)


def _reward(model: Any, state: Any, action: Any, reached: Any) -> Any:
    """pomdp-py can only sample a reward, so a few samples stand guard against a random one."""
    first = model.sample(state, action, reached)
    if any(model.sample(state, action, reached) != first for _ in range(4)):
        raise EvpoError(
            f"the reward for `{action}` in `{state}` is random\nhelp: have the reward model return its mean"
        )
    return first
