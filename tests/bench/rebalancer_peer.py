"""Meta's Rebalancer as a peer: its local search, on one part of the cluster after another.

Sizes are capacities, labels are avoided assignments, and limits per node and rack are group counts.
Solo speed and locality are a cost for each job and node. No spec has the pair formula, so what a
node loses is taken as a sum over its pairs, and the table of pair losses is cut to three
eigenvectors. Each is a "pressure" dimension whose square on each node is a goal.

The search starts from a greedy plan. It finds more in many small parts than in one whole cluster.
The exact score decides which results are kept. SECONDS counts only the time in search.

    python -m bench.rebalancer_peer FOLDER SECONDS
"""

import math
import random
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from rebalancer import ProblemSolver

from bench.peer import SMALL_CLUSTER, Plan, Problem, run
from support.model import Job

QUEUE = -1  # the container of unplaced tasks
PLACING_WORTH = 10  # more speed than making room for a task costs
# The pair formula saturates, so in a full node a pair loses less than it does alone.
SATURATION = 0.75
ABSOLUTE = 1  # the binding takes an enum's number, not its name
MOVES: list[dict[str, object]] = [{"swapMoveTypeSpec": {}}, {"singleMoveTypeSpec": {}}]

Spec = dict[str, object]
Part = dict[int, list[int]]  # for some nodes and the queue, the job of each task


@dataclass(frozen=True)
class Strategy:
    nodes: int  # in a part
    emptied: int  # how many of them start empty
    slack: float  # the speed that a part may lose


LARGE = Strategy(nodes=6, emptied=0, slack=0)
# A small cluster soon has local optima to leave.
SMALL = Strategy(nodes=20, emptied=5, slack=0.03)


def absolute(default: float, **limits: object) -> Spec:
    return {"type": ABSOLUTE, "globalLimit": default, **limits}


@dataclass(frozen=True)
class Pressure:
    """Two tasks on a node lose `sign` times the product of their values."""

    sign: int
    values: list[list[float]]  # by type and app


def fit_pressures(problem: Problem) -> list[Pressure]:
    """From the two highest eigenvalues of the pair losses, and the lowest."""
    values, vectors = np.linalg.eigh(SATURATION * problem.pair_losses())
    scaled = np.sqrt(np.abs(values))[:, None, :] * vectors
    return [Pressure(sign, scaled[:, :, k].tolist()) for sign, k in [(1, -1), (1, -2), (-1, 0)]]


class Formulation:
    """Rebalancer takes names, so indices are written as strings."""

    def __init__(self, problem: Problem, part: Part) -> None:
        self.problem = problem
        self.nodes = [node for node in part if node != QUEUE]
        self.job_of: dict[str, int] = {}
        self.tasks: dict[int, list[str]] = {}
        start = {str(node): [self.new_task(job) for job in mix] for node, mix in part.items()}
        self.solver = ProblemSolver(service_name="oppmap", service_scope="bench")
        self.solver.set_log_level("ERR").set_object_name("task").set_container_name("container")
        self.solver.set_assignment(start)
        self.solver.add_partition("job", {str(job): tasks for job, tasks in self.tasks.items()})
        self.solver.add_scope("queue", {str(QUEUE): "queue"})
        self.solver.add_scope("node", {str(node): str(node) for node in self.nodes})
        self.solver.add_scope("rack", {str(node): problem.nodes[node].rack for node in self.nodes})

    def new_task(self, job: int) -> str:
        task = str(len(self.job_of))
        self.job_of[task] = job
        self.tasks.setdefault(job, []).append(task)
        return task

    def add_capacity(self, size: str) -> None:
        """`size` is a field of both jobs and machines."""
        needs = {task: getattr(self.problem.jobs[job], size) for task, job in self.job_of.items()}
        room = {str(node): getattr(self.problem.machines[node], size) for node in self.nodes}
        self.solver.add_object_dimension(size, needs)
        spec = {"scope": "node", "dimension": size, "limit": absolute(0, scopeItemLimits=room)}
        self.solver.add_constraint({"capacitySpec": {"name": size, **spec}})

    def add_labels(self) -> None:
        jobs, nodes = self.problem.jobs, self.problem.nodes
        avoided = [
            {
                "object": task,
                "scopeItems": [str(n) for n in self.nodes if not nodes[n].suits(jobs[job])],
            }
            for task, job in self.job_of.items()
            if jobs[job].requires
        ]
        spec = {"name": "labels", "scope": "node", "assignments": avoided}
        self.solver.add_constraint({"avoidAssignmentsSpec": spec})

    def add_spread(
        self, scope: str, most: Callable[[Job], float], outside: Counter[tuple[str, int]]
    ) -> None:
        """`outside` counts the tasks that are not in this part, by scope item and job."""
        limits = {job: most(self.problem.jobs[job]) for job in self.tasks}
        limits = {job: limit for job, limit in limits.items() if limit < math.inf}
        left: dict[str, dict[str, float]] = {}
        for (item, job), count in outside.items():
            if job in limits:
                left.setdefault(item, {})[str(job)] = limits[job] - count
        name = f"per_{scope}"
        self.solver.add_partition(name, {str(job): self.tasks[job] for job in limits})
        by_job = {str(job): limit for job, limit in limits.items()}
        # Rebalancer ignores an override that equals the default, so no limit may equal it.
        limit = absolute(10**6, groupLimits=by_job, scopeItemToGroupLimits=left)
        spec = {"name": name, "scope": scope, "partitionName": name, "limit": limit}
        self.solver.add_constraint({"groupCountSpec": spec})

    def add_by_node(self, name: str, value: Callable[[int, int], float]) -> None:
        table = {str(n): {str(job): value(job, n) for job in self.tasks} for n in self.nodes}
        self.solver.add_dynamic_object_dimension_by_partition(name, "node", "job", table, 0)

    def look_up(self, table: list[list[float]], job: int, node: int) -> float:
        return table[self.problem.type_of[node]][self.problem.app_of[job]]

    def minimize_sum(self, dimension: str, scope: str, weight: float) -> None:
        spec = {"name": dimension, "scope": scope, "dimension": dimension, "limit": absolute(0)}
        self.solver.add_goal({"capacitySpec": spec}, weight)

    def add_squares(self, name: str, pressure: Pressure, side: int) -> None:
        """Rebalancer squares only sums above 0, so each side of 0 is a goal of its own."""
        self.add_by_node(name, lambda job, node: side * self.look_up(pressure.values, job, node))
        spec = {"name": name, "scope": "node", "dimension": name}
        weight = pressure.sign * len(self.nodes) / 2  # the goal is a mean over nodes
        self.solver.add_goal({"minimizeSquaresSpec": spec}, weight)

    def add_goals(self, pressures: list[Pressure]) -> None:
        def cost(job: int, node: int) -> float:
            """Never negative. It takes back the task's own square, to leave only the pairs."""
            own = sum(p.sign * self.look_up(p.values, job, node) ** 2 for p in pressures)
            speed = self.look_up(self.problem.solo, job, node) * self.problem.locality(job, node)
            return 3 - speed - own / 2

        self.minimize_sum("task_count", "queue", PLACING_WORTH)
        self.add_by_node("cost", cost)
        self.minimize_sum("cost", "node", 1)
        for i, pressure in enumerate(pressures):
            self.add_squares(f"above{i}", pressure, 1)
            self.add_squares(f"below{i}", pressure, -1)

    def solve(self, seconds: float) -> tuple[Part, float]:
        """The result, and the seconds that the search took."""
        search = {"moveTypeList": MOVES, "solveTime": math.ceil(seconds)}
        solution = self.solver.add_solver({"localSearchSolverSpec": search}).solve()
        part: Part = {node: [] for node in [*self.nodes, QUEUE]}
        for task, node in solution["assignment"].items():
            part[int(node)].append(self.job_of[task])
        return part, solution["solverSummaries"][0]["moveStats"]["durationSecs"]


