import itertools
from fractions import Fraction as F

import numpy as np
import pytest
from scipy import sparse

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


@pytest.mark.parametrize("kind", [sparse.csr_array, sparse.csc_matrix, sparse.coo_array, sparse.dok_array])
@pytest.mark.parametrize("precision", [np.float32, np.float64])
def test_sparse_arrays_alone_and_in_lists(kind, precision):
    arrays = {name: [kind(precision(part)) for part in TIGER[name]] for name in ("transitions", "emissions")}
    arrays["transitions"][0] = np.eye(2)
    model = evpo.from_arrays(**TIGER | arrays | {"rewards": kind(np.array(TIGER["rewards"]))})
    assert model == evpo.from_arrays(**TIGER)
    assert model.with_terminal_values(kind(precision([[0, 0.1]]))) == model.with_terminal_values([[0, 0.1]])


def test_sparse_arrays_of_one_and_three_axes():
    model = evpo.from_arrays(**TIGER | {"transitions": sparse.coo_array(np.array(TIGER["transitions"]))})
    assert model == evpo.from_arrays(**TIGER)
    certain = sparse.coo_array(([0.5, 0.5, 0], ([1, 1, 0],)), shape=(2,))
    assert evpo.from_arrays(**TIGER, start=certain).start == model.solve(1, belief=certain).belief == {"1": 1}
    assert certain.nnz == 3
    assert model.audit(lambda belief, steps_left: {"probabilities": sparse.coo_array([1, 0, 0])}, 1).regret == 0
    with pytest.raises(evpo.EvpoError, match="`transitions` differ in shape"):
        evpo.from_arrays(**TIGER | {"transitions": [sparse.eye(2), sparse.eye(2), sparse.eye(3)]})


def masked(array):
    array = np.ma.array(array, dtype=float)
    array[(0,) * array.ndim] = np.ma.masked
    return array


@pytest.mark.parametrize("name", ["transitions", "emissions", "rewards", "start"])
@pytest.mark.parametrize("convert", [lambda array: array, list, lambda array: array.astype(object)])
def test_a_masked_entry_of_a_model_is_refused(name, convert):
    arrays = TIGER | {"start": [0, 1]}
    assert evpo.from_arrays(**arrays | {name: convert(np.ma.array(arrays[name]))}) == evpo.from_arrays(**arrays)
    with pytest.raises(evpo.EvpoError, match=f"`{name}` has a masked entry"):
        evpo.from_arrays(**arrays | {name: convert(masked(arrays[name]))})


@pytest.mark.parametrize(
    ("name", "call"),
    [
        ("belief", lambda tiger: tiger.solve(1, belief=masked([0, 1]))),
        ("belief", lambda tiger: tiger.solve(1, belief={0: np.ma.masked, 1: 1})),
        ("vectors", lambda tiger: tiger.with_terminal_values(masked([[0, 1]]))),
        ("discount", lambda tiger: tiger.with_discount(np.ma.masked)),
        ("q", lambda tiger: tiger.audit(lambda belief, steps_left: {"q": masked([0, 1, 2])}, 1)),
        ("v", lambda tiger: tiger.audit(lambda belief, steps_left: {"v": np.ma.masked}, 1)),
        ("action", lambda tiger: tiger.audit(lambda belief, steps_left: np.ma.array(0, mask=True), 1)),
        ("position", lambda tiger: tiger.solve(1, history=[(np.ma.array(0, mask=True), 0)])),
    ],
)
def test_a_masked_entry_elsewhere_is_refused(name, call):
    with pytest.raises(evpo.EvpoError, match=f"`{name}` has a masked entry"):
        call(evpo.load("tiger"))


def test_float_noise_changes_no_verdict():
    def bandit(rates, **options):
        p = np.array([[left, right] for left in rates for right in rates])
        return evpo.from_arrays(
            transitions=[np.eye(len(p))] * 2,
            transition_axes="action, state, next_state",
            emissions=np.stack([1 - p, p], -1),
            emission_axes="next_state, action, observation",
            rewards=p,
            reward_axes="state, action",
            **options,
        )

    clean, noisy = bandit(np.arange(11) / 10), bandit(np.linspace(0, 1, 11))
    assert noisy == clean
    assert 0 < noisy.repairs[1] < 1e-15
    assert noisy.solve(6, history=[(0, 1), (0, 0)] * 2).verdicts == {"1": "purely-epistemic"}
    with pytest.raises(evpo.EvpoError, match="not exactly 1"):
        bandit(np.linspace(0, 1, 11), strict=True)
