"""Bounds on V at the start belief: evpo's, SARSOP's, and those on record."""

import csv
import json
import math
import os
import re
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from fractions import Fraction
from pathlib import Path

from processes import EVPO, Run, attempt, run_once

# SARSOP stops at this width.
CONVERGED = 1e-6


@dataclass(frozen=True)
class Enclosure:
    lower: Fraction
    upper: Fraction

    @staticmethod
    def from_json(value: str | dict[str, str]) -> "Enclosure":
        lower, upper = (value, value) if isinstance(value, str) else (value["lower"], value["upper"])
        return Enclosure(Fraction(lower), Fraction(upper))

    def width(self) -> float:
        return float(self.upper - self.lower)

    def meets(self, printed: "Enclosure") -> bool:
        """Whether it overlaps bounds that were worked out in floats, and printed to six digits."""
        slack = max(abs(printed.lower), abs(printed.upper)) * Fraction("5e-6") + Fraction("1e-9")
        return self.lower <= printed.upper + slack and printed.lower - slack <= self.upper

    def __str__(self) -> str:
        ends = [(self.lower, ROUND_FLOOR), (self.upper, ROUND_CEILING)]
        lower, upper = (Context(6, way).divide(end.numerator, end.denominator) for end, way in ends)
        return f"[{lower:g}, {upper:g}]"


@dataclass(frozen=True)
class Ours:
    """What a run of evpo found."""

    value: Enclosure
    widest_q: float
    megabytes: int

    def spread(self) -> float:
        """The width of the widest Q over that of V."""
        width = self.value.width()
        return self.widest_q / width if width else math.inf if self.widest_q else 1


@dataclass(frozen=True)
class Theirs:
    """What a run of SARSOP found. It prints the width with more digits than the bounds show."""

    value: Enclosure
    width: float


def solving(model: Path, horizon: str, seconds: float, *options: object) -> list[str]:
    words = ["solve", model, "-H", horizon, "--blind", "none", "--format", "json", "--time-limit", f"{seconds:f}"]
    return [str(word) for word in (EVPO, *words, *options)]


def provenance(model: Path) -> dict[str, str] | None:
    """The model's hash, discount and sense, unless evpo refuses it."""
    run = attempt(solving(model, "1", 0))
    return json.loads(run.output)["provenance"] if run.code in (0, 3) else None


def evpo(model: Path, horizon: str, seconds: float, *options: object, threads: int = 1) -> Ours:
    run = run_once(solving(model, horizon, seconds, "--threads", threads, *options))
    result = json.loads(run.output)
    actions = [action for case in result.get("cases", [result]) for action in case["actions"]]
    widest = max(Enclosure.from_json(action["q"]).width() for action in actions)
    return Ours(Enclosure.from_json(result["v"]), widest, run.megabytes)


def verify(certificate: Path) -> Run:
    return attempt([str(EVPO), "verify", str(certificate)])


def sarsop(model: Path, seconds: float) -> Theirs | None:
    """SARSOP's bounds in the model's own sense, unless it fails or hangs."""
    with tempfile.TemporaryDirectory() as folder:
        # SARSOP gains from fully observed variables, which only POMDPX has. An export has the repaired rows.
        if re.search(rb"""fullyObs\s*=\s*["'](true|1)""", model.read_bytes(), re.IGNORECASE):
            given = Path(folder, "model.pomdpx")
            given.symlink_to(model.resolve())
        else:
            given = Path(folder, "model.pomdp")
            run_once([str(EVPO), "export", str(model), "--rounded", "--out", str(given)])
        program = os.path.abspath(os.environ["SARSOP"])
        command = [program, str(given), "--timeout", f"{seconds:f}", "-p", str(CONVERGED)]
        # Its timeout does not cover reading the model or its first bounds.
        run = attempt(command, Path(folder), patience=3 * seconds + 30)
    # The columns are the time, trials, backups, lower bound, upper bound, width, vectors and beliefs.
    rows = re.findall(r"^(?: +-?\d[\d.e+-]*){8} *$", run.output, re.MULTILINE)
    if run.code != 0 or not rows:
        return None
    lower, upper, width = map(Fraction, rows[-1].split()[3:6])
    # An export has costs as negative rewards.
    if (provenance(model) or {}).get("values") == "cost":
        lower, upper = -upper, -lower
    return Theirs(Enclosure(lower, upper), max(float(width), 0))


def recorded(model: str, horizon: str) -> Iterator[tuple[str, Enclosure]]:
    """Each solver's bounds in the file that EVPO_BOUNDS names, if it is set.

    Tabs separate its columns, which include model, horizon, solver, lower and upper.
    """
    if "EVPO_BOUNDS" not in os.environ:
        return
    with open(os.environ["EVPO_BOUNDS"], newline="") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            if (row["model"], row["horizon"]) == (model, horizon):
                yield row["solver"], Enclosure.from_json(row)
