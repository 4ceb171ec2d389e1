"""Importing sacct's output and spreadsheets."""

import pytest
from importing import Importer

from support.program import FAILED, USAGE, run


@pytest.fixture
def sacct(tmp_path, monkeypatch):
    monkeypatch.setenv("TZ", "UTC")
    return Importer(tmp_path, "sacct")


@pytest.fixture
def matrix(tmp_path):
    return Importer(tmp_path, "matrix", "--unit=rate")


HEADER = "JobID|JobName|Partition|State|Elapsed|NNodes|ReqCPUFreq|ConsumedEnergy\n"


def job(id, name="a", state="COMPLETED", elapsed="00:10:00", nodes=1, clock="Unknown", joules=""):
    return f"{id}|{name}|p|{state}|{elapsed}|{nodes}|{clock}|{joules}\n"


def test_steps_repeat_their_jobs_energy(sacct):
    text = HEADER + "".join(job(id, joules="120K") for id in ("7", "7.batch", "7.extern", "7.0"))
    assert sacct(text) == [{"app": "a", "machine": "p", "seconds": "600", "watts": "200"}]
    assert "1 imported, 0 rejected" in sacct.said


@pytest.mark.parametrize(
    ("joules", "nodes", "watts"),
    [
        ("0", 1, None),
        ("", 1, None),
        ("18446744073709551614", 1, None),
        ("1.20M", 4, "500"),
        ("1.20G", "1K", "1953.125"),
        ("60000", 1, "100"),
    ],
)
def test_energy_becomes_the_watts_of_one_node(sacct, joules, nodes, watts):
    assert sacct(HEADER + job(1, joules=joules, nodes=nodes))[0].get("watts") == watts


def test_a_long_step_supplies_the_energy_that_its_job_lacks(sacct):
    steps = job("1.0", elapsed="00:00:10", joules="9K") + job("1.1", elapsed="09:10", joules="55K")
    assert sacct.numbers(HEADER + job(1) + steps, "watts") == [100]


def test_jobs_that_shared_a_node_have_no_watts(sacct):
    text = "JobID|JobName|Partition|State|ElapsedRaw|End|NodeList|ConsumedEnergyRaw\n" + "".join(
        f"{id}|a|p|{state}|600|2024-01-01T00:{minute}:00|{nodes}|120000\n"
        for id, state, minute, nodes in [
            (1, "COMPLETED", 10, "n[1-2]"),
            (2, "FAILED", 15, "n2"),
            (3, "COMPLETED", 20, "n[1,3]"),
        ]
    )
    rows = sacct(text)
    assert [row.get("watts") for row in rows] == [None, "100"]
    assert rows[0]["unix_seconds"] == "1704067800"
    assert "line 2: this job shared a node" in sacct.said


def test_only_whole_runs_count_and_the_rest_are_located(sacct):
    text = HEADER + job("1_3", elapsed="1-02:03:04") + job(2, state="TIMEOUT") + job("2.0")
    text += job(3, elapsed="00:00:00") + job("1_3", elapsed="1-02:03:04") + job("9.0") + "8|a\n"
    assert sacct.numbers(text, "seconds") == [93784]
    for said in (
        "3: the job is TIMEOUT",
        "5: the job ran",
        "6: the job is on",
        "7: this",
        "8: the",
    ):
        assert f"line {said}" in sacct.said
    assert "1 imported, 5 rejected" in sacct.said


def test_many_rejections_are_cut_short_unless_all_are_wanted(sacct):
    text = HEADER + job(1) + "".join(job(id, state="FAILED") for id in range(2, 32))
    sacct(text)
    assert sacct.said.count("FAILED") == 20 and "10 more" in sacct.said
    sacct(text, "--all")
    assert sacct.said.count("FAILED") == 30


def test_fields_may_hold_bars_and_line_breaks(sacct):
    text = HEADER + job(1, "x | y") + job(2, "x\n\ny", elapsed="00:20:00") + job(3)
    assert [row["app"] for row in sacct(text)] == ["x | y", "a"]
    assert "line 3: the name of the app holds a line break" in sacct.said
    assert sacct.numbers(text, "seconds", "--app=b") == [600, 1200, 600]
    two = "JobID|JobName|Comment|Partition|Elapsed\n1|a|b|c|p|10:00\n"
    assert "line 2: the row has 6 fields" in sacct.refusal(two)


