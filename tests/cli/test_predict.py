"""`oppmap predict`: answers, intervals, what stays unknown, and --validate."""

import random
from statistics import fmean

import pytest

from support.hiding import copy_with, hide, is_pair
from support.program import FAILED, USAGE, as_json, as_rows, run
from support.synthetic import Shape, write_synthetic
from support.tables import read_table, write_folder, write_table


@pytest.fixture(scope="module")
def clocked(tmp_path_factory):
    shape = Shape(apps=16, machines=3, clocks=3, slots=2, nodes=30, occupancy=1)
    return write_synthetic(tmp_path_factory.mktemp("clocked"), shape, seed=2)


def ask(folder, *queries):
    """A query is the text of a row: app, machine, mhz and corunners."""
    write_folder(folder, queries="\n".join(["app,machine,mhz,corunners", *queries, ""]))
    return as_rows("predict", folder, folder / "queries.csv")


def accuracy(folder, hidden, truth="ips", ends=("rate", "low", "high")):
    """The mean error, and the share of rows that lie in their interval."""
    write_table(folder / "queries.csv", hidden)
    errors, covered = [], []
    for row, answer in zip(hidden, as_rows("predict", folder, folder / "queries.csv"), strict=True):
        assert all(row[key] == answer[key] for key in ("app", "machine", "mhz", "corunners"))
        value, low, high = (float(answer[end]) for end in ends)
        assert answer["source"] == "predicted"
        errors.append(abs(value / float(row[truth]) - 1))
        covered.append(low <= float(row[truth]) <= high)
    return fmean(errors), fmean(covered)


def test_hidden_pairs(paper, tmp_path):
    error, covered = accuracy(tmp_path, hide(paper, tmp_path, 0.7, 1, is_pair))
    assert error < 0.035
    assert 0.82 < covered < 0.97


def test_hidden_clocks_and_watts(clocked, tmp_path):
    solos = [row for row in read_table(clocked / "profiles.csv") if not is_pair(row)]
    hidden = hide(copy_with(clocked, tmp_path / "solos", solos), tmp_path, 0.25, 1)
    error, covered = accuracy(tmp_path, hidden)
    assert error < 0.03
    assert covered > 0.8
    error, covered = accuracy(tmp_path, hidden, "watts", ("watts", "watts_low", "watts_high"))
    assert error < 0.01
    assert covered > 0.8


def test_a_clock_that_has_no_rows(clocked, tmp_path):
    rows = read_table(clocked / "profiles.csv")
    middle = sorted({row["mhz"] for row in rows if row["machine"] == "type0"})[1]
    hidden = hide(clocked, tmp_path, 1, 1, lambda r: (r["machine"], r["mhz"]) == ("type0", middle))
    error, covered = accuracy(tmp_path, hidden)
    assert error < 0.02
    assert covered > 0.85
    assert ask(tmp_path, "app0,type0,200,")[0]["source"] == "unknown"


def test_pair_rows_tell_of_a_missing_solo_rate(paper, tmp_path):
    rows = read_table(paper / "profiles.csv")
    cells = {(f"app{i}", f"type{i % 3}") for i in range(12)}
    there = [row for row in rows if (row["app"], row["machine"]) in cells]
    hidden = [row for row in there if not is_pair(row)]
    errors = [
        accuracy(copy_with(paper, tmp_path, [r for r in rows if r not in gone]), hidden)[0]
        for gone in (hidden, there)
    ]
    assert errors[0] < errors[1] / 2


def test_measured_cells_come_back_as_they_are_and_mixes_follow_the_formula(tmp_path):
    write_folder(
        tmp_path,
        profiles="app,machine,mhz,corunners,seconds\n"
        "a,m,2000,,0.1\na,m,2000,b,0.2\na,m,2000,a,0.125\na,m,2000,b&a,0.5\nb,m,2000,,1\n",
    )
    rows = ask(tmp_path, "a,m,,", "a,m,1995,b", "a,m,,a&b", "a,m,,b&b")
    assert [(float(r["low"]), float(r["rate"]), float(r["high"]), r["source"]) for r in rows] == [
        (10, 10, 10, "measured"),
        (5, 5, 5, "measured"),
        (2, 2, 2, "measured"),
        (*[pytest.approx(10 / 3)] * 3, "predicted"),
    ]