def choose_part(problem: Problem, plan: Plan, size: int, rng: random.Random) -> Part:
    """Follows tasks to nodes that they prefer, which chance would seldom pick."""
    part: Part = {}
    wanted: list[int] = []
    while len(part) < min(size, len(plan)):
        node = wanted.pop() if wanted else rng.randrange(len(plan))
        if node not in part:
            part[node] = plan[node]
            preferred = (problem.preferred[job] for job in plan[node])
            wanted += [rng.choice(hosts) for hosts in preferred if hosts]
    return part


def empty_some(part: Part, count: int) -> Part:
    emptied = list(part)[:count]
    queue = [job for node in [QUEUE, *emptied] for job in part[node]]
    return part | {node: [] for node in emptied} | {QUEUE: queue}


def tasks_outside(problem: Problem, plan: Plan, part: Part) -> Counter[tuple[str, int]]:
    """By rack and job, the other tasks in the part's racks."""
    racks = {problem.nodes[node].rack for node in part if node != QUEUE}
    others = (node for rack in sorted(racks) for node in problem.racks[rack] if node not in part)
    return Counter((problem.nodes[node].rack, job) for node in others for job in plan[node])


def formulate(problem: Problem, plan: Plan, part: Part, pressures: list[Pressure]) -> Formulation:
    formulation = Formulation(problem, part)
    formulation.add_capacity("slots")
    formulation.add_capacity("memory_gb")
    formulation.add_labels()
    formulation.add_spread("node", lambda job: job.max_per_node, Counter())
    formulation.add_spread("rack", lambda job: job.max_per_rack, tasks_outside(problem, plan, part))
    formulation.add_goals(pressures)
    return formulation


def score(problem: Problem, part: Part) -> float:
    speed = sum(problem.speed(node, mix) for node, mix in part.items() if node != QUEUE)
    return speed - PLACING_WORTH * len(part[QUEUE])


def improve(problem: Problem, plan: Plan, seconds: float) -> Plan:
    rng, pressures = random.Random(1), fit_pressures(problem)
    strategy = SMALL if len(plan) <= SMALL_CLUSTER else LARGE
    waiting = list(problem.unplaced(plan).elements())
    best, ahead_of_best = list(plan), 0.0
    while seconds > 0:
        part = choose_part(problem, plan, strategy.nodes, rng) | {QUEUE: waiting}
        start = empty_some(part, strategy.emptied)
        result, spent = formulate(problem, plan, start, pressures).solve(seconds)
        seconds -= spent
        gain = score(problem, result) - score(problem, part)
        if gain >= -strategy.slack:
            waiting = result.pop(QUEUE)
            for node, mix in result.items():
                plan[node] = mix
            ahead_of_best += gain
        if ahead_of_best > 0:
            best, ahead_of_best = list(plan), 0.0
    return best


if __name__ == "__main__":
    run(improve)
