"""Whole plans and rankings from the service."""

import random
import re
import shutil
import time

import grpc
import pytest
from serving import Code, refusal

from support.model import Model
from support.program import DONE, EXAMPLE, FAILED, UNPLACED, USAGE, as_json, as_rows, run
from support.service import rows_of
from support.tables import expand_hosts, read_table, write_folder
from support.tiny import add_rules, write_tiny

ENDLESS = {"solver": "SOLVER_SEARCH", "gap": 0, "time_limit_seconds": 600}
PLANS_IN_HAND = "oppmap_queued_plans"


def printed(*arguments):
    result = run(*arguments, expect=(DONE, UNPLACED))
    return result.returncode, re.sub(r'"solve_seconds": [^,}]+', "", result.stdout), result.stderr


@pytest.mark.parametrize("form", ["table", "csv", "json", "html"])
def test_the_command_line_prints_the_same_through_a_service(serve, form):
    server = "--server", serve("--load", EXAMPLE).address
    replan = "--current", EXAMPLE / "running.csv"
    for command, *options in [
        ("rank",),
        ("plan",),
        ("plan", "--objective=energy", "--max-slowdown=0", "--power-down", "--seed=0"),
        ("plan", "--power-cap=2200", "--policy=m"),
        ("plan", *replan, "--max-moves=3"),
        ("plan", *replan, "--steps", "--min-gain=0"),
    ]:
        arguments = command, EXAMPLE, "--format", form, *options
        assert printed(*arguments, *server) == printed(*arguments)


@pytest.mark.parametrize("seed", range(12))
def test_rows_and_reports_give_the_plan_of_the_files(serve, tmp_path, seed):
    rng = random.Random(seed)
    folder = write_tiny(tmp_path / "tiny", rng)
    add_rules(folder, rng)
    expected = [(r["job"], r["node"], int(r["mhz"] or 0)) for r in as_rows("plan", folder)]
    service = serve()
    service.report(folder, "profiles")
    kinds = {"machines": "Machine", "nodes": "Node", "jobs": "Job"}
    tables = {table: rows_of(kind, folder / f"{table}.csv") for table, kind in kinds.items()}
    given = service.call("Plan", include_tasks=True, **tables)
    service.report(folder, *kinds)
    for plan in given, service.call("Plan", include_tasks=True):
        assert [(task.job, task.node, task.mhz) for task in plan.tasks] == expected


def test_a_plan_starts_from_what_runs(serve):
    service = serve("--load", EXAMPLE)
    started = [{"job": "nightly", "node": "new01", "tasks": 4}]
    service.call("ReportTasks", started=started)
    plan = as_json("plan", "--server", service.address, "--from-running", "--max-moves=0")
    assert plan["changes"]["starts"] == plan["summary"]["tasks"] - 4
    assert [g["mix"][0]["job"] for g in plan["groups"] if g["nodes"] == "new01"] == ["nightly"]
    current = [{"job": "nightly", "node": "new01", "task": 7, "pinned": True}]
    tasks = service.call("Plan", current=current, include_tasks=True).tasks
    assert [(t.task, t.node) for t in tasks if t.pinned] == [(7, "new01")]


def test_a_large_plan_fits_a_stock_client(serve, example):
    """The names share no stem, so one group's host list is itself far over 4 MiB."""
    names = [f"{i * 2654435761 % 2**32:08x}.rack.row.hall.site.example" for i in range(150_000)]
    nodes = "node,machine\n" + "".join(f"{name},old\n" for name in names)
    write_folder(example, nodes=nodes, jobs="job,app,tasks\nall,web,300000\n")
    service = serve("--load", example)
    pages = list(service.stub.Plan(service.request("Plan", include_tasks=True)))
    assert len(pages) > 4 and max(page.ByteSize() for page in pages) < 2 << 20
    groups = [group for page in pages for group in page.groups]
    assert [host for group in groups for host in group.nodes.split(",")] == names
    assert sum(group.node_count for group in groups) == len(names)
    assert sum(len(page.tasks) for page in pages) == 300_000


def test_groups_carry_placements_and_clocks(serve, dvfs):
    plan = serve("--load", dvfs).call("Plan", settings={"objective": "OBJECTIVE_ENERGY"})
    model = Model(dvfs)
    watts = 0
    for group in plan.groups:
        mix = tuple(member.job for member in group.mix for _ in range(member.tasks))
        for node in expand_hosts(group.nodes):
            watts += model.score_node(model.nodes[node], group.mhz, mix).watts
    assert watts == pytest.approx(plan.summary.watts)
    assert len({(group.machine, group.mhz) for group in plan.groups if group.mix}) > 3


def test_bad_requests_name_their_field(serve):
    service = serve("--load", EXAMPLE)
    for fields, message in [
        ({"settings": {"gap": 2}}, "settings.gap"),
        ({"settings": {"objective": 9}}, "settings.objective"),
        ({"jobs": [{"job": "j", "app": "wbe", "tasks": 1}]}, "jobs[0].app: app 'wbe' has no"),
        ({"jobs": [{"job": "j", "app": "web"}] * 2}, "jobs[1].job: duplicate job 'j', first"),
        ({"nodes": [{"node": "n[", "machine": "old"}]}, "nodes[0].node"),
        ({"current": [{"job": "orders", "node": "old01", "mhz": 1}]}, "current[0].mhz"),
        ({"files": {"jobs": {"content": b"job,app\n"}}}, "files.jobs, line 1"),
        ({"files": {"jobs": {"name": str(EXAMPLE / "jobs.csv")}}}, "the file is empty"),
    ]:  # fmt: skip
        assert message in refusal(service, "Plan", **fields)


