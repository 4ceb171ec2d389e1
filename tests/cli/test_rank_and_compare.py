import math

import pytest

from support.program import EXAMPLE, as_json, as_rows, run
from support.tables import write_folder

PROFILES = """app,machine,mhz,corunners,rate
picky,old,2000,,10
picky,new,3000,,20
picky,new,3000,noisy,5
picky,new,1000,,1
picky,old,2000,noisy,0
even,old,2000,,10
even,new,3000,,20
"""


def test_factors_follow_the_formula_at_top_clocks(tmp_path):
    picky, even = as_json("rank", write_folder(tmp_path, profiles=PROFILES))["apps"]
    assert picky == {
        "app": "picky",
        "speedup_factor": 3,
        "opportunity_factor": 0.75,
        "machine_share": 0.5,
        "corunner_share": 0.5,
        "best_machine": "new",
        "best_corunners": "",
        "best_rate": 20,
        "worst_machine": "new",
        "worst_corunners": "noisy",
        "worst_rate": 5,
        "cells": 3,
        "cannot_run": 1,
        "predicted_cells": 0,
        "best_is_predicted": 0,
        "worst_is_predicted": 0,
    }
    assert (even["opportunity_factor"], even["machine_share"]) == (0.25, 1)


def test_insensitive_apps_all_have_factor_zero(tmp_path):
    write_folder(tmp_path, profiles="app,machine,rate\na,m,1\nb,m,0\n")
    assert [row["opportunity_factor"] for row in as_rows("rank", tmp_path)] == ["0", "0"]
    assert "0.0%" in run("rank", tmp_path).stdout


def test_rank_prints_a_chart_and_csv_in_order():
    bars = [line.count("█") for line in run("rank", EXAMPLE).stdout.splitlines()[1:5]]
    assert bars == sorted(bars, reverse=True)
    assert bars[0] == 24
    assert list(as_rows("rank", EXAMPLE)[0])[:3] == ["app", "speedup_factor", "opportunity_factor"]


def test_rank_reads_sparse_gzipped_run_times(real_data):
    apps = as_json("rank", real_data / "pitot")["apps"]
    assert len(apps) == 249
    assert math.fsum(app["opportunity_factor"] for app in apps) == pytest.approx(1)


@pytest.mark.parametrize("objective", ["speed", "ips"])
def test_policies_rank_as_in_the_paper(paper, objective):
    policies = as_json("compare", paper, "--objective", objective)["policies"]
    gains = {policy["policy"]: policy["gain_over_random"] for policy in policies}
    assert gains["random"] == 0
    assert all(gains["mcs"] > gains[limited] > 0.01 for limited in ("m", "cs", "c"))


def test_compare_agrees_with_plan_and_rank(paper):
    comparison = as_json("compare", paper)
    for policy in comparison["policies"][:4]:
        summary = as_json("plan", paper, "--policy", policy["policy"])["summary"]
        assert policy["gain_over_random"] == pytest.approx(summary["gain_over_random"])
    factors = {app["app"]: app["opportunity_factor"] for app in as_json("rank", paper)["apps"]}
    assert {app["app"]: app["opportunity_factor"] for app in comparison["apps"]} == factors
    total = sum(a["tasks"] * a["random_speed"] * (1 + a["gain_m"]) for a in comparison["apps"])
    assert total == pytest.approx(comparison["policies"][1]["speed"])
    assert (
        float(as_rows("compare", paper)[0]["gain_m"])
        == comparison["policies"][1]["gain_over_random"]
    )


def test_the_baseline_is_the_mean_of_uniform_placements(tmp_path):
    """A task is on a fast node a quarter of the time, so its mean speed is 1/4 + 3/4 x 1/2."""
    write_folder(
        tmp_path,
        machines="machine,slots\nslow,3\nfast,1\n",
        nodes="node,machine\ns[1-500],slow\nf[1-500],fast\n",
        profiles="app,machine,rate\na,slow,1\na,fast,2\n",
        jobs="job,app,tasks\nj,a,500\n",
    )
    assert as_json("compare", tmp_path)["apps"][0]["random_speed"] == pytest.approx(0.625, abs=0.01)


def test_a_policy_uses_nothing_that_it_cannot_know(tmp_path):
    """Only co-runners matter here, so knowing machines is worth nothing."""
    write_folder(
        tmp_path,
        machines="machine,slots\nm,2\n",
        nodes="node,machine\nn[1-2000],m\n",
        profiles="app,machine,corunners,rate\na,m,,2\nb,m,,2\na,m,a,1\nb,m,b,1\na,m,b,2\nb,m,a,2\n",
        jobs="job,app,tasks\nja,a,2000\njb,b,2000\n",
    )
    gains = [policy["gain_over_random"] for policy in as_json("compare", tmp_path)["policies"]]
    assert gains == pytest.approx([1 / 3, 0, 1 / 3, 1 / 3, 0], abs=0.03)
