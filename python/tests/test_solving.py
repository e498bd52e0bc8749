import json
import math
import os
import signal
import threading
import time
from fractions import Fraction as F

import pytest

import evpo


def test_t_maze():
    solution = evpo.load("t-maze").solve()
    assert solution.q == {"up": 4, "right": F(-3, 2), "down": 5, "left": F(-3, 2), "stay": 4}
    assert type(solution.v) is F
    assert solution.q_blind["inf"]["right"] == F(-9, 2)
    assert (solution.eqpo["inf"]["down"], solution.evpo, solution.v_blind) == (5, {1: 0, "inf": 5}, {1: 5, "inf": 0})
    assert (solution.optimal, solution.verdicts, solution.stop) == (["down"], {"down": "purely-epistemic"}, None)


def test_options():
    maze, tiger = evpo.load("t-maze"), evpo.load("tiger")
    assert [q["down"] for q in maze.solve(blind=range(1, 7)).q_blind.values()] == [5, 4, 3, 2, 1, 0]
    assert list(maze.solve(blind=math.inf).evpo) == ["inf"] and maze.solve(blind=None).evpo == {}
    assert maze.solve(history=[("down", "x1y1")]).v == maze.solve(history="down:x1y1").v == 6
    for belief in ({"tiger-left": 0.95, "tiger-right": F(1, 20)}, [0.95, "1/20"], "tiger-left=.95,tiger-right=.05"):
        assert tiger.solve(1, belief=belief).v == F(9, 2)
    assert evpo.load("noisy-grid", sigma=F(1, 100)).solve().v == 2
    assert tiger.with_discount(0.5).with_terminal_values([[8, 8]]).solve(1).v == 3


def test_a_fraction_past_the_digit_limit_of_python():
    model = evpo.loads("discount: 0.999 states: 1 actions: 1 observations: 1 T: 0 1 O: 0 1 R: 0 : 0 : 0 : 0 1")
    assert model.solve(2000, blind=None).v == (1 - F(999, 1000) ** 2000) * 1000


def test_a_limit_gives_enclosures():
    grid = evpo.load("noisy-grid")
    solution = grid.solve(4, work_limit=1)
    assert solution.stop == "work-limit" and isinstance(solution.q["up"], evpo.Enclosure)
    assert F(2909691426327, 4605316000000000) in solution.q["up"]
    with pytest.raises(evpo.LimitReached, match="work-limit"):
        list(grid.enumerate(4, work_limit=1))


def test_enumerate():
    maze = evpo.load("t-maze")
    rows = list(maze.enumerate())
    assert len(rows) == 181 and len({tuple(row.belief.items()) for row in rows}) == 26
    for row in rows[::20]:
        assert maze.solve(row.horizon, history=row.history).q == row.q


def test_results_show_as_tables_and_names_stay_text():
    text = evpo.load("tiger").to_json().replace("listen", "<b>listen")
    model = evpo.loads(text)
    for result in model.solve(3), model.audit(lambda belief, steps_left: 0, horizon=3):
        assert "<table" in result._repr_html_() and "<b>" not in result._repr_html_()
        assert "11549/5000" in repr(result)
    assert json.loads(model.solve(3).render("json"))["v"] == "11549/5000"


def test_files(tmp_path):
    tiger, path = evpo.load("tiger"), tmp_path / "tiger.pomdp"
    path.write_text(tiger.to_pomdp())
    assert evpo.load(path) == tiger and evpo.load(path).hash == tiger.hash
    with pytest.raises(evpo.EvpoError, match="horizon=5"):
        evpo.load(path).solve()


def test_certificates(tmp_path):
    tiger, path = evpo.load("tiger"), tmp_path / "tiger.cert"
    solution = tiger.solve(5, certificate=path)
    proved = evpo.verify(path, tiger)
    assert (proved.q, proved.q_blind, proved.belief) == (solution.q, solution.q_blind, tiger.start)
    assert proved.q["listen"] == F(4420953909, 1600000000)
    with pytest.raises(evpo.EvpoError, match="differs in its discount"):
        evpo.verify(path, tiger.with_discount(1))
    path.write_text(path.read_text().replace("4420953909/", "4420953919/"))
    with pytest.raises(evpo.EvpoError, match="tiger.cert:"):
        evpo.verify(path)


@pytest.mark.parametrize(
    ("call", "kind", "words"),
    [
        (lambda tiger: evpo.load("tigre"), evpo.EvpoError, "did you mean `tiger`"),
        (lambda tiger: tiger.solve(3, timelimit=1), TypeError, "did you mean `time_limit`"),
        (lambda tiger: tiger.solve(0), evpo.EvpoError, "out of range"),
        (lambda tiger: next(tiger.enumerate(10**9)), evpo.EvpoError, "out of range"),
        (lambda tiger: tiger.solve(3, belief=[1]), evpo.EvpoError, "2 states"),
        (lambda tiger: tiger.solve(3, belief=[math.nan, 1]), evpo.EvpoError, "not a number"),
        (lambda tiger: tiger.solve(3, history=["listen"]), TypeError, "pair"),
        (lambda tiger: tiger.solve(3, time_limit=-1), evpo.EvpoError, "negative"),
    ],
)
def test_bad_input(call, kind, words):
    with pytest.raises(kind, match=words):
        call(evpo.load("tiger"))


@pytest.mark.parametrize(
    "call",
    [
        lambda grid: grid.solve(30, time_limit=None),
        lambda grid: list(grid.enumerate(30)),
        lambda grid: grid.audit(agent="sophisticated", horizon=30, time_limit=None),
        lambda grid: grid.audit(lambda belief, steps_left: 0, horizon=30, time_limit=None),
    ],
)
def test_endless_calls_release_the_gil_and_obey_ctrl_c(call):
    def interrupt():
        time.sleep(0.2)
        os.kill(os.getpid(), signal.SIGINT)

    # A shell starts its background jobs with Ctrl-C ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    grid = evpo.load("noisy-grid")
    with pytest.raises(KeyboardInterrupt):
        threading.Thread(target=interrupt).start()
        call(grid)


def test_a_certificate_never_replaces_the_models_file(tmp_path):
    text = evpo.load("tiger").to_pomdp()
    (tmp_path / "tiger.pomdp").write_text(text)
    with pytest.raises(evpo.EvpoError, match="is an input"):
        evpo.load(tmp_path / "tiger.pomdp").solve(2, certificate=tmp_path / "tiger.pomdp")
    assert (tmp_path / "tiger.pomdp").read_text() == text


def test_a_check_has_a_time_limit(tmp_path):
    evpo.load("tiger").solve(2, certificate=tmp_path / "proof")
    with pytest.raises(evpo.EvpoError, match="time limit"):
        evpo.verify(tmp_path / "proof", time_limit=0)
