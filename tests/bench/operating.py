"""Rules and re-planning."""

import csv
import dataclasses
import os
import random
import subprocess
from pathlib import Path

from bench.common import duration, heading, plan, row, time_process, verdict
from support.model import Current, Model, Score
from support.program import PROGRAM, as_json, as_rows
from support.synthetic import SHAPES, write_constrained, write_synthetic
from support.tables import expand_hosts, read_table, write_folder, write_table

PEER_SECONDS = 60
OUR_SECONDS = 2


def _peer(module: str, folder: Path, model: Model) -> Score:
    command = [os.environ["OPPMAP_PEER_PYTHON"], "-m", module, str(folder), str(PEER_SECONDS)]
    output = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    return model.score_plan(csv.DictReader(output.splitlines()))


def rules(scratch: Path, seed: int) -> None:
    heading(
        "With rules",
        "Nodes, jobs, apps",
        "Tasks",
        "oppmap",
        "Time",
        "Gap",
        "CP-SAT",
        "Rebalancer",
        "Target",
    )
    if not os.environ.get("OPPMAP_PEER_PYTHON"):
        row("skipped: the peers need Python 3.12; set OPPMAP_PEER_PYTHON", *[""] * 7)
        return
    for size in (50, 30, 8), (5000, 2000, 100):
        folder = write_constrained(scratch / f"rules{size[0]}", *size, seed)
        model = Model(folder)
        ours = plan(folder, model, "--time-limit", OUR_SECONDS, "--gap", 0, repeats=1)
        scores = [
            ours.score,
            *(_peer(f"bench.{name}", folder, model) for name in ("cpsat", "rebalancer_peer")),
        ]
        ranks = [(score.placed.total(), round(score.speed, 6)) for score in scores]
        tasks = ours.summary["tasks"]
        cells = [
            f"{speed:,.2f}" + (f", {tasks - placed} unplaced" if placed < tasks else "")
            for placed, speed in ranks
        ]
        target = verdict("no worse", ranks[0] == max(ranks))
        row(
            ", ".join(f"{n:,}" for n in size),
            f"{tasks:,}",
            cells[0],
            duration(ours.seconds),
            f"{ours.summary['gap']:.3%}",
            *cells[1:],
            target,
        )


def _time_change(name: str, folder: Path, *options: object) -> None:
    current = "--current", folder / "current.csv"
    replans = [as_json("plan", folder, *options, *current) for _ in range(5)]
    cold = min(as_json("plan", folder, *options)["summary"]["solve_seconds"] for _ in range(5))
    warm = min(each["summary"]["solve_seconds"] for each in replans)
    command = PROGRAM, "plan", folder, "--format", "csv", *options
    whole = time_process(*command, *current)[0] / time_process(*command)[0]
    changes = replans[0]["changes"]
    target = verdict("2×", warm <= 2 * cold and whole <= 2)
    row(
        name,
        changes["starts"],
        changes["moves"],
        duration(cold),
        duration(warm),
        f"{warm / cold:.2f}×",
        f"{whole:.2f}×",
        target,
    )


def replanning(scratch: Path, seed: int) -> None:
    heading(
        "Re-planning 100,000 tasks",
        "1% change",
        "Starts",
        "Moves",
        "Cold",
        "Re-plan",
        "Ratio",
        "Whole process",
        "Target",
    )
    rng = random.Random(seed)
    shape = dataclasses.replace(SHAPES["warehouse"], nodes=52_000, occupancy=100 / 104)
    folder = write_synthetic(scratch / "running", shape, seed)
    rows = as_rows("plan", folder)
    write_table(folder / "current.csv", rows)

    nodes = [
        {
            "node": name,
            "machine": entry["machine"],
            "state": "down" if rng.random() < 0.01 else "up",
        }
        for entry in read_table(folder / "nodes.csv")
        for name in expand_hosts(entry["node"])
    ]
    profiles = [
        {**r, "ips": float(r["ips"]) * rng.uniform(0.99, 1.01)}
        for r in read_table(folder / "profiles.csv")
    ]
    changed = write_folder(scratch / "changed", nodes=nodes, profiles=profiles)
    _time_change("nodes are lost", folder, "--nodes", changed / "nodes.csv")
    _time_change("profiles drift", folder, "--profiles", changed / "profiles.csv")

    # Each task that ends is followed by one of another app.
    apps = {job["job"]: job["app"] for job in read_table(folder / "jobs.csv")}
    running = [entry for entry in rows if rng.random() >= 0.01]
    names = [entry["job"] for entry in running] + rng.choices(
        list(apps), k=len(rows) - len(running)
    )
    write_table(folder / "current.csv", running)
    write_folder(
        changed,
        jobs=[{"job": job, "app": app, "tasks": names.count(job)} for job, app in apps.items()],
    )
    _time_change("tasks end and arrive", folder, "--jobs", changed / "jobs.csv")
    write_table(
        folder / "current.csv", [{**entry, "job": i, "task": 0} for i, entry in enumerate(running)]
    )
    write_folder(
        changed, jobs=[{"job": i, "app": apps[name], "tasks": 1} for i, name in enumerate(names)]
    )
    _time_change("the same, as one-task jobs", folder, "--jobs", changed / "jobs.csv")


def limited_moves(scratch: Path, seed: int) -> None:
    shares = 0.01, 0.05, 0.2, 1
    heading(
        "Gain from a random start",
        "Cluster",
        *(f"{share:.0%} may move" for share in shares),
        "Fresh plan",
    )
    for name in "paper", "dvfs":
        folder = write_synthetic(scratch / f"moves-{name}", SHAPES[name], seed)
        model = Model(folder)
        start = as_rows("plan", folder, "--policy", "random")
        write_table(folder / "current.csv", start)
        before = model.score_plan(start).speed
        cells = []
        for share in shares:
            limit = round(share * len(start))
            rows = as_rows(
                "plan", folder, "--current", folder / "current.csv", "--max-moves", limit
            )
            score = model.score_plan(rows, Current(start))
            if score.departures > limit:
                raise AssertionError(f"{score.departures} moves are more than {limit}")
            cells.append(f"{score.speed / before - 1:+.1%} in {score.departures:,}")
        row(name, *cells, f"{plan(folder, model).score.speed / before - 1:+.1%}")
