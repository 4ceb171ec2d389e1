import json
import random
import signal
import subprocess
import time
from pathlib import Path

import pytest

from support.model import Model
from support.program import EXAMPLE, FAILED, PROGRAM, UNPLACED, as_json, as_rows, run
from support.synthetic import Shape, write_synthetic
from support.tables import expand_hosts, read_table, write_folder


def checked(folder, *options):
    """The summary, and the plan's score by the independent model."""
    summary = as_json("plan", folder, *options)["summary"]
    score = Model(folder, "--power-down" in options).score_plan(as_rows("plan", folder, *options))
    assert summary["speed"] == pytest.approx(score.speed)
    return summary, score


def test_an_app_goes_where_it_can_run_although_a_swap_sums_higher(tmp_path):
    write_folder(
        tmp_path,
        machines="machine,slots\nold,1\nnew,1\n",
        nodes="node,machine\no,old\nn,new\n",
        profiles="app,machine,ips\nA,old,0\nA,new,10\nB,old,5\nB,new,20\n",
        jobs="job,app,tasks\na,A,1\nb,B,1\n",
    )
    rows = as_rows("plan", tmp_path, "--objective", "ips")
    assert [(row["job"], row["node"], row["mhz"]) for row in rows] == [
        ("a", "n", ""),
        ("b", "o", ""),
    ]
    ranked = {app["app"]: app for app in as_json("rank", tmp_path)["apps"]}
    assert (ranked["A"]["opportunity_factor"], ranked["A"]["cannot_run"]) == (0, 1)


@pytest.fixture
def two_nodes(tmp_path):
    return write_folder(
        tmp_path,
        machines="machine,slots,idle_watts,sleep_watts\nm,2,100,5\n",
        nodes="node,machine\nn[1-2],m\n",
        profiles="app,machine,rate,watts\na,m,1,130\n",
        jobs="job,app,tasks\nj,a,2\n",
    )


@pytest.mark.parametrize("policy", ["mcs", "random"])
@pytest.mark.parametrize("objective", ["speed", "energy"])
def test_packing_saves_nothing_while_nodes_stay_on(two_nodes, objective, policy):
    plan = as_json("plan", two_nodes, "--objective", objective, "--policy", policy)
    assert plan["summary"]["watts"] == 260


def test_packing_saves_watts_with_power_down(two_nodes):
    plan = as_json("plan", two_nodes, "--objective", "energy", "--power-down")
    assert plan["summary"]["watts"] == 165
    assert "assumed not to slow each other" in plan["notes"][0]["text"]


def test_a_cap_below_the_empty_cluster_is_an_error(two_nodes):
    refusal = run("plan", two_nodes, "--power-cap", 199, expect=(FAILED,))
    assert "below the 200 W" in refusal.stderr


def test_unplaced_tasks_have_reasons_in_every_format(two_nodes):
    write_folder(two_nodes, jobs="job,app,tasks,min_speed\nj,a,2\nfussy,a,1,1.5\n")
    for form in "table", "csv", "json":
        result = run("plan", two_nodes, "--power-cap", 230, "--format", form, expect=(UNPLACED,))
        assert "not now: the power cap" in result.stdout + result.stderr
        assert "never: no node is fast enough" in result.stdout + result.stderr


def test_missing_watts_are_null_or_named(two_nodes):
    write_folder(two_nodes, profiles="app,machine,rate\na,m,1\n")
    assert as_json("plan", two_nodes)["summary"]["watts"] is None
    for options in ("--objective", "energy"), ("--power-cap", 1000):
        assert "'a' on m" in run("plan", two_nodes, *options, expect=(FAILED,)).stderr


def test_an_empty_node_needs_its_watts(two_nodes):
    write_folder(two_nodes, machines="machine,slots\nm,1\n")
    assert as_json("plan", two_nodes, "--objective", "energy")["summary"]["watts"] == 260
    write_folder(two_nodes, jobs="job,app,tasks\nj,a,1\n")
    refusal = run("plan", two_nodes, "--objective", "energy", expect=(FAILED,))
    assert "line 2, column idle_watts" in refusal.stderr


@pytest.mark.parametrize("objective", ["speed", "ips", "energy", "fair"])
@pytest.mark.parametrize("jobs", ["", "j,a,0\n"])
def test_no_work_is_an_empty_plan(two_nodes, jobs, objective):
    write_folder(two_nodes, jobs="job,app,tasks\n" + jobs)
    summary = as_json("plan", two_nodes, "--objective", objective)["summary"]
    assert (summary["status"], summary["speed"], summary["watts"]) == ("optimal", 0, 200)


def test_groups_say_the_same_as_the_rows():
    options = EXAMPLE, "--objective", "energy", "--power-down"
    groups = as_json("plan", *options)["groups"]
    from_groups = [
        (member["job"], node, group["mhz"])
        for group in groups
        for node in expand_hosts(group["nodes"])
        for member in group["mix"]
        for _ in range(member["tasks"])
    ]
    from_rows = [(row["job"], row["node"], int(row["mhz"])) for row in as_rows("plan", *options)]
    assert sorted(from_groups) == sorted(from_rows)
    assert sum(group["node_count"] for group in groups) == 20


def test_the_default_output_fits_a_screen(dvfs):
    lines = run("plan", dvfs).stdout.splitlines()
    assert len(lines) <= 23
    assert max(map(len, lines)) <= 100
    assert len(run("plan", dvfs, "--all").stdout.splitlines()) > 40