def test_zeros_stay_and_forbid_unknown_pairs(paper, tmp_path):
    def is_gone(row):
        return (row["app"], row["corunners"]) in {
            ("app0", "app2"),
            ("app2", "app0"),
            ("app0", "app3"),
            ("app1", "app0"),
        }

    rows = [row for row in read_table(paper / "profiles.csv") if not is_gone(row)]
    for row in rows:
        if (row["app"], row["machine"], row["corunners"]) == ("app0", "type0", "app1"):
            row["ips"] = "0"
    folder = copy_with(paper, tmp_path, rows)
    pairs = [(0, 0, 1), (1, 0, 0), (0, 0, 2), (2, 0, 0), (0, 0, 3), (0, 1, 2)]
    answers = ask(folder, *(f"app{a},type{m},,app{b}" for a, m, b in pairs))
    assert [(float(row["rate"]) > 0, row["source"]) for row in answers] == [
        (False, "measured"),
        (False, "measured"),  # the other's row shows that they cannot run together
        (False, "predicted"),
        (False, "predicted"),
        (True, "predicted"),  # the other's row shows that they can
        (True, "predicted"),
    ]

    assert ask(folder, "app4,type0,,app0&app1")[0]["rate"] == "0"
    write_folder(
        folder,
        nodes="node,machine\nn,type0\n",
        jobs="job,app,tasks\na,app0,1\nb,app2,1\n",
    )
    assert as_json("plan", folder)["summary"]["unplaced"] == 1


def test_one_zero_does_not_keep_other_apps_apart(paper, tmp_path):
    hide(paper, tmp_path, 0.8, 1, is_pair)
    rows = [
        r
        for r in read_table(tmp_path / "profiles.csv")
        if r["machine"] != "type2" or not is_pair(r)
    ]
    failed = next(row for row in rows if is_pair(row))
    failed["ips"] = "0"
    others = [f"app{i}" for i in range(22) if f"app{i}" not in (failed["app"], failed["corunners"])]
    queries = [f"{a},type{m},,{b}" for a in others for b in others for m in range(3)]
    assert all(float(row["rate"]) > 0 for row in ask(copy_with(paper, tmp_path, rows), *queries))


def test_too_little_data_is_unknown(paper, tmp_path):
    rows = read_table(paper / "profiles.csv")
    rows.append(rows[0] | {"app": "newcomer"})
    folder = copy_with(paper, tmp_path, rows)
    queries = ["newcomer,type1,,", "newcomer,type0,,app1", "app1,type0,,newcomer", "ap1,type0,,"]
    answers = ask(folder, *queries, "app1,type9,,")
    assert {(row["rate"], row["low"], row["source"]) for row in answers} == {("", "", "unknown")}
    told = run("predict", folder, folder / "queries.csv").stderr
    assert "'ap1' is not in the profiles" in told
    assert "5 of the 5 queries" in told


def test_types_that_share_no_app_say_nothing_of_each_other(tmp_path):
    rng = random.Random(1)
    rows = [
        {"app": f"{kind}{a}", "machine": f"{kind}m{m}", "rate": rng.uniform(5, 6)}
        for kind in "xy"
        for a in range(5)
        for m in range(3)
    ]
    write_folder(tmp_path, profiles=rows[1:])
    assert [r["source"] for r in ask(tmp_path, "x0,xm0,,", "x0,ym0,,")] == ["predicted", "unknown"]


