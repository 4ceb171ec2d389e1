import random

import pytest

from support.model import Current, Model
from support.program import EXAMPLE, FAILED, UNPLACED, USAGE, as_json, as_rows, run
from support.steps import replay
from support.synthetic import write_constrained
from support.tables import expand_hosts, read_table, write_folder, write_table


def replan(folder, rows, tmp_path, *options):
    """The plan from `rows`, after its steps have been carried out and its rules checked."""
    write_table(tmp_path / "current.csv", rows)
    arguments = "plan", folder, "--current", tmp_path / "current.csv", *options
    plan = as_json(*arguments)
    plan["rows"] = as_rows(*arguments)
    model = Model(folder, "--power-down" in options)
    known = [row for row in rows if row["job"] in model.jobs]
    plan["score"] = model.score_plan(plan["rows"], Current(known))
    replay(model, rows, plan["steps"], plan["rows"])
    return plan


def copy_with(source, target, **tables):
    names = "machines", "profiles", "nodes", "jobs"
    return write_folder(target, **{n: (source / f"{n}.csv").read_text() for n in names} | tables)


def with_states(source, target, states):
    nodes = [
        {"node": name, "machine": row["machine"], "state": states.get(name, "up")}
        for row in read_table(source / "nodes.csv")
        for name in expand_hosts(row["node"])
    ]
    return copy_with(source, target, nodes=nodes)


@pytest.mark.parametrize("objective", ["speed", "ips", "energy", "fair"])
def test_a_plan_fed_back_changes_nothing(dvfs, tmp_path, objective):
    rows = as_rows("plan", dvfs, "--objective", objective)
    plan = replan(dvfs, rows, tmp_path, "--objective", objective)
    assert (plan["steps"], plan["changes"]["gain"], plan["rows"]) == ([], 0, rows)


@pytest.mark.parametrize("objective", ["speed", "fair", "energy"])
@pytest.mark.parametrize("cluster", ["paper", "dvfs"])
def test_noise_on_the_profiles_moves_nothing(request, tmp_path, cluster, objective):
    folder = request.getfixturevalue(cluster)
    rng = random.Random(1)
    profiles = [
        {**r, "ips": float(r["ips"]) * rng.uniform(0.99, 1.01)}
        for r in read_table(folder / "profiles.csv")
    ]
    noisy = copy_with(folder, tmp_path / "noisy", profiles=profiles)
    rows = as_rows("plan", folder, "--objective", objective)
    assert replan(noisy, rows, tmp_path, "--objective", objective)["changes"]["moves"] == 0


def test_losing_a_node_touches_only_its_tasks(dvfs, tmp_path):
    rows = as_rows("plan", dvfs)
    for lost in rows[0]["node"], rows[-1]["node"]:
        plan = replan(with_states(dvfs, tmp_path / "less", {lost: "down"}), rows, tmp_path)
        assert {(step["action"], step["from"]) for step in plan["steps"]} == {("start", lost)}
        assert plan["summary"]["unplaced"] == 0


def test_a_node_that_returns_takes_waiting_tasks(paper, tmp_path):
    rows = as_rows("plan", paper)
    less = replan(with_states(paper, tmp_path / "less", {"t0n1": "down"}), rows, tmp_path)
    assert less["summary"]["unplaced"] == 2
    back = replan(paper, less["rows"], tmp_path)
    assert [(step["action"], step["to"]) for step in back["steps"]] == [("start", "t0n1")] * 2


def test_a_draining_node_keeps_its_tasks_and_takes_none(dvfs, tmp_path):
    rows = as_rows("plan", dvfs, "--policy", "random")
    draining = {f"t0n{i}": "drain" for i in range(1, 301)}
    plan = replan(
        with_states(dvfs, tmp_path / "d", draining), rows[500:], tmp_path, "--max-moves", 0
    )
    assert plan["changes"]["starts"] == 500
    assert not any(step["to"] in draining for step in plan["steps"] if step["job"])


def test_with_everything_pinned_the_plan_is_proven_at_once(dvfs, tmp_path):
    rows = [{**row, "pinned": "yes"} for row in as_rows("plan", dvfs, "--policy", "random")]
    plan = replan(dvfs, rows, tmp_path)
    assert (plan["steps"], plan["summary"]["status"], plan["rows"]) == ([], "optimal", rows)


@pytest.mark.parametrize("seconds", [0, 0.001, 0.02])
@pytest.mark.parametrize("objective", ["speed", "fair"])
def test_a_valid_placement_is_never_made_worse(dvfs, tmp_path, objective, seconds):
    for policy in "mcs", "m":
        write_table(tmp_path / "current.csv", as_rows("plan", dvfs, "--policy", policy))
        options = "--current", tmp_path / "current.csv", "--time-limit", seconds
        plan = as_json("plan", dvfs, *options, "--objective", objective)
        assert plan["changes"]["gain"] >= 0
        assert plan["summary"]["unplaced"] == 0


