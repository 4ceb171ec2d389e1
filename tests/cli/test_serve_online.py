"""Assign and Place, one behaviour at a time."""

import time
from collections import Counter

import pytest
from serving import Code, refusal

from support.churn import Churn
from support.program import EXAMPLE
from support.service import tasks_of
from support.tables import write_folder

PROFILES = """app,machine,corunners,rate
picky,fast,,10
picky,slow,,4
easy,fast,,10
easy,slow,,9.5
picky,fast,picky,9.9
picky,fast,easy,9.8
picky,slow,picky,3.9
picky,slow,easy,3.9
easy,fast,picky,9.8
easy,fast,easy,9.9
easy,slow,picky,9.3
easy,slow,easy,9.4
"""


class Cluster:
    """Keeps what each node runs, as a scheduler would."""

    def __init__(self, service):
        self.service = service
        self.running = {}

    def nodes(self, *names, **fields):
        kinds = {"f": "fast", "s": "slow"}
        nodes = [{"node": name, "machine": kinds[name[0]]} | fields for name in names]
        self.service.call("ReportNodes", nodes=nodes)
        self.running |= {name: Counter() for name in names if name not in self.running}
        self.service.wait_for_prices()

    def job(self, name, tasks, app="easy", **fields):
        self.service.call("ReportJobs", jobs=[{"job": name, "app": app, "tasks": tasks} | fields])
        self.service.wait_for_prices()

    def beat(self, node, finish=None):
        finished = Counter([finish] if finish else [])
        self.running[node] -= finished
        self.reply = self.service.call(
            "Assign", node=node, running=tasks_of(self.running[node]), finished=tasks_of(finished)
        )
        started = Counter({start.job: start.tasks for start in self.reply.starts})
        self.running[node] += started
        return started

    def seats(self, job, **fields):
        return [seat.node for seat in self.service.call("Place", job=job, **fields).seats]


@pytest.fixture
def cluster(serve, tmp_path):
    machines = "machine,slots\nfast,2\nslow,2\n"
    folder = write_folder(tmp_path / "folder", machines=machines, profiles=PROFILES)
    return lambda *options: Cluster(serve("--load", folder, *options))


def test_work_lands_where_the_profiles_favour_whichever_node_asks_first(cluster):
    c = cluster()
    c.nodes("f1", "s1")
    c.job("easy", 2)
    c.job("picky", 2, "picky")
    assert (c.beat("s1"), c.beat("f1")) == ({"easy": 2}, {"picky": 2})
    assert c.reply.starts[0].speed == pytest.approx(0.99)


def test_prices_keep_the_fast_node_for_the_job_that_needs_it(cluster):
    c = cluster()
    c.nodes("f1", "s1")
    c.job("easy", 2)
    assert c.seats("easy", dry_run=True) == ["f1", "s1"]
    c.job("picky", 2, "picky")
    assert c.seats("easy") == ["s1", "f1"]


def test_a_job_waits_for_a_better_node_but_not_for_long(cluster):
    c = cluster("--max-delay=1.5")
    c.nodes("f1", "s1")
    c.job("picky", 2, "picky")
    assert not c.beat("s1") and "better" in c.reply.reason
    time.sleep(1.5)
    assert c.beat("s1") == {"picky": 2}


def test_tasks_count_from_the_moment_they_are_handed_out_until_the_lease_ends(cluster):
    c = cluster("--lease=1.5")
    c.nodes("f1", "f2")
    c.job("a", 10)
    assert [c.seats("a")[0] for _ in range(2)].count("f1") == 1
    assert c.service.call("Assign", node="f1").starts[0].tasks == 1
    assert not c.service.call("Assign", node="f1").starts
    c.service.call("ReportTasks", started=tasks_of({"a": 1}, "f2"))
    c.service.wait_for_metric("oppmap_tasks_lapsed_total", 2)
    assert c.service.metric("oppmap_tasks_waiting") == 9
    assert c.seats("a") == ["f1", "f2"]


def test_what_happens_to_tasks_is_counted_once(cluster):
    def counts_after(**report):
        c.service.call("ReportTasks", **report)
        return [c.service.metric(f"oppmap_tasks_{state}") for state in ("placed", "waiting")]

    c = cluster()
    c.nodes("f1")
    c.job("a", 5)
    c.beat("f1")
    one = tasks_of({"a": 1}, "f1")
    assert counts_after(declined=one) == [1, 4]
    assert counts_after(started=one) == [1, 4]
    assert counts_after(stopped=one) == [0, 5]
    for _ in range(2):
        assert counts_after(report_id="r1", started=one * 2, finished=one) == [1, 3]
    c.service.call("ReportJobs", removed=["a"])
    assert counts_after() == [0, 0]


