"""Reasons, check, explain and frontier."""

import itertools
import json

import pytest

from support.model import Model
from support.program import EXAMPLE, FAILED, UNPLACED, as_json, as_rows, run
from support.tables import read_table, write_folder

TABLES = {
    "machines": "machine,slots,memory_gb\nm,2,8\n",
    "nodes": "node,machine,labels,rack,state\nn1,m,ssd,r1,\nn2,m,,r1,\nn3,m,gpu,r2,down\n",
    "profiles": "app,machine,corunners,rate\na,m,,10\na,m,a,8\nb,m,,10\nb,m,a,0\nc,m,,0\n",
}
FIRST = {"job": "first", "app": "a", "tasks": 2, "priority": 1, "max_per_node": 1}


@pytest.mark.parametrize(
    ("first", "job", "rule", "when"),
    [
        ({}, {"requires": "ssd&gpu"}, "requires", "never"),
        ({}, {"slots": 3}, "slots", "never"),
        ({}, {"memory_gb": 9}, "memory_gb", "never"),
        ({}, {"app": "c"}, "cannot_run", "never"),
        ({}, {"min_speed": 1.1}, "min_speed", "never"),
        ({}, {"tasks": 4, "max_per_node": 1, "all_or_none": "yes"}, "max_per_node", "never"),
        ({}, {"tasks": 3, "max_per_rack": 1, "all_or_none": "yes"}, "max_per_rack", "never"),
        ({}, {"requires": "gpu"}, "state", "not now"),
        ({}, {"slots": 2}, "slots", "not now"),
        ({"memory_gb": 5}, {"memory_gb": 5}, "memory_gb", "not now"),
        ({}, {"exclusive": "yes"}, "exclusive", "not now"),
        ({"avoid": "j"}, {}, "avoid", "not now"),
        ({}, {"app": "b"}, "cannot_run", "not now"),
        ({}, {"min_speed": 0.9}, "min_speed", "not now"),
        ({}, {"tasks": 3, "all_or_none": "yes"}, "all_or_none", "not now"),
    ],
)
def test_an_unplaced_task_names_the_rule_that_blocks_it(tmp_path, first, job, rule, when):
    write_folder(
        tmp_path, **TABLES, jobs=[FIRST | first, {"job": "j", "app": "a", "tasks": 1} | job]
    )
    (unplaced,) = as_json("plan", tmp_path)["unplaced"]
    assert (unplaced["job"], unplaced["rule"], unplaced["reason"].split(":")[0]) == (
        "j",
        rule,
        when,
    )


def test_check_lists_every_broken_rule(tmp_path):
    jobs = (
        "job,app,tasks,memory_gb,requires,max_per_node,max_per_rack,avoid,exclusive,all_or_none,min_speed\n"
        "big,a,3,5,,1,2,shy,,,0.9\nshy,a,2,,ssd,,,,yes,yes\nlost,a,1\nb,b,1\n"
    )
    placement = "job,node\nbig,n2\nbig,n2\nshy,n2\nbig,n1\nb,n1\nlost,n3\nghost,n1\nlost,n9\n"
    write_folder(tmp_path, **TABLES, jobs=jobs, placement=placement)
    result = run(
        "check", tmp_path, tmp_path / "placement.csv", "--format", "json", expect=(FAILED,)
    )
    checked = json.loads(result.stdout)
    assert checked["summary"]["status"] == "invalid"
    assert sorted((v["rule"], v["nodes"] or "", v["job"] or "") for v in checked["violations"]) == [
        ("all_or_none", "", "shy"),
        ("avoid", "n2", "shy"),
        ("cannot_run", "n1", ""),
        ("exclusive", "n2", "shy"),
        ("max_per_node", "n2", "big"),
        ("max_per_rack", "", "big"),
        ("memory_gb", "n2", ""),
        ("min_speed", "n2", "big"),
        ("requires", "n2", "shy"),
        ("slots", "n2", ""),
        ("state", "n3", "lost"),
        ("tasks", "", ""),
        ("tasks", "", ""),
    ]


def test_check_holds_a_placement_against_the_current_one(tmp_path):
    write_folder(
        tmp_path,
        **TABLES | {"nodes": "node,machine,state\nn1,m,up\nn2,m,drain\n"},
        jobs="job,app,tasks\nj,a,1\n",
        now="job,task,node,pinned\nj,0,n1,yes\n",
        next="job,task,node\nj,0,n2\n",
    )
    run("check", tmp_path, tmp_path / "next.csv")
    options = "--current", tmp_path / "now.csv", "--max-moves", 0, "--format", "csv"
    broken = run("check", tmp_path, tmp_path / "next.csv", *options, expect=(FAILED,)).stdout
    assert [line.split(",")[0] for line in broken.splitlines()] == [
        "rule",
        "state",
        "pinned",
        "max_moves",
    ]


