"""Plans from partial profiles, held against what `predict` says and against brute force."""

import itertools
import math
import os
import random

import pytest

from support.hiding import copy_with, hide, is_pair
from support.model import Current, Model
from support.program import DONE, FAILED, UNPLACED, USAGE, as_json, as_rows, run
from support.synthetic import Shape, write_synthetic
from support.tables import read_table, write_folder, write_table
from support.tiny import every_plan

SEEDS = range(int(os.environ.get("OPPMAP_SEEDS", "12")))
CLOSE = 2e-6


class CautiousModel(Model):
    """The model in which every cell is as `predict` gives it."""

    def __init__(self, full, part, scratch, has_cap):
        answers = as_rows("predict", part, full / "profiles.csv")

        solos = {(r["app"], r["machine"], r["mhz"]): r for r in answers if not is_pair(r)}

        def table(name, solo, pair, watts="watts"):
            """`pair` gives the rate of a pair's row from that and the row of its app alone."""
            rows = [
                {
                    **row,
                    "rate": pair(row, solos[row["app"], row["machine"], row["mhz"]])
                    if is_pair(row)
                    else row[solo],
                    "watts": row[watts],
                }
                for row in answers
            ]
            return copy_with(part, scratch / name, rows)

        def crowded(row, solo):
            stretch = float(solo["high"]) / float(solo["low"])
            return float(row["low"]) * (1 if row["source"] == "measured" else stretch)

        def unhindered(row, solo):
            stretch = float(solo["rate"]) / float(solo["low"])
            return float(row["high"]) * (stretch if row["source"] == "measured" else 1)

        assert all(row["rate"] and (is_pair(row) or row["watts"]) for row in answers)
        watts = "watts_high" if has_cap else "watts"
        super().__init__(table("middle", "rate", lambda row, _: row["rate"], watts))
        self.slow = Model(table("slow", "low", lambda row, _: row["low"]))
        self.crowded = Model(table("crowded", "high", crowded))
        self.unhindered = Model(table("unhindered", "rate", unhindered)) if has_cap else self
        self.best = self.slow.best = self.crowded.best = Model(part).best

    def _mix_watts(self, setting, apps, rates):
        dearest = list(map(max, rates, self.unhindered._mix_rates(setting, apps)))
        return super()._mix_watts(setting, apps, dearest)

    def score_node(self, node, mhz, mix):
        self.slow.score_node(node, mhz, mix)
        self.crowded.score_node(node, mhz, mix)
        return super().score_node(node, mhz, mix)


def write_partial(tmp_path, seed):
    """Six profiled apps, of which a few run on two nodes. Each keeps a solo row on both types."""
    rng = random.Random(seed)
    shape = Shape(apps=6, machines=2, clocks=2, slots=rng.choice([2, 3]), nodes=2, occupancy=1)
    full = write_synthetic(tmp_path / "full", shape, seed)
    jobs = [
        {
            "job": f"job{i}",
            "app": f"app{rng.randrange(6)}",
            "tasks": rng.randint(1, 2),
            "min_speed": rng.choice([0, rng.uniform(0.6, 1)]),
        }
        for i in range(3)
    ]
    write_folder(full, jobs=jobs)
    rows = read_table(full / "profiles.csv")
    clocks = {
        row["machine"]: sorted({r["mhz"] for r in rows if r["machine"] == row["machine"]})
        for row in rows
        if row["app"] == "app0"
    }
    gone = {(f"app{i}", m, rng.choice(clocks[m])) for i in range(3, 6) for m in clocks}
    kept = [
        row
        for row in rows
        if (
            rng.random() < 0.5
            if is_pair(row)
            else (row["app"], row["machine"], row["mhz"]) not in gone
        )
    ]
    return full, copy_with(full, tmp_path / "part", kept)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("has_cap", [False, True])
