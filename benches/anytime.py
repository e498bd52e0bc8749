"""The tables of how narrowly evpo encloses V in a given time."""

import os
import statistics
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from fractions import Fraction
from pathlib import Path
from typing import TypeVar

import enclosures
import rock_sample
import seeded
from enclosures import CONVERGED, Ours, Theirs
from processes import Rows, classic

Item = TypeVar("Item")
Result = TypeVar("Result")

INFINITE = ["hallway", "hallway2", "tiger-grid", "network", "tag-avoid", "cit", "mit", "aloha.10", "iff", "machine"]
INFINITE += ["RockSample_7_8", "4x3.95"]
FINITE = [("hallway", 20), ("hallway", 50), ("hallway", 100), ("hallway", 400), ("hallway2", 50)]
FINITE += [("aloha.10", 20), ("aloha.10", 50)]

AGAINST = ["Model", "SARSOP", "Width", "evpo", "Width", "evpo ÷ SARSOP"]


@dataclass(frozen=True)
class Task:
    name: str
    path: Path
    horizon: str = "inf"


def public(name: str, horizon: object = "inf") -> Task:
    factored = Path(os.environ["EVPO_CORPUS"], "pomdpx", f"appl__{name}.pomdpx")
    return Task(name, factored if name == "RockSample_7_8" else classic(name), str(horizon))