def test_more_moves_gain_more_and_each_earns_its_keep(paper, tmp_path):
    rows = as_rows("plan", paper, "--policy", "random")
    gains = []
    for limit in 0, 10, 100:
        plan = replan(paper, rows, tmp_path, "--max-moves", limit)
        changes = plan["changes"]
        assert changes["moves"] == plan["score"].departures <= limit
        assert changes["gain"] * len(rows) >= 0.05 * changes["moves"]
        assert changes["slower_tasks"] == sum(job["tasks"] for job in plan["slower"])
        gains.append(changes["gain"])
    assert 0 == gains[0] < gains[1] < gains[2]
    assert replan(paper, rows, tmp_path, "--min-gain", 2)["steps"] == []


def test_the_slowdown_does_not_creep(tmp_path):
    steps = [(2400, 100, 200), (2200, 96, 170), (2000, 92, 145), (1800, 88.3, 125)]
    folder = write_folder(
        tmp_path / "one",
        machines="machine,slots,idle_watts\nm,1,50\n",
        nodes="node,machine\nn,m\n",
        profiles=[
            {"app": "a", "machine": "m", "mhz": f, "rate": r, "watts": w} for f, r, w in steps
        ],
        jobs="job,app,tasks\nj,a,1\n",
    )
    rows = as_rows("plan", folder)
    for turn in range(10):
        plan = replan(folder, rows, tmp_path, "--objective", "energy")
        rows = plan["rows"]
        assert (rows[0]["mhz"], plan["changes"]["clock_changes"]) == ("2200", int(turn == 0))


@pytest.fixture
def full(tmp_path):
    """Two full nodes, on each of which the other's task would do better."""
    return write_folder(
        tmp_path / "full",
        machines="machine,slots\nx,1\ny,1\n",
        nodes="node,machine\nnx,x\nny,y\n",
        profiles="app,machine,rate\na,x,1\na,y,2\nb,x,2\nb,y,1\n",
        jobs="job,app,tasks\nja,a,1\njb,b,1\n",
    )


SWAPPED = [{"job": "ja", "task": "0", "node": "nx"}, {"job": "jb", "task": "0", "node": "ny"}]


def test_a_swap_in_a_full_cluster_is_a_stop_a_move_and_a_start(full, tmp_path):
    plan = replan(full, SWAPPED, tmp_path)
    assert [step["action"] for step in plan["steps"]] == ["stop", "move", "start"]
    assert (plan["changes"]["moves"], plan["changes"]["gain"]) == (2, 1)
    steps = as_rows("plan", full, "--current", tmp_path / "current.csv", "--steps")
    assert [step["action"] for step in steps] == ["stop", "move", "start"]


def test_higher_priority_stops_the_lowest_and_nothing_else(paper, tmp_path):
    jobs = [{**job, "priority": i % 3} for i, job in enumerate(read_table(paper / "jobs.csv"))]
    urgent = {"job": "urgent", "app": "app0", "tasks": 40, "priority": 9}
    folder = copy_with(paper, tmp_path / "more", jobs=[*jobs, urgent])
    plan = replan(folder, as_rows("plan", paper), tmp_path, "--min-gain", 1)
    assert [plan["changes"][count] for count in ("stops", "starts", "moves")] == [40, 40, 0]
    lowest = {job["job"] for job in jobs if job["priority"] == 0}
    assert {job["job"] for job in plan["unplaced"]} <= lowest


def test_a_lower_cap_is_met_by_clocks_alone_where_it_can_be(dvfs, tmp_path):
    rows = as_rows("plan", dvfs)
    cap = 0.9 * Model(dvfs).score_plan(rows).watts
    plan = replan(dvfs, rows, tmp_path, "--power-cap", cap, "--max-moves", 0)
    assert plan["score"].watts <= cap + 1e-3
    assert {step["action"] for step in plan["steps"]} == {"clock"}


def test_ended_jobs_are_stopped_and_task_numbers_are_kept(full, tmp_path):
    write_table(
        tmp_path / "now.csv",
        [{"job": "ja", "task": 7, "node": "ny"}, {"job": "old", "task": 0, "node": "nx"}],
    )
    arguments = "plan", full, "--current", tmp_path / "now.csv"
    assert "there is no job 'old'" in run(*arguments).stderr
    assert [(s["action"], s["job"]) for s in as_json(*arguments)["steps"]] == [
        ("stop", "old"),
        ("start", "jb"),
    ]
    assert [(row["task"], row["node"]) for row in as_rows(*arguments)] == [("7", "ny"), ("0", "nx")]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("ja,0,nx,\nja,0,ny,", "line 3, column 2 (task): task 0 of this job is listed twice"),
        ("ja,0,nx,perhaps", "line 2, column 4 (pinned): 'perhaps' is not one of"),
        ("ja,0,nx,yes\njb,0,nx,yes", "the pinned tasks break the rule slots on nx"),
    ],
)
def test_a_bad_current_placement_is_explained(full, rows, message):
    write_folder(full, now=f"job,task,node,pinned\n{rows}\n")
    assert message in run("plan", full, "--current", full / "now.csv", expect=(FAILED,)).stderr