@pytest.mark.parametrize("clock", ["2250000", "2.25M", "2.25G", "2250000K"])
def test_clocks_come_from_the_steps(sacct, clock):
    text = HEADER + job(1) + job("1.batch", clock="0") + job("1.0", clock=clock) + job(2)
    assert sacct.numbers(text, "mhz") == [2250]
    assert "line 5: the job names no clock" in sacct.said
    assert sacct.numbers(text, "mhz", "--mhz=3000") == [2250, 3000]
    assert [row.get("mhz") for row in sacct(text, "--mhz=0")] == [None, None]
    assert "different clocks" in sacct.refusal(text + job("1.1", clock="1.5G"))


def test_every_layout_reads_alike(sacct):
    text = HEADER + job(1, "my app", joules="120K") + job("1.batch", "batch")
    widths = [12, 10, 10, 10, 10, 8, 10, 14]
    cells = [line.split("|") for line in text.splitlines()]
    cells.insert(1, ["-" * width for width in widths])
    fixed = "".join(" ".join(map(str.rjust, row, widths)) + " \n" for row in cells)
    clean = sacct(text)
    assert clean[0]["app"] == "my app"
    for other in (fixed, text.replace("\n", "|\r\n"), text.replace("|", ","), "$ sacct\n" + text):
        assert sacct(other) == clean
        assert "0 rejected" in sacct.said
    assert "cut a name short" in sacct.refusal(fixed.replace("my app", "my ap+"))

    body = text.removeprefix(HEADER)
    assert "--columns" in sacct.refusal(body)
    assert sacct(body, "--columns", HEADER.strip().lower().replace("|", "%20,")) == clean


def test_published_output_with_no_header(real_data):
    path = real_data / "tool-output" / "sacct-headerless.txt"
    assert "sacct -P -o" in run("import", "sacct", path, expect=(FAILED,)).stderr
    named = {0: "JobID", 4: "State", 12: "ElapsedRaw", 28: "Partition", 31: "JobName"}
    columns = ",".join(named.get(i, "other") for i in range(32))
    assert "20 imported, 9 rejected" in run("import", "sacct", path, "--columns", columns).stderr


PAIRS = "app,alone,a,b\na,10.5,8,0\nb,20,,21\n"


def cells(rows, *columns):
    return [tuple(row.get(column) for column in columns) for row in rows]


def test_a_matrix_of_corunners(matrix):
    assert cells(matrix(PAIRS, "--machine=m"), "app", "corunners", "rate") == [
        ("a", None, "10.5"),
        ("a", "a", "8"),
        ("a", "b", "0"),
        ("b", None, "20"),
        ("b", "b", "21"),
    ]
    assert "--machine" in matrix.refusal(PAIRS)
    assert "--unit" in run("import", "matrix", matrix.path, expect=(USAGE,)).stderr


def test_a_matrix_of_machine_types(matrix):
    rows = matrix(",old,6248\na,3,n/a\nb,4,5\n", "--unit=seconds", "--corunners=x")
    assert cells(rows, "app", "machine", "corunners", "seconds") == [
        ("a", "old", "x", "3"),
        ("b", "old", "x", "4"),
        ("b", "6248", "x", "5"),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffRates, as measured\r\n\r\n" + PAIRS.replace(",", ";").replace(".", ","),
        "Exported,2024\n" + PAIRS + ",,,\n" + PAIRS.splitlines()[0],
        PAIRS.replace(",", " \t").replace("app", "").replace("alone", "Solo"),
        "".join(f",{line},\n" for line in PAIRS.splitlines()),
        '"app","alone","a","b"\n"a","10,5","8","0"\n"b","20","-","21"',
    ],
)
def test_a_matrix_as_people_save_it(matrix, text):
    assert matrix(text, "--machine=m", "--strict") == matrix(PAIRS, "--machine=m")


