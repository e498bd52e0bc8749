import json
import pickle
from fractions import Fraction as F

import numpy as np
import pytest

import evpo

TIGER = evpo.load("tiger")


@pytest.mark.parametrize(
    "answer",
    [
        "listen",
        0,
        np.int64(0),
        {"action": np.int64(0)},
        {"q": np.array([1, 0, 0], dtype=np.float32)},
        {"q": {"listen": F(1, 3), "open-left": 0.25}},
        {"probabilities": [1, 0, 0]},
    ],
)
def test_every_way_to_say_listen(answer):
    assert TIGER.audit(lambda belief, steps_left: answer, horizon=3).regret == F(51623, 10000)


def test_what_the_policy_is_told():
    asked = []

    def policy(belief, steps_left, history):
        asked.append((belief, belief.exact, steps_left, history))
        return "listen"

    audit = TIGER.audit(policy, horizon=3, by_history=True)
    assert len(asked) == audit.beliefs_audited == 7
    floats, exact = {"tiger-left": 0.85, "tiger-right": 0.15}, {"tiger-left": F(17, 20), "tiger-right": F(3, 20)}
    assert asked[1] == (floats, exact, 2, [("listen", "tiger-left")])
    assert pickle.loads(pickle.dumps(asked[1][0])) == floats
    worst = audit.decision_loss.worst_at
    assert (worst.history, worst.chosen, worst.best) == ([("listen", "tiger-left")] * 2, {"listen": 1}, "open-right")


def test_a_float_is_its_shortest_decimal_in_its_own_precision():
    answer = {"q": {"listen": np.float32(-1.1)}, "q_inf": [np.float64(-1.3), None, None]}
    audit = TIGER.audit(lambda belief, steps_left: answer, horizon=1)
    assert {name: error.worst for name, error in audit.value_error.items()} == {"q": F(1, 10), "q_inf": F(3, 10)}
    assert audit.within(0.3) and not audit.within(0.29)


def test_the_exact_solver_passes_and_a_shifted_one_gets_a_hint():
    def shifted(by):
        return lambda belief, steps_left: {"q": TIGER.solve(steps_left + by, belief=belief.exact).q}

    assert TIGER.audit(shifted(0), horizon=4, all_beliefs=True).within(0)
    assert TIGER.audit(shifted(1), horizon=4).hints == ["one-step-more"]


def test_files_and_agents(tmp_path):
    (tmp_path / "q.csv").write_text("h,listen,open-left\n1,-50,-45\n")
    (tmp_path / "listen.alpha").write_text("0\n-20 -20\n")
    (tmp_path / "listen.pg").write_text("0 0 0 0\n")
    assert TIGER.audit(q=tmp_path / "q.csv").regret == 44
    assert TIGER.audit(graph=tmp_path / "listen.pg", horizon=3, values="none").regret == F(51623, 10000)
    checked = TIGER.audit(alpha=tmp_path / "listen.alpha", horizon=3, values="infinite").infinite_horizon
    assert checked.error == F(4063900, 209789) + 20
    assert evpo.load("t-maze").audit(agent="switching", threshold=5).regret == 5


def test_an_exception_in_the_policy_is_raised_as_it_was():
    with pytest.raises(ZeroDivisionError):
        TIGER.audit(lambda belief, steps_left: 1 / 0, horizon=3)


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        ("lisen", "at the start.*\n.*did you mean `listen`"),
        (None, "NoneType"),
        ([0.2, 0.3, 0.5], "probabilities"),
        ({"listen": 1.0}, "no action and no estimate"),
        ({"q": [float("nan"), 0, 0]}, "not a number"),
    ],
)
def test_nonsense_is_refused(answer, words):
    with pytest.raises(evpo.EvpoError, match=words):
        TIGER.audit(lambda belief, steps_left: answer, horizon=3)


def test_an_audit_says_when_it_is_partial():
    audit = evpo.load("tiger").audit
    assert audit(agent="qmdp", horizon=20, work_limit=300).partial
    assert not audit(agent="qmdp", horizon=3).partial


def test_a_repair_to_any_given_belief_is_reported():
    rounded = [0.333333, 0.666666]
    audit = TIGER.audit(agent="qmdp", horizon=1, belief=rounded, also_at=[(rounded, 2)])
    assert json.loads(audit.render("json"))["provenance"]["repairs"]["rows"] == 2


@pytest.mark.parametrize("kind", ["q", "alpha", "graph", "sarsop"])
def test_the_memory_limit_covers_a_solvers_file(tmp_path, kind):
    with open(tmp_path / "large", "wb") as file:
        file.truncate(64 << 20)
    with pytest.raises(evpo.EvpoError, match="past the memory limit"):
        TIGER.audit(horizon=1, memory_limit=1 << 20, **{kind: tmp_path / "large"})
