import csv
import gzip
import io
import re
import subprocess
from pathlib import Path

import pytest

from support.program import EXAMPLE, FAILED, PROGRAM, USAGE, as_json, as_rows, run
from support.tables import write_folder

TABLES = "machines", "profiles", "nodes", "jobs"


def redelimit(text, delimiter, **options):
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter, **options).writerows(csv.reader(io.StringIO(text)))
    return out.getvalue()


def change_header(text, change):
    header, rest = text.split("\n", 1)
    return ",".join(map(change, header.split(","))) + "\n" + rest


SAVED_FORMS = {
    "bom and crlf": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "decimal commas": lambda text: redelimit(text, ";").replace(".", ","),
    "tabs": lambda text: redelimit(text, "\t"),
    "all quoted": lambda text: redelimit(text, ",", quoting=csv.QUOTE_ALL),
    "blank rows": lambda text: text.replace("\n", "\n\n,,,\n"),
    "title": lambda text: "Cluster export,,\nby machine, 2 January\n\n" + text,
    "capitals": lambda text: change_header(
        text, lambda name: f" {name.replace('_', ' ').title()} "
    ),
    "extra columns": lambda text: re.sub(r"(?m)^(?=.)", "remark,", text),
    "padded": lambda text: text.replace(",", " , "),
    "no last newline": str.rstrip,
}


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_saved_forms_give_the_same_plan(example, form):
    write_folder(
        example, **{t: SAVED_FORMS[form]((example / f"{t}.csv").read_text()) for t in TABLES}
    )
    assert as_rows("plan", example, "--objective", "energy") == as_rows(
        "plan", EXAMPLE, "--objective", "energy"
    )


def test_gzipped_tables_are_read_whole_or_refused(example):
    plain = example / "profiles.csv"
    packed = gzip.compress(plain.read_bytes())
    (example / "profiles.csv.gz").write_bytes(packed)
    assert "remove one" in run("plan", example, expect=(FAILED,)).stderr
    plain.unlink()
    assert as_rows("plan", example) == as_rows("plan", EXAMPLE)
    (example / "profiles.csv.gz").write_bytes(packed[:-20])
    assert "unexpected end of file" in run("plan", example, expect=(FAILED,)).stderr


BAD_ROWS = [
    ("profiles", "web,old,2400,,NaN,", "column 5 (rate): 'NaN' is not a number"),
    ("profiles", "web,old,2400,,-4,", "column 5 (rate): '-4' is negative"),
    ("profiles", "web,old,2400,,1e999,", "column 5 (rate): '1e999' is too large"),
    ("profiles", "web,old,2400,,1e-999,", "column 5 (rate): '1e-999' is too small"),
    ("profiles", "web,old,2400,,,", "column 5 (rate): the cell is empty"),
    ("profiles", "web,old,2400,,0,", "column 5 (rate): 'web' on old at 2400 MHz has both a rate"),
    ("profiles", "web,old,,,5,", "column 3 (mhz): no clock is given for 'old'"),
    ("profiles", "web,old,2.4,,5,", "column 3 (mhz): '2.4' is too small"),
    ("profiles", "web,old,2400,,5,40", "column 6 (watts): 40 W for the whole node is below"),
    ("profiles", "web,odl,2400,,5,", "column 2 (machine): unknown machine type 'odl'"),
    ("profiles", "web,old,2400,a&&b,5,", "column 4 (corunners): the list has an empty item"),
    ("machines", "old,2", "column 1 (machine): duplicate machine type 'old', first on line 2"),
    ("machines", "big,0", "column 2 (slots): '0' is too small"),
    ("machines", "big,5000", "column 2 (slots): '5000' is too large; the limit is 4096"),
    ("nodes", "new[08-09],new", "column 1 (node): duplicate node 'new08', first on line 3"),
    ("nodes", "x,nwe", "column 2 (machine): unknown machine type 'nwe'"),
    ("nodes", "x[1-1000000000],new", "column 1 (node): 'x[1-1000000000]' makes 1000000020 nodes"),
    ("nodes", "x[1-,new", "column 1 (node): 'x[1-' is not a node name or host list"),
    ("jobs", "orders,web,1", "column 1 (job): duplicate job 'orders', first on line 3"),
    ("jobs", "x,databse,1", "column 2 (app): app 'databse' has no profile"),
    ("jobs", "x,web,2.5", "column 3 (tasks): '2.5' is not a whole number"),
    ("jobs", "x,web,1.000", "column 3 (tasks): '1.000' could be a decimal"),
    ("jobs", "x,web,99999999999999999999", "column 3 (tasks): '99999999999999999999' is too large"),
    ("jobs", "x,web,50000000", "column 3 (tasks): this makes 50000046 tasks"),
]


