"""Reruns the tables of docs/performance.md, and fails if a peer's value differs from evpo's."""

import argparse
import importlib.util
import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import anytime
from processes import EVPO, ROOT, Rows, Run, classic, run_once


@dataclass(frozen=True)
class Case:
    """A model, and the horizons at which it is timed."""

    name: str
    storm: int
    pomdp_solve: int
    base: int
    deep: int

    def path(self) -> Path:
        return classic(self.name)


# A peer's horizon is about the longest that it finishes in 10 s.
CASES = [
    Case("4x3.95", 7, 9, 30, 50),
    Case("shuttle.95", 12, 9, 1000, 1000),
    Case("aloha.10", 5, 3, 12, 16),
    Case("hallway", 3, 2, 5, 7),
    Case("hallway2", 3, 2, 5, 7),
    Case("network", 7, 18, 24, 90),
    Case("bridge-repair", 4, 1000, 100, 1000),
    Case("paint.95", 13, 1000, 1000, 1000),
    Case("4x4.95", 117, 1000, 1000, 1000),
    Case("tiger.95", 229, 1000, 1000, 1000),
    Case("cheese.95", 1000, 1000, 1000, 1000),
    Case("parr95.95", 1000, 1000, 1000, 1000),
    Case("1d", 1000, 1000, 1000, 1000),
]


