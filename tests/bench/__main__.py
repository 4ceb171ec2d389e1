import argparse
import random
import tempfile
from pathlib import Path

from bench.solver import SolverBench

PARTS = {
    "highs": SolverBench.highs,
    "search": SolverBench.search,
    "process": SolverBench.process,
    "small-jobs": SolverBench.small_jobs,
    "policies": SolverBench.policies,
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
        bench = SolverBench(Path(scratch), seed)
        for part in arguments.parts or PARTS:
            PARTS[part](bench)


main()
