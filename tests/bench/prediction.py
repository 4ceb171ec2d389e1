"""How good predictions are, and the plans and suggestions that rest on them."""

import csv
import gzip
import random
import resource
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from bench.common import duration, heading, row, verdict
from support.hiding import Profile, copy_with, is_pair, split
from support.model import BrokenRuleError, Model
from support.program import REAL_DATA, as_json, as_rows
from support.synthetic import SHAPES, write_synthetic
from support.tables import expand_hosts, read_table, write_folder

PITOT_SPLITS = 5
PLAN_SPLITS = 30
SUGGEST_SPLITS = 16
BATCH = 10
FLOOR = 0.9

Run = tuple[str, frozenset[str]]  # a machine type, and the apps of a pair


def _cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _spread(values: list[float], form: str = ".1%") -> str:
    return f"{fmean(values):{form}} ({min(values):{form}} to {max(values):{form}})"


def _pitot_split(folder: Path, rows: list[Profile], seed: int) -> dict[str, float]:
    kept, hidden = split(rows, 0.1, seed)
    write_folder(folder, profiles=kept, queries=hidden)
    start = _cpu_seconds()
    answers = as_rows("predict", folder, folder / "queries.csv")
    figures = defaultdict(list, seconds=[_cpu_seconds() - start])
    for truth, answer in zip(hidden, answers, strict=True):
        figures["unknown"].append(answer["source"] == "unknown")
        if answer["source"] != "unknown":
            kind = "paired" if is_pair(truth) else "solo"
            rate = 1 / float(truth["seconds"])
            figures[kind].append(abs(rate / float(answer["rate"]) - 1))  # the error in run time
            figures[f"{kind} cover"].append(float(answer["low"]) <= rate <= float(answer["high"]))
    return {name: fmean(values) for name, values in figures.items()}


def pitot(scratch: Path, seed: int) -> None:
    with gzip.open(REAL_DATA / "pitot" / "profiles.csv.gz", "rt") as table:
        rows = list(csv.DictReader(table))
    splits = [_pitot_split(scratch / "pitot", rows, seed + i) for i in range(PITOT_SPLITS)]
    figures = {name: [each[name] for each in splits] for name in splits[0]}
    for kind, most in ("solo", 0.04), ("paired", 0.07):
        errors, covered = figures[kind], figures[f"{kind} cover"]
        is_met = fmean(errors) <= most
        row(f"pitot, {kind} error", _spread(errors, ".2%"), verdict(f"{most:.0%}", is_met))
        is_met = 0.87 <= fmean(covered) <= 0.93
        row(f"pitot, {kind} rows in their interval", _spread(covered), verdict("87 to 93%", is_met))
    row("pitot, rows called unknown", _spread(figures["unknown"], ".2%"), "")
    seconds = figures["seconds"]
    name = "pitot, CPU seconds to read, fit and answer"
    row(name, _spread(seconds, ".2f"), verdict("3 s", fmean(seconds) <= 3))


@dataclass
class Outcome:
    kept: float  # of the full plan's gain over random
    stranded: int  # tasks in pairs that cannot run, which count with a speed of 0


class Truth:
    """Scores plans from partial profiles on the full ones."""

    def __init__(self, folder: Path, scratch: Path) -> None:
        self.folder, self.scratch = folder, scratch
        self.rows = read_table(folder / "profiles.csv")
        self.model = Model(folder)
        summary = as_json("plan", folder)["summary"]
        self.best = summary["speed"]
        self.random = self.best / (1 + summary["gain_over_random"])

    def write(self, rows: list[Profile]) -> Path:
        return copy_with(self.folder, self.scratch, rows)

    def judge(self, rows: list[Profile], *options: str) -> Outcome:
        hosted = defaultdict(list)
        for task in as_rows("plan", self.write(rows), *options):
            if task["node"]:
                hosted[task["node"], int(task["mhz"] or 0)].append(task["job"])
        alike = Counter(
            (self.model.nodes[node], mhz, tuple(jobs)) for (node, mhz), jobs in hosted.items()
        )
        speed, stranded = 0.0, 0
        for (node, mhz, mix), copies in alike.items():
            try:
                speed += copies * self.model.score_node(node, mhz, mix).speed
            except BrokenRuleError:
                stranded += copies * len(mix)
        return Outcome((speed - self.random) / (self.best - self.random), stranded)

    def judge_split(self, seed: int, may_hide: Callable[[Profile], bool]) -> list[Outcome]:
        """With predictions, and without."""
        kept, _ = split(self.rows, 0.8, seed, may_hide)
        return [self.judge(kept), self.judge(kept, "--measured-only")]


def _report_kept(name: str, outcomes: list[list[Outcome]], least: float | None) -> None:
    kept = [each[0].kept for each in outcomes]
    without = fmean(each[1].kept for each in outcomes)
    judged = verdict(f"{least:.0%}", fmean(kept) >= least) if least else ""
    row(f"{name}: gain kept", f"{_spread(kept)}; {without:.1%} measured only", judged)


def _paper(scratch: Path, seed: int) -> Truth:
    return Truth(write_synthetic(scratch / "paper", SHAPES["paper"], seed), scratch / "part")