def median(runs: list[Run]) -> Run:
    return sorted(runs, key=lambda run: run.seconds)[len(runs) // 2]


def run(*words: object) -> Run:
    """The median of as many runs, up to 21, as start within a second."""
    runs: list[Run] = []
    while len(runs) < 21 and sum(run.seconds for run in runs) < 1:
        runs.append(run_once([str(word) for word in words]))
    return median(runs)


def solve(model: object, horizon: int, *options: object, blind: str = "none", limit: float = 20) -> Run:
    return run(
        EVPO, "solve", model, "-H", horizon, "--blind", blind, "--format", "json", "--time-limit", limit, *options
    )


def export(case: Case, *options: str) -> str:
    return run_once([str(EVPO), "export", str(case.path()), *options]).output


def depth(_: Path) -> Rows:
    yield ["Model", "h", "Q", "Memory", "Deeper h", "Q", "Memory"]
    for case in CASES:
        row: list[object] = [case.name]
        for horizon in dict.fromkeys([case.base, case.deep]):
            ours = solve(case.path(), horizon)
            row += [horizon, ours.summary(), f"{ours.megabytes} MB"]
        yield row + [""] * (7 - len(row))


def baseline(_: Path) -> Rows:
    """Every time in the depth table, against another build of evpo. The two take turns."""
    if "EVPO_BASELINE" not in os.environ:
        print("The baseline is skipped: EVPO_BASELINE must be the path of another evpo.")
        return
    yield ["Model", "h", "Baseline", "evpo", "Ratio"]
    ratios = []
    for case in CASES:
        for horizon in dict.fromkeys([case.base, case.deep]):
            words = ["solve", str(case.path()), "-H", str(horizon), "--blind", "none", "--format", "json"]
            runs: list[Run] = []
            while len(runs) < 42 and sum(run.seconds for run in runs) < 2:
                runs += [run_once([str(program), *words]) for program in (os.environ["EVPO_BASELINE"], EVPO)]
            theirs, ours = median(runs[::2]), median(runs[1::2])
            if json.loads(theirs.output)["actions"] != json.loads(ours.output)["actions"]:
                sys.exit(f"the baseline's values differ on {case.name}")
            ratios.append(ours.seconds / theirs.seconds)
            yield [case.name, horizon, theirs.time(), ours.time(), f"{ratios[-1]:.2f}"]
    yield ["geometric mean", "", "", "", f"{statistics.geometric_mean(ratios):.2f}"]


def storm(folder: Path) -> Rows:
    if importlib.util.find_spec("stormpy") is None:
        print("Storm is skipped: `pip install stormpy==2.0.0` installs it.")
        return
    yield ["Model", "h", "Storm", "evpo", "Ratio"]
    ratios = []
    for case in CASES:
        exported = folder / "model.json"
        exported.write_text(export(case, "--format", "json"))
        forget = ["--forget"] if case.name == "tiger.95" else []
        peer = run_once([sys.executable, str(ROOT / "benches/storm_peer.py"), str(exported), str(case.storm), *forget])
        value, seconds = peer.output.split()[-2:]
        ours = solve(case.path(), case.storm)
        if Fraction(value) != ours.value():
            sys.exit(f"Storm's value differs on {case.name}")
        ratios.append(float(seconds) / ours.seconds)
        yield [case.name, case.storm, f"{float(seconds):.2f} s", ours.time(), f"{ratios[-1]:.0f}×"]
    yield ["geometric mean", "", "", "", f"{statistics.geometric_mean(ratios):.0f}×"]


def pomdp_solve(folder: Path) -> Rows:
    if "POMDP_SOLVE" not in os.environ:
        print("pomdp-solve is skipped: POMDP_SOLVE must be the path of its program.")
        return
    yield ["Model", "h", "pomdp-solve", "evpo", "Difference in V"]
    for case in CASES:
        # The export has the repaired rows, which pomdp-solve would otherwise take as written.
        path = folder / "model.pomdp"
        path.write_text(export(case, "--rounded"))
        peer = run(os.environ["POMDP_SOLVE"], "-pomdp", path, "-horizon", case.pomdp_solve, "-o", folder / "out")
        ours = solve(case.path(), case.pomdp_solve)
        model = json.loads(export(case, "--format", "json"))
        start = [float(Fraction(model["start"].get(state, 0))) for state in model["states"]]
        vectors = [block.split()[1:] for block in (folder / "out.alpha").read_text().strip().split("\n\n")]
        best = max(
            sum(chance * float(entry) for chance, entry in zip(start, vector, strict=True)) for vector in vectors
        )
        difference = abs(float(ours.value()) - (-best if model["values"] == "cost" else best))
        if difference > 1e-6:
            sys.exit(f"pomdp-solve's value differs on {case.name}")
        yield [case.name, case.pomdp_solve, peer.time(), ours.time(), f"{difference:.0e}"]


def blind(_: Path) -> Rows:
    """Q^∞ at the base horizon, with Q beside it."""
    yield ["Model", "h", "Q and Q^∞"]
    for case in CASES:
        yield [case.name, case.base, solve(case.path(), case.base, blind="inf", limit=10).summary("q_blind")]


def certificates(folder: Path) -> Rows:
    yield ["Model", "h", "Solve", "Solve and write", "Size", "Verify"]
    path = folder / "certificate"
    for case in CASES:
        for horizon in dict.fromkeys([case.base, case.deep]):
            plain, writing = solve(case.path(), horizon), solve(case.path(), horizon, "--certificate", path)
            size = f"{path.stat().st_size / 1e6:.2f} MB"
            verified = run(EVPO, "verify", path).time() if horizon == case.base else ""
            yield [case.name, horizon, plain.time(), writing.time(), size, verified]


def threads(_: Path) -> Rows:
    yield ["Model", "h", "One thread", "Two threads", "Ratio"]
    bushy = [("4x3.95", 50), ("hallway", 7), ("network", 60), ("bridge-repair", 1000)]
    bushy += [("query.s2", 14), ("tag-avoid", 14)]
    long = [("ejs2", 2000), ("1d.noisy", 400)]
    unseen = [("cheese.95", 52)]
    searches: list[tuple[str, object, int, str, list[str]]] = [
        ("noisy grid, σ = 1/2", "noisy-grid", 9, "none", ["--set", "sigma=1/2"]),
        *((name, classic(name), horizon, "none", []) for name, horizon in bushy + long),
    ]
    searches += [(f"{name}, Q and Q^∞", classic(name), horizon, "inf", []) for name, horizon in unseen]
    for name, model, horizon, kind, options in searches:
        # In turns, so that a slow spell of the machine hits both.
        runs = [solve(model, horizon, *options, "--threads", count, blind=kind, limit=60) for count in (1, 2) * 3]
        if len({run.output for run in runs}) > 1:
            sys.exit(f"the thread count changed the output on {name}")
        one, two = median(runs[::2]), median(runs[1::2])
        yield [name, horizon, one.time(), two.time(), f"{one.seconds / two.seconds:.2f}"]


def growth(_: Path) -> Rows:
    yield ["Model", "h", "Time", "Memory"]
    for name, horizons in {"hallway2": [4, 5, 6], "network": [12, 48], "tiger.95": [3000, 10000, 30000]}.items():
        for horizon in horizons:
            ours = solve(classic(name), horizon)
            yield [name, horizon, ours.summary(), f"{ours.megabytes} MB"]


def noisy_grid(_: Path) -> Rows:
    yield ["σ", "0.6 s", "6 s", "60 s", "V at 60 s"]
    for sigma in ["1/100", "1/2", "1", "3/2"]:
        runs = [solve("noisy-grid", 10, "--set", f"sigma={sigma}", limit=limit) for limit in (0.6, 6, 60)]
        is_exact = isinstance(json.loads(runs[-1].output)["v"], str)
        value = f"exact, ≈{float(runs[-1].value()):.11f}" if is_exact else "enclosed"
        yield [sigma, *(run.summary() for run in runs), value]


TABLES: dict[str, Callable[[Path], Rows]] = {
    table.__name__.replace("_", "-"): table
    for table in [depth, baseline, storm, pomdp_solve, blind, noisy_grid, threads, certificates, growth]
}


def main() -> None:
    sys.set_int_max_str_digits(0)
    parser = argparse.ArgumentParser(description=__doc__)
    every = [*TABLES, *anytime.TABLES]
    parser.add_argument("--only", nargs="+", choices=every, default=every, help="the tables to make")
    parser.add_argument("--no-build", action="store_true", help="take target/release/evpo as it is")
    group = parser.add_argument_group(f"for the tables {', '.join(anytime.TABLES)}")
    group.add_argument("--seconds", type=float, default=10, help="a run's time, or its unit (default: 10)")
    group.add_argument("--models", nargs="+", default=["*"], metavar="NAME", help="the rows to make; * is a wildcard")
    group.add_argument("--jobs", type=int, default=1, help="how many one-thread processes run at once (default: 1)")
    options = parser.parse_args()
    if options.seconds <= 0 or options.jobs < 1:
        parser.error("--seconds and --jobs must be positive")
    if "EVPO_CORPUS" not in os.environ:
        parser.error("EVPO_CORPUS must name the folder of public models; see docs/performance.md")
    if not options.no_build:
        subprocess.run(["cargo", "build", "--release", "--quiet"], cwd=ROOT, check=True)
    with tempfile.TemporaryDirectory() as folder:
        bench = anytime.Bench(Path(folder), options.seconds, options.models, options.jobs)
        for name in options.only:
            print(f"\n## {name}\n")
            for number, row in enumerate(TABLES[name](Path(folder)) if name in TABLES else anytime.TABLES[name](bench)):
                print("|", " | ".join(map(str, row)), "|", flush=True)
                if number == 0:
                    print("|---" + "|--:" * (len(row) - 1) + "|")
    if bench.faults:
        sys.exit("\n".join(bench.faults))


if __name__ == "__main__":
    main()
