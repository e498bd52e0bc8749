import copy
import math
import pickle
import sys
from fractions import Fraction as F

import numpy as np
import pytest

import evpo

TIGER = evpo.load("tiger")
STEADY = evpo.loads("discount: 0.999 states: 1 actions: 1 observations: 1 T: 0 1 O: 0 1 R: 0 : 0 : 0 : 0 1")
TINY = F(1, 7**6000)


def without_digit_limit(show):
    limit = sys.get_int_max_str_digits()
    sys.set_int_max_str_digits(0)
    try:
        return show()
    finally:
        sys.set_int_max_str_digits(limit)


def test_a_long_value_prints_and_is_otherwise_a_fraction():
    value, plain = STEADY.solve(2000, blind=None).v, (1 - F(999, 1000) ** 2000) * 1000
    assert isinstance(value, F) and value == plain and hash(value) == hash(plain) and value - plain == 0
    for same in value, copy.copy(value), copy.deepcopy(value), pickle.loads(pickle.dumps(value)):
        for show in repr, str, format:
            assert show(same) == without_digit_limit(lambda show=show: show(plain))
    # The interpreter's own limit still stands.
    with pytest.raises(ValueError, match="limit"):
        repr(plain)


def test_tiger_prints_at_a_long_horizon():
    solution = TIGER.solve(3000, blind=None, time_limit=None)
    assert len(repr(solution.q["listen"])) > 8600 and repr(solution.q).startswith("{'listen': Fraction(")


def test_every_long_number_in_a_result_prints():
    belief, seen = [TINY, 1 - TINY], []
    audit = TIGER.audit(lambda belief, steps_left: seen.append(belief.exact) or {"q": [TINY, 0, 0]}, 1, belief=belief)
    enclosure = TIGER.with_discount(F(1, 2) + TINY).solve(40, work_limit=1, belief=belief).v
    assert isinstance(enclosure, evpo.Enclosure) and repr(enclosure).startswith("Enclosure")
    results = [
        TIGER.solve(1, belief=belief).belief,
        TIGER.with_discount(TINY).discount,
        seen,
        audit.decisions[0].belief,
        audit.value_error["q"].worst,
        (enclosure.lower, enclosure.upper),
    ]
    for result in results:
        assert "Fraction(" in repr(result)


def test_long_numbers_are_read():
    assert STEADY.with_terminal_values([[TINY]]).solve(1).v == 1 + F(999, 1000) * TINY
    assert STEADY.audit(lambda belief, steps_left: {"q": [1 + TINY]}, 1).value_error["q"].worst == TINY
    for reward in TINY, 7**6000:
        model = evpo.from_arrays(
            transitions=[[[1]]],
            transition_axes="state action next_state",
            emissions=[[1]],
            emission_axes="next_state observation",
            rewards=[reward],
            reward_axes="state",
        )
        assert model.solve(1).v == reward
    assert evpo.load("tiger", accuracy=1 - TINY) != TIGER
    with pytest.raises(evpo.EvpoError, match="10000 digits"):
        TIGER.with_discount(TINY**2)


def test_whole_floats_are_counts(tmp_path):
    path = tmp_path / "tiger.cert"
    solution = TIGER.solve(3.0, work_limit=1e8, memory_limit=np.float32(1e9), threads=1.0, blind=2.0, certificate=path)
    assert (solution.v, list(solution.evpo)) == (F(11549, 5000), [2])
    assert evpo.verify(path, memory_limit=1e9).q == solution.q
    assert evpo.load("noisy-grid").solve(4, work_limit=1e0).stop == "work-limit"
    audit = TIGER.audit(agent="qmdp", horizon=2.0, seed=1.0, samples=1e2, depth=2.0, also_at=[([0.9, 0.1], 1.0)])
    assert audit.beliefs_audited == 4


@pytest.mark.parametrize("count", [1.5, math.inf, math.nan])
def test_other_floats_are_not(count):
    with pytest.raises(TypeError, match="work_limit.*not a whole number"):
        TIGER.solve(3, work_limit=count)


def test_any_spelling_of_k_finds_its_values(tmp_path):
    solution = TIGER.solve(3, certificate=tmp_path / "tiger.cert")
    proved, row = evpo.verify(tmp_path / "tiger.cert"), next(TIGER.enumerate(3))
    for values in solution.q_blind, solution.eqpo, solution.v_blind, solution.evpo, proved.q_blind, row.eqpo:
        assert list(values) == [1, "inf"] and repr(values) == repr(dict(values))
        assert values["1"] == values.get("1") == values[1] == pickle.loads(pickle.dumps(values))["1"]
        assert values[math.inf] == values["∞"] == values["inf"]
        assert "1" in values and "2" not in values and values.get("2") is None
        with pytest.raises(KeyError):
            values["2"]


@pytest.mark.parametrize("belief", [[0.333333, 0.666666], "0.333333,0.666666", {0: 0.333333, 1: 0.666666}])
def test_a_strict_model_refuses_rounded_beliefs(belief):
    assert TIGER.solve(1, belief=belief).belief["tiger-left"] == F(1, 3)
    strict = evpo.load("tiger", strict=True)
    assert strict == TIGER
    for call in (
        lambda: strict.solve(1, belief=belief),
        lambda: strict.with_discount(1).with_terminal_values([[0, 0]]).enumerate(1, belief=belief),
        lambda: strict.audit(agent="qmdp", horizon=1, also_at=[(belief, 1)]),
        lambda: evpo.loads(TIGER.to_pomdp(), strict=True).solve(1, belief=belief),
    ):
        with pytest.raises(evpo.EvpoError, match="not exactly 1"):
            call()
