"""Seeded properties, checked against brute force on tiny clusters."""

import json
import math
import os
import random

import pytest

from support.model import BrokenRuleError, Current, Model
from support.program import DONE, FAILED, UNPLACED, as_json, as_rows, run
from support.steps import replay
from support.tables import write_table
from support.tiny import add_rules, change_states, every_plan, write_tiny

SEEDS = range(int(os.environ.get("OPPMAP_SEEDS", "40")))
CLOSE = 2e-6


class Case:
    """`kind` is plain, rules (all the optional ones) or replan (those, and a current placement)."""

    def __init__(self, folder, kind, seed):
        rng = random.Random(seed)
        self.folder = write_tiny(folder, rng)
        power_down = rng.random() < 0.4
        self.options = ["--power-down"] * power_down
        self.rows, self.max_moves = [], math.inf
        if kind != "plain":
            add_rules(folder, rng)
            if kind == "replan":
                self.add_current(rng)
            change_states(folder, rng)
        self.model = Model(folder, power_down)
        self.current = Current(self.rows)
        self.plans = every_plan(self.model, self.current)
        self.cap = math.inf
        steady = [plan for plan in self.plans if plan.departures == 0]
        if rng.random() < 0.4 and steady:
            least = steady[0].watts if not self.rows else max(plan.watts for plan in steady)
            empty = sum(
                self.model.score_node(node, 0, ()).watts for node in self.model.nodes.values()
            )
            self.cap = rng.uniform(
                max(least, empty), max(empty, *(p.watts for p in self.plans)) + 1
            )
            self.options += ["--power-cap", repr(self.cap)]
        if self.rows and self.is_valid_now() and rng.random() < 0.5:
            self.max_moves = rng.randint(0, 2)
            self.options += ["--max-moves", self.max_moves]
        self.plans = [
            p for p in self.plans if p.watts <= self.cap and p.departures <= self.max_moves
        ]
        self.counts = max(map(self.model.counts_by_priority, self.plans))
        self.plans = [p for p in self.plans if self.model.counts_by_priority(p) == self.counts]
        self.max_slowdown = rng.choice([0, 0.05, 0.2, 0.5])

    def is_valid_now(self):
        running = [row for row in self.rows if self.model.nodes[row["node"]].state != "down"]
        return any(p.departures == 0 and p.placed.total() == len(running) for p in self.plans)

    def add_current(self, rng):
        """Some other plan, perhaps with a job taken out, and with pins."""
        rows = as_rows("plan", self.folder, "--policy", "random", "--seed", rng.randrange(100))
        jobs = Model(self.folder).jobs
        for row in rows:
            may_pin = not jobs[row["job"]].all_or_none and not jobs[row["job"]].min_speed
            row["pinned"] = "yes" if may_pin and rng.random() < 0.2 else ""
        newcomer = rng.choice([*jobs, None])
        self.rows = [row for row in rows if row["node"] and row["job"] != newcomer]
        write_table(self.folder / "current.csv", self.rows, rows[0])
        self.options += ["--current", self.folder / "current.csv", "--min-gain", 0]

    def solve(self, *options):
        arguments = ["plan", self.folder, *self.options, *options]
        rows = as_rows(*arguments)
        score = self.model.score_plan(rows, self.current)
        plan = as_json(*arguments)
        summary = plan["summary"]
        if self.rows:
            assert plan["changes"]["moves"] + plan["changes"]["stops"] == score.departures
            replay(self.model, self.rows, plan["steps"], rows)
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
def seed(request):
    return request.param


@pytest.fixture(params=["plain", "rules", "replan"])
def case(request, seed, tmp_path):
    return Case(tmp_path, request.param, seed)


@pytest.fixture(params=["plain", "rules"])
def fresh_case(request, seed, tmp_path):
    return Case(tmp_path, request.param, seed)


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


def test_energy(fresh_case):
    case = fresh_case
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
        can_keep_clocks = any(plan.clock_loss <= case.max_slowdown + 1e-9 for plan in case.plans)
        statuses = (DONE, UNPLACED) if can_keep_clocks else (FAILED,)
        result = run("plan", case.folder, *case.options, "--gap", 0, *options, expect=statuses)
        assert (
            "measured from the fastest that does not" if can_keep_clocks else "allow more slowdown"
        ) in result.stderr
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
def test_weaker_searches_obey_the_rules_and_give_true_bounds(fresh_case, options):
    case = fresh_case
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


@pytest.mark.parametrize("objective", ["speed", "energy", "fair"])
def test_a_plan_fed_back_does_not_change(fresh_case, objective):
    arguments = ["plan", fresh_case.folder, *fresh_case.options, "--objective", objective]
    first = run(*arguments, "--format", "csv", expect=(DONE, UNPLACED, FAILED))
    if first.returncode == FAILED:
        assert "allow more slowdown" in first.stderr
        return
    (fresh_case.folder / "current.csv").write_text(first.stdout)
    assert as_json(*arguments, "--current", fresh_case.folder / "current.csv")["steps"] == []


def test_check_agrees_with_the_model_on_any_placement(fresh_case, seed):
    rng, model = random.Random(seed), fresh_case.model
    clocks = {
        name: rng.choice(sorted(model.clocks[node.machine])) for name, node in model.nodes.items()
    }
    nodes = [name for name, node in model.nodes.items() if node.state != "drain"]
    for _ in range(4):
        rows = [
            {"job": name, "task": str(task), "node": node, "mhz": str(clocks.get(node, ""))}
            for name, job in model.jobs.items()
            for task, node in enumerate(rng.choices([*nodes, "", ""], k=job.tasks))
        ]
        write_table(fresh_case.folder / "any.csv", rows)
        command = "check", fresh_case.folder, fresh_case.folder / "any.csv", "--format", "json"
        try:
            speed = model.score_plan(rows).speed
        except BrokenRuleError:
            assert json.loads(run(*command, expect=(FAILED,)).stdout)["violations"]
        else:
            checked = json.loads(run(*command, expect=(DONE, UNPLACED)).stdout)
            assert checked["summary"]["speed"] == pytest.approx(speed)


def test_a_broken_current_placement_is_mended(fresh_case, seed):
    rng, model = random.Random(seed), fresh_case.model
    fresh_case.rows = [
        {"job": name, "task": str(task), "node": rng.choice(list(model.nodes))}
        for name, job in model.jobs.items()
        for task in range(job.tasks)
    ]
    write_table(fresh_case.folder / "current.csv", fresh_case.rows)
    fresh_case.current = Current(fresh_case.rows)
    score, _ = fresh_case.solve("--current", fresh_case.folder / "current.csv")
    assert model.counts_by_priority(score) >= fresh_case.counts
