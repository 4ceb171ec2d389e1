"""A plain second implementation of docs/model.md, for folders with no unknown pairs."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean

from support.tables import expand_hosts, read_table

Mix = tuple[str, ...]
TOLERANCE = 1e-9


class BrokenRuleError(Exception):
    pass


@dataclass(frozen=True)
class Job:
    app: str
    tasks: int
    weight: float
    min_speed: float
    priority: float


@dataclass(frozen=True)
class Machine:
    slots: int
    idle_watts: float
    empty_watts: float


@dataclass
class Score:
    """Of one node, or of a whole plan."""

    speed: float = 0
    ips: float = 0
    watts: float = 0
    slowest: float = math.inf
    clock_loss: float = 0
    placed: Counter[str] = field(default_factory=Counter)
    speed_sums: dict[str, float] = field(default_factory=lambda: defaultdict(float))

    def add(self, other: "Score", copies: int = 1) -> None:
        self.speed += copies * other.speed
        self.ips += copies * other.ips
        self.watts += copies * other.watts
        self.slowest = min(self.slowest, other.slowest)
        self.clock_loss = max(self.clock_loss, other.clock_loss)
        for job, count in other.placed.items():
            self.placed[job] += copies * count
            self.speed_sums[job] += copies * other.speed_sums[job]


def number(row: Mapping[str, str], column: str, default: float) -> float:
    return float(row[column]) if row.get(column) else default


class Model:
    def __init__(self, folder: Path, power_down: bool = False) -> None:
        self.machines = {
            row["machine"]: Machine(
                int(row["slots"]),
                number(row, "idle_watts", math.nan),
                number(row, "sleep_watts" if power_down else "idle_watts", math.nan),
            )
            for row in read_table(folder / "machines.csv")
        }
        self.nodes = {
            name: row["machine"]
            for row in read_table(folder / "nodes.csv")
            for name in expand_hosts(row["node"])
        }
        self.jobs = {
            row["job"]: Job(
                row["app"],
                int(row["tasks"]),
                number(row, "weight", 1),
                number(row, "min_speed", 0),
                number(row, "priority", 0),
            )
            for row in read_table(folder / "jobs.csv")
        }
        self._read_profiles(folder / "profiles.csv")

    def _read_profiles(self, path: Path) -> None:
        rates = defaultdict(list)
        watts = defaultdict(list)
        self.clocks: dict[str, set[int]] = defaultdict(set)
        for row in read_table(path):
            setting = row["machine"], int(number(row, "mhz", 0))
            beside = row["corunners"].split("&") if row.get("corunners") else []
            self.clocks[setting[0]].add(setting[1])
            rates[setting, row["app"], tuple(sorted(beside))].append(
                float(row.get("ips") or row["rate"])
            )
            if row.get("watts"):
                watts[setting, tuple(sorted([row["app"], *beside]))].append(float(row["watts"]))
        self._rates = {cell: fmean(values) for cell, values in rates.items()}
        self._watts = {cell: fmean(values) for cell, values in watts.items()}
        in_use = set(self.nodes.values())
        self.best: dict[str, float] = defaultdict(float)
        for ((machine, _), app, corunners), rate in self._rates.items():
            if machine in in_use and not corunners:
                self.best[app] = max(self.best[app], rate)

    def _mix_rates(self, setting: tuple[str, int], apps: list[str]) -> list[float]:
        """Empty if the mix cannot run."""
        rates = []
        for i, app in enumerate(apps):
            beside = tuple(sorted(apps[:i] + apps[i + 1 :]))
            solo = self._rates.get((setting, app, ()), 0)
            pairs = [self._rates[setting, app, (other,)] for other in beside if solo]
            if not solo or not all(pairs):
                return []
            load = sum(max(solo / pair, 1) - 1 for pair in pairs)
            rates.append(self._rates.get((setting, app, beside), solo / (1 + load)))
        return rates if all(rates) else []

    def _mix_watts(self, setting: tuple[str, int], apps: list[str], rates: list[float]) -> float:
        idle = self.machines[setting[0]].idle_watts
        formula = idle
        for app, rate in zip(apps, rates, strict=True):
            solo_watts = self._watts.get((setting, (app,)), math.nan)
            formula += (solo_watts - idle) * rate / self._rates[setting, app, ()]
        return self._watts.get((setting, tuple(sorted(apps))), formula)

    def score_node(self, machine: str, mhz: int, mix: Mix) -> Score:
        """`mix` has the job of each task."""
        if not mix:
            return Score(watts=self.machines[machine].empty_watts)
        jobs = [self.jobs[name] for name in mix]
        apps = [job.app for job in jobs]
        rates = self._mix_rates((machine, mhz), apps)
        if len(mix) > self.machines[machine].slots or not rates:
            raise BrokenRuleError(f"{mix} cannot run on {machine} at {mhz} MHz")
        score = Score(watts=self._mix_watts((machine, mhz), apps, rates), placed=Counter(mix))
        for name, job, rate in zip(mix, jobs, rates, strict=True):
            speed = rate / self.best[job.app]
            if speed < job.min_speed - TOLERANCE:
                raise BrokenRuleError(f"{name} is below its min_speed in {mix} on {machine}")
            score.speed += job.weight * speed
            score.ips += job.weight * rate
            score.slowest = min(score.slowest, speed)
            score.speed_sums[name] += speed
        top = max(self.clocks[machine])
        if mhz != top:
            for rate, full in zip(rates, self._mix_rates((machine, top), apps), strict=False):
                score.clock_loss = max(score.clock_loss, 1 - rate / full)
        return score

    def score_plan(self, rows: Iterable[Mapping[str, str]]) -> Score:
        """Takes the rows of `plan --format csv`."""
        tasks = defaultdict(list)
        hosted = defaultdict(list)
        clocks: dict[str, int] = {}
        for row in rows:
            tasks[row["job"]].append(int(row["task"]))
            if row["node"]:
                hosted[row["node"]].append(row["job"])
                mhz = int(number(row, "mhz", 0))
                if clocks.setdefault(row["node"], mhz) != mhz:
                    raise BrokenRuleError(f"{row['node']} has two clocks")
        if any(sorted(tasks[name]) != list(range(job.tasks)) for name, job in self.jobs.items()):
            raise BrokenRuleError("some task is not listed exactly once")
        if hosted.keys() - self.nodes.keys():
            raise BrokenRuleError("some node does not exist")

        total = Score()
        alike = Counter(
            (machine, clocks.get(node, 0), tuple(sorted(hosted.get(node, ()))))
            for node, machine in self.nodes.items()
        )
        for contents, copies in alike.items():
            total.add(self.score_node(*contents), copies)
        return total

    def counts_by_priority(self, score: Score) -> tuple[int, ...]:
        """Placed tasks, the highest priority first."""
        counts = dict.fromkeys(sorted({job.priority for job in self.jobs.values()})[::-1], 0)
        for name, placed in score.placed.items():
            counts[self.jobs[name].priority] += placed
        return tuple(counts.values())
