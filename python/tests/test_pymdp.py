"""Against the real pymdp."""

from fractions import Fraction as F

import jax.numpy as jnp
import numpy as np
import pytest
from pymdp.agent import Agent
from pymdp.distribution import compile_model
from pymdp.envs import TMaze
from pymdp.legacy.agent import Agent as LegacyAgent
from pymdp.legacy.utils import obj_array_from_list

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


EYE = np.eye(2)
FLIP = np.stack([EYE, EYE[::-1]], -1)
DIFFER = np.stack([EYE, 1 - EYE])
PAY = np.array([0.0, 1.0])
HEADS = EYE[0]


def agent_of(A, B, C, D, **options):
    return Agent(
        *([jnp.array(array) for array in part] for part in (A, B, C, D)), use_states_info_gain=False, **options
    )


def first_scores(agent):
    """pymdp's score for each policy, in its own order."""
    return agent.infer_policies([factor[:, None] for factor in agent.D])[1][0].tolist()


def test_one_control_that_flips_two_coins():
    arrays = [DIFFER], [FLIP, FLIP], [PAY], [HEADS, HEADS]
    agent = agent_of(*arrays, B_action_dependencies=[[0], [0]], num_controls=[2])
    model = evpo.from_pymdp(agent)
    assert model.solve(1).q == {"0": 0, "1": 0} and first_scores(agent) == [0, 0]
    assert evpo.from_pymdp(*arrays, B_action_dependencies=[[0], [0]]) == model
    assert evpo.from_pymdp(agent_of(*arrays)).actions == ["0-0", "0-1", "1-0", "1-1"]


@pytest.mark.parametrize("drivers", [[[1, 0], [0]], [[0, 1], []], [[1], [0, 1]], [[1], [1]]])
def test_controls_in_any_arrangement_score_as_in_pymdp(drivers):
    random, counts = np.random.default_rng(0), [2, 3]

    def columns(*shape):
        return np.moveaxis(random.multinomial(16, np.ones(shape[0]) / shape[0], shape[1:]) / 16, -1, 0)

    B = [columns(size, size, *(counts[c] for c in group)) for size, group in zip((3, 2), drivers, strict=True)]
    arrays = [columns(4, 3, 2)], B, [np.array([1, -2, 0.5, 3])], [columns(3), columns(2)]
    links = {"B_action_dependencies": drivers, "num_controls": counts}
    agent = agent_of(*arrays, **links)
    model = evpo.from_pymdp(agent)
    assert model.actions == ["0-0", "0-1", "0-2", "1-0", "1-1", "1-2"]
    assert [float(q) for q in model.solve(1).q.values()] == pytest.approx(first_scores(agent), abs=1e-5)
    assert evpo.from_pymdp(*arrays, **links) == evpo.from_pymdp(agent.A, agent.B, agent.C, agent.D, **links) == model


def test_an_agent_has_only_the_actions_of_its_policies():
    arrays = [DIFFER], [FLIP, FLIP], [PAY], [HEADS, HEADS]
    together = [[0, 0], [1, 1]]
    agent = agent_of(*arrays, policies=jnp.array([[first, then] for first in together for then in together]))
    assert evpo.from_pymdp(agent).solve(2).q == {"0-0": 0, "1-1": 0}
    with pytest.raises(evpo.EvpoError, match="leave out some sequences"):
        evpo.from_pymdp(agent_of(*arrays, policies=jnp.array([[step, step] for step in together])))
    with pytest.raises(evpo.EvpoError, match="which `B` does not have"):
        evpo.from_pymdp(agent_of(*arrays, policies=jnp.array([[[0, 2]]])))
    # pymdp builds the same policies whatever `control_fac_idx` says.
    agent = agent_of(*arrays, control_fac_idx=[0])
    assert list(evpo.from_pymdp(agent).solve(1).q.values()) == first_scores(agent)


def test_a_batch_must_be_one_model():
    model = evpo.from_pymdp([EYE], [FLIP], [PAY], [HEADS])
    assert evpo.from_pymdp(agent_of([EYE], [FLIP], [PAY], [HEADS], batch_size=2)) == model
    with pytest.raises(evpo.EvpoError, match=r"`D\[0\]` differs across the agent's batch"):
        evpo.from_pymdp(agent_of([EYE], [np.stack([FLIP, FLIP])], [PAY], [EYE], batch_size=2))


def test_preferences_that_vary_in_time_are_refused():
    C = np.array([[0.0, 1.0], [0.0, 1.0]])
    for agent in agent_of([EYE], [FLIP], [C], [HEADS], policy_len=2), LegacyAgent(EYE, FLIP, C, policy_len=2):
        with pytest.raises(evpo.EvpoError, match=r"(?s)`C\[0\]`.*vary in time"):
            evpo.from_pymdp(agent)


def test_legacy_scores_are_open_loop_values_less_a_constant():
    noisy = np.array([[0.75, 0.125], [0.25, 0.875]])
    A, B, C, D = map(obj_array_from_list, ([noisy], [FLIP, FLIP[..., :1]], [PAY], [HEADS, HEADS]))
    agent = LegacyAgent(A, B, C, D, A_factor_list=[[0]], policy_len=3, use_states_info_gain=False)
    agent.qs = agent.D
    best = agent.infer_policies()[1].reshape(2, -1).max(axis=1)
    exact = [float(q) for q in evpo.from_pymdp(agent).solve(3).q_blind["inf"].values()]
    assert best + 3 * np.log(np.exp(PAY).sum()) == pytest.approx(exact)


