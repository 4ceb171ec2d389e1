"""Timing and printing."""

import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from support.model import Model, Score
from support.program import as_json, as_rows

REPEATS = 3


@dataclass
class Run:
    summary: dict[str, Any]
    score: Score  # by the independent model
    seconds: float  # the least solve_seconds of a few runs


def plan(folder: Path, model: Model, *options: object, repeats: int = REPEATS) -> Run:
    """Fails unless the independent model accepts the plan and agrees with its summary."""
    summaries = [as_json("plan", folder, *options)["summary"] for _ in range(repeats)]
    score = model.score_plan(as_rows("plan", folder, *options))
    summary = summaries[0]
    for total in "speed", "ips", "watts":
        is_repeatable = summary[total] is not None and summary["status"] != "time_limit"
        if is_repeatable and abs(summary[total] - getattr(score, total)) > 1e-6 * summary[total]:
            raise AssertionError(f"{folder}: the summary's {total} is not the plan's")
    return Run(summary, score, min(each["solve_seconds"] for each in summaries))


def time_process(*command: object) -> tuple[float, float]:
    """The least wall time in seconds, and the peak memory in MB."""
    times = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        result = subprocess.run(
            ["/usr/bin/time", "--format=%M", *map(str, command)],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            check=True,
        )
        times.append(time.perf_counter() - start)
    return min(times), int(result.stderr.split()[-1]) * 1024 / 1e6


def heading(title: str, *columns: str) -> None:
    print(f"\n## {title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{seconds * 1000:.3g} ms"


def verdict(target: str, is_met: bool) -> str:
    return f"{target}: {'met' if is_met else 'MISSED'}"
