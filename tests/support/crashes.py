"""Killing a service again and again while callers ingest and retry."""

import contextlib
import random
import threading
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import grpc

from support.service import Service

ROWS = 40  # in a batch
CALLERS = 3


@dataclass
class Tally:
    acknowledged: int = 0  # rows
    lost: int = 0
    doubled: int = 0
    torn: int = 0  # batches
    unacknowledged: int = 0  # batches that were stored all the same, as their retries showed


class _Caller:
    """Each batch is for an app of its own, and is sent until it is acknowledged."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.acknowledged: list[str] = []
        self.duplicates = 0

    def send(self, service: Service) -> None:
        with contextlib.suppress(grpc.RpcError):
            while True:
                app = f"{self.name}-{len(self.acknowledged)}"
                rows = [{"app": app, "machine": "m", "rate": 1 + row} for row in range(ROWS)]
                reply = service.call("IngestObservations", batch_id=app, observations=rows)
                self.duplicates += reply.duplicate
                self.acknowledged.append(app)


def ingest_through_kills(folder: Path, kills: int, rng: random.Random) -> Tally:
    """What is stored is compared with what was acknowledged after every restart."""
    callers = [_Caller(f"caller{i}") for i in range(CALLERS)]
    tally = Tally()
    for life in range(kills + 1):
        with Service(folder) as service:
            stored = Counter({p.app: p.observations for p in service.call("ListProfiles").profiles})
            acknowledged = [app for caller in callers for app in caller.acknowledged]
            tally.acknowledged = ROWS * len(acknowledged)
            tally.lost += sum(max(0, ROWS - stored[app]) for app in acknowledged)
            tally.doubled += sum(max(0, rows - ROWS) for rows in stored.values())
            tally.torn += sum(rows < ROWS for rows in stored.values())
            if life == kills:
                break
            threads = [threading.Thread(target=c.send, args=(service,)) for c in callers]
            for thread in threads:
                thread.start()
            time.sleep(rng.uniform(0.005, 0.05))
            service.kill()
            for thread in threads:
                thread.join()
    tally.unacknowledged = sum(caller.duplicates for caller in callers)
    return tally
