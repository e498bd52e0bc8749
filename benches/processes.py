"""Finds evpo and the public models, and measures whole processes."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
EVPO = ROOT / "target/release/evpo"

Rows = Iterator[list[object]]


def classic(name: str) -> Path:
    file = "pomdpsolve__1d.POMDP" if name == "1d" else f"classic__{name}.pomdp"
    return Path(os.environ["EVPO_CORPUS"], "pomdp", file)


@dataclass(frozen=True)
class Run:
    """One whole process."""

    seconds: float
    megabytes: int
    output: str
    code: int

    def time(self) -> str:
        return f"{self.seconds * 1000:.1f} ms" if self.seconds < 0.1 else f"{self.seconds:.2f} s"

    def value(self) -> Fraction:
        return Fraction(json.loads(self.output)["v"])

    def width(self, field: str = "q") -> float:
        values = [action[field] for action in json.loads(self.output)["actions"]]
        values = [value.get("inf", value) if isinstance(value, dict) else value for value in values]
        return max(float(Fraction(v["upper"]) - Fraction(v["lower"])) if isinstance(v, dict) else 0 for v in values)

    def summary(self, field: str = "q") -> str:
        return f"within {self.width(field):.2g}" if self.width(field) else self.time()


def attempt(command: list[str], folder: Path | None = None, patience: float | None = None) -> Run:
    """A run that may fail. It is killed after `patience` seconds."""
    start = time.perf_counter()
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, cwd=folder, stdin=quiet, stdout=subprocess.PIPE, stderr=quiet, text=True) as child:
        # `child.kill` could reap the child, and lose its peak memory.
        timer = threading.Timer(patience or 0, os.kill, (child.pid, signal.SIGKILL))
        if patience is not None:
            timer.start()
        try:
            output = child.stdout.read() if child.stdout else ""
        finally:
            timer.cancel()
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
    return Run(seconds, usage.ru_maxrss // 1024, output, child.returncode)


def run_once(command: list[str]) -> Run:
    run = attempt(command)
    # 3 is evpo's code for a limit.
    if run.code not in (0, 3):
        sys.exit(f"{' '.join(command)} failed with exit code {run.code}")
    return run