def test_the_command_line_reports_faults_as_it_does_offline(serve, example):
    service = serve("--load", EXAMPLE)
    write_folder(example, jobs="job,app,tasks\na,web,many\n")
    offline = run("plan", example, expect=(FAILED,)).stderr
    assert run("plan", example, "--server", service.address, expect=(FAILED,)).stderr == offline
    assert "choose one" in run("rank", "--db=x", "--server=x:1", expect=(USAGE,)).stderr
    service.kill()
    assert service.address in run("rank", "--server", service.address, expect=(FAILED,)).stderr


@pytest.fixture
def slow(serve, example):
    """Makes a service whose plan by search would take minutes."""
    write_folder(
        example,
        nodes="node,machine\nn[1-200000],new\no[1-200000],old\n",
        jobs="job,app,tasks,weight\n"
        + "".join(f"j{i},{('web', 'analytics')[i % 2]},500,{1 + i}\n" for i in range(2000)),
    )
    files = {
        name: {"content": (example / f"{name}.csv").read_bytes()} for name in ("nodes", "jobs")
    }

    def start(*options):
        service = serve("--load", EXAMPLE, *options)
        request = service.request("Plan", files=files, settings=ENDLESS)
        return service, lambda **more: service.stub.Plan(request, **more)

    return start


def test_a_deadline_shortens_the_search(slow):
    _, plan = slow()
    start = time.monotonic()
    try:
        assert next(plan(timeout=1.5)).summary.unplaced == 0
    except grpc.RpcError as late:  # on a slow machine, even the first greedy plan may miss it
        assert late.code() == Code.DEADLINE_EXCEEDED
    assert time.monotonic() - start < 10


def test_a_full_queue_refuses_plans_only_and_cancelling_empties_it(slow):
    service, plan = slow("--max-queue=3")
    calls = [plan() for _ in range(3)]
    service.wait_for_metric(PLANS_IN_HAND, 3)
    assert "queue" in refusal(service, "Plan", Code.RESOURCE_EXHAUSTED)
    assert service.call("Place", job="orders").seats and service.call("Rank").apps
    assert service.call(
        "IngestObservations", observations=[{"app": "a", "machine": "m", "rate": 1}]
    )
    calls.pop().cancel()
    service.wait_for_metric(PLANS_IN_HAND, 2)
    for call in calls:
        call.cancel()
    service.wait_for_metric(PLANS_IN_HAND, 0)
    assert service.call("Plan").summary.tasks == 46
    assert service.metric('oppmap_calls_total{method="Plan",code="CANCELLED"}') == 3


def test_sigterm_lets_a_plan_finish_and_takes_no_more(serve, paper):
    service = serve("--load", paper)
    jobs = [{"job": f"j{i}", "app": f"app{i % 22}", "tasks": 1, "weight": i} for i in range(1000)]
    request = service.request("Plan", jobs=jobs, settings={"gap": 0, "time_limit_seconds": 1})
    call = service.stub.Plan(request)
    service.wait_for_metric(PLANS_IN_HAND, 1)
    service.process.terminate()
    service.wait_for_log("SIGTERM")
    refusal(service, "Rank", Code.UNAVAILABLE)
    assert sum(len(page.jobs) for page in call) == 1000
    assert service.process.wait(30) == 0


@pytest.fixture
def sparse(paper, tmp_path):
    """`paper`, with most pairs and one app's rows on one type hidden."""
    rng = random.Random(1)
    rows = [
        row
        for row in read_table(paper / "profiles.csv")
        if (not row["corunners"] or rng.random() < 0.2)
        and (row["app"], row["machine"]) != ("app3", "type0")
    ]
    return write_folder(shutil.copytree(paper, tmp_path / "sparse"), profiles=rows)


def test_predictions_travel_with_plans_and_ranks(serve, sparse):
    server = "--server", serve("--load", sparse).address
    for command, *options in [("plan",), ("plan", "--measured-only"), ("rank", "--predicted")]:
        arguments = command, sparse, "--format=json", *options
        assert printed(*arguments, *server) == printed(*arguments)
    assert as_json("plan", *server)["summary"]["predicted_tasks"] > 0


def test_online_answers_use_predictions_and_keep_floors_at_their_low_end(serve, sparse):
    def seats(service, **job):
        service.wait_for_prices()
        definition = {"job": "j", "app": "app3"} | job
        return service.call("Place", definition=definition, candidates=["t0n1"], dry_run=True).seats

    plain = serve("--load", sparse, "--measured-only")
    assert not seats(plain)
    plain.kill()
    service = serve("--load", sparse)
    [seat] = seats(service)
    write_folder(sparse, queries="app,machine\napp3,type0\n")
    [cell] = as_rows("predict", sparse, sparse / "queries.csv")
    low = seat.speed * float(cell["low"]) / float(cell["rate"])
    assert seat.is_predicted and low < seat.speed
    assert seats(service, min_speed=low * 0.999) and not seats(service, min_speed=low * 1.001)

    row = {"app": "app3", "machine": "type0", "mhz": seat.mhz, "ips": 0}
    service.call("IngestObservations", observations=[row])
    assert not service.call("Place", job="job3", candidates=["t0n1"]).seats
