"""Writes the fuzzer's first inputs, one valid call of each kind and more, into a folder."""

import gzip
import re
import struct
import sys
from pathlib import Path

from support.program import EXAMPLE, ROOT
from support.service import generated, rows_of

GZIPPED = 0x80
METHODS = re.findall(r'\{"(\w+)", \w+_BYTES', (ROOT / "mapper/service/calls.c").read_text())
JOB = {"job": "j", "app": "web", "tasks": 3, "weight": 2, "slots": 2, "memory_gb": 1}
RULES = {"requires": ["ssd"], "avoid": ["orders"], "prefers": ["x[1-2]"], "max_per_rack": 2}
ONE = [{"job": "j", "node": "x1", "tasks": 1}]
ROW = {
    "app": "web",
    "machine": "old",
    "mhz": 2400,
    "corunners": ["a", "web"],
    "rate": 9,
    "watts": 150,
}

CALLS: list[tuple[str, dict[str, object]]] = [
    ("ReportMachines", {"machines": [{"machine": "m", "slots": 4, "mhz": [900], "memory_gb": 8}]}),
    ("IngestObservations", {"batch_id": "b", "observations": [ROW, ROW | {"machine": "m"}]}),
    (
        "ReportNodes",
        {"nodes": [{"node": "x[1-3]", "machine": "new", "labels": ["ssd"], "rack": "r"}]},
    ),
    ("ReportJobs", {"jobs": [JOB | RULES, JOB | {"job": "k", "all_or_none": True, "running": 1}]}),
    ("Assign", {"node": "x1", "running": ONE, "finished": ONE, "free_slots": 2, "report_id": "r"}),
    ("Place", {"definition": JOB | {"exclusive": True}, "limit": 3, "candidates": ["x2"]}),
    ("Place", {"job": "k"}),
    ("ReportTasks", {"started": ONE, "finished": ONE, "stopped": ONE, "declined": ONE}),
    ("Plan", {"from_running": True, "include_tasks": True, "settings": {"time_limit_seconds": 0}}),
    ("Plan", {"jobs": rows_of("Job", EXAMPLE / "jobs.csv"), "current": [{"job": "orders"}]}),
    ("Plan", {"files": {"jobs": {"content": b"job,app,tasks\na,web,2\n"}}}),
    ("Rank", {"include_heat_maps": True}),
    ("ListProfiles", {"filter": {"app": "web"}}),
    ("ExportObservations", {"filter": {"batch_id": "b"}}),
    ("DeleteObservations", {"filter": {"app": "web"}}),
    ("ReportNodes", {"nodes": [{"node": "x1", "machine": "m", "state": 2}], "removed": ["x2"]}),
    ("ReportJobs", {"removed": ["j"]}),
]


def encode(method: str, fields: dict[str, object], flags: int = 0) -> bytes:
    message = getattr(generated("mapper_pb2"), f"{method}Request")(**fields).SerializeToString()
    message = gzip.compress(message, mtime=0) if flags & GZIPPED else message
    return struct.pack(">BH", METHODS.index(method) | flags, len(message)) + bytes(message)


def main(folder: Path) -> None:
    calls = [encode(*call) for call in CALLS]
    path = b"\x04\x1c/grpc.health.v1.Health/Check"
    block = b"\x83\x86" + path + b"\x01\x01h\x0f\x10\x10application/grpc"
    raw = b"\xff" + struct.pack(">xHBBI", len(block), 1, 4, 1) + block
    raw += struct.pack(">xHBBI5x", 5, 0, 1, 1)
    inputs = [*calls, b"".join(calls), b"".join(calls[2:8]), encode(*CALLS[3], GZIPPED), raw]
    folder.mkdir(parents=True, exist_ok=True)
    for number, content in enumerate(inputs):
        (folder / f"seed-{number}").write_bytes(content)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
