"""Seeded clusters that are small enough to solve by trying everything."""

import copy
import itertools
import random
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from support.model import BrokenRuleError, Model, Node, Score
from support.tables import Row, write_folder


def _profile_rows(
    rng: random.Random, apps: list[str], machine: Row, clocks: list[int]
) -> list[Row]:
    rows: list[Row] = []
    zero_odds = rng.choice([0, 0, 0.15, 0.3])
    measured_odds = rng.choice([0, 0.3])
    idle = float(str(machine["idle_watts"]))
    for app in apps:
        top_rate = rng.uniform(5, 20) * 10 ** apps.index(app)
        for mhz in clocks:
            share = mhz / clocks[0]
            solo = top_rate * share ** rng.uniform(-0.1, 1) * (rng.random() > zero_odds / 2)
            active = rng.uniform(-2, 60) * share**2
            for size in range(min(3, int(str(machine["slots"]))) + 1):
                for beside in itertools.combinations_with_replacement(apps, size):
                    if size > 1 and rng.random() >= measured_odds:
                        continue
                    rate = (
                        solo * rng.uniform(0.45, 1.1) * (rng.random() > zero_odds) if size else solo
                    )
                    has_watts = rate and (size == 0 or rng.random() < measured_odds)
                    watts = idle + active + size * rng.uniform(5, 30)
                    rows.append(
                        {
                            "app": app,
                            "machine": machine["machine"],
                            "mhz": mhz,
                            "corunners": "&".join(beside),
                            "rate": f"{rate:.4f}",
                            "watts": f"{watts:.2f}" if has_watts else "",
                        }
                    )
    return rows


def write_tiny(folder: Path, rng: random.Random) -> Path:
    """With forbidden pairs, pairs faster than solo, measured mixes, floors and too few slots."""
    apps = [f"app{i}" for i in range(rng.randint(1, 3))]
    machines: list[Row] = [
        {
            "machine": f"type{i}",
            "slots": rng.randint(1, 4),
            "idle_watts": rng.randint(40, 100),
            "sleep_watts": rng.randint(1, 20),
        }
        for i in range(rng.randint(1, 2))
    ]
    profiles = [
        row
        for machine in machines
        for row in _profile_rows(rng, apps, machine, [2400, 2200, 1600][: rng.randint(1, 3)])
    ]
    nodes = [
        {"node": f"n{i}", "machine": rng.choice(machines)["machine"]}
        for i in range(rng.randint(1, 3))
    ]
    jobs = [
        {
            "job": f"job{i}",
            "app": rng.choice(apps),
            "tasks": rng.choice([1, 1, 2, 3]),
            "weight": rng.choice([1, 1, 0.5, 3]),
            "min_speed": rng.choice([0, 0, 0, 0.4, 0.7]),
            "priority": rng.choice([0, 0, 1, 5]),
        }
        for i in range(rng.randint(1, 4))
    ]
    return write_folder(folder, machines=machines, profiles=profiles, nodes=nodes, jobs=jobs)


def _node_options(model: Model, node: Node) -> Iterator[Score]:
    machine = node.machine
    yield model.score_node(node, 0, ())
    for size in range(1, model.machines[machine].slots + 1):
        for mix in itertools.combinations_with_replacement(model.jobs, size):
            for mhz in model.clocks[machine]:
                with suppress(BrokenRuleError):
                    yield model.score_node(node, mhz, mix)


def every_plan(model: Model) -> list[Score]:
    plans = [Score()]
    for node in model.nodes.values():
        options = list(_node_options(model, node))
        longer = []
        for plan, option in itertools.product(plans, options):
            if all(plan.placed[j] + n <= model.jobs[j].tasks for j, n in option.placed.items()):
                longer.append(copy.copy(plan))
                longer[-1].placed = plan.placed.copy()
                longer[-1].speed_sums = copy.copy(plan.speed_sums)
                longer[-1].add(option)
        plans = longer
    return plans
