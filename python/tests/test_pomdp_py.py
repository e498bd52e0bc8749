"""Against the real pomdp-py."""

import random
import threading
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction as F

import numpy as np
import pomdp_py
import pytest
from pomdp_py.problems.tiger.tiger_problem import TigerProblem, TigerState
from pomdp_py.utils import templates

import evpo


@pytest.fixture
def agent():
    return TigerProblem.create("tiger-left", 0.5, 0.15).agent


def believe(agent, belief):
    agent.set_belief(pomdp_py.Histogram({TigerState(name): chance for name, chance in belief.items()}))
    agent.tree = None
    return agent


def test_its_tiger_is_the_textbook_one_but_for_a_tiny_drift(agent):
    model = evpo.from_pomdp_py(agent, discount=0.95)
    assert (model.states, model.actions) == (["tiger-left", "tiger-right"], ["listen", "open-left", "open-right"])
    # Its tiger changes sides with probability 1e-9 at each listen.
    assert 0 < F(11549, 5000) - model.solve(3).v < F(1, 10**6)


def test_value_iteration_compounds_its_discount(agent):
    def value_iteration(belief, steps_left):
        planner = pomdp_py.ValueIteration(horizon=steps_left, discount_factor=0.95)
        trees = planner._build_policy_trees(1, agent)
        value = max(sum(chance * tree.values[TigerState(name)] for name, chance in belief.items()) for tree in trees)
        return {"action": planner.plan(believe(agent, belief)), "v": value}

    audit = evpo.load("tiger").audit(value_iteration, horizon=3, also_at=[([0.988, 0.012], 3)])
    assert audit.decision_loss.suboptimal == 1
    assert audit.decision_loss.worst_at.belief["tiger-left"] == F("0.988")
    assert not audit.within(0.01)
    error = evpo.load("tiger").audit(value_iteration, horizon=3).value_error["v"]
    assert (round(error.estimate, 5), error.truth, error.history) == (F("2.09681"), F(11549, 5000), [])


def test_pouct_gets_an_exact_regret(agent):
    def pouct(belief, steps_left):
        planner = pomdp_py.POUCT(
            max_depth=steps_left - 1, num_sims=30, discount_factor=0.95, rollout_policy=agent.policy_model
        )
        return planner.plan(believe(agent, belief))

    random.seed(1)
    audit = evpo.load("tiger").audit(pouct, horizon=3)
    assert type(audit.regret) is F and audit.policy_value + audit.regret == F(11549, 5000)
    assert (audit.regret > 0) == (audit.decision_loss.suboptimal > 0)


DOCK, SEA = PLACES = [templates.SimpleState("dock"), templates.SimpleState("sea")]
SAIL, FISH = MOVES = [templates.SimpleAction("sail"), templates.SimpleAction("fish")]


def fisher(offers=lambda self: MOVES, reward=lambda action: 5 if action == FISH else -1, belief=None):
    """Sailing leads to the sea, and the place is seen."""
    moves = {(s, a, n): float(n == (SEA if a == SAIL else s)) for s in PLACES for a in MOVES for n in PLACES}
    sights = {(n, a, templates.SimpleObservation(o.data)): float(o == n) for n in PLACES for a in MOVES for o in PLACES}
    return pomdp_py.Agent(
        pomdp_py.Histogram({DOCK: 1.0}) if belief is None else belief,
        type("Offers", (pomdp_py.PolicyModel,), {"get_all_actions": offers})(),
        templates.TabularTransitionModel(moves),
        templates.TabularObservationModel(sights),
        type("Pay", (pomdp_py.RewardModel,), {"sample": lambda self, state, action, reached: reward(action)})(),
    )


