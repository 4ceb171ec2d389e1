"""A plain second implementation of docs/model.md, for folders with no unknown pairs."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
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
    slots: int
    memory_gb: float
    requires: frozenset[str]
    max_per_node: float
    max_per_rack: float
    avoid: frozenset[str]
    exclusive: bool
    all_or_none: bool
    prefers: frozenset[str]
    remote_speed: float


@dataclass(frozen=True)
class Machine:
    slots: int
    memory_gb: float
    idle_watts: float
    empty_watts: float


@dataclass(frozen=True)
class Node:
    machine: str
    state: str = "up"
    labels: frozenset[str] = frozenset()
    rack: str = ""
    preferred_by: frozenset[str] = frozenset()

    def suits(self, job: Job) -> bool:
        return all(
            label[1:] not in self.labels if label[0] == "!" else label in self.labels
            for label in job.requires
        )


@dataclass
class Score:
    """Of one node, or of a whole plan."""

    speed: float = 0
    ips: float = 0
    watts: float = 0
    slowest: float = math.inf
    clock_loss: float = 0
    departures: int = 0
    placed: Counter[str] = field(default_factory=Counter)
    speed_sums: dict[str, float] = field(default_factory=lambda: defaultdict(float))
    in_rack: Counter[tuple[str, str]] = field(default_factory=Counter)  # by job and rack

    def add(self, other: "Score", copies: int = 1) -> None:
        self.speed += copies * other.speed
        self.ips += copies * other.ips
        self.watts += copies * other.watts
        self.departures += copies * other.departures
        self.slowest = min(self.slowest, other.slowest)
        self.clock_loss = max(self.clock_loss, other.clock_loss)
        for job, count in other.placed.items():
            self.placed[job] += copies * count
            self.speed_sums[job] += copies * other.speed_sums[job]
        for key, count in other.in_rack.items():
            self.in_rack[key] += copies * count


class Current:
    """What runs where now, from the rows of a placement."""

    def __init__(self, rows: Iterable[Mapping[str, str]] = ()) -> None:
        self.running: dict[str, Counter[str]] = defaultdict(Counter)
        self.pinned: dict[str, Counter[str]] = defaultdict(Counter)
        for row in rows:
            self.running[row["node"]][row["job"]] += 1
            self.pinned[row["node"]][row["job"]] += row.get("pinned") == "yes"

    def departures(self, name: str, node: Node, mix: Mix) -> int:
        if node.state == "down":
            return 0
        if node.state == "drain" and Counter(mix) - self.running[name]:
            raise BrokenRuleError(f"{name} is draining")
        if self.pinned[name] - Counter(mix):
            raise BrokenRuleError(f"a pinned task leaves {name}")
        return (self.running[name] - Counter(mix)).total()


def number(row: Mapping[str, str], column: str, default: float) -> float:
    return float(row[column]) if row.get(column) else default


def items(row: Mapping[str, str], column: str) -> frozenset[str]:
    return frozenset(filter(None, row.get(column, "").split("&")))


def _read_job(row: Mapping[str, str]) -> Job:
    return Job(
        row["app"],
        int(row["tasks"]),
        number(row, "weight", 1),
        number(row, "min_speed", 0),
        number(row, "priority", 0),
        int(number(row, "slots", 1)),
        number(row, "memory_gb", 0),
        items(row, "requires"),
        number(row, "max_per_node", math.inf),
        number(row, "max_per_rack", math.inf),
        items(row, "avoid"),
        row.get("exclusive") == "yes",
        row.get("all_or_none") == "yes",
        frozenset(expand_hosts(row.get("prefers", ""))),
        number(row, "remote_speed", 0.8),
    )


class Model:
    def __init__(self, folder: Path, power_down: bool = False) -> None:
        self.machines = {
            row["machine"]: Machine(
                int(row["slots"]),
                number(row, "memory_gb", math.inf),
                number(row, "idle_watts", math.nan),
                number(row, "sleep_watts" if power_down else "idle_watts", math.nan),
            )
            for row in read_table(folder / "machines.csv")
        }
        self.jobs = {row["job"]: _read_job(row) for row in read_table(folder / "jobs.csv")}
        self._read_nodes(folder / "nodes.csv")
        self._read_profiles(folder / "profiles.csv")

    def _read_nodes(self, path: Path) -> None:
        self.nodes: dict[str, Node] = {}
        for row in read_table(path):
            node = Node(
                row["machine"], row.get("state") or "up", items(row, "labels"), row.get("rack", "")
            )
            self.nodes |= dict.fromkeys(expand_hosts(row["node"]), node)
        for name, job in self.jobs.items():
            for host in job.prefers:
                node = self.nodes[host]
                self.nodes[host] = replace(node, preferred_by=node.preferred_by | {name})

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
        in_use = {node.machine for node in self.nodes.values()}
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

    def check_mix(self, node: Node, mix: Mix) -> None:
        """The rules that need no profiles."""
        machine = self.machines[node.machine]
        jobs = [self.jobs[name] for name in mix]
        if sum(job.slots for job in jobs) > machine.slots or node.state == "down":
            raise BrokenRuleError(f"{mix} has too few slots on {node}")
        if sum(job.memory_gb for job in jobs) > machine.memory_gb + TOLERANCE:
            raise BrokenRuleError(f"{mix} has too little memory on {node}")
        for i, (name, job) in enumerate(zip(mix, jobs, strict=True)):
            others = set(mix[:i] + mix[i + 1 :])
            most = min(job.max_per_node, math.inf if node.rack else job.max_per_rack)
            shares_badly = others & job.avoid or (job.exclusive and others - {name})
            if shares_badly or mix.count(name) > most or not node.suits(job):
                raise BrokenRuleError(f"{name} may not be in {mix} on {node}")

    def score_node(self, node: Node, mhz: int, mix: Mix) -> Score:
        """`mix` has the job of each task."""
        machine = node.machine
        if not mix:
            return Score(watts=0 if node.state == "down" else self.machines[machine].empty_watts)
        self.check_mix(node, mix)
        jobs = [self.jobs[name] for name in mix]
        apps = [job.app for job in jobs]
        rates = self._mix_rates((machine, mhz), apps)
        if not rates:
            raise BrokenRuleError(f"{mix} cannot run on {machine} at {mhz} MHz")
        score = Score(watts=self._mix_watts((machine, mhz), apps, rates), placed=Counter(mix))
        for name, job, rate in zip(mix, jobs, rates, strict=True):
            locality = job.remote_speed if job.prefers and name not in node.preferred_by else 1
            speed = locality * rate / self.best[job.app]
            if speed < job.min_speed - TOLERANCE or speed == 0:
                raise BrokenRuleError(f"{name} is below its min_speed in {mix} on {machine}")
            score.speed += job.weight * speed
            score.ips += job.weight * locality * rate
            score.slowest = min(score.slowest, speed)
            score.speed_sums[name] += speed
            if node.rack and job.max_per_rack < math.inf:
                score.in_rack[name, node.rack] += 1
        top = max(self.clocks[machine])
        if mhz != top:
            for rate, full in zip(rates, self._mix_rates((machine, top), apps), strict=False):
                score.clock_loss = max(score.clock_loss, 1 - rate / full)
        return score

    def score_plan(
        self, rows: Iterable[Mapping[str, str]], current: Current | None = None
    ) -> Score:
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
            (node, clocks.get(name, 0), tuple(sorted(hosted.get(name, ()))))
            for name, node in self.nodes.items()
        )
        for contents, copies in alike.items():
            total.add(self.score_node(*contents), copies)
        self.check_totals(total)
        for name, node in self.nodes.items():
            if current or node.state == "drain":
                total.departures += (current or Current()).departures(
                    name, node, tuple(hosted.get(name, ()))
                )
        return total

    def check_totals(self, total: Score) -> None:
        for (name, rack), count in total.in_rack.items():
            if count > self.jobs[name].max_per_rack:
                raise BrokenRuleError(f"{name} has {count} tasks in rack {rack}")
        for name, placed in total.placed.items():
            if self.jobs[name].all_or_none and placed < self.jobs[name].tasks:
                raise BrokenRuleError(f"{name} is only partly placed")

    def counts_by_priority(self, score: Score) -> tuple[int, ...]:
        """Placed tasks, the highest priority first."""
        counts = dict.fromkeys(sorted({job.priority for job in self.jobs.values()})[::-1], 0)
        for name, placed in score.placed.items():
            counts[self.jobs[name].priority] += placed
        return tuple(counts.values())