def paper(scratch: Path, seed: int) -> None:
    seeds = range(seed, seed + PLAN_SPLITS)
    outcomes = [_paper(scratch, each).judge_split(each, is_pair) for each in seeds]
    _report_kept("paper, 80% of pairs hidden", outcomes, 0.95)


def floors(scratch: Path, seed: int) -> None:
    """A low end is a 5% quantile, but a plan seeks out the cells that were overrated."""
    broken = []
    for each in range(seed, seed + PLAN_SPLITS):
        truth = _paper(scratch, each)
        folder = truth.write(split(truth.rows, 0.8, each, is_pair)[0])
        jobs = [{**job, "min_speed": FLOOR} for job in read_table(folder / "jobs.csv")]
        below = placed = 0
        for group in as_json("plan", write_folder(folder, jobs=jobs))["groups"]:
            mix = tuple(member["job"] for member in group["mix"] for _ in range(member["tasks"]))
            node = truth.model.nodes[expand_hosts(group["nodes"])[0]]
            sums = truth.model.score_node(node, group["mhz"], mix).speed_sums
            placed += group["node_count"] * len(mix)
            below += group["node_count"] * sum(sums[job] / mix.count(job) < FLOOR for job in mix)
        broken.append(below / placed)
    row(f"paper, 80% of pairs hidden: tasks truly below a floor of {FLOOR}", _spread(broken), "")


def gavel(scratch: Path, seed: int) -> None:
    truth = Truth(REAL_DATA / "gavel", scratch / "part")
    seeds = range(seed, seed + PLAN_SPLITS)

    def runs_in_pair(profile: Profile) -> bool:
        return is_pair(profile) and float(profile["rate"]) > 0

    outcomes = [truth.judge_split(each, runs_in_pair) for each in seeds]
    _report_kept("gavel, 80% of non-zero pairs hidden", outcomes, 0.85)
    outcomes = [truth.judge_split(each, is_pair) for each in seeds]
    _report_kept("gavel, zeros hidden too", outcomes, None)
    stranded = [float(each[0].stranded) for each in outcomes]
    without = _spread([each[1].stranded for each in outcomes], ".1f")
    row(
        "gavel, zeros hidden too: tasks of 572 that cannot run",
        f"{_spread(stranded, '.1f')}; {without} measured only",
        verdict("far below 56, taken as 14 at worst", max(stranded) <= 14),
    )


def _run_of(profile: Profile) -> Run:
    return profile["machine"], frozenset((profile["app"], profile["corunners"]))


def _runs_needed(truth: Truth, seed: int, quality: float, is_guided: bool) -> int:
    """Pair runs to add, in batches, to a random tenth of them until the plan is this good."""
    waiting = list(dict.fromkeys(_run_of(each) for each in truth.rows if is_pair(each)))
    random.Random(seed).shuffle(waiting)
    start = len(waiting) // 10
    made = set(waiting[:start])
    while True:
        rows = [each for each in truth.rows if not is_pair(each) or _run_of(each) in made]
        waiting = [run for run in waiting if run not in made]
        if not waiting or truth.judge(rows).kept >= quality:
            return len(made) - start
        suggested = as_rows("suggest", truth.write(rows), "--count", BATCH) if is_guided else []
        made |= {_run_of(each) for each in suggested} or set(waiting[:BATCH])


def _report_suggest(name: str, truths: Callable[[int], Truth], seed: int, quality: float) -> None:
    guided, blind = [], []
    for each in range(seed, seed + SUGGEST_SPLITS):
        truth = truths(each)
        guided.append(float(_runs_needed(truth, each, quality, is_guided=True)))
        blind.append(float(_runs_needed(truth, each, quality, is_guided=False)))
    row(
        f"suggest, {name}: runs to keep {quality:.0%} of the gain",
        f"{_spread(guided, '.0f')}; at random {_spread(blind, '.0f')}",
        verdict("half", 2 * sum(guided) <= sum(blind)),
    )


def suggest(scratch: Path, seed: int) -> None:
    _report_suggest("paper", lambda each: _paper(scratch, each), seed, 0.98)
    if REAL_DATA.is_dir():
        truth = Truth(REAL_DATA / "gavel", scratch / "part")
        _report_suggest("gavel", lambda _: truth, seed, 0.95)


def complete(scratch: Path, seed: int) -> None:
    for shape, repeats in ("paper", 15), ("wide", 5):
        folder = write_synthetic(scratch / shape, SHAPES[shape], seed)
        seconds: dict[bool, list[float]] = {False: [], True: []}
        for _ in range(repeats):
            for is_off, times in seconds.items():
                summary = as_json("plan", folder, *["--measured-only"] * is_off)["summary"]
                times.append(summary["solve_seconds"])
        usual, off = min(seconds[False]), min(seconds[True])
        row(
            f"{shape}, complete: time to plan",
            f"{duration(usual)}; {duration(off)} measured only",
            verdict("the same, within 10%", usual <= 1.1 * off),
        )


def prediction(scratch: Path, seed: int) -> None:
    heading("Prediction", "What", "Mean (least to most)", "Target")
    if REAL_DATA.is_dir():
        pitot(scratch, seed)
        gavel(scratch, seed)
    else:
        row("pitot and gavel", "skipped: set OPPMAP_DATA to the published measurements", "")
    paper(scratch, seed)
    floors(scratch, seed)
    suggest(scratch, seed)
    complete(scratch, seed)
