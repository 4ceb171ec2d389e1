"""A running `oppmap serve`, and stock grpcio stubs for it."""

import functools
import importlib
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterable, Mapping
from pathlib import Path
from types import TracebackType
from typing import Any, Self

import grpc

from support.program import PROGRAM, ROOT
from support.tables import read_table

START_SECONDS = 60
LISTS = {"corunners", "labels", "requires", "avoid"}


@functools.cache
def stub_folder() -> tempfile.TemporaryDirectory[str]:
    folder = tempfile.TemporaryDirectory(prefix="oppmap-stubs-")
    outputs = [f"--python_out={folder.name}", f"--grpc_python_out={folder.name}"]
    protoc = [sys.executable, "-m", "grpc_tools.protoc", f"-I{ROOT / 'proto'}"]
    subprocess.run([*protoc, *outputs, "oppmap/v1/mapper.proto"], check=True, capture_output=True)
    sys.path.append(folder.name)
    return folder


def generated(module: str) -> Any:
    stub_folder()
    return importlib.import_module(f"oppmap.v1.{module}")


def rows_of(message: str, path: Path) -> list[dict[str, object]]:
    """A clean table as the fields of messages."""
    fields = getattr(generated("mapper_pb2"), message).DESCRIPTOR.fields_by_name

    def convert(column: str, cell: str) -> object:
        field = fields[column]
        if column == "prefers":
            return [cell]
        if column in LISTS:
            return cell.split("&")
        if (message, column) == ("Machine", "mhz"):
            return list(map(int, cell.split("&")))
        kinds: dict[int, Any] = {
            field.TYPE_STRING: str,
            field.TYPE_DOUBLE: float,
            field.TYPE_BOOL: lambda text: text == "yes",
            field.TYPE_ENUM: lambda text: f"NODE_STATE_{text.upper()}",
        }
        return kinds.get(field.type, int)(cell)

    return [
        {column: convert(column, cell) for column, cell in row.items() if cell}
        for row in read_table(path)
    ]


def tasks_of(counts: Mapping[str, int], node: str = "") -> list[dict[str, object]]:
    return [{"job": job, "tasks": tasks, "node": node} for job, tasks in counts.items() if tasks]


class Service:
    """Keeps its database and log in `folder`. Leaving it checks that it stops cleanly."""

    def __init__(self, folder: Path, *options: object, credentials: Any = None) -> None:
        self.database = folder / "profiles.db"
        self._log = folder / "serve.log"
        command = ["serve", "--listen=127.0.0.1:0", "--http=127.0.0.1:0", "--db", self.database]
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                [PROGRAM, *map(str, [*command, *options])],
                stderr=log,
                env=os.environ | {"G_SLICE": "always-malloc"},  # so that sanitizers see GLib's
            )
        self.address = self.wait_for_log(r"serving gRPC on (\S+)\n")
        self.http = self.wait_for_log(r"serving HTTP on (\S+)\n")
        # Channels would otherwise share connections, also with a dead service on the same port.
        own = [("grpc.use_local_subchannel_pool", 1)]
        self.channel = (
            grpc.secure_channel(self.address, credentials, own)
            if credentials
            else grpc.insecure_channel(self.address, own)
        )
        self.stub = generated("mapper_pb2_grpc").MapperStub(self.channel)
        self.messages = generated("mapper_pb2")

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.channel.close()
        self.process.send_signal(signal.SIGTERM)
        try:
            status = self.process.wait(START_SECONDS)
        finally:
            self.process.kill()
        if status not in (0, -signal.SIGKILL):
            raise AssertionError(f"the service ended with {status}:\n{self.log}")

    @property
    def log(self) -> str:
        return self._log.read_text()

    def wait_for_log(self, pattern: str) -> str:
        deadline = time.monotonic() + START_SECONDS
        while True:
            has_ended = self.process.poll() is not None
            if found := re.search(pattern, self.log):
                return found[found.lastindex or 0]
            if has_ended or time.monotonic() > deadline:
                self.process.kill()
                raise AssertionError(f"the log never had {pattern}:\n{self.log}")
            time.sleep(0.002)

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def request(self, method: str, **fields: object) -> Any:
        return getattr(self.messages, f"{method}Request")(**fields)

    def call(self, method: str, timeout: float = 120, **fields: object) -> Any:
        """Merges the pages of a stream."""
        reply = getattr(self.stub, method)(self.request(method, **fields), timeout=timeout)
        if not isinstance(reply, Iterable):
            return reply
        whole = getattr(self.messages, f"{method}Response")()
        for page in reply:
            whole.MergeFrom(page)
        return whole

    def report(self, folder: Path, *tables: str) -> None:
        """Sends tables of a clean cluster folder as a caller would; by default all four."""
        calls = {
            "machines": ("ReportMachines", "machines", "Machine"),
            "profiles": ("IngestObservations", "observations", "Observation"),
            "nodes": ("ReportNodes", "nodes", "Node"),
            "jobs": ("ReportJobs", "jobs", "Job"),
        }
        for table in tables or calls:
            method, field, message = calls[table]
            self.call(method, 120, **{field: rows_of(message, folder / f"{table}.csv")})

    def get(self, path: str) -> str:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(f"http://{self.http}{path}", timeout=60) as page:
            return str(page.read().decode())

    def metric(self, name: str) -> float:
        found = re.search(rf"(?m)^{re.escape(name)} (\S+)$", self.get("/metrics"))
        return float(found[1]) if found else 0

    def wait_for_metric(self, name: str, value: float) -> None:
        deadline = time.monotonic() + START_SECONDS
        while self.metric(name) != value:
            if time.monotonic() > deadline:
                raise AssertionError(f"{name} stays at {self.metric(name)}, and not {value}")
            time.sleep(0.01)

    def wait_for_prices(self) -> None:
        """Until a solve has seen everything that was reported."""
        self.wait_for_metric("oppmap_prices_stale", 0)
