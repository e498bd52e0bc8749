"""Models from pomdp-py."""

from collections import Counter
from collections.abc import Iterable, Mapping
from fractions import Fraction
from itertools import chain, product
from typing import Any

from ._native import EvpoError, Model, build
from ._pomdp_py_actions import Availability
from ._pomdp_py_rewards import certain_rewards
from ._tables import Number, Sparse, Tables


def from_pomdp_py(
    agent: Any,
    *,
    discount: Number,
    unavailable_reward: Number | None = None,
    name: str = "pomdp-py model",
    strict: bool = False,
) -> Model:
    """Builds the model that a `pomdp_py.Agent` plans with, starting from its current belief.

    Its models must list their states, actions and observations, which are named by `str` and sorted. Its reward model
    must be deterministic. pomdp-py keeps the discount in the planner, so it is given here.

    An action that some state does not offer is refused, unless `unavailable_reward` is given. In that state it then
    earns this reward, leaves the state as it is, and is followed by the model's usual observation.
    """
    try:
        states, actions = _ordered(agent.all_states), _ordered(agent.all_actions)
        observations = _ordered(agent.all_observations)
    except NotImplementedError as error:
        raise EvpoError(
            "the agent's models must have get_all_states, get_all_actions and get_all_observations"
        ) from error
    each_state, each_action = list(enumerate(states)), list(enumerate(actions))
    availability = Availability(agent, actions)
    unavailable = {(s, a) for s, state in each_state for a in availability.unavailable(state)}
    if unavailable and unavailable_reward is None:
        s, a = min(unavailable)
        raise EvpoError(
            f"the action `{actions[a]}` is not available in `{states[s]}`\n"
            "help: say what trying it is worth, as in `unavailable_reward=-1000`; it then leaves the state as it is"
        )
    chance_of_move, chance_of_sight = agent.transition_model.probability, agent.observation_model.probability
    moves = Sparse.of(
        3,
        (
            (s, a, n, int(n == s) if (s, a) in unavailable else chance_of_move(reached, state, action))
            for (s, state), (a, action), (n, reached) in product(each_state, each_action, each_state)
        ),
    )
    sights = Sparse.of(
        3,
        (
            (a, n, o, chance_of_sight(seen, reached, action))
            for (a, action), (n, reached), (o, seen) in product(each_action, each_state, enumerate(observations))
        ),
    )
    availability.refuse_dependence_on_history(
        (actions[a], states[n], observations[o]) for a, n, o in zip(*sights.positions, strict=True)
    )
    steps = [(s, a, n) for s, a, n in zip(*moves.positions, strict=True) if (s, a) not in unavailable]
    earned = certain_rewards(agent.reward_model, [(states[s], actions[a], states[n]) for s, a, n in steps])
    rewards = chain(
        ((*step, reward) for step, reward in zip(steps, earned, strict=True)),
        ((s, a, s, unavailable_reward) for s, a in unavailable),
    )
    return build(
        Tables(
            name,
            [str(state) for state in states],
            [str(action) for action in actions],
            [str(seen) for seen in observations],
            moves,
            sights,
            Sparse.of(3, rewards),
            Sparse.of(1, enumerate(_chances(agent.belief, states))),
            discount,
            strict=strict,
        )
    )


def _ordered(items: Iterable[Any]) -> list[Any]:
    """By name. pomdp-py's own order comes from sets and changes between runs, as the model's hash then would."""
    return sorted(items, key=str)


def _chances(belief: Any, states: list[Any]) -> list[Any]:
    """The probability of each state, which is 0 for one that the belief does not mention."""
    if hasattr(belief, "particles"):
        particles, listed = belief.particles, set(states)
        if particles and listed.issuperset(particles):
            # Unweighted particles are counted, since their histogram is rounded.
            counts = Counter(particles)
            return [Fraction(counts[state], len(particles)) for state in states]
        belief = belief.get_histogram()
        belief = {state: belief[state] for state in belief}
    return [belief.get(state, 0) if isinstance(belief, Mapping) else belief[state] for state in states]
