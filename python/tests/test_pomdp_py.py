"""Against the real pomdp-py."""

import random
from fractions import Fraction as F

import pomdp_py
import pytest
from pomdp_py.problems.tiger.tiger_problem import TigerProblem, TigerState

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