@pytest.mark.parametrize(
    ("B", "options", "scores", "exact"),
    [
        # The second coin takes the first's last face, which pymdp's independent factors cannot show.
        ([FLIP, np.stack([EYE, EYE], -1)[..., None]], {"B_dependencies": [[0], [0, 1]]}, [0.5, 0.5], [0, 1]),
        ([FLIP, FLIP[..., :1]], {}, [0.5, 0.5], [0.5, 0.5]),
    ],
)
def test_scores_are_open_loop_values_only_for_uncoupled_factors(B, options, scores, exact):
    agent = agent_of([DIFFER], B, [PAY], [np.full(2, 0.5)] * 2, **options)
    assert first_scores(agent) == scores
    assert list(evpo.from_pymdp(agent).solve(1).q_blind["inf"].values()) == exact


def labelled_coins(second_control):
    model = compile_model(
        {
            "observations": {"face": {"size": 2, "depends_on": ["right"]}},
            "controls": {name: {"size": 2} for name in ("hand", second_control)},
            "states": {
                "left": {"size": 2, "depends_on": ["left"], "controlled_by": ["hand"]},
                "right": {"size": 2, "depends_on": ["right"], "controlled_by": [second_control]},
            },
        }
    )
    model.A[0].data, model.B[0].data, model.B[1].data, model.C[0].data = EYE, FLIP, FLIP, PAY
    return model


def test_distributions_bring_their_dependencies():
    coins, bare = labelled_coins("foot"), evpo.from_pymdp([EYE], [FLIP, FLIP], [PAY], A_dependencies=[[1]])
    assert evpo.from_pymdp(coins.A, coins.B, coins.C, coins.D) == evpo.from_pymdp(coins.A, coins.B, [PAY]) == bare
    assert evpo.from_pymdp(coins) == evpo.from_pymdp(Agent(**coins)) == bare
    shared = labelled_coins("hand")
    assert evpo.from_pymdp(shared).actions == ["0", "1"]
    with pytest.raises(evpo.EvpoError, match="(?s)`hand`.*B_action_dependencies"):
        evpo.from_pymdp(shared.A, shared.B, shared.C)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"B": [FLIP / 2, FLIP * 2]}, r"`B\[0\]\[:, 0, 0\]` sums to 0.5, not 1"),
        ({"B": [-FLIP, -FLIP]}, r"`B\[0\].*negative"),
        ({"A": [DIFFER, DIFFER * 2], "C": [PAY, PAY]}, r"`A\[1\].*sums to 2"),
        ({"A": [DIFFER * HEADS]}, r"`A\[0\]\[:, 0, 1\]` sums to 0"),
        ({"D": [HEADS * 4, HEADS / 4]}, r"`D\[0\]` sums to 4"),
        ({"D": [HEADS, [0.333333, 0.666666]], "strict": True}, r"`D\[1\]` sums to 0.999999, not exactly 1"),
        ({"C": [np.ma.array(PAY, mask=[0, 1])]}, r"`C\[0\]` has a masked entry"),
        ({"C": [[np.ma.masked, 1]]}, r"`C\[0\]` has a masked entry"),
        ({"C": [[np.nan, 1]]}, r"`C\[0\]`.*not a number"),
        ({"B": [FLIP, FLIP[..., :1]], "B_action_dependencies": [[0], [0]]}, r"`B\[1\]`"),
        ({"B_action_dependencies": [[0], [1]], "num_controls": [2, 3]}, r"`B\[1\]` gives control 1 2 values"),
        ({"B_action_dependencies": [[0], [1]], "num_controls": [2]}, "some of the 1 controls"),
        ({"B_action_dependencies": [[0]]}, "for each factor"),
    ],
)
def test_bad_factors_are_named(change, words):
    with pytest.raises(evpo.EvpoError, match=words):
        evpo.from_pymdp(**{"A": [DIFFER], "B": [FLIP, FLIP], "C": [PAY]} | change)


def test_an_agent_comes_alone():
    with pytest.raises(TypeError, match="without arrays or dependencies"):
        evpo.from_pymdp(agent_of([EYE], [FLIP], [PAY], [HEADS]), B_dependencies=[[0]])
    with pytest.raises(TypeError, match="A, B and C"):
        evpo.from_pymdp([EYE])


def test_an_agents_own_arrays_must_say_which_controls_they_share():
    links = {"A_dependencies": [[0, 1]], "B_dependencies": [[0], [1]]}
    arrays = [[jnp.asarray(array, float) for array in part] for part in ([DIFFER], [FLIP, FLIP], [PAY], [HEADS, HEADS])]
    agent = Agent(*arrays, B_action_dependencies=[[0], [0]], num_controls=[2], **links)
    with pytest.raises(evpo.EvpoError, match="(?s)share a control.*B_action_dependencies"):
        evpo.from_pymdp(agent.A, agent.B, agent.C, agent.D, **links)
    model = evpo.from_pymdp(agent.A, agent.B, agent.C, agent.D, B_action_dependencies=[[0], [0]], **links)
    assert model.solve(1).q == {"0": 0, "1": 0}


def test_float_noise_is_removed_before_factors_are_multiplied():
    def model(third, pay, **options):
        prior = [third, 1 - third]
        return evpo.from_pymdp([DIFFER], [FLIP, FLIP], [[0, pay]], [prior, prior], **options)

    noisy = model(1 / 3, 0.1 + 0.2)
    assert noisy == model(F(1, 3), F(3, 10))
    assert noisy.repairs[0] == 5
    assert model(F(1, 3), 0.1 + 0.2, strict=True) == model(F(1, 3), F("0.30000000000000004"))
