"""Each case runs in a new interpreter, which the threads of JAX have not made unsafe to fork."""

import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")

SCRIPT = """
import os, signal, evpo
rows = evpo.load("tiger").enumerate(60)
total = sum(1 for row in evpo.load("tiger").enumerate(60))
{before}
if os.fork() == 0:
    signal.alarm(120)
    try:
        {child}
    except RuntimeError as error:
        print(error)
    del rows
    print("dropped", flush=True)
    os._exit(0)
os.wait()
print("left to the parent:", sum(1 for row in rows) - total)
"""


def forked(before, child):
    script = SCRIPT.format(before=before, child=child)
    return subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout


def test_a_started_enumeration_raises_in_the_child_and_goes_on_in_the_parent():
    printed = forked("next(rows)", "list(rows)")
    assert "started before a fork" in printed and printed.endswith("dropped\nleft to the parent: -1\n")


def test_one_that_was_not_started_works_in_both():
    assert forked("", "print(len(list(rows)) == total)") == "True\ndropped\nleft to the parent: 0\n"


def test_a_finished_one_stays_finished():
    assert forked("list(rows)", "print(list(rows))").startswith("[]\ndropped\n")


def test_a_child_solves_with_threads_after_its_parent_did():
    before = "next(rows); grid = evpo.load('noisy-grid'); v = grid.solve(4, threads=2, time_limit=None).v"
    assert forked(before, "print(grid.solve(4, threads=2, time_limit=None).v == v)").startswith("True\ndropped\n")
