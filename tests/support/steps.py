"""Carrying out a plan's steps, as an operator would."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from support.model import Model

Rows = Iterable[Mapping[str, str]]


def _where(rows: Rows) -> dict[tuple[str, int], str]:
    return {(row["job"], int(row["task"])): row["node"] for row in rows if row["node"]}


def replay(model: Model, before: Rows, steps: Iterable[Mapping[str, Any]], after: Rows) -> None:
    """Fails if a step is impossible or overfills a node, or the steps do not end at `after`."""
    places = {
        task: node
        for task, node in _where(before).items()
        if node in model.nodes and model.nodes[node].state != "down"
    }
    hosted = defaultdict(list)
    for (job, _), node in places.items():
        hosted[node].append(job)
    for step in steps:
        task = step["job"], step["task"]
        if step["action"] in ("stop", "move"):
            if places.pop(task) != step["from"]:
                raise AssertionError(f"{step} is not where the task is")
            hosted[step["from"]].remove(step["job"])
        if step["action"] in ("start", "move"):
            if task in places:
                raise AssertionError(f"{step} starts a task that is running")
            places[task] = step["to"]
            hosted[step["to"]].append(step["job"])
            model.check_mix(model.nodes[step["to"]], tuple(hosted[step["to"]]))
    if places != _where(after):
        raise AssertionError("the steps do not lead to the plan")