def test_a_node_offers_only_the_slots_that_it_says(cluster):
    c = cluster()
    c.nodes("f1")
    c.job("a", 5)
    assert not c.service.call("Assign", node="f1", free_slots=0).starts
    assert not c.seats("a")
    assert c.service.call("Assign", node="f1", free_slots=1).starts[0].tasks == 1
    assert not c.service.call("Assign", node="f1", free_slots=1).starts


def test_a_silent_node_expires_and_comes_back(cluster):
    c = cluster("--node-timeout=1")
    c.nodes("f1")
    c.job("a", 1)
    c.beat("f1")
    c.beat("f1")
    c.service.wait_for_metric("oppmap_nodes_silent", 1)
    assert c.service.metric("oppmap_tasks_waiting") == 1
    assert "down" in c.service.call("Place", job="a").reason
    assert not c.beat("f1")
    assert c.seats("a") == ["f1"]


def test_a_draining_node_keeps_its_tasks_and_takes_none(cluster):
    c = cluster()
    c.nodes("f1")
    c.job("a", 3)
    c.beat("f1")
    c.nodes("f1", state="NODE_STATE_DRAIN")
    assert not c.beat("f1", finish="a")
    assert c.service.metric("oppmap_tasks_placed") == 1
    c.service.call("ReportNodes", removed=["f1"])
    assert c.service.metric("oppmap_tasks_waiting") == 2


def test_reports_rebuild_the_state_after_a_restart(cluster):
    before = cluster()
    before.nodes("f1", "f2")
    before.job("alone", 1, exclusive=True)
    before.beat("f1")
    before.service.kill()

    c = cluster()
    c.running = before.running
    assert "ReportNodes" in refusal(c.service, "Assign", Code.NOT_FOUND, node="f1")
    c.nodes("f1", "f2")
    c.job("other", 9)
    assert not c.beat("f1") and c.reply.unknown_jobs == ["alone"]
    assert c.reply.epoch != before.reply.epoch
    c.job("alone", 1, exclusive=True, running=1)
    assert not c.beat("f1") and "exclusive" in c.reply.reason
    assert c.beat("f2") == {"other": 2}


def test_tasks_said_to_run_are_not_handed_out_again(cluster):
    c = cluster()
    c.nodes("f1", "f2")
    c.job("a", 3, running=2)
    assert c.beat("f1") == {"a": 1}
    c.running["f2"]["a"] = 2
    c.beat("f2")
    assert not c.beat("f1")
    assert c.service.metric("oppmap_tasks_placed") == 3


def test_a_job_with_no_profile_waits_for_one(cluster):
    c = cluster()
    c.nodes("f1")
    jobs = [{"job": "j", "app": "novel", "tasks": 1}]
    assert c.service.call("ReportJobs", jobs=jobs).unprofiled_apps == ["novel"]
    assert not c.beat("f1") and "no profile" in c.service.call("Place", job="j").reason
    c.service.call(
        "IngestObservations", observations=[{"app": "novel", "machine": "fast", "ips": 1}]
    )
    assert c.beat("f1") == {"j": 1}


def test_speeds_are_shares_of_the_best_on_the_types_that_have_nodes(cluster):
    c = cluster()
    c.nodes("s1")
    c.job("a", 1, "picky", min_speed=0.9)
    assert c.seats("a", dry_run=True) == ["s1"]
    c.nodes("f1")
    assert c.seats("a", dry_run=True) == ["f1"]


def test_data_locality_counts(cluster):
    c = cluster()
    c.nodes("f[1-50]")
    c.job("a", 1, prefers=["f[17,33]", "elsewhere"])
    assert c.seats("a", limit=3, dry_run=True) == ["f17", "f33", "f1"]
    assert c.seats("a", candidates=["f2", "gone", "f33", "f2"], dry_run=True) == ["f33", "f2"]
    assert not c.service.call("Assign", node="f1").starts
    assert c.service.call("Assign", node="f33").starts


def started_in_turn(c, node, turns):
    """Finishes a task at each heartbeat."""
    total = Counter()
    for _ in range(turns):
        total += c.beat(node, finish=next(iter(c.running[node]), None))
        c.beat(node)
    return total


def test_priority_decides_but_starves_nobody(cluster):
    c = cluster("--starve-after=1.5")
    c.nodes("f1")
    c.job("high", 10_000, priority=1)
    c.job("low", 10_000)
    assert started_in_turn(c, "f1", 5).keys() == {"high"}
    time.sleep(1.5)
    assert 1 <= started_in_turn(c, "f1", 30)["low"] <= 2


