"""Running the built program."""

import csv
import json
import os
import subprocess
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("OPPMAP", ROOT / "build" / "oppmap")).resolve()
EXAMPLE = ROOT / "profiles" / "example"
REAL_DATA = Path(os.environ.get("OPPMAP_DATA", ROOT.parent / "shared" / "data"))

DONE, FAILED, USAGE, UNPLACED = range(4)


def run(*arguments: object, expect: tuple[int, ...] = (DONE,)) -> subprocess.CompletedProcess[str]:
    command = [str(PROGRAM), *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    if result.returncode not in expect:
        raise AssertionError(f"{' '.join(command)} gave {result.returncode}: {result.stderr}")
    return result


def as_json(*arguments: object) -> Any:
    return json.loads(run(*arguments, "--format", "json", expect=(DONE, UNPLACED)).stdout)


def as_rows(*arguments: object) -> list[dict[str, str]]:
    text = run(*arguments, "--format", "csv", expect=(DONE, UNPLACED)).stdout
    return list(csv.DictReader(text.splitlines()))
