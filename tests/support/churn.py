"""A cluster whose tasks leave and arrive one at a time and never move, placed by a service."""

import itertools
import random
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import fmean

from support.model import Mix, Model, Node
from support.service import Service, tasks_of

SAMPLES_PER_TURNOVER = 5


@dataclass
class Outcome:
    kept: float  # of the offline optimum's gain over random placement
    mean_running: dict[str, float]  # tasks of each job


class Churn:
    """For folders of one-slot tasks. The independent model scores what runs."""

    def __init__(self, service: Service, folder: Path, seed: int) -> None:
        self.service = service
        self.model = Model(folder)
        self.rng = random.Random(seed)
        self.running: dict[str, Counter[str]] = {name: Counter() for name in self.model.nodes}
        self.tasks: list[tuple[str, str]] = []  # each a node and a job
        self.slots = sum(self.model.machines[n.machine].slots for n in self.model.nodes.values())
        self.speed: Callable[[Node, Mix], float] = cache(self._speed)
        service.report(folder, "machines", "profiles", "nodes")

    def _speed(self, node: Node, mix: Mix) -> float:
        return self.model.score_node(node, max(self.model.clocks[node.machine]), mix).speed

    def _speed_on(self, node: str, *added: str) -> float:
        mix = tuple(sorted([*self.running[node].elements(), *added]))
        return self.speed(self.model.nodes[node], mix)

    def _report_jobs(self, counts: Counter[str]) -> None:
        self.service.call("ReportJobs", jobs=self._jobs(counts))
        self.service.wait_for_prices()

    def _jobs(self, counts: Counter[str]) -> list[dict[str, object]]:
        return [
            {"job": name, "app": job.app, "tasks": counts[name]}
            for name, job in self.model.jobs.items()
        ]

    def _draw(self, count: int) -> list[str]:
        weights = [job.tasks for job in self.model.jobs.values()]
        return self.rng.choices(list(self.model.jobs), weights, k=count)

    def _start(self, node: str, job: str) -> None:
        self.running[node][job] += 1
        self.tasks.append((node, job))

    def _end_one(self) -> tuple[str, str]:
        i = self.rng.randrange(len(self.tasks))
        self.tasks[i], self.tasks[-1] = self.tasks[-1], self.tasks[i]
        node, job = self.tasks.pop()
        self.running[node][job] -= 1
        return node, job

    def _run(self, step: Callable[[], None], warm_up: int, turnovers: int) -> Outcome:
        """A turnover is as many steps as there are slots."""
        for _ in range(warm_up * self.slots):
            step()
        gains, best_gains = [], []
        seen: Counter[str] = Counter()
        for _ in range(turnovers * SAMPLES_PER_TURNOVER):
            for _ in range(self.slots // SAMPLES_PER_TURNOVER):
                step()
            counts = Counter(job for _, job in self.tasks)
            settings = {"compare_with_random": True, "seed": self.rng.getrandbits(32)}
            best = self.service.call("Plan", jobs=self._jobs(counts), settings=settings).summary
            at_random = best.value / (1 + best.gain_over_random)
            gains.append(sum(map(self._speed_on, self.running)) - at_random)
            best_gains.append(best.bound - at_random)
            seen += counts
        running = {job: seen[job] / len(gains) for job in self.model.jobs}
        return Outcome(fmean(gains) / fmean(best_gains), running)

    def _ask_place(self, job: str) -> str:
        node: str = self.service.call("Place", job=job, limit=1).seats[0].node
        self.service.call("ReportTasks", started=tasks_of({job: 1}, node))
        return node

    def _has_room(self, node: str) -> bool:
        machine = self.model.machines[self.model.nodes[node].machine]
        return self.running[node].total() < machine.slots

    def _choose_greedily(self, job: str) -> str:
        return max(
            filter(self._has_room, self.running),
            key=lambda node: self._speed_on(node, job) - self._speed_on(node),
        )

    def place(
        self, occupancy: float, warm_up: int, turnovers: int, greedy: bool = False
    ) -> Outcome:
        """Each task that leaves is followed by one of a random job, for which Place is asked."""
        choose = self._choose_greedily if greedy else self._ask_place
        self._report_jobs(Counter())
        for job in self._draw(round(occupancy * self.slots)):
            self._start(choose(job), job)

        def step() -> None:
            node, job = self._end_one()
            if not greedy:
                self.service.call("ReportTasks", finished=tasks_of({job: 1}, node))
            job = self._draw(1)[0]
            self._start(choose(job), job)

        return self._run(step, warm_up, turnovers)

    def _beat(self, node: str) -> None:
        reply = self.service.call("Assign", node=node, running=tasks_of(self.running[node]))
        for start in reply.starts:
            for _ in range(start.tasks):
                self._start(node, start.job)
        if reply.starts:
            self.service.call("Assign", node=node, running=tasks_of(self.running[node]))

    def assign(self, demand: Counter[str], warm_up: int, turnovers: int) -> Outcome:
        """Each task that leaves queues again, and its node sends a heartbeat. If there is room for
        all, other nodes follow in turn while over 1% of the tasks wait."""
        self._report_jobs(demand)
        turns = itertools.cycle(self.rng.sample(list(self.running), len(self.running)))
        least_running = 0.99 * demand.total() if demand.total() < self.slots else self.slots

        def fill() -> None:
            while len(self.tasks) < least_running:
                if self._has_room(node := next(turns)):
                    self._beat(node)

        def step() -> None:
            self._beat(self._end_one()[0])
            fill()

        fill()
        return self._run(step, warm_up, turnovers)

    def demand(self, load: float) -> Counter[str]:
        """Tasks for this many times the slots."""
        return Counter(self._draw(round(load * self.slots)))

    def fair_shares(self, demand: Counter[str]) -> dict[str, float]:
        """Max-min."""
        shares: dict[str, float] = {}
        for job in sorted(demand, key=lambda job: demand[job]):
            left = self.slots - sum(shares.values())
            shares[job] = min(demand[job], left / (len(demand) - len(shares)))
        return shares
