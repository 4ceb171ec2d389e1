"""The service: how fast it answers, how well it places, and what it survives."""

import json
import os
import random
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

from bench.common import duration, heading, row, time_process, verdict
from support.churn import Churn
from support.crashes import ingest_through_kills
from support.program import PROGRAM, ROOT
from support.service import Service, rows_of
from support.synthetic import SHAPES, write_synthetic
from support.tables import expand_hosts, read_table

LOAD = PROGRAM.parent / "tests" / "bench_load"
IN_FLIGHT = 64
SEEDS = 5


@contextmanager
def serving(*options: object) -> Iterator[Service]:
    with tempfile.TemporaryDirectory() as folder, Service(Path(folder), *options) as service:
        service.wait_for_prices()
        yield service


def _cluster(scratch: Path, seed: int, shape: str, nodes: int, load: float) -> Path:
    made = replace(SHAPES[shape], nodes=nodes, occupancy=load)
    return write_synthetic(scratch / f"{shape}-{nodes}-{load}", made, seed)


def _beat(address: str, folder: Path, calls: int, per_second: int = 0, core: int = -1) -> Any:
    lines = [f"node {n}" for r in read_table(folder / "nodes.csv") for n in expand_hosts(r["node"])]
    lines += [f"job {r['job']} {r['app']} {r['tasks']}" for r in read_table(folder / "jobs.csv")]
    pinned = ["taskset", "-c", core] if core >= 0 else []
    command = [*pinned, LOAD, address.split(":")[-1], calls, IN_FLIGHT, per_second]
    text = "\n".join(lines)
    return json.loads(subprocess.check_output(list(map(str, command)), input=text, text=True))


def _pin(pid: int) -> int:
    """Keeps every thread of a process on one core, and returns another."""
    cores = sorted(os.sched_getaffinity(0))
    for thread in Path(f"/proc/{pid}/task").iterdir():
        os.sched_setaffinity(int(thread.name), cores[:1])
    return cores[-1]


def _idle_server_rate(folder: Path) -> float:
    command = [sys.executable, str(ROOT / "tests" / "bench" / "idle_server.py")]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            port = server.stdout.readline().strip() if server.stdout else ""
            return float(_beat(port, folder, 50_000, core=_pin(server.pid))["per_second"])
        finally:
            server.kill()


def throughput(scratch: Path, seed: int) -> None:
    heading("Assign on one core", "Cluster", "Nodes", "Load", "Calls a second", "Starts a call",
            "Beside grpcio", "Target")  # fmt: skip
    peer = _idle_server_rate(_cluster(scratch, seed, "paper", 10_000, 2))
    row("grpcio, doing nothing", "", "", f"{peer:,.0f}", "", "", "")
    cases = [("paper", nodes, load) for load in (2, 0.8) for nodes in (1_000, 10_000, 100_000)]
    cases += [(shape, 10_000, load) for shape in ("dvfs", "wide", "deep") for load in (2, 0.8)]
    for shape, nodes, load in cases:
        folder = _cluster(scratch, seed, shape, nodes, load)
        with serving("--load", folder) as service:
            calls = 400_000
            result = _beat(service.address, folder, calls, core=_pin(service.process.pid))
        rate = result["per_second"]
        is_met = rate >= max(50_000, 3 * peer)
        row(shape, f"{nodes:,}", f"{load:.0%}", f"{rate:,.0f}", f"{result['starts'] / calls:.2f}",
            f"{rate / peer:.1f}×", verdict("50,000, 3×", is_met))  # fmt: skip


def latency(scratch: Path, seed: int) -> None:
    heading("Assign 10,000 times a second", "Load", "Meanwhile", "p50", "p99", "Longest", "Target")
    large = _cluster(scratch, seed, "paper", 500_000, 1)
    meanwhile: dict[str, list[object]] = {
        "nothing": [],
        "searches over a million tasks": [large, "--solver=search", "--gap=0", "--time-limit=3"],
        "plans of a million tasks, each task streamed": [large, "--format=csv"],
    }
    for load in 2, 0.8:
        folder = _cluster(scratch, seed, "paper", 10_000, load)
        for name, options in meanwhile.items():
            with serving("--load", folder) as service, _planning(service, options):
                result = _beat(service.address, folder, 100_000, 10_000)
            times = [duration(result[key]) for key in ("p50", "p99", "most")]
            row(f"{load:.0%}", name, *times, verdict("1 ms", result["p99"] < 1e-3))


@contextmanager
def _planning(service: Service, options: list[object]) -> Iterator[None]:
    """One plan after another, if there are options. Their client would be on another machine, so
    here it gets only the time that is idle."""
    is_over = threading.Event()
    command = ["chrt", "--idle", 0, PROGRAM, "plan", "--server", service.address, *options]

    def repeat() -> None:
        while options and not is_over.is_set():
            quiet = subprocess.DEVNULL
            subprocess.run(list(map(str, command)), stdout=quiet, stderr=quiet, check=True)

    with ThreadPoolExecutor() as pool:
        planner = pool.submit(repeat)
        try:
            yield
        finally:
            is_over.set()
        planner.result()