def test_a_badly_suited_job_is_not_overtaken_for_ever(cluster):
    c = cluster()
    c.nodes("f1", "s1")
    c.job("resident", 2, "picky")
    c.beat("f1")
    c.job("misfit", 1, "picky")
    for i in range(40):
        c.service.call(
            "ReportJobs", jobs=[{"job": f"j{i}{k}", "app": "easy", "tasks": 1} for k in "ab"]
        )
        if "misfit" in started_in_turn(c, "s1", 1):
            break
    assert i < 39


def test_a_large_task_gets_a_node_kept_free(cluster):
    c = cluster("--max-delay=0")
    c.nodes("f1")
    c.job("small", 1000)
    c.beat("f1")
    c.job("large", 1, slots=2)
    c.job("impossible", 1, slots=3, priority=9)
    assert not c.beat("f1", finish="small") and "kept free" in c.reply.reason
    assert not c.seats("small")
    assert c.beat("f1", finish="small") == {"large": 1}
    assert c.beat("f1", finish="large") == {"small": 2}


def test_a_gang_gathers_nodes_and_starts_whole(cluster):
    c = cluster("--max-delay=0")
    c.nodes("f1", "f2")
    c.job("small", 1000)
    assert c.beat("f1") + c.beat("f2") == {"small": 4}
    c.job("too large", 5, all_or_none=True, priority=2)
    c.job("gang", 4, all_or_none=True, priority=1)
    assert not any(c.beat(node, finish="small") for node in ("f1", "f2", "f1"))
    assert c.beat("f2", finish="small") == c.beat("f1") == {"gang": 2}


def test_place_books_a_whole_gang_or_nothing(cluster):
    c = cluster()
    c.nodes("f1", "f2")
    c.job("gang", 5, all_or_none=True)
    assert "all_or_none" in c.service.call("Place", job="gang").reason
    c.job("gang", 4, all_or_none=True)
    assert c.seats("gang", dry_run=True) and c.service.metric("oppmap_tasks_placed") == 0
    first = c.seats("gang")
    assert c.service.metric("oppmap_slots_free") == 0
    assert Counter(first + [c.seats("gang")[0] for _ in range(3)]) == {"f1": 2, "f2": 2}


def test_weights_set_the_shares_of_a_full_cluster(cluster):
    c = cluster()
    names = [f"f{i}" for i in range(30)]
    c.nodes(*names)
    c.job("heavy", 10_000, weight=2)
    c.job("light", 10_000)
    for name in names * 6:
        started_in_turn(c, name, 1)
    assert sum(c.running.values(), Counter())["heavy"] in range(37, 45)


def test_bad_reports_name_their_field_and_change_nothing(cluster):
    c = cluster()
    c.nodes("f1")
    c.job("a", 1)
    good, job = {"job": "a", "node": "f1"}, {"job": "b", "app": "easy"}
    for method, fields, message in [
        ("ReportNodes", {"nodes": [{"node": "f2", "machine": "fats"}]}, "nodes[0].machine"),
        ("ReportNodes", {"nodes": [{"node": "f[1-9999999]", "machine": "fast"}]}, "nodes[0].node"),
        ("ReportJobs", {"jobs": [job, job | {"job": "c", "weight": -1}]}, "jobs[1].weight"),
        ("ReportJobs", {"jobs": [job | {"requires": [""]}]}, "jobs[0].requires"),
        ("ReportTasks", {"finished": [good], "stopped": [{"job": "a"}]}, "stopped[0].node"),
        ("Assign", {}, "node"),
        ("Assign", {"node": "f1", "running": [good, {}]}, "running[1].job"),
        ("Assign", {"node": "f1", "running": [good | {"tasks": 5000}]}, "running[0].tasks"),
        ("Place", {}, "job"),
        ("Place", {"job": "a", "limit": 5000}, "limit"),
        ("Place", {"definition": job | {"min_speed": 11}}, "definition.min_speed"),
    ]:
        assert refusal(c.service, method, **fields).startswith(message)
    assert "'b'" in refusal(c.service, "Place", Code.NOT_FOUND, job="b")
    lost = [good | {"node": "f9"}]
    assert "started[0].node" in refusal(c.service, "ReportTasks", Code.NOT_FOUND, started=lost)
    totals = "nodes", "jobs", "tasks_waiting"
    assert [c.service.metric(f"oppmap_{name}") for name in totals] == [1, 1, 1]


def test_place_keeps_most_of_the_optimum(serve, paper):
    """Greedy placement keeps under two thirds. The benchmark has the real figures."""
    assert Churn(serve(), paper, 1).place(0.95, warm_up=1, turnovers=1).kept > 0.8


def test_assign_keeps_most_of_the_optimum_and_every_share(serve, paper):
    churn = Churn(serve(), paper, 1)
    demand = churn.demand(2)
    outcome = churn.assign(demand, warm_up=1, turnovers=1)
    assert outcome.kept > 0.85
    for job, share in churn.fair_shares(demand).items():
        assert outcome.mean_running[job] == pytest.approx(share, rel=0.15)


