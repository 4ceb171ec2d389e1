"""Seeded histories on tiny clusters: whatever is handed out, the independent model accepts."""

import math
import os
import random
from collections import Counter
from contextlib import suppress

import pytest

from support.model import BrokenRuleError, Model, Score
from support.service import tasks_of
from support.tables import read_table, write_folder
from support.tiny import add_rules, write_tiny

SEEDS = range(int(os.environ.get("OPPMAP_SEEDS", "40")))
STEPS = 40
MAX_SLOWDOWN = 0.1


class History:
    def __init__(self, serve, folder, seed):
        self.rng = rng = random.Random(seed)
        write_tiny(folder, rng)
        nodes = read_table(folder / "nodes.csv")
        write_folder(folder, nodes=nodes + [row | {"node": row["node"] + "b"} for row in nodes])
        add_rules(folder, rng)
        self.model = model = Model(folder)
        self.running = {name: Counter() for name in model.nodes}
        self.mhz = dict.fromkeys(model.nodes, 0)
        self.cap = self.total().watts + rng.uniform(0, 150) if seed % 3 == 1 else math.inf
        self.is_frugal = seed % 4 == 2
        options = ["--max-delay=0"] + [f"--power-cap={self.cap}"] * (self.cap < math.inf)
        options += ["--objective=energy", f"--max-slowdown={MAX_SLOWDOWN}"] * self.is_frugal
        self.service = serve(*options)
        self.service.report(folder)
        self.folder = folder

    def score(self, node, *added):
        mix = tuple(sorted([*self.running[node].elements(), *added]))
        return self.model.score_node(self.model.nodes[node], self.mhz[node], mix)

    def total(self):
        total = Score()
        for node in self.running:
            total.add(self.score(node))
        return total

    def beat(self, node):
        reply = self.service.call("Assign", node=node, running=tasks_of(self.running[node]))
        self.running[node].update({start.job: start.tasks for start in reply.starts})
        self.mhz[node] = reply.mhz
        for start in reply.starts:
            assert start.speed * start.tasks == pytest.approx(
                self.score(node).speed_sums[start.job] * start.tasks / self.running[node][start.job]
            )
        return bool(reply.starts)

    def settle(self):
        """Hands out what is booked, and confirms what was handed out."""
        while sum(map(self.beat, self.running)):
            pass

    def place(self, job):
        seats = self.service.call("Place", job=job).seats
        if seats:
            self.running[seats[0].node][job] += 1
            self.mhz[seats[0].node] = seats[0].mhz

    def restart_job(self, job):
        """Its tasks all end, and it is submitted again."""
        self.service.call("ReportJobs", removed=[job])
        for tasks in self.running.values():
            del tasks[job]
        self.service.report(self.folder, "jobs")

    def is_sound(self):
        with suppress(BrokenRuleError):
            return self.total().watts <= self.cap
        return False

    def could_start(self, job, node):
        spec, total = self.model.jobs[job], self.total()
        rack = self.model.nodes[node].rack
        if spec.all_or_none or total.in_rack[job, rack] >= spec.max_per_rack:
            return False
        mix = tuple(sorted([*self.running[node].elements(), job]))
        for mhz in self.model.clocks[self.model.nodes[node].machine]:
            with suppress(BrokenRuleError):
                score = self.model.score_node(self.model.nodes[node], mhz, mix)
                if not self.is_frugal or score.clock_loss <= MAX_SLOWDOWN:
                    return total.placed[job] < spec.tasks
        return False


@pytest.mark.parametrize("seed", SEEDS)
def test_every_rule_holds_online(serve, tmp_path, seed):
    history = History(serve, tmp_path / "tiny", seed)
    model, rng = history.model, history.rng
    for step in range(STEPS):
        job = rng.choice(list(model.jobs))
        if step:
            history.restart_job(job)
        # What is left behind can break a rule by itself, where company had sped it up.
        if not history.is_sound():
            for other in model.jobs:
                history.restart_job(other)
        if rng.random() < 0.5 and model.jobs[job].tasks > history.total().placed[job]:
            history.place(job)
        history.settle()

        total = history.total()
        model.check_totals(total)
        assert total.watts <= history.cap * (1 + 1e-9)
        assert not history.is_frugal or total.clock_loss <= MAX_SLOWDOWN + 1e-9
        assert all(total.placed[name] <= job.tasks for name, job in model.jobs.items())
        assert history.service.metric("oppmap_tasks_placed") == total.placed.total()
        if history.cap == math.inf:
            for node in model.nodes:
                reply = history.service.call(
                    "Assign", node=node, running=tasks_of(history.running[node])
                )
                fitting = [name for name in model.jobs if history.could_start(name, node)]
                assert not fitting or "kept free" in reply.reason