def test_the_plan_is_the_best_that_keeps_the_cautious_ends(tmp_path, seed, has_cap):
    full, part = write_partial(tmp_path, seed)
    model = CautiousModel(full, part, tmp_path, has_cap)
    plans = every_plan(model, Current())
    draws = [plan.watts for plan in plans]
    cap = random.Random(seed).uniform(min(draws), max(draws) + 1) if has_cap else math.inf
    plans = [plan for plan in plans if plan.watts <= cap]
    most = max(plan.placed.total() for plan in plans)
    best = max(plan.speed for plan in plans if plan.placed.total() == most)

    options = ["plan", part, "--gap", 0, *["--power-cap", repr(cap)] * has_cap]
    score = model.score_plan(as_rows(*options))
    summary = as_json(*options)["summary"]
    assert (summary["status"], score.placed.total()) == ("optimal", most)
    assert [score.speed, summary["speed"], summary["bound"]] == pytest.approx([best] * 3, rel=CLOSE)
    assert summary["watts"] == pytest.approx(score.watts)


@pytest.mark.parametrize("seed", SEEDS)
def test_energy_keeps_floors_at_the_low_end_and_slowdowns_at_the_middle(tmp_path, seed):
    full, part = write_partial(tmp_path, seed)
    model = CautiousModel(full, part, tmp_path, has_cap=False)
    fastest = model.score_plan(as_rows("plan", part, "--gap", 0))
    allowed = [
        plan
        for plan in every_plan(model, Current())
        if plan.placed.total() == fastest.placed.total()
        and plan.clock_loss <= 0.1
        and all(plan.speed_sums[job] >= 0.9 * total for job, total in fastest.speed_sums.items())
    ]
    options = ["--gap", 0, "--objective", "energy", "--max-slowdown", 0.1]
    score = model.score_plan(as_rows("plan", part, *options))
    if fastest.speed and fastest.clock_loss <= 0.1:
        best = min(plan.watts / plan.speed for plan in allowed)
        assert score.watts / score.speed == pytest.approx(best, rel=CLOSE)


@pytest.fixture
def sparse(paper, tmp_path):
    hide(paper, tmp_path / "sparse", 0.8, 1, is_pair)
    return tmp_path / "sparse"


def test_predictions_make_a_better_plan_and_are_counted(paper, sparse):
    truth = Model(paper)
    rows = as_rows("plan", sparse)
    cautious = as_rows("plan", sparse, "--measured-only")
    assert truth.score_plan(rows).speed > 1.01 * truth.score_plan(cautious).speed

    known = {(r["app"], r["machine"], r["corunners"]) for r in read_table(sparse / "profiles.csv")}
    expected = 0
    for node, tasks in itertools.groupby(
        sorted((r["node"], r["job"]) for r in rows), lambda t: t[0]
    ):
        apps = [truth.jobs[job].app for _, job in tasks]
        pairs = itertools.permutations(apps, 2)
        expected += sum((a, truth.nodes[node].machine, b) not in known for a, b in pairs)
    plan = as_json("plan", sparse)
    assert (plan["summary"]["predicted_tasks"], plan["summary"]["assumed_tasks"]) == (expected, 0)
    assert f"{expected} of the 1000 placed tasks rest on predictions" in str(plan["notes"])
    assert as_json("plan", sparse, "--measured-only")["summary"]["predicted_tasks"] == 0


def test_replanning_from_a_predicted_plan_moves_nothing(sparse):
    (sparse / "now.csv").write_text(run("plan", sparse, "--format", "csv").stdout)
    assert as_json("plan", sparse, "--current", sparse / "now.csv")["changes"]["moves"] == 0


def test_compare_and_frontier_say_that_they_predict(sparse):
    assert "predicted tasks" in run("compare", sparse).stdout
    assert "predicted tasks" not in run("compare", sparse, "--measured-only").stdout
    assert "are predicted" in run("frontier", sparse).stderr
    assert "are predicted" not in run("frontier", sparse, "--measured-only").stderr


def test_complete_profiles_give_the_same_plan_and_no_note(paper):
    usual = run("plan", paper, "--format", "csv")
    assert usual.stdout == run("plan", paper, "--format", "csv", "--measured-only").stdout
    assert not usual.stderr