@dataclass(frozen=True)
class Bench:
    """The options, and the checks that have failed. A failure waits for the end, so that no long run is lost."""

    folder: Path
    seconds: float
    models: list[str]
    jobs: int
    faults: list[str] = field(default_factory=list)

    def picked(self, tasks: Iterable[Task]) -> list[Task]:
        return [task for task in tasks if any(fnmatchcase(task.name, pattern) for pattern in self.models)]

    def each(self, work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        with ThreadPoolExecutor(self.jobs) as pool:
            yield from pool.map(work, items)

    def fail(self, task: Task, fault: str) -> None:
        self.faults.append(f"{task.name}, h = {task.horizon}: {fault}")

    def check(self, task: Task, ours: Ours, solver: str, theirs: enclosures.Enclosure) -> None:
        if not ours.value.meets(theirs):
            self.fail(task, f"evpo's {ours.value} misses {solver}'s {theirs}")

    def solve(self, task: Task, seconds: float, *options: object, threads: int = 1) -> Ours:
        ours = enclosures.evpo(task.path, task.horizon, seconds, *options, threads=threads)
        for solver, theirs in enclosures.recorded(task.name, task.horizon):
            self.check(task, ours, f"the recorded {solver}", theirs)
        return ours

    def race(self, task: Task, seconds: float, *options: object) -> tuple[Ours, Theirs | None]:
        """With two jobs the solvers run at the same moment, so that a slow spell of the machine hits both."""
        with ThreadPoolExecutor(self.jobs) as pool:
            peer = pool.submit(enclosures.sarsop, task.path, seconds)
            ours, theirs = pool.submit(self.solve, task, seconds, *options).result(), peer.result()
        if theirs:
            self.check(task, ours, "SARSOP", theirs.value)
        return ours, theirs

    def certificate(self, task: Task) -> Path:
        return self.folder / f"{task.name}-{task.horizon}.cert"

    def verify(self, task: Task) -> list[object]:
        """The size of the task's certificate, and the time to check it."""
        path = self.certificate(task)
        size, run = path.stat().st_size, enclosures.verify(path)
        path.unlink()
        if run.code != 0:
            self.fail(task, f"`evpo verify` gave exit code {run.code}")
        return [f"{size / 1e6:.2f} MB", "rejected" if run.code else run.time()]


def has_sarsop() -> bool:
    if "SARSOP" not in os.environ:
        print("SARSOP is skipped: SARSOP must be the path of its program, pomdpsol.")
    return "SARSOP" in os.environ


def ratio(ours: Ours, theirs: Theirs) -> float:
    """Widths past SARSOP's goal count as equal, so that an exact value makes no ratio 0 or infinite."""
    return max(ours.value.width(), CONVERGED) / max(theirs.width, CONVERGED)


def shown(ours: Ours) -> list[object]:
    return [ours.value, f"{ours.value.width():.3g}"]


def against(task: Task, ours: Ours, theirs: Theirs | None) -> list[object]:
    if theirs is None:
        return [task.name, "failed", "", *shown(ours), ""]
    return [task.name, theirs.value, f"{theirs.width:.3g}", *shown(ours), f"{ratio(ours, theirs):.3g}"]


def mean(races: Iterable[tuple[Ours, Theirs | None]], columns: int) -> Rows:
    ratios = [ratio(ours, theirs) for ours, theirs in races if theirs and theirs.width >= CONVERGED]
    if ratios:
        label = f"geometric mean of the {len(ratios)} where SARSOP does not converge"
        for name, average in [(label, statistics.geometric_mean(ratios)), ("their median", statistics.median(ratios))]:
            yield [name, "", "", "", "", f"{average:.3g}", *[""] * (columns - len(AGAINST))]


def sarsop(bench: Bench) -> Rows:
    if not has_sarsop():
        return
    header = [*AGAINST, "Widest Q ÷ V", "Memory", "Certificate", "Verify"]
    yield [*header]
    races = []
    for task in bench.picked(map(public, INFINITE)):
        ours, theirs = bench.race(task, bench.seconds, "--certificate", bench.certificate(task))
        if theirs is None:
            bench.fail(task, "SARSOP gave no bounds")
        races.append((ours, theirs))
        yield [*against(task, ours, theirs), f"{ours.spread():.3g}", f"{ours.megabytes} MB", *bench.verify(task)]
    yield from mean(races, len(header))


def finite(bench: Bench) -> Rows:
    def row(task: Task) -> list[object]:
        ours = bench.solve(task, bench.seconds, "--certificate", bench.certificate(task))
        return [task.name, task.horizon, *shown(ours), f"{ours.megabytes} MB", *bench.verify(task)]

    yield ["Model", "h", "evpo", "Width", "Memory", "Certificate", "Verify"]
    yield from bench.each(row, bench.picked(public(*case) for case in FINITE))


def scaling(bench: Bench) -> Rows:
    short, full = bench.seconds / 10, bench.seconds
    yield ["Model", "h", f"{short:g} s", "Memory", f"{full:g} s", "Memory", f"{full:g} s, two threads", "Memory"]
    tasks = bench.picked([*map(public, INFINITE), *(public(*case) for case in FINITE)])
    for first in range(0, len(tasks), bench.jobs):
        batch = tasks[first : first + bench.jobs]
        # These end before a run on two threads starts, since that needs the machine to itself.
        alone = list(bench.each(lambda task: [bench.solve(task, short), bench.solve(task, full)], batch))
        for task, runs in zip(batch, alone, strict=True):
            runs.append(bench.solve(task, full, threads=2))
            cells = [cell for run in runs for cell in (f"{run.value.width():.3g}", f"{run.megabytes} MB")]
            yield [task.name, task.horizon, *cells]


def unseen_tasks(bench: Bench) -> Iterator[Task]:
    """The discounted models of the corpus that no other table has, each once, and the seeded ones."""
    known = [enclosures.provenance(public(name).path) for name in INFINITE]
    hashes = {facts["model_hash"] for facts in known if facts}
    files = [path for kind in ("pomdp", "pomdpx") for path in sorted(Path(os.environ["EVPO_CORPUS"], kind).iterdir())]
    for task in bench.picked(Task(path.name, path) for path in files):
        facts = enclosures.provenance(task.path)
        if facts and Fraction(facts["discount"]) < 1 and facts["model_hash"] not in hashes:
            hashes.add(facts["model_hash"])
            yield task
    for task in bench.picked(Task(name, bench.folder / f"{name}.pomdp") for name in seeded.SHAPES):
        task.path.write_text(seeded.pomdp(task.name))
        yield task


def unseen(bench: Bench) -> Rows:
    if not has_sarsop():
        return
    yield [*AGAINST]
    races = {task: bench.race(task, bench.seconds / 5) for task in unseen_tasks(bench)}
    ratios = {task: ratio(ours, theirs) if theirs else 0 for task, (ours, theirs) in races.items()}
    yield from (against(task, *races[task]) for task in sorted(races, key=lambda task: -ratios[task]))
    yield from mean(races.values(), len(AGAINST))


def large(bench: Bench) -> Rows:
    yield ["Model", "Time limit", "evpo", "Width", "Memory"]
    for task in bench.picked([Task("RockSample_11_11", bench.folder / "rock-sample.pomdpx")]):
        task.path.write_text(rock_sample.pomdpx(11, 11))
        ours = bench.solve(task, 6 * bench.seconds)
        yield [task.name, f"{6 * bench.seconds:g} s", *shown(ours), f"{ours.megabytes} MB"]


TABLES: dict[str, Callable[[Bench], Rows]] = {
    "sarsop": sarsop,
    "finite": finite,
    "scaling": scaling,
    "unseen": unseen,
    "rock-sample": large,
}
