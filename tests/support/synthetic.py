"""Seeded synthetic clusters, of any size.

An instruction takes some time in the core, which follows the clock, and some waiting for memory,
which does not. Co-runners lengthen the wait by pressing on the cache and on memory bandwidth.
Every cell has noise of its own, so no simple formula gives the table back.

    python3 -m support.synthetic SHAPE FOLDER [SEED]
"""

import math
import random
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from support.tables import Row, read_table, write_folder, write_table

RACK_NODES = 10


@dataclass(frozen=True)
class Shape:
    apps: int
    machines: int
    clocks: int
    slots: int
    nodes: int
    occupancy: float


SHAPES = {
    "paper": Shape(apps=22, machines=3, clocks=1, slots=2, nodes=500, occupancy=1),
    "dvfs": Shape(apps=22, machines=3, clocks=4, slots=4, nodes=2_000, occupancy=0.7),
    "wide": Shape(apps=200, machines=8, clocks=4, slots=2, nodes=10_000, occupancy=0.9),
    "deep": Shape(apps=60, machines=5, clocks=3, slots=8, nodes=5_000, occupancy=0.8),
    "warehouse": Shape(apps=100, machines=10, clocks=4, slots=2, nodes=500_000, occupancy=1),
}


class App:
    def __init__(self, name: str, rng: random.Random) -> None:
        self.name = name
        appetite: float = rng.random() ** 1.8
        self.cycles = rng.triangular(0.4, 1.2)
        self.wait_ns = 0.5 * appetite
        self.presses = complex(rng.random(), rng.random()) * appetite  # cache, bandwidth
        self.feels = complex(rng.random(), rng.random())

    def harm_from(self, other: "App") -> float:
        return self.feels.real * other.presses.real + self.feels.imag * other.presses.imag


def _profile(rng: random.Random, machine: Row, apps: list[App], clocks: int) -> Iterator[Row]:
    top_mhz = 100 * rng.randint(22, 32)
    crowding = rng.uniform(0.7, 2)
    task_watts = rng.uniform(20, 45)
    for app in apps:
        cycles = app.cycles * rng.gauss(1, 0.1)
        wait_ns = app.wait_ns * rng.uniform(0.7, 1.4)
        waits = [("", wait_ns)] + [
            (other.name, wait_ns * (1 + crowding * app.harm_from(other) * rng.uniform(0.7, 1.3)))
            for other in apps
        ]
        for step in range(clocks):
            mhz = top_mhz * (10 - step) // 10
            core_ns = 1000 * cycles / mhz
            effort = 0.4 + 0.6 * core_ns / (core_ns + wait_ns)
            added = 3 + task_watts * effort * (mhz / top_mhz) ** 2.5
            watts = f"{float(str(machine['idle_watts'])) + added:.2f}"
            for beside, wait in waits:
                yield {
                    "app": app.name,
                    "machine": machine["machine"],
                    "mhz": mhz,
                    "corunners": beside,
                    "ips": round(1e9 / (core_ns + wait)),
                    "watts": "" if beside else watts,
                }


def write_synthetic(folder: Path, shape: Shape, seed: int) -> Path:
    rng = random.Random(seed)
    apps = [App(f"app{i}", rng) for i in range(shape.apps)]
    machines: list[Row] = []
    nodes: list[Row] = []
    for i in range(shape.machines):
        idle = rng.randint(60, 140)
        machines.append(
            {"machine": f"type{i}", "slots": shape.slots, "idle_watts": idle, "sleep_watts": 10}
        )
        count = len(range(i, shape.nodes, shape.machines))
        nodes.append({"node": f"t{i}n[1-{count}]", "machine": f"type{i}"})
    tasks = Counter(rng.choices(apps, k=round(shape.nodes * shape.slots * shape.occupancy)))
    jobs = [{"job": f"job{i}", "app": app.name, "tasks": tasks[app]} for i, app in enumerate(apps)]
    write_folder(folder, machines=machines, nodes=nodes, jobs=[job for job in jobs if job["tasks"]])
    write_table(
        folder / "profiles.csv",
        (row for machine in machines for row in _profile(rng, machine, apps, shape.clocks)),
        ["app", "machine", "mhz", "corunners", "ips", "watts"],
    )
    return folder


def _constrained_job(
    rng: random.Random, name: str, tasks: int, nodes: list[Row]
) -> dict[str, object]:
    slots = rng.choices([1, 2, 4], [6, 3, 1])[0]
    job: dict[str, object] = {
        "job": name,
        "tasks": tasks,
        "slots": slots,
        "memory_gb": slots * rng.choice([2, 4, 8, 12]),
        "requires": rng.choices(["", "ssd", "!legacy", "ssd&!legacy"], [14, 3, 2, 1])[0],
    }
    if rng.random() < 0.2:
        job["max_per_rack"] = max(rng.randint(1, 3), math.ceil(8 * tasks * RACK_NODES / len(nodes)))
    elif rng.random() < 0.25:
        job["max_per_node"] = 1
    if rng.random() < 0.4:
        replicas = sorted(rng.sample(range(len(nodes)), min(len(nodes) // 4, 3 * tasks)))
        job["prefers"] = ",".join(str(nodes[i]["node"]) for i in replicas)
    return job


def write_constrained(folder: Path, nodes: int, jobs: int, apps: int, seed: int) -> Path:
    """Mixed sizes, memory, labels, racks and data locality, filling about 85% of the slots."""
    write_synthetic(folder, Shape(apps, machines=5, clocks=1, slots=4, nodes=5, occupancy=1), seed)
    rng = random.Random(seed)
    machines: list[Row] = [
        {**machine, "slots": slots, "memory_gb": 10 * slots}
        for machine, slots in zip(read_table(folder / "machines.csv"), [4, 4, 4, 6, 8], strict=True)
    ]
    node_rows: list[Row] = []
    for i in range(nodes):
        rack = i // RACK_NODES
        labels = ["ssd"] * (rng.random() < 0.5) + ["legacy"] * (rack % 7 == 0)
        node_rows.append(
            {
                "node": f"n{i}",
                "machine": f"type{rack % 5}",
                "labels": "&".join(labels),
                "rack": f"r{rack}",
            }
        )
    mean_tasks = 0.85 * nodes * 5.2 / 1.6 / jobs  # 5.2 slots a node, and 1.6 a task
    job_rows = [
        _constrained_job(rng, f"job{i}", rng.randint(1, round(2 * mean_tasks) - 1), node_rows)
        | {"app": f"app{rng.randrange(apps)}"}
        for i in range(jobs)
    ]
    return write_folder(folder, machines=machines, nodes=node_rows, jobs=job_rows)


if __name__ == "__main__":
    write_synthetic(Path(sys.argv[2]), SHAPES[sys.argv[1]], int([*sys.argv, "1"][3]))
