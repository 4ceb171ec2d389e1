# SPDX-License-Identifier: Apache-2.0
"""A scheduler in miniature: it tells a service about a small synthetic cluster, and places work.

pip install grpcio grpcio-tools
python -m grpc_tools.protoc -Iproto --python_out=. --grpc_python_out=. oppmap/v1/mapper.proto
PYTHONPATH=. python examples/python/scheduler.py 127.0.0.1:7470
"""

import sys

import grpc
from oppmap.v1 import mapper_pb2 as pb
from oppmap.v1 import mapper_pb2_grpc

# Each app's rate alone, beside web, and beside etl.
RATES = {
    ("web", "big"): (200, 190, 120),
    ("web", "small"): (100, 95, 60),
    ("etl", "big"): (11, 10, 9),
    ("etl", "small"): (10, 9, 8),
}


def describe_cluster(mapper: mapper_pb2_grpc.MapperStub) -> None:
    """Machine types and observations are stored. Nodes and jobs are sent again after a restart."""
    machines = [pb.Machine(machine=name, slots=2) for name in ("big", "small")]
    mapper.ReportMachines(pb.ReportMachinesRequest(machines=machines))
    observations = [
        pb.Observation(app=app, machine=machine, corunners=beside, rate=rate)
        for (app, machine), rates in RATES.items()
        for beside, rate in zip(([], ["web"], ["etl"]), rates, strict=True)
    ]
    mapper.IngestObservations(pb.IngestObservationsRequest(observations=observations))
    nodes = [pb.Node(node="b[1-2]", machine="big"), pb.Node(node="s[1-2]", machine="small")]
    mapper.ReportNodes(pb.ReportNodesRequest(nodes=nodes))
    jobs = [pb.Job(job="shop", app="web", tasks=4), pb.Job(job="nightly", app="etl", tasks=4)]
    mapper.ReportJobs(pb.ReportJobsRequest(jobs=jobs))


def main(address: str) -> None:
    with grpc.insecure_channel(address) as channel:
        mapper = mapper_pb2_grpc.MapperStub(channel)
        describe_cluster(mapper)

        plan = pb.PlanResponse()
        for page in mapper.Plan(pb.PlanRequest(), timeout=10):
            plan.MergeFrom(page)
        print(f"a whole plan reaches a total speed of {plan.summary.speed:.2f}")

        seat = mapper.Place(pb.PlaceRequest(job="shop"), timeout=0.5).seats[0]
        print(f"one task of shop goes to {seat.node}")
        running = {seat.node: [pb.Tasks(job="shop")]}

        for node in "b1", "b2", "s1", "s2":
            heartbeat = pb.AssignRequest(node=node, running=running.get(node))
            for start in mapper.Assign(heartbeat, timeout=0.5).starts:
                print(f"{node} starts {start.tasks} of {start.job}")


if __name__ == "__main__":
    main(sys.argv[1])
