"""Seeded properties, checked against brute force on tiny clusters."""

import math
import os
import random

import pytest

from support.model import Model
from support.program import DONE, FAILED, UNPLACED, as_json, as_rows, run
from support.tiny import every_plan, write_tiny

SEEDS = range(int(os.environ.get("OPPMAP_SEEDS", "60")))
CLOSE = 2e-6


class Case:
    def __init__(self, folder, seed):
        rng = random.Random(seed)
        self.folder = write_tiny(folder, rng)
        power_down = rng.random() < 0.4
        self.model = Model(folder, power_down)
        self.options = ["--power-down"] * power_down
        self.plans = every_plan(self.model)
        self.cap = math.inf
        if rng.random() < 0.4:
            empty = self.plans[0].watts
            self.cap = rng.uniform(empty, max(plan.watts for plan in self.plans) + 1)
            self.options += ["--power-cap", repr(self.cap)]
        self.plans = [plan for plan in self.plans if plan.watts <= self.cap]
        self.counts = max(map(self.model.counts_by_priority, self.plans))
        self.plans = [p for p in self.plans if self.model.counts_by_priority(p) == self.counts]
        self.max_slowdown = rng.choice([0, 0.05, 0.2, 0.5])

    def solve(self, *options):
        arguments = ["plan", self.folder, *self.options, *options]
        score = self.model.score_plan(as_rows(*arguments))
        summary = as_json(*arguments)["summary"]
        assert score.watts <= self.cap * (1 + 1e-9)
        for total in "speed", "ips", "watts":
            assert summary[total] == pytest.approx(getattr(score, total))
        return score, summary

    def solve_exactly(self, *options):
        score, summary = self.solve("--gap", 0, *options)
        assert self.model.counts_by_priority(score) == self.counts
        assert summary["status"] == "optimal"
        return score, summary


@pytest.fixture(params=SEEDS)
def case(request, tmp_path):
    return Case(tmp_path, request.param)


@pytest.mark.parametrize("objective", ["speed", "ips"])
def test_largest_sum(case, objective):
    best = max(getattr(plan, objective) for plan in case.plans)
    score, summary = case.solve_exactly("--objective", objective)
    assert getattr(score, objective) == pytest.approx(best, rel=CLOSE)
    assert summary["bound"] == pytest.approx(best, rel=CLOSE)


def test_fair(case):
    slowest = max(plan.slowest for plan in case.plans)
    total = max(plan.speed for plan in case.plans if plan.slowest >= slowest * (1 - 1e-12))
    score, summary = case.solve_exactly("--objective", "fair")
    assert score.slowest == pytest.approx(slowest, rel=CLOSE)
    assert score.speed == pytest.approx(total, rel=CLOSE)
    assert summary["bound"] == (pytest.approx(slowest, rel=CLOSE) if total else None)


def test_energy(case):
    fastest, _ = case.solve_exactly()
    share = 1 - case.max_slowdown

    def is_allowed(plan):
        return plan.clock_loss <= case.max_slowdown + 1e-9 and all(
            plan.speed_sums.get(job, 0) >= share * total - 1e-9
            for job, total in fastest.speed_sums.items()
        )

    options = ["--objective", "energy", "--max-slowdown", case.max_slowdown]
    allowed = list(filter(is_allowed, case.plans))
    if not allowed:
        refusal = run("plan", case.folder, *case.options, "--gap", 0, *options, expect=(FAILED,))
        assert "allow more slowdown" in refusal.stderr
        return
    score, summary = case.solve_exactly(*options)
    assert is_allowed(score)
    if score.speed:
        least = min(plan.watts / plan.speed for plan in allowed)
        assert score.watts / score.speed == pytest.approx(least, rel=CLOSE)
        assert summary["bound"] == pytest.approx(least, rel=CLOSE)


@pytest.mark.parametrize(
    "options",
    [
        ("--policy", "m"),
        ("--policy", "cs"),
        ("--policy", "c"),
        ("--policy", "random"),
        ("--solver", "search"),
        ("--time-limit", 0),
        ("--gap", 0.2),
    ],
    ids=lambda options: "=".join(map(str, options)),
)
def test_weaker_searches_obey_the_rules_and_give_true_bounds(case, options):
    score, summary = case.solve(*options)
    if case.model.counts_by_priority(score) == case.counts:
        assert summary["bound"] >= max(plan.speed for plan in case.plans) * (1 - 1e-9)
    else:
        assert options[0] in ("--solver", "--time-limit")
        assert summary["status"] != "optimal"


def test_exit_status_tells_of_unplaced_tasks(case):
    is_whole = sum(case.counts) == sum(job.tasks for job in case.model.jobs.values())
    run("plan", case.folder, *case.options, expect=(DONE if is_whole else UNPLACED,))
    for job in as_json("plan", case.folder, *case.options)["jobs"]:
        assert bool(job["reason"]) == bool(job["unplaced"])
        assert "search ended" not in (job["reason"] or "")
