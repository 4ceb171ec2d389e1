import argparse
import random
import tempfile
from collections.abc import Callable
from pathlib import Path

from bench import operating, service
from bench.prediction import prediction
from bench.solver import SolverBench


def _solver(part: Callable[[SolverBench], None]) -> Callable[[Path, int], None]:
    return lambda scratch, seed: part(SolverBench(scratch, seed))


PARTS = {
    "highs": _solver(SolverBench.highs),
    "search": _solver(SolverBench.search),
    "process": _solver(SolverBench.process),
    "small-jobs": _solver(SolverBench.small_jobs),
    "policies": _solver(SolverBench.policies),
    "replanning": operating.replanning,
    "moves": operating.limited_moves,
    "rules": operating.rules,
    "throughput": service.throughput,
    "latency": service.latency,
    "online": service.quality,
    "endurance": service.endurance,
    "calls": service.calls,
    "prediction": prediction,
}


def main() -> None:
    parser = argparse.ArgumentParser("./dev bench", description="Prints Markdown tables.")
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all by default")
    parser.add_argument("--seed", type=int, help="of the synthetic clusters; a new one by default")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}")

    seed = random.randrange(1000, 10**6) if arguments.seed is None else arguments.seed
    print(f"Synthetic clusters from seed {seed}. Every plan is scored by an independent model.")
    with tempfile.TemporaryDirectory() as scratch:
        for part in arguments.parts or PARTS:
            PARTS[part](Path(scratch), seed)


main()
