"""Importing into a table, a database and a service."""

import gzip
import sqlite3
import subprocess
from contextlib import closing

import pytest
from importing import rows_in

from support.program import EXAMPLE, FAILED, PROGRAM, as_rows, run


def write(folder, name, text):
    (folder / name).write_text(text)
    return folder / name


def query(database, statement):
    with closing(sqlite3.connect(database)) as connection:
        return connection.execute(statement).fetchall()


def count(database):
    return query(database, "SELECT count(*) FROM observations")[0][0]


@pytest.fixture(params=["db", "server"])
def target(request, tmp_path, serve):
    """The option that leads to the database profiles.db."""
    if request.param == "db":
        return f"--db={tmp_path / 'profiles.db'}"
    return f"--server={serve().address}"


def test_printed_tables_can_be_joined_and_read_back(tmp_path):
    source = write(tmp_path, "a.csv", "app,machine,corunners,rate\n'=x,m,'@y&'=x,2\n\"a;b\",m,,3\n")
    text = run("import", "profiles", source).stdout
    assert text.splitlines()[1:] == ["'=x,m,,'@y&'=x,,2,,,,", '"a;b",m,,,,3,,,,']
    packed = gzip.compress(2 * text.encode())
    again = subprocess.run([PROGRAM, "import", "profiles", "-"], input=packed, capture_output=True)
    assert rows_in(again.stdout.decode()) == 2 * rows_in(text)


def test_stored_rows_rank_as_their_table_does(tmp_path, target):
    assert not run("import", "profiles", EXAMPLE / "profiles.csv", target).stdout
    assert as_rows("rank", target) == as_rows("rank", "--profiles", EXAMPLE / "profiles.csv")


def test_a_file_counts_once_in_whatever_company(tmp_path, target):
    first = write(tmp_path, "a.csv", "app,machine,rate\na,m,1\na,m,1\n")
    second = write(tmp_path, "b.csv", "app,machine,rate\nb,m,1\n")
    run("import", "profiles", first, target)
    said = run("import", "profiles", second, first, target).stderr
    assert "1 imported, 0 rejected, 2 stored before" in said
    assert count(tmp_path / "profiles.db") == 3


def test_a_failure_stores_nothing_or_says_how_much(tmp_path, target):
    good = write(tmp_path, "a.csv", "app,machine,rate\na,m,1\n")
    bad = write(tmp_path, "b.csv", "app,machine,rate\nb,m,1\nb,m,x\n")
    assert "b.csv, line 3" in run("import", "profiles", good, bad, target, expect=(FAILED,)).stderr
    assert count(tmp_path / "profiles.db") == 0

    bad.write_text("app,machine,seconds\nb,m,1\na,m,1\n")
    said = run("import", "profiles", good, bad, target, expect=(FAILED,)).stderr
    assert "b.csv" in said and "one unit" in said and "the first 1 of 3 rows are stored" in said
    assert "--server" in target or "b.csv, line 3" in said
    assert count(tmp_path / "profiles.db") == 1


def test_a_services_database_keeps_its_half_life(tmp_path, serve):
    source = write(tmp_path, "a.csv", "app,machine,rate\na,m,1\n")
    other = write(tmp_path, "b.csv", "app,machine,rate\nb,m,1\n")
    service = serve("--half-life=2")
    command = ["import", "profiles", source, other, "--db", service.database]
    assert "use --server" in run(*command, expect=(FAILED,)).stderr
    run("import", "profiles", source, "--server", service.address)
    service.kill()
    assert "1 imported, 0 rejected, 1 stored before" in run(*command).stderr
    assert query(service.database, "SELECT value FROM settings") == [(2 * 86400,)]


def test_more_than_one_request_holds_goes_in_batches(tmp_path, serve):
    service = serve()
    row = f"a,m,{'&'.join(['b' * 250] * 40)},1\n"
    source = write(tmp_path, "a.csv", "app,machine,corunners,rate\n" + row * 7000)
    assert source.stat().st_size > 64 << 20
    command = ["import", "profiles", source, "--server", service.address]
    assert "7000 imported" in run(*command).stderr
    assert "7000 stored before" in run(*command).stderr
    assert count(service.database) == 7000


def test_nodes_leave_known_machine_types_as_they_are(tmp_path, serve):
    service = serve()
    service.call("ReportMachines", machines=[{"machine": "old", "slots": 2, "idle_watts": 90}])
    source = write(
        tmp_path,
        "slurm.conf",
        "NodeName=a[1-250000] CPUs=8 Features=old\n"
        "NodeName=b CPUs=4 RealMemory=2048 Features=new,ssd\n"
        "NodeName=c CPUs=4 RealMemory=2048 Features=new,ssd State=DOWN\n",
    )
    command = ["import", "slurm", source, "--machine-labels=old,new"]
    assert "1 added, 1 known" in run(*command, "--server", service.address).stderr
    assert service.call("ReportNodes").nodes == 250002
    machines = "SELECT machine, slots, idle_watts, memory_gb FROM machines"
    assert query(service.database, machines) == [("old", 2, 90, None), ("new", 4, None, 2)]
    service.call("IngestObservations", observations=[{"app": "a", "machine": "new", "rate": 1}])
    service.call("ReportJobs", jobs=[{"job": "j", "app": "a", "tasks": 9, "requires": ["ssd"]}])
    assert service.call("Plan").summary.unplaced == 5

    fresh = tmp_path / "fresh.db"
    assert run(*command, "--db", fresh).stdout == run(*command).stdout
    assert query(fresh, machines) == [("old", 8, None, None), ("new", 4, None, 2)]


def test_files_at_odds_are_not_printed(tmp_path):
    rate = write(tmp_path, "a.csv", "app,machine,rate\na,m,1\n")
    other = write(tmp_path, "b.csv", "app,machine,rate\nb,m,1\n")
    seconds = write(tmp_path, "c.csv", "app,machine,seconds\na,m,1\n")
    result = run("import", "profiles", other, rate, other, seconds, other, expect=(FAILED,))
    assert not result.stdout
    assert f"{rate} and {seconds}" in result.stderr and "one unit" in result.stderr


def test_wandering_clocks_are_printed(tmp_path):
    rows = "".join(f"a,m,{mhz},1\n" for mhz in range(100, 90000, 100))
    source = write(tmp_path, "a.csv", "app,machine,mhz,rate\n" + rows)
    assert len(rows_in(run("import", "profiles", source).stdout)) == 899