@pytest.mark.parametrize(
    "offers",
    [
        lambda self, state=None, history=None: [SAIL] if state == DOCK else MOVES,
        lambda self, state=None: {SAIL} if state == DOCK else MOVES,
        lambda self, **given: [SAIL] if given.get("state") == DOCK else MOVES,
    ],
)
def test_an_unavailable_action_needs_a_reward(offers):
    agent = fisher(offers)
    # A model need not define what cannot be done.
    del agent.transition_model.weights[DOCK, FISH, DOCK]
    with pytest.raises(evpo.EvpoError, match="(?s)`.*fish.*` is not available in `.*dock.*unavailable_reward"):
        evpo.from_pomdp_py(agent, discount=1)
    for worth in 0, -100:
        model = evpo.from_pomdp_py(agent, discount=1, unavailable_reward=worth)
        assert model.solve(2).q == {str(SAIL): 4, str(FISH): worth + max(worth, -1)}
        assert model.audit(lambda belief, steps_left: SAIL if belief[str(DOCK)] else FISH, horizon=2).regret == 0


@pytest.mark.parametrize(
    ("offers", "words"),
    [
        (lambda self, state=None, history=None: MOVES if state == SEA else [SAIL], "not among the agent's actions"),
        (lambda self, state=None, history=None: [SAIL] if history == () else MOVES, "depends on the history"),
        (lambda self, state=None, history=(): [SAIL] if len(history) > 1 else MOVES, "depends on the history"),
    ],
)
def test_availability_that_no_reward_mends(offers, words):
    with pytest.raises(evpo.EvpoError, match=words):
        evpo.from_pomdp_py(fisher(offers), discount=1, unavailable_reward=-100)


@pytest.mark.parametrize(
    ("belief", "start"),
    [
        (pomdp_py.Particles([SEA]), [0, 1]),
        (pomdp_py.Particles([DOCK] * 2 + [SEA] * 5), [F(2, 7), F(5, 7)]),
        (pomdp_py.WeightedParticles([(SEA, 3)]), [0, 1]),
        (pomdp_py.WeightedParticles([(DOCK, 1), (SEA, 3)]), [F(1, 4), F(3, 4)]),
        (pomdp_py.Histogram({SEA: 1}), [0, 1]),
    ],
)
def test_a_state_that_the_belief_misses_has_probability_zero(belief, start):
    model = evpo.from_pomdp_py(fisher(belief=belief), discount=1)
    assert [model.start.get(state, 0) for state in model.states] == start


OWN, LEGACY, MODERN = random.Random(1), np.random.RandomState(1), np.random.default_rng(1)


def generator_states():
    legacy = [(state[1].tolist(), *state[2:]) for state in (np.random.get_state(), LEGACY.get_state())]
    return random.getstate(), OWN.getstate(), legacy, MODERN.bit_generator.state


@pytest.mark.parametrize(
    "draw",
    [
        random.random,
        lambda: random.gauss(0, 1),
        np.random.random,
        np.random.normal,
        OWN.random,
        LEGACY.random,
        MODERN.random,
        lambda: OWN.random() + MODERN.random(),
        lambda: random.Random().random(),
        lambda: np.random.default_rng().random(),
        random.SystemRandom().random,
    ],
)
@pytest.mark.parametrize("spread", [0, 1])
def test_a_reward_that_draws_is_refused_and_the_generators_are_put_back(draw, spread):
    before = generator_states()
    with pytest.raises(evpo.EvpoError, match="the reward for `.*sail.*` in `.*dock.*` is random"):
        evpo.from_pomdp_py(fisher(reward=lambda action: spread * draw() if action == SAIL else 0), discount=1)
    assert generator_states() == before


def test_draws_by_another_thread_are_not_blamed_on_the_reward():
    drawn = []

    def reward(action):
        if not drawn:
            other = threading.Thread(target=lambda: drawn.append(OWN.random()))
            other.start()
            other.join()
        return 1

    with ThreadPoolExecutor() as pool:
        model = pool.submit(evpo.from_pomdp_py, fisher(reward=reward), discount=1).result()
    assert model.solve(1).v == 1 and OWN.random() != drawn[0]


def test_a_masked_reward_is_refused():
    with pytest.raises(evpo.EvpoError, match="`rewards` has a masked entry"):
        evpo.from_pomdp_py(fisher(reward=lambda action: np.ma.masked), discount=1)