def test_the_checker_holds_a_floor_against_the_low_end(paper, tmp_path):
    folder = tmp_path / "part"
    hidden = hide(paper, folder, 0.8, 1, is_pair)
    cell = next(row for row in hidden if row["app"] != row["corunners"])
    write_table(folder / "query.csv", [cell])
    answer = as_rows("predict", folder, folder / "query.csv")[0]
    low, middle = (float(answer[end]) / Model(paper).best[cell["app"]] for end in ("low", "rate"))
    node = next(name for name, n in Model(paper).nodes.items() if n.machine == cell["machine"])
    write_table(folder / "placed.csv", [{"job": job, "node": node} for job in "ab"])
    for floor, status in (0.999 * low, DONE), ((low + middle) / 2, FAILED):
        jobs = [
            {"job": "a", "app": cell["app"], "tasks": 1, "min_speed": floor},
            {"job": "b", "app": cell["corunners"], "tasks": 1},
        ]
        write_folder(folder, jobs=jobs)
        result = run("check", folder, folder / "placed.csv", "--all", expect=(status,))
    assert "may be as low as" in result.stdout


def test_a_predicted_cell_with_no_watts_does_not_fail_a_cap(paper, tmp_path):
    rows = [
        row | {"watts": ""} if row["machine"] != "type0" else row
        for row in read_table(paper / "profiles.csv")
        if row["machine"] == "type0" or row["app"] != "app0"
    ]
    folder = copy_with(paper, tmp_path / "part", rows)
    write_folder(folder, jobs=[{"job": "j", "app": "app0", "tasks": 900}])
    assert as_json("plan", folder)["summary"]["unplaced"] == 0
    assert as_json("plan", folder, "--power-cap", 1e6)["summary"]["unplaced"] == 900 - 2 * 167


def test_explain_marks_predicted_cells(sparse):
    cells = [cell for i in range(4) for cell in as_json("explain", sparse, f"job{i}")["cells"]]
    predicted = [cell for cell in cells if cell["source"] == "predicted"]
    assert predicted
    assert all(c["low"] < c["rate"] < c["high"] and "predicted" in c["role"] for c in predicted)
    assert all(cell["rows"] == 1 for cell in cells if cell["source"] == "measured")


def test_rank_takes_in_predictions_only_when_asked(paper, sparse):
    def factors(*arguments):
        return {row["app"]: float(row["speedup_factor"]) for row in as_rows("rank", *arguments)}

    truth = factors(paper)
    errors = [
        sum(abs(factor - truth[app]) for app, factor in factors(sparse, *options).items())
        for options in ([], ["--predicted"])
    ]
    assert errors[1] < errors[0]
    assert {row["predicted_cells"] for row in as_rows("rank", sparse)} == {"0"}
    rows = as_rows("rank", sparse, "--predicted")
    assert {int(row["cells"]) + int(row["predicted_cells"]) for row in rows} == {3 * 23}
    assert "cells behind this rank are predicted" in run("rank", sparse, "--predicted").stderr
    run("rank", sparse, "--predicted", "--measured-only", expect=(USAGE,))


def test_gavel_plans_keep_clear_of_hidden_zeros(real_data, tmp_path):
    truth = Model(real_data / "gavel")
    for seed in range(3):
        hide(real_data / "gavel", tmp_path, 0.8, seed, is_pair)
        assert truth.score_plan(as_rows("plan", tmp_path)).placed.total() == 572


def test_suggestions_are_unmeasured_and_beat_random_ones(paper, tmp_path):
    truth = Model(paper)
    hidden = hide(paper, tmp_path / "part", 0.93, 1, is_pair)
    known = read_table(tmp_path / "part" / "profiles.csv")
    suggested = as_rows("suggest", tmp_path / "part", "--count", 40)
    assert suggested == as_rows("suggest", tmp_path / "part", "--count", 40)
    write_table(tmp_path / "queries.csv", suggested)
    answers = as_rows("predict", tmp_path / "part", tmp_path / "queries.csv")
    assert [row["rate"] for row in answers] == [row["expected"] for row in suggested]
    stakes = [float(row["stake"]) for row in suggested]
    assert stakes == sorted(stakes, reverse=True)

    def run_of(row):
        return row["machine"], frozenset((row["app"], row["corunners"]))

    def speed_after(chosen):
        runs = set(map(run_of, chosen))
        rows = known + [row for row in hidden if run_of(row) in runs]
        return truth.score_plan(as_rows("plan", copy_with(paper, tmp_path / "more", rows))).speed

    assert len(set(map(run_of, suggested)) & set(map(run_of, hidden))) == 40
    blind = [speed_after(random.Random(seed).sample(hidden, 40)) for seed in range(3)]
    assert speed_after(suggested) > max(blind)


