"""Seeded synthetic clusters, of any size.

An instruction takes some time in the core, which follows the clock, and some waiting for memory,
which does not. Co-runners lengthen the wait by pressing on the cache and on memory bandwidth.
Every cell has noise of its own, so no simple formula gives the table back.

    python3 -m support.synthetic SHAPE FOLDER [SEED]
"""

import random
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from support.tables import Row, write_folder, write_table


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


if __name__ == "__main__":
    write_synthetic(Path(sys.argv[2]), SHAPES[sys.argv[1]], int([*sys.argv, "1"][3]))