@pytest.mark.parametrize(
    "options",
    [(), ("--objective", "ips"), ("--objective", "fair"), ("--power-cap", 290000)],
    ids=str,
)
def test_a_realistic_cluster_is_solved_to_the_gap(dvfs, options):
    summary, score = checked(dvfs, *options)
    assert (summary["status"], summary["unplaced"]) == ("optimal", 0)
    assert summary["value"] <= summary["bound"] <= summary["value"] * 1.0011
    assert "--power-cap" not in options or 289000 < score.watts <= 290000.001


@pytest.mark.parametrize("policy", ["mcs", "m"])
def test_energy_keeps_each_job_near_its_fastest(dvfs, policy):
    _, fastest = checked(dvfs, "--power-down", "--policy", policy)
    options = "--objective", "energy", "--max-slowdown", 0.1, "--power-down", "--policy", policy
    summary, score = checked(dvfs, *options, "--gap", 0.001)
    assert score.clock_loss <= 0.1 + 1e-9
    assert all(score.speed_sums[j] >= 0.9 * s - 1e-6 for j, s in fastest.speed_sums.items())
    assert summary["bound"] <= score.watts / score.speed < 0.97 * fastest.watts / fastest.speed


def test_a_seed_gives_one_plan(paper):
    plans = [
        run("plan", paper, "--policy", "m", "--seed", s, "--format", "csv").stdout for s in "112"
    ]
    assert plans[0] == plans[1] != plans[2]


def test_search_alone_comes_near_the_optimum(paper):
    best, _ = checked(paper)
    summary, _ = checked(paper, "--solver", "search")
    assert 0.99 * best["speed"] < summary["speed"] <= best["bound"] < summary["bound"]


def test_splitting_jobs_into_single_tasks_changes_nothing(paper, tmp_path):
    tasks = [job["app"] for job in read_table(paper / "jobs.csv") for _ in range(int(job["tasks"]))]
    write_folder(tmp_path, jobs=[{"job": i, "app": a, "tasks": 1} for i, a in enumerate(tasks)])
    split = as_json("plan", paper, "--jobs", tmp_path / "jobs.csv")["summary"]
    assert split["speed"] == pytest.approx(as_json("plan", paper)["summary"]["speed"])


def test_too_many_kinds_of_task_for_the_lp_still_get_a_true_bound(paper, tmp_path):
    """Weights that differ by a hair make a relaxed problem whose optimum is all but known."""
    rng = random.Random(1)
    jobs = [
        {
            "job": f"{job['job']}-{i}",
            "app": job["app"],
            "tasks": 1,
            "weight": 1 + rng.random() / 1e4,
        }
        for job in read_table(paper / "jobs.csv")
        for i in range(int(job["tasks"]))
    ]
    tables = {
        name: (paper / f"{name}.csv").read_text() for name in ("machines", "nodes", "profiles")
    }
    summary, _ = checked(write_folder(tmp_path, jobs=jobs, **tables))
    plain = as_json("plan", paper)["summary"]
    assert plain["speed"] <= summary["bound"] <= summary["speed"] * 1.0011


def test_a_thousand_priorities_fill_a_cluster_from_the_top(paper, tmp_path):
    jobs = [{"job": i, "app": f"app{i % 22}", "tasks": 1, "priority": i} for i in range(1500)]
    write_folder(tmp_path, jobs=jobs)
    plan = as_json("plan", paper, "--jobs", tmp_path / "jobs.csv")
    assert plan["summary"]["status"] == "optimal"
    assert [job["job"] for job in plan["unplaced"]] == [str(i) for i in range(500)]


def test_nodes_with_many_slots(tmp_path):
    folder = write_synthetic(tmp_path, Shape(4, 2, 2, slots=96, nodes=40, occupancy=0.8), seed=1)
    summary, _ = checked(folder, "--gap", 0.1)
    assert (summary["status"], summary["unplaced"]) == ("optimal", 0)


@pytest.fixture(scope="module")
def endless(tmp_path_factory):
    """No short search closes this gap."""
    shape = Shape(60, 3, 1, slots=24, nodes=300, occupancy=0.9)
    return write_synthetic(tmp_path_factory.mktemp("endless"), shape, seed=1)


def test_the_time_limit_gives_the_best_plan_so_far(endless):
    summary = as_json("plan", endless, "--gap", 0, "--time-limit", 0.05)["summary"]
    assert (summary["status"], summary["unplaced"]) == ("time_limit", 0)
    assert summary["bound"] > summary["speed"]


def catches_interrupts(pid):
    status = dict(
        line.split(":", 1) for line in Path(f"/proc/{pid}/status").read_text().splitlines()
    )
    return int(status["SigCgt"], 16) >> (signal.SIGINT - 1) & 1


def test_ctrl_c_gives_the_best_plan_so_far(endless):
    command = [PROGRAM, "plan", endless, "--gap", "0", "--format", "json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        while process.poll() is None and not catches_interrupts(process.pid):
            time.sleep(0.001)
        process.send_signal(signal.SIGINT)
        summary = json.loads(process.communicate()[0])["summary"]
    assert (process.returncode, summary["status"], summary["unplaced"]) == (0, "interrupted", 0)


def test_gavel_reaches_the_known_optimum(real_data):
    summary, _ = checked(real_data / "gavel")
    assert 399.4895 * 0.999 <= summary["speed"] <= 399.4896
    assert summary["bound"] >= 399.4895


def test_armpm_reaches_the_known_optimum(real_data):
    options = "--objective", "energy", "--max-slowdown", 0.3, "--gap", 0
    summary, _ = checked(real_data / "armpm", *options)
    assert summary["value"] == pytest.approx(122.644 / 94.534, rel=2e-5)