def _keep(folder: Path, seed: int, call: str, load: float) -> tuple[float, list[float]]:
    """The share of the optimum's gain that is kept, and each job's tasks over its fair share."""
    with serving() as service:
        churn = Churn(service, folder, seed)
        if call != "Assign":
            return churn.place(load, 3, 5, greedy=call == "greedy").kept, []
        demand = churn.demand(load)
        outcome = churn.assign(demand, 3, 5)
    shares = churn.fair_shares(demand)
    return outcome.kept, [outcome.mean_running[job] / shares[job] for job in shares if load > 1]


def quality(scratch: Path, seed: int) -> None:
    columns = "Cluster", "Call", "Load", "Gain kept", "Worst seed", "Greedy", "Shares", "Target"
    heading("Online quality", *columns)
    cases = [("Place", 0.8, 0.93), ("Place", 0.95, 0.89), ("Assign", 0.8, 0)]
    cases += [("Assign", 1.1, 0.85), ("Assign", 2, 0.85)]
    for shape, nodes, seed_count in ("paper", 500, SEEDS), ("dvfs", 250, 1):
        seeds = range(seed, seed + seed_count)
        folders = {each: _cluster(scratch / str(each), each, shape, nodes, 1) for each in seeds}
        for call, load, target in cases:
            results = [_keep(folders[each], each, call, load) for each in seeds]
            kept = [share for share, _ in results]
            shares = [share for _, own in results for share in own]
            greedy = [_keep(folders[s], s, "greedy", load)[0] for s in seeds if call == "Place"]
            has_target = target and shape == "paper"
            row(shape, call, f"{load:.0%}", f"{fmean(kept):.1%}", f"{min(kept):.1%}",
                f"{fmean(greedy):.1%}" if greedy else "",
                f"{min(shares):.2f} to {max(shares):.2f}" if shares else "",
                verdict(f"{target:.0%}", fmean(kept) >= target) if has_target else "")  # fmt: skip


def endurance(scratch: Path, seed: int) -> None:
    heading("Endurance", "Trial", "Result", "Target")
    with tempfile.TemporaryDirectory() as state:
        tally = ingest_through_kills(Path(state), 200, random.Random(seed))
    faults = f"{tally.lost} lost, {tally.doubled} doubled, {tally.torn} batches torn"
    retried = f"{tally.unacknowledged} batches were stored, retried and counted once"
    result = f"{tally.acknowledged:,} rows acknowledged: {faults}; {retried}"
    is_whole = tally.lost + tally.doubled + tally.torn == 0
    row("200 kills during ingest", result, verdict("none lost", is_whole))

    folder = _cluster(scratch, seed, "paper", 10_000, 2)
    with serving("--load", folder) as service:
        sizes = []
        for calls in 1_000_000, 9_000_000:
            _beat(service.address, folder, calls)
            sizes.append(service.metric("process_resident_memory_bytes") / 1e6)
    result = f"{sizes[0]:.1f} MB after the first million, {sizes[1]:.1f} MB at the end"
    row("10 million calls", result, verdict("flat", sizes[1] < 1.05 * sizes[0]))


def _least_time(action: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return min(times)


def _time_calls(folder: Path) -> dict[str, float]:
    with serving() as service:
        service.report(folder, "machines")
        rows = rows_of("Observation", folder / "profiles.csv")
        batches = [
            service.request("IngestObservations", observations=rows[first : first + 100_000])
            for first in range(0, len(rows), 100_000)
        ]
        send = service.stub.IngestObservations
        times = {"Ingest of all the profiles": _least_time(lambda: [*map(send, batches)], 1)}
        ids = map(str, range(100))
        ingest = partial(service.call, "IngestObservations", observations=rows[:1])
        times["Ingest of one more row"] = _least_time(lambda: ingest(batch_id=next(ids)), 5)
        times["ReportNodes of all"] = _least_time(lambda: service.report(folder, "nodes"), 1)
        service.report(folder, "jobs")
        service.wait_for_prices()
        times["A solve for prices"] = service.metric("oppmap_price_solve_seconds")
        job = read_table(folder / "jobs.csv")[0]["job"]
        for method, fields in ("Place", {"job": job}), ("Plan", {}), ("Rank", {}):
            times[method] = _least_time(partial(service.call, method, 120, **fields), 3)
        for method in "ListProfiles", "ExportObservations":
            times[method] = _least_time(partial(service.call, method), 1)
        sources: dict[str, list[object]] = {
            "": [], " --db": ["--db", service.database], " --server": ["--server", service.address],
        }  # fmt: skip
        for name, options in sources.items():
            command = [PROGRAM, "plan", folder, "--format=csv", *options]
            times[f"`oppmap plan{name}`, to CSV"] = time_process(*command)[0]
        times["DeleteObservations of one batch"] = _least_time(
            partial(service.call, "DeleteObservations", filter={"batch_id": "0"}), 1
        )
    return times


def calls(scratch: Path, seed: int) -> None:
    shapes = "paper", "wide", "warehouse"
    heading("Other calls, from grpcio", "Call", *shapes)
    columns = [_time_calls(write_synthetic(scratch / name, SHAPES[name], seed)) for name in shapes]
    for name in columns[0]:
        row(name, *(duration(column[name]) for column in columns))
