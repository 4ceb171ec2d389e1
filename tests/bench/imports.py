"""Times `oppmap import` on a large synthetic file of each kind: python3 -m bench.imports [SCALE]"""

import json
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from support.program import run


def perf(scale: float) -> Iterator[str]:
    for i in range(int(200_000 * scale)):
        yield "812.5,msec,task-clock,812500000,100.00,0.998,CPUs utilized\n"
        yield f"{10**9 + i},,instructions,812500000,100.00,1.52,insn per cycle\n"
        yield f"{10**9 - i},,cycles,812500000,100.00,3.1,GHz\n"
        yield f"{814_000_000 + i},ns,duration_time,814000000,100.00,,\n"


def turbostat(scale: float) -> Iterator[str]:
    for _ in range(int(20_000 * scale)):
        yield "Core\tCPU\tAvg_MHz\tBzy_MHz\tIPC\tPkgWatt\n-\t-\t2000\t2400\t1.50\t90.50\n"
        yield "".join(f"{cpu}\t{cpu}\t2000\t2400\t1.50\n" for cpu in range(64))


def sacct(scale: float) -> Iterator[str]:
    yield "JobID|JobName|Partition|State|End|ElapsedRaw|NodeList|ConsumedEnergyRaw\n"
    for i in range(int(300_000 * scale)):
        end = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(1_600_000_000 + i))
        for step in ("", ".batch", ".0"):
            yield f"{i}{step}|a{i % 500}|p|COMPLETED|{end}|{600 + i % 900}|n{i % 2000}|150000\n"


def matrix(scale: float) -> Iterator[str]:
    yield "app," + ",".join(f"a{i}" for i in range(1000)) + "\n"
    for row in range(int(1000 * scale)):
        yield f"a{row}," + ",".join(f"{row + i + 1}.25" for i in range(1000)) + "\n"


def slurm(scale: float) -> Iterator[str]:
    for i in range(int(100_000 * scale)):
        yield f"NodeName=n{i} Arch=x86_64\n   CPUAlloc=0 CPUTot={32 << i % 3} CPULoad=0.01\n"
        yield f"   ActiveFeatures=rack{i // 40}\n   RealMemory=256000\n   State=IDLE\n\n"


def kubernetes(scale: float) -> Iterator[str]:
    labels = {f"example.com/label-{i}": "true" for i in range(40)}
    status = {"allocatable": {"cpu": "7910m", "memory": "30Gi"}, "images": ["x" * 100] * 50}
    nodes = [
        {"metadata": {"name": f"n{i}", "labels": labels}, "status": status}
        for i in range(int(5000 * scale))
    ]
    yield json.dumps({"items": nodes}, indent=4)


def main() -> None:
    scale = float(sys.argv[1]) if len(sys.argv) > 1 else 1
    with tempfile.TemporaryDirectory() as folder:
        for make in (perf, turbostat, sacct, matrix, slurm, kubernetes):
            path = Path(folder) / make.__name__
            path.write_text("".join(make(scale)))
            options = ["--machine=m"] + ["--app=a"] * (make in (perf, turbostat))
            options += ["--unit=rate"] * (make is matrix)
            started = time.perf_counter()
            said = run("import", path.name, path, *options).stderr.splitlines()[-1]
            seconds = time.perf_counter() - started
            print(f"{path.name:11}{path.stat().st_size / 1e6:4.0f} MB {seconds:5.2f} s  {said}")


if __name__ == "__main__":
    main()