@pytest.mark.parametrize(("table", "row", "message"), BAD_ROWS)
def test_a_bad_row_is_located(example, table, row, message):
    path = example / f"{table}.csv"
    text = path.read_text()
    path.write_text(text + row + "\n")
    result = run("plan", example, expect=(FAILED,))
    assert f"{path}, line {len(text.splitlines()) + 1}, {message}" in result.stderr
    assert not result.stdout


@pytest.mark.parametrize(
    ("table", "text", "message"),
    [
        ("jobs", "job,app,tasks\nx,databse,1\n", "did you mean 'database'?"),
        ("jobs", "job,app,tasks,min_sped\nx,web,1,1\n", "did you mean 'min_speed'?"),
        ("jobs", "job,app,tasks,avoid\nx,web,1,y\n", "column 4 (avoid): there is no job 'y'"),
        ("jobs", "job,app,tasks,exclusive\nx,web,1,maybe\n", "'maybe' is not one of no, yes"),
        ("jobs", "job,app,tasks,requires\nx,web,1,a|b\n", "as in ssd&!old"),
        ("jobs", "job,app,tasks,prefers\nx,web,1,n[1-1000000000]\n", "more than the limit"),
        ("jobs", "job,app,tasks,remote_speed\nx,web,1,80\n", "too large; the limit is 1"),
        ("nodes", "node,machine,state\nn,old,idle\n", "'idle' is not one of up, drain, down"),
        ("nodes", 'node,machine,labels\nn,old,"a,b"\n', "joined by '&'"),
        ("profiles", "app,machine\nweb,old\n", "one of ips, rate, seconds"),
        ("profiles", "app,machine,ips,rate\nweb,old,1,\nweb,new,,1\n", "one app keeps one unit"),
        ("nodes", "node,machine\n", "no nodes"),
    ],
)
def test_a_bad_table_is_explained(example, table, text, message):
    write_folder(example, **{table: text})
    assert message in run("plan", example, expect=(FAILED,)).stderr


def test_a_misspelt_corunner_is_pointed_out(example):
    with (example / "profiles.csv").open("a") as profiles:
        profiles.write('web,old,"2,400",Database,900\n')
    assert "did you mean 'database'?" in run("plan", example).stderr


def test_an_endless_line_is_refused():
    assert "limit of 16 MiB" in run("rank", "--profiles", "/dev/zero", expect=(FAILED,)).stderr


def test_a_missing_file_is_named(tmp_path):
    assert "machines.csv: No such file" in run("plan", tmp_path, expect=(FAILED,)).stderr


def test_names_stay_text(example):
    names = ["=1+1", "'=x", "-v", 'a "b", c', "back\\slash", "x;=2", "日本語"]
    escaped = ["'" + name if name.lstrip("'")[0] in "=-" else name for name in names]
    write_folder(example, jobs=[{"job": name, "app": "web", "tasks": 1} for name in escaped])
    assert [job["job"] for job in as_json("plan", example)["jobs"]] == names
    assert [row["job"] for row in as_rows("plan", example)] == escaped
    assert '"x;=2"' in run("plan", example, "--format", "csv").stdout


@pytest.mark.parametrize(
    "arguments",
    [
        (),
        ("plna",),
        ("plan",),
        ("plan", EXAMPLE, EXAMPLE),
        ("plan", EXAMPLE, "--colour"),
        ("plan", EXAMPLE, "--objective", "cheap"),
        ("plan", EXAMPLE, "--gap", "nan"),
        ("plan", EXAMPLE, "--power-cap", "3,000"),
        ("plan", EXAMPLE, "--max-slowdown", "5"),
        ("plan", EXAMPLE, "--seed", "-1"),
        ("rank", EXAMPLE, "--seed", "1"),
    ],
    ids=lambda arguments: " ".join(Path(a).name for a in arguments),
)
def test_wrong_usage(arguments):
    assert "--help" in run(*arguments, expect=(USAGE,)).stderr


@pytest.mark.parametrize("form", ["table", "csv", "json"])
def test_a_full_disk_is_a_failure(form):
    with Path("/dev/full").open("w") as full:
        command = [PROGRAM, "plan", EXAMPLE, "--format", form]
        result = subprocess.run(
            command, stdout=full, stderr=subprocess.PIPE, text=True, check=False
        )
    assert result.returncode == FAILED
    assert "No space left" in result.stderr