def test_move_options_need_a_current_placement():
    assert "needs --current" in run("plan", EXAMPLE, "--max-moves", 3, expect=(USAGE,)).stderr


def test_a_cluster_with_many_rules_is_planned_and_stays_put(tmp_path):
    folder = write_constrained(tmp_path / "rules", nodes=800, jobs=300, apps=20, seed=1)
    rows = as_rows("plan", folder, "--gap", 0.1)
    assert Model(folder).score_plan(rows).placed.total() == len(rows)
    assert replan(folder, rows, tmp_path, "--gap", 0.1)["steps"] == []


@pytest.mark.parametrize("options", [("--seed", 7), ("--time-limit", 0.002), ("--power-down",)])
def test_an_energy_plan_stays_put_however_the_next_is_sought(dvfs, tmp_path, options):
    first = options if options == ("--power-down",) else ()
    rows = as_rows("plan", dvfs, "--objective", "energy", *first)
    assert replan(dvfs, rows, tmp_path, "--objective", "energy", *options)["changes"]["moves"] == 0


def test_a_few_moves_that_save_much_energy_are_made(paper, tmp_path):
    rows = as_rows("plan", paper, "--policy", "random")
    options = "--objective", "energy", "--max-moves", 4, "--time-limit", 2
    changes = replan(paper, rows, tmp_path, *options)["changes"]
    assert 0 < changes["moves"] <= 4
    assert 0 < changes["gain"] < 0.01


def test_a_rack_limit_holds_between_the_steps(tmp_path):
    folder = write_folder(
        tmp_path / "racks",
        machines="machine,slots\nslow,1\nfast,1\n",
        nodes="node,machine,rack\na,slow,r1\nb,slow,r2\nc,fast,r2\nd,fast,r3\n",
        profiles="app,machine,rate\nx,slow,1\nx,fast,2\n",
        jobs="job,app,tasks,max_per_rack\nj,x,2,1\n",
    )
    rows = [{"job": "j", "task": "0", "node": "a"}, {"job": "j", "task": "1", "node": "b"}]
    racks = {"a": "r1", "b": "r2", "c": "r2", "d": "r3"}
    used = {"a", "b"}
    for step in replan(folder, rows, tmp_path)["steps"]:
        used = used - {step["from"]} | {step["to"]}
        assert len({racks[node] for node in used}) == 2
    assert used == {"c", "d"}


def test_a_clock_that_is_not_on_offer_gets_a_step(tmp_path):
    folder = write_folder(
        tmp_path / "one",
        machines="machine,slots\nm,1\n",
        nodes="node,machine\nn,m\n",
        profiles="app,machine,mhz,rate\na,m,2400,2\na,m,1200,1\n",
        jobs="job,app,tasks\nj,a,1\n",
        now="job,task,node,mhz\nj,0,n,1999\n",
    )
    steps = as_json("plan", folder, "--current", folder / "now.csv")["steps"]
    assert [(step["action"], step["mhz"]) for step in steps] == [("clock", 2400)]


@pytest.mark.parametrize(
    ("pinned", "options", "rule"), [("yes", (), "pinned"), ("", ("--max-moves", 0), "max_moves")]
)
def test_a_task_that_may_not_take_a_place_says_why(full, tmp_path, pinned, options, rule):
    write_folder(full, jobs="job,app,tasks,priority\nja,a,1,0\njb,b,1,0\nurgent,a,1,9\n")
    plan = replan(full, [{**row, "pinned": pinned} for row in SWAPPED], tmp_path, *options)
    assert [(job["job"], job["rule"]) for job in plan["unplaced"]] == [("urgent", rule)]


def test_pinned_tasks_of_a_broken_gang_keep_running(full):
    write_folder(
        full,
        jobs="job,app,tasks,all_or_none\nja,a,3,yes\n",
        now="job,task,node,pinned\nja,0,nx,yes\n",
    )
    arguments = "plan", full, "--current", full / "now.csv"
    assert "all_or_none" in run(*arguments, expect=(UNPLACED,)).stderr
    assert as_rows(*arguments)[0]["node"] == "nx"


def test_labels_match_in_any_letter_case(full):
    write_folder(
        full,
        nodes="node,machine,labels\nnx,x,SSD\nny,y,\n",
        jobs="job,app,tasks,requires\nja,a,1,ssd\n",
    )
    assert as_rows("plan", full)[0]["node"] == "nx"
