import json
import math
from fractions import Fraction as F

import numpy as np
import pytest

import evpo

TIGER = evpo.load("tiger")
V = F(4063900, 209789)


def is_near(value, truth, precision=F(1, 10**9)):
    """Whether `value` is `truth`, or encloses it narrowly."""
    if isinstance(value, F):
        return value == truth
    return truth in value and value.upper - value.lower <= precision


@pytest.mark.parametrize("horizon", [math.inf, np.float32("inf"), "inf", "Infinity", "∞"])
def test_every_way_to_say_infinity(horizon):
    solution = TIGER.solve(horizon, blind=None)
    assert solution.horizon == math.inf and is_near(solution.v, V)
    assert solution.stop in (None, "precision")
    assert json.loads(solution.render("json"))["horizon"] == "inf"


def test_a_finite_horizon_reads_back_as_an_int():
    assert type(TIGER.solve(3.0).horizon) is int


def test_precision():
    assert is_near(TIGER.solve(math.inf, precision=0.01).v, V, F(1, 100))
    assert is_near(TIGER.solve_cases("inf", precision=F(1, 100)).v, V, F(1, 100))
    assert is_near(TIGER.infinite_horizon_value(), V, F(1, 10**10))
    assert len(list(TIGER.enumerate(2, precision=0.01))) == 4


def test_a_converged_policy_has_no_regret():
    told = []

    def policy(belief, steps_left):
        told.append(steps_left)
        left = belief["tiger-left"]
        return "open-right" if left > 0.95 else "open-left" if left < 0.05 else "listen"

    audit = TIGER.audit(policy, math.inf, also_at=[([0.4, 0.6], "inf")])
    assert told == [math.inf] * 6
    assert audit.horizon == audit.decisions[0].steps_left == math.inf
    assert is_near(audit.regret, 0) and audit.within(1e-9) and not audit.partial


@pytest.mark.parametrize(
    ("call", "kind", "words"),
    [
        (lambda: evpo.load("t-maze").solve(math.inf), evpo.EvpoError, "with_discount"),
        (lambda: TIGER.enumerate(math.inf), evpo.EvpoError, "finite horizon"),
        (lambda: TIGER.solve("forever"), evpo.EvpoError, "not a horizon"),
        (lambda: TIGER.solve(-math.inf), TypeError, "not a whole number"),
        (lambda: TIGER.solve(3, precision=0), evpo.EvpoError, "positive"),
        (lambda: TIGER.solve(3, precision=math.nan), evpo.EvpoError, "positive"),
    ],
)
def test_bad_input(call, kind, words):
    with pytest.raises(kind, match=words):
        call()
