"""Quality and speed of the solver, beside HiGHS and the mapping paper's search."""

import dataclasses
import random
from collections.abc import Callable
from pathlib import Path
from statistics import fmean

from bench.common import Run, duration, heading, plan, row, time_process, verdict
from bench.highs import PatternModel, Result
from support.model import Model
from support.program import PROGRAM, REAL_DATA, as_json
from support.synthetic import SHAPES, write_synthetic
from support.tables import read_table, write_folder


class SolverBench:
    def __init__(self, scratch: Path, seed: int) -> None:
        self._scratch = scratch
        self._seed = seed

    def _folder(self, shape: str, offset: int = 0) -> Path:
        folder = self._scratch / f"{shape}{offset}"
        if not folder.exists():
            write_synthetic(folder, SHAPES[shape], self._seed + offset)
        return folder

    def _papers(self) -> list[Path]:
        return [self._folder("paper", offset) for offset in range(10)]

    @staticmethod
    def _shortfall(run: Run, bound: Result, valid: float | None = None) -> float:
        """How far the plan is from the LP's optimum. Fails if a valid plan beats oppmap's bound."""
        value, claimed = run.summary["value"], run.summary["bound"]
        sign = -1 if run.summary["objective"] == "energy" else 1
        if any(sign * (claimed - known) < -1e-9 * known for known in (value, valid or value)):
            raise AssertionError(f"the bound {claimed} is on the wrong side of a valid plan")
        return float(sign * (bound.value - value) / bound.value)

    @staticmethod
    def _report(name: str, short: float, ours: float, peer: float, *targets: float) -> None:
        most_short, least_ratio = targets
        is_met = short <= most_short and peer / ours >= least_ratio
        target = verdict(f"{most_short:.1%}, {least_ratio:g}×", is_met)
        row(name, f"{short:.4%}", duration(ours), duration(peer), f"{peer / ours:.0f}×", target)

    def _against_integer(self, name: str, folders: list[Path]) -> None:
        shorts, ours, peer = [], 0.0, 0.0
        for folder in folders:
            model = Model(folder)
            patterns = PatternModel(model)
            run = plan(folder, model)
            integer = min((patterns.fastest(True) for _ in range(3)), key=lambda r: r.seconds)
            shorts.append(self._shortfall(run, patterns.fastest(), integer.value))
            ours += run.seconds
            peer += integer.seconds
        self._report(f"{name}, integer", max(shorts), ours, peer, 0.001, 10)

    def _against_lp(self, name: str, run: Run, peer: Result, *targets: float) -> None:
        self._report(f"{name}, LP", self._shortfall(run, peer), run.seconds, peer.seconds, *targets)

    def _power(self, folder: Path) -> None:
        model = Model(folder)
        fastest = plan(folder, model).score
        cap = round(0.87 * fastest.watts)
        peer = PatternModel(model).fastest(power_cap=cap)
        self._against_lp(
            "dvfs, power cap", plan(folder, model, "--power-cap", cap), peer, 0.001, 10
        )
        floors = {job: 0.9 * total for job, total in fastest.speed_sums.items()}
        for options in [], ["--power-down"]:
            model = Model(folder, bool(options))
            run = plan(folder, model, "--objective", "energy", "--max-slowdown", 0.1, *options)
            peer = PatternModel(model, 0.1).most_efficient(floors)
            self._against_lp(", ".join(["dvfs, energy", *options]), run, peer, 0.002, 10)

    def highs(self) -> None:
        heading("Beside HiGHS", "Case", "Short of LP optimum", "oppmap", "HiGHS", "Ratio", "Target")
        if (REAL_DATA / "gavel").is_dir():
            self._against_integer("gavel", [REAL_DATA / "gavel"])
        else:
            row("gavel", "skipped: the published measurements are absent", "", "", "", "")
        self._against_integer("paper, ten seeds", self._papers())
        for shape in "dvfs", "wide", "warehouse":
            model = Model(self._folder(shape))
            run = plan(self._folder(shape), model)
            self._against_lp(shape, run, PatternModel(model).fastest(), 0.001, 30)
        self._power(self._folder("dvfs"))

    def search(self) -> None:
        heading(
            "Beside the paper's search", "Case", "oppmap", "Time", "Status", "Gap", "Search", "Time"
        )
        for shape in SHAPES:
            folder = self._folder(shape)
            model = Model(folder)
            ours = plan(folder, model)
            theirs = plan(folder, model, "--solver", "search", repeats=1)
            summary = ours.summary
            row(
                shape,
                f"{summary['speed']:,.1f}",
                duration(ours.seconds),
                summary["status"],
                f"{summary['gap']:.3%}",
                f"{theirs.summary['speed'] / summary['speed'] - 1:+.2%}",
                duration(theirs.seconds),
            )

    def process(self) -> None:
        heading("Whole process, files to CSV", "Case", "Time", "Beside awk", "Memory", "Target")
        awk, _ = time_process(
            "mawk", "-F,", "{s+=$5}END{print s}", self._folder("wide") / "profiles.csv"
        )
        row("awk on wide's profiles", duration(awk), "", "", "")
        for shape in "wide", "warehouse":
            seconds, memory = time_process(PROGRAM, "plan", self._folder(shape), "--format", "csv")
            target = verdict("4×, 300 MB", seconds <= 4 * awk and memory < 300)
            row(shape, duration(seconds), f"{seconds / awk:.1f}×", f"{memory:.0f} MB", target)

    def small_jobs(self) -> None:
        heading("100,000 one-task jobs", "Measure", "Grouped", "One task each", "Ratio", "Target")
        shape = dataclasses.replace(SHAPES["warehouse"], nodes=50_000)
        folder = write_synthetic(self._scratch / "grouped", shape, self._seed)
        apps = [
            job["app"] for job in read_table(folder / "jobs.csv") for _ in range(int(job["tasks"]))
        ]
        random.Random(self._seed).shuffle(apps)
        jobs = [{"job": f"job{i}", "app": app, "tasks": 1} for i, app in enumerate(apps)]
        split = write_folder(self._scratch / "split", jobs=jobs) / "jobs.csv"

        def solving(*options: object) -> float:
            runs = (as_json("plan", folder, *options) for _ in range(5))
            return float(min(run["summary"]["solve_seconds"] for run in runs))

        def process(form: str) -> Callable[..., float]:
            return lambda *options: time_process(
                PROGRAM, "plan", folder, "--format", form, *options
            )[0]

        measures = {"solve_seconds": solving} | {
            f"process, {f}": process(f) for f in ("csv", "json")
        }
        for name, measure in measures.items():
            grouped, single = measure(), measure("--jobs", split)
            target = verdict("2×", single <= 2 * grouped)
            row(name, duration(grouped), duration(single), f"{single / grouped:.2f}×", target)

    def policies(self) -> None:
        heading(
            "Gain over random on paper, ten seeds", "Objective", "mcs", "m", "cs", "c", "Target"
        )
        for objective in "speed", "ips":
            results = [as_json("compare", f, "--objective", objective) for f in self._papers()]
            gains = [[each["gain_over_random"] for each in r["policies"][:4]] for r in results]
            is_met = all(seed[0] > max(seed[1:]) and min(seed) > 0 for seed in gains)
            means = (f"{fmean(column):+.1%}" for column in zip(*gains, strict=True))
            row(objective, *means, verdict("the paper's order on every seed", is_met))