def test_cells_that_are_no_measurements_are_located(matrix):
    text = "app,x,y,Mean\na,OOM,oom\nb,1,-2,3\nc,1,2,3,4\nTotal,1\n"
    assert cells(matrix(text), "app", "machine") == [("b", "x")]
    for said in ("2: column 2 (x): 'OOM'", "3: column 3", "3: column 4", "4: the row", "5: col"):
        assert f"line {said}" in matrix.said
    assert "thousands separator" in matrix.refusal('app,x\na,"1,234"\nb,0.5\n')
    assert "must name the apps" in matrix.refusal("x,y\n1.5,2\n")
    assert "found no header" in matrix.refusal("a,1,2\nb,3,4\n")


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["sacct", "--cpus=2"], "--cpus does not go with"),
        (["perf", "--corunners=a&&b"], "--corunners: the name is empty"),
        (["perf", "--app=a\nb"], "line break"),
        (["perf", "--mhz=2400000"], "--mhz"),
        (["perf", "--table=machines"], "--table"),
        (["perf", "--token-file=x"], "need --server"),
        (["pref"], "not one of perf"),
    ],
)
def test_wrong_usage(options, said):
    assert said in run("import", *options, "file", expect=(USAGE,)).stderr


def test_sacct_through_a_spreadsheet(sacct):
    text = "JobID;JobName;Partition;ElapsedRaw;ConsumedEnergyRaw;End\n"
    text += "1;a;p;6.000;1,2E+06;45304\n1,0;a;p;6.000;1,2E+06;45304\n"
    assert sacct(text) == [{"app": "a", "machine": "p", "seconds": "6000", "watts": "200"}]
    assert "'1,0' is not a job's id" in sacct.said and "'45304' is no time" in sacct.said


def test_jobs_of_two_sizes_are_no_repeats(sacct):
    text = "JobID|JobName|Partition|ElapsedRaw|NNodes|AllocCPUS\n"
    text += "1|x|p|60|1|4\n2|x|p|8|8|4\n3|x|p|30|1|8\n4|x|p|61|1|4\n5|y|p|9|8|4\n"
    assert sacct.numbers(text, "seconds") == [60, 61, 9]
    for said in ("line 3: the job's nodes", "line 4: the job's nodes", "--by-size", "2 rejected"):
        assert said in sacct.said
    assert sacct.numbers(text, "seconds", "--app=a") == [60, 61]
    apps = [row["app"] for row in sacct(text, "--by-size")]
    assert apps == ["x-1n4c", "x-8n4c", "x-1n8c", "x-1n4c", "y-8n4c"]


@pytest.mark.parametrize(
    ("text", "options", "said"),
    [
        ("app,x,x,y\na,1,5,2\n", [], "column 3: the name repeats"),
        ("app,alone,solo\na,1,5\n", ["--machine=m"], "column 3: the name repeats"),
        (",intel,amd\nname,x,y\na,1,5\n", [], "could be the header"),
        (",intel,amd\napp,6148,7763\na,1,5\n", [], "could be the header"),
        ("app,x,y\na,1,2\n", ["--machine=m"], "look like machine types"),
        ("app,MHz,x\na,2000,2\n", [], "a column of profiles"),
        ("app,alone,watts\na,2,100\n", ["--machine=m"], "a column of profiles"),
        ("app,x\na,1\na,0\n", [], "both a rate (line 2) and a 0"),
    ],
)
def test_an_ambiguous_matrix_is_refused(matrix, text, options, said):
    assert said in matrix.refusal(text, *options)


def test_the_corner_marks_the_header(matrix):
    grouped = "Results,,\n,intel,intel\napp,x,y\na,1,5\n"
    assert cells(matrix(grouped, "--strict"), "machine") == [("x",), ("y",)]
    assert cells(matrix("app,6148,7763\na,1,2\n"), "machine") == [("6148",), ("7763",)]
    assert cells(matrix("app,x\n,1\nb,2\n"), "app", "rate") == [("b", "2")]
    assert "line 2: the name of the app is empty" in matrix.said


def test_corunners_with_no_solo_column_get_a_warning(matrix):
    assert len(matrix("app,a,b\na,.9,.8\n", "--machine=m")) == 2
    assert "no column is 'alone'" in matrix.said
