"""Seeded clusters that are small enough to solve by trying everything."""

import itertools
import random
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from support.model import BrokenRuleError, Current, Model, Score
from support.tables import Row, read_table, write_folder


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


def add_rules(folder: Path, rng: random.Random) -> None:
    """Mixes every optional rule into a tiny cluster. No node is down or draining yet."""

    def maybe(*values: object) -> object:
        return rng.choice(values) if rng.random() < 0.25 else ""

    nodes = read_table(folder / "nodes.csv")
    jobs = read_table(folder / "jobs.csv")
    write_folder(
        folder,
        machines=[
            {**row, "memory_gb": rng.choice([4, 8])} for row in read_table(folder / "machines.csv")
        ],
        nodes=[
            {
                **row,
                "labels": rng.choice(["", "ssd", "ssd&old"]),
                "rack": rng.choice(["r1", "r1", "r2", ""]),
            }
            for row in nodes
        ],
        jobs=[
            {
                **row,
                "slots": maybe(2),
                "memory_gb": maybe(2, 3, 6),
                "requires": maybe("ssd", "!old", "ssd&!old"),
                "max_per_node": maybe(1, 2),
                "max_per_rack": maybe(1, 2),
                "avoid": maybe(*(job["job"] for job in jobs)),
                "exclusive": maybe("yes", "no"),
                "all_or_none": maybe("yes"),
                "prefers": maybe("n0", nodes[-1]["node"]),
                "remote_speed": maybe(0, 0.5),
            }
            for row in jobs
        ],
    )


def change_states(folder: Path, rng: random.Random) -> None:
    states = ["up"] * 4 + ["drain", "down"]
    write_folder(
        folder,
        nodes=[{**row, "state": rng.choice(states)} for row in read_table(folder / "nodes.csv")],
    )


def _node_options(model: Model, name: str, current: Current) -> Iterator[Score]:
    node = model.nodes[name]
    for size in range(model.machines[node.machine].slots + 1):
        for mix in itertools.combinations_with_replacement(model.jobs, size):
            for mhz in model.clocks[node.machine] if mix else [0]:
                with suppress(BrokenRuleError):
                    score = model.score_node(node, mhz, mix)
                    score.departures = current.departures(name, node, mix)
                    yield score


def every_plan(model: Model, current: Current) -> list[Score]:
    plans = [Score()]
    for name in model.nodes:
        longer = []
        for plan, option in itertools.product(plans, list(_node_options(model, name, current))):
            if all(plan.placed[j] + n <= model.jobs[j].tasks for j, n in option.placed.items()):
                longer.append(Score())
                longer[-1].add(plan)
                longer[-1].add(option)
        plans = longer
    valid = []
    for plan in plans:
        with suppress(BrokenRuleError):
            model.check_totals(plan)
            valid.append(plan)
    return valid