def test_suggest_on_complete_profiles_and_on_none(paper, tmp_path):
    result = as_json("suggest", paper)
    assert not result["suggestions"]
    assert "no plan rests on" in str(result["notes"])
    hide(paper, tmp_path, 1, 1, is_pair)
    assert {row["why"] for row in as_rows("suggest", tmp_path)} == {"too little data"}
    run("suggest", paper, "--count", 0, expect=(USAGE,))


def test_suggest_asks_for_an_app_that_no_node_has_run(tmp_path):
    write_folder(
        tmp_path,
        machines="machine,slots\nold,1\nnew,1\n",
        profiles="app,machine,rate\na,old,5\nb,new,7\n",
        nodes="node,machine\nn[1-2],new\n",
        jobs="job,app,tasks\nja,a,1\njb,b,1\n",
    )
    run("plan", tmp_path, expect=(UNPLACED,))
    assert [(row["app"], row["machine"]) for row in as_rows("suggest", tmp_path)] == [("a", "new")]


def test_suggest_asks_for_a_type_that_has_no_rows(tmp_path):
    write_folder(
        tmp_path,
        machines="machine,slots,mhz\nold,1,\nnew,1,1000&3000\n",
        profiles="app,machine,rate\na,old,5\n",
        nodes="node,machine\nn1,old\nn2,new\n",
        jobs="job,app,tasks\nja,a,2\n",
    )
    [row] = as_rows("suggest", tmp_path)
    assert (row["app"], row["machine"], row["mhz"], row["plans"]) == ("a", "new", "3000", "0")


@pytest.mark.parametrize("limit", ["floor", "cap"])
def test_a_plan_holds_wherever_in_its_interval_a_solo_rate_lies(tmp_path, limit):
    """Beside a measured pair, a higher solo rate means a slower crowd, and a lower more watts."""
    rng = random.Random(3)
    rows = [
        {"app": app, "machine": machine, "rate": rng.uniform(7, 13), "watts": rng.uniform(140, 155)}
        for app in "abcdef"
        for machine in "mxy"
    ]
    rows += [{"app": "z", "machine": machine, "rate": 10, "watts": 150} for machine in "xy"]
    rows.append({"app": "z", "machine": "m", "corunners": "z", "rate": 7})
    write_folder(
        tmp_path,
        machines="machine,slots,idle_watts\nm,4,100\nx,1,100\ny,1,100\n",
        nodes="node,machine\nn1,m\nn2,x\n",
        jobs=f"job,app,tasks,min_speed\nj,z,5,{0.5 if limit == 'floor' else 0}\n",
        profiles=rows,
        queries="app,machine,corunners\nz,m,\nz,m,z&z\n",
    )
    solo, crowd = as_rows("predict", tmp_path, tmp_path / "queries.csv")
    assert float(crowd["low"]) < float(crowd["rate"]) < float(crowd["high"])
    cap = ["--power-cap", 360] * (limit == "cap")
    plan = run("plan", tmp_path, "--format=csv", *cap, expect=(UNPLACED,)).stdout
    write_folder(tmp_path, plan=plan)
    for end in "low", "high":
        truth = {"app": "z", "machine": "m", "rate": solo[end], "watts": solo["watts_high"]}
        write_folder(tmp_path, profiles=[*rows, truth], nodes="node,machine\nn1,m\nn2,x\n")
        floor = 0.5 * 10 / max(10, float(solo[end])) if limit == "floor" else 0
        write_folder(tmp_path, jobs=f"job,app,tasks,min_speed\nj,z,5,{floor}\n")
        run("check", tmp_path, tmp_path / "plan.csv", *cap, expect=(UNPLACED,))