def test_an_answer_does_not_depend_on_the_other_queries(clocked, tmp_path):
    hidden = hide(clocked, tmp_path, 0.3, 1)
    queries = [
        ",".join(row[key] for key in ("app", "machine", "mhz", "corunners")) for row in hidden
    ]
    assert ask(tmp_path, *queries)[-1] == ask(tmp_path, queries[-1])[0]


def test_wild_rates_give_finite_answers(paper, tmp_path):
    rng = random.Random(1)
    rows = [
        row | {"ips": f"1e{rng.randint(-24, 24)}"} for row in read_table(paper / "profiles.csv")
    ]
    hidden = hide(copy_with(paper, tmp_path / "wild", rows), tmp_path, 0.3, 1)
    write_table(tmp_path / "queries.csv", hidden)
    for row in as_rows("predict", tmp_path, tmp_path / "queries.csv"):
        assert (
            not row["rate"]
            or 0 < float(row["low"]) <= float(row["rate"]) <= float(row["high"]) < 1e300
        )
    assert as_json("plan", tmp_path, "--time-limit", 0.2)["summary"]["speed"] > 0


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("app,corunners\na,\n", "machine"),
        ("app,machine,coruners\na,m,\n", "corunners"),
        ("app,machine,mhz\na,m,fast\n", "'fast'"),
        ("app,machine,mhz\na,m,\na,m,2000\n", "name no clock for 'm'"),
    ],
)
def test_bad_queries_name_the_cause(tmp_path, text, cause):
    write_folder(tmp_path, profiles="app,machine,rate\na,m,1\n", queries=text)
    told = run("predict", tmp_path, tmp_path / "queries.csv", expect=(FAILED,)).stderr
    assert "queries.csv" in told
    assert cause in told


def test_too_many_apps_are_refused_or_noted(tmp_path):
    write_folder(
        tmp_path,
        machines="machine,slots\nm,2\n",
        profiles="app,machine,rate\n" + "".join(f"a{i},m,1\n" for i in range(50_001)),
        nodes="node,machine\nn,m\n",
        jobs="job,app,tasks\nj,a0,1\n",
    )
    for command in ["predict", "--validate"], ["suggest"], ["rank", "--predicted"]:
        assert "limit of 50000" in run(*command, tmp_path, expect=(FAILED,)).stderr
    assert "nothing is predicted" in run("plan", tmp_path).stderr


def test_operands(paper):
    table = paper / "profiles.csv"
    assert "give DIR and QUERIES" in run("predict", paper, expect=(USAGE,)).stderr
    assert "too many" in run("predict", paper, table, "--validate", expect=(USAGE,)).stderr
    assert as_json("predict", "--profiles", table, table)["summary"]["measured"] == 22 * 23 * 3


def test_validation_tells_noise_from_structure(tmp_path):
    rng = random.Random(1)
    found = []
    for noise in 0.01, 0.2:
        rows = [
            {
                "app": f"a{a}",
                "machine": f"m{m}",
                "rate": (a + 1) * (m + 2) * rng.lognormvariate(0, noise),
            }
            for a in range(20)
            for m in range(8)
        ]
        found += as_json("predict", write_folder(tmp_path, profiles=rows), "--validate")["kinds"]
    assert [(kind["kind"], kind["cells"]) for kind in found] == [("solo", 160)] * 2
    assert 0.005 < found[0]["mean_error"] < 0.015
    assert 0.14 < found[1]["mean_error"] < 0.25
    assert all(kind["coverage"] > 0.82 for kind in found)


def test_outlying_repeats_get_one_warning(tmp_path):
    def told(*rates):
        write_folder(tmp_path, profiles=[{"app": "a", "machine": "m", "rate": r} for r in rates])
        return run("rank", tmp_path).stderr

    assert "line 4" in told(10, 10.1, 5, 9.9)
    assert "0.5 times as fast" in told(10, 10.1, 5, 9.9)
    assert "2 repeats lie far out" in told(10, 10.1, 5, 9.9, 30)
    assert told(10, 30)
    assert not told(10, 13)
    assert not told(6, 8, 10, 12, 14)
