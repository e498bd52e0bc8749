"""Against the real pymdp."""

from fractions import Fraction as F

import jax.numpy as jnp
import numpy as np
import pytest
from pymdp.agent import Agent
from pymdp.envs import TMaze

import evpo


def best_scores(agent, prior):
    """pymdp's best score over the action sequences that start with each action."""
    _, scores = agent.infer_policies([jnp.reshape(factor, (1, 1, -1)) for factor in prior])
    first = np.asarray(agent.policies.policy_arr)[:, 0]
    return [float(scores[0][(first == action).all(axis=1)].max()) for action in np.unique(first, axis=0)]


def test_its_scores_on_its_t_maze_are_our_open_loop_values():
    maze = TMaze()
    C = [jnp.zeros(5), jnp.array([0.0, 3.0, -1.0]), jnp.zeros(3)]
    links = {"A_dependencies": maze.A_dependencies, "B_dependencies": maze.B_dependencies}
    agent = Agent(maze.A, maze.B, C, maze.D, policy_len=4, use_states_info_gain=False, **links)
    assert best_scores(agent, maze.D) == pytest.approx([2, 2, 2, 1, 3], abs=1e-5)

    model = evpo.from_pymdp(maze.A, maze.B, C, maze.D, **links)
    solution = model.solve(horizon=4)
    assert list(solution.q_blind["inf"].values()) == [2, 2, 2, 1, 3]
    assert list(solution.q.values()) == [F(5, 2), F(5, 2), F(5, 2), F(14, 5), F(11, 2)]
    assert evpo.from_pymdp(agent.A, agent.B, agent.C, agent.D, **links) == model


def test_an_asymmetric_model_with_two_controlled_factors():
    random = np.random.default_rng(0)

    def columns(*shape):
        return jnp.array(np.moveaxis(random.dirichlet(np.ones(shape[0]), shape[1:]), -1, 0))

    A, B, D = [columns(4, 3, 2), columns(2, 2)], [columns(3, 3, 2, 2), columns(2, 2, 3)], [columns(3), columns(2)]
    C = [jnp.array([1.0, -2.0, 0.5, 3.0]), jnp.array([0.0, 1.5])]
    links = {"A_dependencies": [[0, 1], [1]], "B_dependencies": [[0, 1], [1]]}
    agent = Agent(A, B, C, D, policy_len=1, use_states_info_gain=False, **links)
    model = evpo.from_pymdp(A, B, C, D, **links)
    assert model.actions == ["0-0", "0-1", "0-2", "1-0", "1-1", "1-2"]
    # pymdp drops the correlation between predicted factors, so only a certain start compares exactly.
    certain = [jnp.array([0.0, 0.0, 1.0]), jnp.array([0.0, 1.0])]
    exact = [float(q) for q in model.solve(1, belief="2-1").q.values()]
    assert exact == pytest.approx(best_scores(agent, certain), abs=1e-5)
    with pytest.raises(evpo.EvpoError, match="A_dependencies"):
        evpo.from_pymdp(A, B, C, D)
