"""Google OR-Tools CP-SAT as a peer, in a large neighbourhood search from a greedy start.

One model of a large cluster has millions of variables, so each round frees some tasks on some nodes
and CP-SAT places them again. A round has one Boolean for each node and each way to refill it, worth
the exact speed of that mix, so the objective is not approximated. Node rules decide which mixes are
listed; task counts and rack limits are constraints. SECONDS counts only the time inside CP-SAT.

    python -m bench.cpsat FOLDER SECONDS
"""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import cycle

from ortools.sat.python import cp_model

from bench.peer import SMALL_CLUSTER, Plan, Problem, run

# Nodes in a round, and the most tasks that each gives up or takes.
LARGE_SHAPES = [(50, 1), (50, 1), (50, 1), (8, 2)]
SMALL_SHAPES = [(50, 2), (40, 1), (10, 3)]
SPEED_UNIT = 100_000  # CP-SAT takes integers
PLACING_WORTH = 10  # more speed than making room for a task costs
ROUND_SECONDS = 0.5

Mix = tuple[int, ...]


@dataclass(frozen=True)
class Refill:
    node: int
    added: Mix
    chosen: cp_model.IntVar


class Search:
    def __init__(self, problem: Problem, plan: Plan) -> None:
        self.problem = problem
        self.plan = plan
        self.rng = random.Random(1)
        self.waiting = problem.unplaced(plan)
        self.in_rack = Counter(
            (job, node.rack) for node, mix in zip(problem.nodes, plan, strict=True) for job in mix
        )

    def put(self, node: int, jobs: Mix) -> None:
        self.plan[node] += jobs
        self.in_rack.update((job, self.problem.nodes[node].rack) for job in jobs)

    def take(self, node: int, most: int) -> Mix:
        mix = self.plan[node]
        # A node with room sometimes gives up fewer, so that tasks can gather there.
        room = self.problem.machines[node].slots > sum(self.problem.jobs[job].slots for job in mix)
        count = min(len(mix), most - (room and self.rng.random() < 0.5))
        jobs = tuple(sorted(mix.pop(self.rng.randrange(len(mix))) for _ in range(count)))
        self.in_rack.subtract((job, self.problem.nodes[node].rack) for job in jobs)
        return jobs

    def free(self, nodes: int, most: int) -> dict[int, Mix]:
        """Follows the freed tasks to nodes that they prefer, which chance would seldom pick."""
        freed: dict[int, Mix] = {}
        wanted: list[int] = []
        while len(freed) < min(nodes, len(self.plan)):
            node = wanted.pop() if wanted else self.rng.randrange(len(self.plan))
            if node not in freed:
                freed[node] = self.take(node, most)
                preferred = (self.problem.preferred[job] for job in freed[node])
                wanted += [self.rng.choice(hosts) for hosts in preferred if hosts]
        return freed

    def additions(self, node: int, pool: Counter[int], most: int) -> Iterator[Mix]:
        """Every set of up to `most` tasks from the pool that the node has room for."""
        jobs, kept, machine = self.problem.jobs, self.plan[node], self.problem.machines[node]
        suited = [job for job in sorted(pool) if self.problem.nodes[node].suits(jobs[job])]

        def extend(added: Mix, first: int, slots: int, memory: float) -> Iterator[Mix]:
            yield added
            for at in range(first, len(suited) if len(added) < most else 0):
                i, job = suited[at], jobs[suited[at]]
                fits = job.slots <= slots and job.memory_gb <= memory
                if fits and added.count(i) < min(pool[i], job.max_per_node - kept.count(i)):
                    yield from extend((*added, i), at, slots - job.slots, memory - job.memory_gb)

        slots = machine.slots - sum(jobs[job].slots for job in kept)
        return extend((), 0, slots, machine.memory_gb - sum(jobs[job].memory_gb for job in kept))

    def worth(self, node: int, added: Mix) -> int:
        speed = self.problem.speed(node, [*self.plan[node], *added])
        return round(SPEED_UNIT * (speed + PLACING_WORTH * len(added)))

    def limit_jobs(
        self, model: cp_model.CpModel, refills: list[Refill], pool: Counter[int]
    ) -> None:
        by_job, by_rack = defaultdict(list), defaultdict(list)
        for refill in refills:
            for job in refill.added:
                by_job[job].append(refill.chosen)
                if self.problem.jobs[job].max_per_rack < math.inf:
                    by_rack[job, self.problem.nodes[refill.node].rack].append(refill.chosen)
        for job, uses in by_job.items():
            model.add(cp_model.LinearExpr.sum(uses) <= pool[job])
        for (job, rack), uses in by_rack.items():
            room = int(self.problem.jobs[job].max_per_rack) - self.in_rack[job, rack]
            if room < pool[job]:
                model.add(cp_model.LinearExpr.sum(uses) <= room)

    def build(self, freed: dict[int, Mix], most: int) -> tuple[cp_model.CpModel, list[Refill]]:
        pool = Counter(job for jobs in freed.values() for job in jobs)
        pool.update(self.rng.sample(sorted(self.waiting), min(3, len(self.waiting))))
        model = cp_model.CpModel()
        refills = []
        for node in freed:
            additions = self.additions(node, pool, most)
            options = [Refill(node, added, model.new_bool_var("")) for added in additions]
            model.add_exactly_one(option.chosen for option in options)
            refills += options
        self.limit_jobs(model, refills, pool)
        worths = [self.worth(refill.node, refill.added) for refill in refills]
        model.maximize(cp_model.LinearExpr.weighted_sum([r.chosen for r in refills], worths))
        return model, refills

    def round(self, solver: cp_model.CpSolver, nodes: int, most: int) -> None:
        freed = self.free(nodes, most)
        model, refills = self.build(freed, most)
        before = sum(self.worth(node, jobs) for node, jobs in freed.items())
        solved = solver.solve(model) in (cp_model.OPTIMAL, cp_model.FEASIBLE)
        best = freed
        if solved and solver.objective_value >= before:
            best = {r.node: r.added for r in refills if solver.boolean_value(r.chosen)}
        for node, jobs in best.items():
            self.put(node, jobs)
            self.waiting.update(freed[node])
            self.waiting.subtract(jobs)
        self.waiting = +self.waiting


def make_solver() -> cp_model.CpSolver:
    """A round's linear relaxation is nearly whole, so all but that is overhead."""
    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 1
    solver.parameters.cp_model_presolve = False
    solver.parameters.cp_model_probing_level = 0
    solver.parameters.symmetry_level = 0
    solver.parameters.linearization_level = 2
    solver.parameters.add_lp_constraints_lazily = False
    solver.parameters.root_lp_iterations = 100_000
    return solver


def improve(problem: Problem, plan: Plan, seconds: float) -> Plan:
    search, solver = Search(problem, plan), make_solver()
    shapes = cycle(SMALL_SHAPES if len(plan) <= SMALL_CLUSTER else LARGE_SHAPES)
    while seconds > 0:
        solver.parameters.max_time_in_seconds = min(seconds, ROUND_SECONDS)
        search.round(solver, *next(shapes))
        seconds -= solver.wall_time
    return plan


if __name__ == "__main__":
    run(improve)
