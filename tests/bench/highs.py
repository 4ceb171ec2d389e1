"""The peer: HiGHS on the pattern model, with a variable for each machine type, clock and mix.

Only the time inside HiGHS counts. Listing the mixes and building the model are free.
"""

import itertools
import time
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import highspy
import numpy as np

from support.model import BrokenRuleError, Model, Node, Score


@dataclass
class Result:
    value: float  # total speed, or watts per unit of it
    seconds: float


class PatternModel:
    def __init__(self, model: Model, max_clock_loss: float = 1) -> None:
        self._model = model
        self._nodes = Counter(node.machine for node in model.nodes.values())
        self._patterns: list[tuple[str, Score]] = []
        for machine in self._nodes:
            sizes = range(model.machines[machine].slots + 1)
            for size, mhz in itertools.product(sizes, sorted(model.clocks[machine])):
                for mix in itertools.combinations_with_replacement(model.jobs, size):
                    self._add(machine, mhz, mix, max_clock_loss)
        self._speeds = np.array([score.speed for _, score in self._patterns])
        self._watts = np.array([score.watts for _, score in self._patterns])
        self._columns: Any = np.arange(len(self._patterns), dtype=np.int32)
        self._seconds = 0.0

    def _add(self, machine: str, mhz: int, mix: tuple[str, ...], max_clock_loss: float) -> None:
        with suppress(BrokenRuleError):
            score = self._model.score_node(Node(machine), mhz, mix)
            if score.clock_loss <= max_clock_loss:
                self._patterns.append((machine, score))

    def _solver(self, floors: Mapping[str, float]) -> Any:
        limits = {("tasks", name): (job.tasks, job.tasks) for name, job in self._model.jobs.items()}
        limits |= {("nodes", machine): (count, count) for machine, count in self._nodes.items()}
        limits |= {("floor", job): (floor, highspy.kHighsInf) for job, floor in floors.items()}  # type: ignore[misc]
        row_of = {key: row for row, key in enumerate(limits)}
        starts: list[int] = []
        rows: list[int] = []
        values: list[float] = []
        for machine, score in self._patterns:
            entries: dict[tuple[str, str], float] = {("nodes", machine): 1}
            entries |= {("tasks", job): count for job, count in score.placed.items()}
            entries |= {("floor", job): total for job, total in score.speed_sums.items() if floors}
            starts.append(len(rows))
            rows += [row_of[key] for key in entries]
            values += entries.values()

        solver = highspy.Highs()
        solver.silent()
        for least, most in limits.values():
            solver.addRow(least, most, 0, [], [])
        count = len(starts)
        zeros, unlimited = np.zeros(count), np.full(count, highspy.kHighsInf)
        solver.addCols(count, zeros, zeros, unlimited, len(rows), starts, rows, values)
        self._seconds = 0
        return solver

    def _minimise(self, solver: Any, costs: Any) -> Any:
        solver.changeColsCost(len(costs), self._columns, costs)
        start = time.perf_counter()
        solver.run()
        self._seconds += time.perf_counter() - start
        if solver.getModelStatus() != highspy.HighsModelStatus.kOptimal:
            raise RuntimeError(f"HiGHS ended with {solver.getModelStatus()}")
        return np.array(solver.getSolution().col_value)

    def fastest(self, integer: bool = False, power_cap: float | None = None) -> Result:
        solver = self._solver({})
        count = len(self._columns)
        if power_cap:
            solver.addRow(-highspy.kHighsInf, power_cap, count, self._columns, self._watts)
        if integer:
            kinds = np.full(count, highspy.HighsVarType.kInteger)
            solver.changeColsIntegrality(count, self._columns, kinds)
            solver.setOptionValue("mip_rel_gap", 0.001)
        nodes = self._minimise(solver, -self._speeds)
        return Result(float(nodes @ self._speeds), self._seconds)

    def most_efficient(self, floors: Mapping[str, float]) -> Result:
        """The LP, by Dinkelbach's iteration. It is given the floors, which oppmap has to find."""
        solver = self._solver(floors)
        nodes = self._minimise(solver, -self._speeds)
        before = np.inf
        while (ratio := float(nodes @ self._watts / (nodes @ self._speeds))) < before * (1 - 1e-7):
            before = ratio
            nodes = self._minimise(solver, self._watts / ratio - self._speeds)
        return Result(min(ratio, before), self._seconds)
