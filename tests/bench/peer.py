"""What the peers for constrained clusters share: the problem, a greedy start and the output.

Only what `write_constrained` writes is read: one clock for each machine type, every pair measured,
task sizes, labels, limits per node and rack, and locality.
"""

import csv
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from support.model import Model
from support.tables import read_table

SMALL_CLUSTER = 200  # nodes; up to here a peer has time for costlier rounds

Plan = list[list[int]]  # for each node, the job of each of its tasks


class Problem:
    """Jobs, nodes, apps and machine types are indices."""

    def __init__(self, folder: Path) -> None:
        self.model = Model(folder)
        self.jobs = list(self.model.jobs.values())
        self.nodes = list(self.model.nodes.values())
        self.machines = [self.model.machines[node.machine] for node in self.nodes]
        types = {name: i for i, name in enumerate(self.model.machines)}
        apps = {name: i for i, name in enumerate(self.model.best)}
        hosts = {name: i for i, name in enumerate(self.model.nodes)}
        self.type_of = [types[node.machine] for node in self.nodes]
        self.app_of = [apps[job.app] for job in self.jobs]
        self.preferred = [sorted(hosts[host] for host in job.prefers) for job in self.jobs]
        self.racks: dict[str, list[int]] = {}
        for i, node in enumerate(self.nodes):
            self.racks.setdefault(node.rack, []).append(i)
        self._read_profiles(folder, types, apps)

    def _read_profiles(self, folder: Path, types: dict[str, int], apps: dict[str, int]) -> None:
        speeds = {}
        for row in read_table(folder / "profiles.csv"):
            speed = float(row["ips"]) / self.model.best[row["app"]]
            speeds[row["machine"], row["app"], row["corunners"]] = speed
        self.solo = [[speeds[t, a, ""] for a in apps] for t in types]
        self.load = [  # by type, app and co-runner
            [[max(0, speeds[t, a, ""] / speeds[t, a, b] - 1) for b in apps] for a in apps]
            for t in types
        ]

    def locality(self, job: int, node: int) -> float:
        remote = self.preferred[job] and node not in self.preferred[job]
        return self.jobs[job].remote_speed if remote else 1

    def speed(self, node: int, mix: Sequence[int]) -> float:
        """The exact total for one node."""
        solo, load = self.solo[self.type_of[node]], self.load[self.type_of[node]]
        apps = [self.app_of[job] for job in mix]
        total = 0.0
        for job, app in zip(mix, apps, strict=True):
            felt = load[app]
            slowdown = 1 - felt[app] + sum([felt[other] for other in apps])
            total += self.locality(job, node) * solo[app] / slowdown
        return total

    def pair_losses(self) -> np.ndarray:
        """By type and two apps, the speed that a pair loses in all by sharing a node."""
        load = np.array(self.load)
        loss = np.array(self.solo)[:, :, None] * load / (1 + load)
        both: np.ndarray = loss + loss.transpose(0, 2, 1)
        return both

    def unplaced(self, plan: Plan) -> Counter[int]:
        wanted = Counter({i: job.tasks for i, job in enumerate(self.jobs)})
        return wanted - Counter(job for mix in plan for job in mix)


def _hardest_first(problem: Problem) -> list[int]:
    sizes = [(job.slots, len(job.requires), job.memory_gb) for job in problem.jobs]
    return sorted(range(len(sizes)), key=sizes.__getitem__, reverse=True)


def greedy(problem: Problem) -> Plan:
    """Each task takes the node where its solo speed less its pair losses is highest."""
    plan: Plan = [[] for _ in problem.nodes]
    types = np.array(problem.type_of)
    solo, losses = np.array(problem.solo), problem.pair_losses()
    slots = np.array([machine.slots for machine in problem.machines])
    memory = np.array([machine.memory_gb for machine in problem.machines])
    crowding = np.zeros((len(plan), solo.shape[1]))
    for i in _hardest_first(problem):
        job, app = problem.jobs[i], problem.app_of[i]
        allowed = np.array([node.suits(job) for node in problem.nodes])
        speed = solo[types, app] * [problem.locality(i, node) for node in range(len(plan))]
        in_rack: Counter[str] = Counter()
        for _ in range(job.tasks):
            fits = allowed & (slots >= job.slots) & (memory >= job.memory_gb)
            if not fits.any():
                break
            node = int(np.where(fits, speed - crowding[:, app], -np.inf).argmax())
            plan[node].append(i)
            slots[node] -= job.slots
            memory[node] -= job.memory_gb
            crowding[node] += losses[types[node], app]
            allowed[node] = plan[node].count(i) < job.max_per_node
            rack = problem.nodes[node].rack
            in_rack[rack] += 1
            if in_rack[rack] >= job.max_per_rack:
                allowed[problem.racks[rack]] = False
    return plan


def write_plan(problem: Problem, plan: Plan) -> None:
    places: list[list[tuple[str, object]]] = [[] for _ in problem.jobs]
    for (host, node), mix in zip(problem.model.nodes.items(), plan, strict=True):
        for job in mix:
            places[job].append((host, max(problem.model.clocks[node.machine])))
    for job, count in problem.unplaced(plan).items():
        places[job] += [("", "")] * count
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(["job", "task", "node", "mhz", "speed"])
    for name, tasks in zip(problem.model.jobs, places, strict=True):
        writer.writerows([name, task, *place, ""] for task, place in enumerate(tasks))


def run(improve: Callable[[Problem, Plan, float], Plan]) -> None:
    """Takes FOLDER and SECONDS from the command line. With 0 seconds it writes the greedy start."""
    problem, seconds = Problem(Path(sys.argv[1])), float(sys.argv[2])
    start = greedy(problem)
    write_plan(problem, improve(problem, start, seconds) if seconds else start)
