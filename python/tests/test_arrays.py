import itertools
from fractions import Fraction as F

import numpy as np
import pytest

import evpo

HALVES = [[0.5, 0.5], [0.5, 0.5]]
TIGER = {
    "transitions": [[[1, 0], [0, 1]], HALVES, HALVES],
    "transition_axes": "action, state, next_state",
    "emissions": [[[0.85, 0.15], [0.15, 0.85]], HALVES, HALVES],
    "emission_axes": "action, next_state, observation",
    "rewards": [[-1, -100, 10], [-1, 10, -100]],
    "reward_axes": "state, action",
    "discount": 0.95,
}


@pytest.mark.parametrize("convert", [list, np.array, np.float32, np.float16, lambda rows: np.array(rows, dtype=object)])
def test_tiger_in_any_precision(convert):
    arrays = {name: convert(TIGER[name]) for name in ("transitions", "emissions", "rewards")}
    model = evpo.from_arrays(**TIGER | arrays)
    assert (model.solve(3).v, model.repairs) == (F(11549, 5000), (0, 0))


def test_integers_and_all_zero_rewards():
    assert evpo.from_arrays(**TIGER | {"rewards": np.array(TIGER["rewards"])}).solve(3).v == F(11549, 5000)
    assert evpo.from_arrays(**TIGER | {"rewards": np.zeros(2), "reward_axes": "state"}).solve(3).v == 0


def test_every_axis_order_gives_the_value_found_by_hand():
    random = np.random.default_rng(1)
    moves, sights = random.multinomial(8, [1 / 3] * 3, (3, 2)) / 8, random.multinomial(8, [1 / 4] * 4, 3) / 8
    pay, start = random.integers(-9, 9, (3, 2, 3)), np.array([0.5, 0.125, 0.375])
    reward = (moves * pay).sum(axis=2)
    # Eighths are exact in floats.
    expected = start @ reward + np.einsum("s,san,no,nb->aob", start, moves, sights, reward).min(axis=2).sum(axis=1)
    for order in itertools.permutations(range(3)):
        axes = " ".join(["state", "action", "next_state"][axis] for axis in order)
        model = evpo.from_arrays(
            transitions=moves.transpose(order),
            transition_axes=axes,
            emissions=sights.T.tolist(),
            emission_axes="observation next_state",
            rewards=pay.transpose(order),
            reward_axes=axes,
            start=start,
            costs=True,
            actions="ab",
        )
        assert model.solve(2).q == dict(zip("ab", expected, strict=True))


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"transition_axes": "state, action, next_state"}, "has length 2, but there are 3 states"),
        ({"emission_axes": "action, state, observation"}, "next_state, observation, perhaps action"),
        ({"rewards": [[1, 2, 3], [1, 2]]}, "differ in length"),
        ({"rewards": [1, 2]}, "shape"),
        ({"start": [0, 0]}, "no mass"),
        ({"start": [0.5, 0.6]}, "sums to 1.1"),
        ({"start": [0.333333, 0.666666], "strict": True}, "not exactly 1"),
        ({"states": ["only"]}, "there are 1 states"),
    ],
)
def test_bad_arrays(change, words):
    with pytest.raises(evpo.EvpoError, match=words):
        evpo.from_arrays(**TIGER | change)