def test_check_scores_a_plan_as_plan_does(tmp_path):
    options = "--objective", "energy", "--power-down"
    text = run("plan", EXAMPLE, *options, "--format", "csv").stdout
    write_folder(
        tmp_path, plan=text, short=text.rsplit("\n", 2)[0], odd=text.replace(",2400,", ",2100,")
    )
    planned = as_json("plan", EXAMPLE, *options)["summary"]
    checked = as_json("check", EXAMPLE, tmp_path / "plan.csv", *options)["summary"]
    assert [checked[key] for key in ("value", "watts")] == pytest.approx(
        [planned["value"], planned["watts"]]
    )
    run("check", EXAMPLE, tmp_path / "short.csv", expect=(UNPLACED,))
    assert (
        "no clock of 2100 MHz"
        in run("check", EXAMPLE, tmp_path / "odd.csv", expect=(FAILED,)).stdout
    )
    assert (
        "above the cap"
        in run(
            "check", EXAMPLE, tmp_path / "plan.csv", "--power-cap", 2000, expect=(FAILED,)
        ).stdout
    )


@pytest.mark.parametrize("job", ["storefront", "orders", "uploads", "nightly"])
def test_explain_prices_changes_that_really_cost_that(job):
    model, rows = Model(EXAMPLE), as_rows("plan", EXAMPLE, "--gap", 0)
    explanation = as_json("explain", EXAMPLE, job, "--gap", 0)
    assert sum(place["tasks"] for place in explanation["places"]) == model.jobs[job].tasks
    costs = [option["cost"] for option in explanation["options"] if not option["rule"]]
    assert costs
    assert costs == sorted(costs)
    for option in explanation["options"][: len(costs)]:
        changed = [dict(row) for row in rows]
        clock = {row["node"]: row["mhz"] for row in rows}
        moves = (
            (job, option["from"], option["to"]),
            (option["displaces"], option["to"], option["from"]),
        )
        for name, source, target in moves[: 2 if option["displaces"] else 1]:
            row = next(r for r in changed if (r["job"], r["node"]) == (name, source))
            row.update(node=target, mhz=clock[target])
        lost = model.score_plan(rows).speed - model.score_plan(changed).speed
        assert option["cost"] == pytest.approx(lost, abs=1e-9)


def test_explain_cites_the_profile_rows():
    profiles = read_table(EXAMPLE / "profiles.csv")
    cells = as_json("explain", EXAMPLE, "nightly")["cells"]
    assert len(cells) >= 3
    for cell in cells:
        row = profiles[cell["line"] - 2]
        cited = "analytics", cell["machine"], cell["corunners"], cell["rate"]
        assert (row["app"], row["machine"], row["corunners"], float(row["rate"])) == cited


def test_explain_names_the_rule_for_an_unplaced_job(tmp_path):
    write_folder(
        tmp_path, **TABLES, jobs=[FIRST, {"job": "j", "app": "a", "tasks": 1, "avoid": "first"}]
    )
    explanation = as_json("explain", tmp_path, "j")
    assert explanation["summary"]["rule"] == explanation["options"][0]["rule"] == "avoid"
    assert "did you mean 'first'?" in run("explain", tmp_path, "frist", expect=(FAILED,)).stderr


def test_the_frontier_rises_to_the_fastest_plan_and_agrees_with_caps():
    points = as_json("frontier", EXAMPLE, "--power-down")["points"]
    assert len(points) == 12
    assert all(a["speed"] <= b["speed"] for a, b in itertools.pairwise(points))
    assert points[-1]["speed"] == pytest.approx(
        as_json("plan", EXAMPLE)["summary"]["speed"], rel=1e-3
    )
    for point in points[::4]:
        capped = as_json("plan", EXAMPLE, "--power-down", "--power-cap", point["power_cap_watts"])[
            "summary"
        ]
        assert point["watts"] <= point["power_cap_watts"] + 1e-6
        assert capped["speed"] <= point["bound"] + 1e-6
        assert point["speed"] <= capped["bound"] + 1e-6


def test_one_more_node_adds_what_the_frontier_says(example):
    machines = as_json("frontier", EXAMPLE)["machines"]
    before = as_json("plan", EXAMPLE, "--gap", 0)["summary"]["speed"]
    assert len(machines) == 2
    for machine in machines:
        write_folder(
            example, nodes=(EXAMPLE / "nodes.csv").read_text() + f"extra,{machine['machine']}\n"
        )
        added = as_json("plan", example, "--gap", 0)["summary"]["speed"] - before
        assert machine["least_added"] - 1e-4 <= added <= machine["most_added"] + 1e-4
        assert machine["speed_added"] == pytest.approx(added, abs=0.06)


def test_without_watts_the_frontier_still_values_nodes(tmp_path):
    frontier = as_json("frontier", write_folder(tmp_path, **TABLES, jobs="job,app,tasks\nj,a,9\n"))
    assert frontier["points"] == []
    assert "needs the watts" in frontier["notes"][0]["text"]
    assert frontier["machines"][0]["tasks_added"] == 2