def test_a_gang_that_can_never_run_holds_no_node(cluster):
    c = cluster("--max-delay=0")
    c.nodes("f1", "f2", rack="r")
    c.job("gang", 4, all_or_none=True, priority=1, max_per_rack=2)
    c.job("small", 9)
    assert c.beat("f1") + c.beat("f2") == {"small": 4}


@pytest.mark.parametrize("mishap", ["no slots", "exclusive", "ended", "node lost"])
def test_a_booking_is_checked_again_before_it_is_handed_out(cluster, mishap):
    c = cluster()
    c.nodes("f1", "f2", "f3")
    c.job("gang", 6, all_or_none=True)
    assert c.beat("f1") == {"gang": 2}
    heartbeat = {"node": "f2"}
    if mishap == "no slots":
        heartbeat["free_slots"] = 0
    elif mishap == "exclusive":
        c.job("alone", 1, exclusive=True)
        heartbeat["running"] = [{"job": "alone"}]
    elif mishap == "ended":
        c.job("gang", 2, all_or_none=True)
    else:
        c.service.call("ReportNodes", removed=["f[3-9]"])
    assert not c.service.call("Assign", **heartbeat).starts


def test_a_node_is_not_taken_for_empty_while_tasks_are_unseen(cluster):
    c = cluster()
    c.nodes("f1", "f2")
    c.job("old", 1, exclusive=True, running=1)
    c.job("new", 1)
    assert "not listed" in c.service.call("Place", job="new").reason
    c.service.call("ReportTasks", started=tasks_of({"old": 1}, "f1"))
    assert c.seats("new") == ["f2"]


def test_a_lost_hand_out_lapses_on_a_busy_node_too(cluster):
    c = cluster("--lease=0.3")
    c.nodes("f1")
    c.job("a", 1_000_000)
    c.service.call("Assign", node="f1", free_slots=1)
    deadline = time.monotonic() + 20
    while c.running["f1"]["a"] < 2:
        assert time.monotonic() < deadline
        started_in_turn(c, "f1", 1)


def test_asking_leaves_no_task_behind(cluster):
    c = cluster("--lease=0.3")
    c.nodes("f1")
    c.job("a", 1)
    assert c.seats("a") == c.seats("a") == ["f1"]
    c.service.call("ReportTasks", finished=tasks_of({"a": 1}, "f1"))
    c.service.wait_for_metric("oppmap_tasks_placed", 0)
    assert c.service.call(
        "Place", definition={"job": "b", "app": "easy", "tasks": 3}, dry_run=True
    ).seats
    assert not c.beat("f1")


def test_a_caller_learns_of_a_restart_before_it_is_given_work(serve):
    first = serve("--load", EXAMPLE)
    epoch = first.call("Assign", node="new01").epoch
    assert first.call("Assign", node="new02", epoch=epoch).starts
    first.kill()
    service = serve("--load", EXAMPLE)
    assert "restarted" in refusal(service, "Assign", Code.NOT_FOUND, node="new03", epoch=epoch)


def test_watts_are_kept_free_for_a_hungry_task(serve, tmp_path):
    machines = "machine,slots,idle_watts\nfast,2,100\n"
    profiles = "app,machine,rate,watts\neasy,fast,1,150\nhungry,fast,1,250\n"
    folder = write_folder(tmp_path / "folder", machines=machines, profiles=profiles)
    c = Cluster(serve("--load", folder, "--power-cap=500", "--max-delay=0"))
    c.nodes("f1", "f2", "f3")
    c.job("small", 1000)
    assert c.beat("f1") + c.beat("f2") + c.beat("f3") == {"small": 4}
    c.job("large", 1, "hungry", priority=1)
    assert "large" in sum((started_in_turn(c, f"f{1 + i % 3}", 1) for i in range(9)), Counter())


def test_a_plan_leaves_alone_what_it_cannot_judge(cluster):
    c = cluster()
    c.nodes("f1", "f2")
    c.job("odd", 1, "novel")
    c.job("a", 4)
    c.service.call("ReportTasks", started=tasks_of({"odd": 1}, "f1"))
    assert {(s.job, s.to) for s in c.service.call("Plan", from_running=True).steps} == {("a", "f2")}


def test_jobs_that_cannot_start_do_not_hide_one_that_can(cluster):
    c = cluster()
    c.nodes("f1")
    stuck = {"app": "easy", "tasks": 1, "priority": 1, "prefers": ["elsewhere"], "remote_speed": 0}
    c.service.call("ReportJobs", jobs=[stuck | {"job": f"j{i}"} for i in range(3500)])
    c.job("last", 1)
    assert c.beat("f1") + c.beat("f1") + c.beat("f1") == {"last": 1}
