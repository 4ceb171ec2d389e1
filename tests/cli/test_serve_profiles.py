"""The service's database."""

import random
import resource
import shutil
import sqlite3
import time
from contextlib import closing

import pytest
from serving import Code, refusal

from support.crashes import ingest_through_kills
from support.program import EXAMPLE, FAILED, ROOT, as_rows, run
from support.service import rows_of
from support.tables import read_table

DAY = 86400
EXAMPLE_ROWS = len(read_table(EXAMPLE / "profiles.csv"))


def row(**fields):
    return {"app": "a", "machine": "m", "rate": 10} | fields


def stored(service, **wanted):
    return list(service.call("ExportObservations", filter=wanted).observations)


def best_rate(service):
    return service.call("Rank").apps[0].best.rate


def test_observations_come_back_as_they_went_in(serve):
    service = serve()
    rows = [
        row(mhz=2400, corunners=["z", "=b", "z"], watts=0.1 + 0.2, unix_seconds=5),
        {"app": "ü,\"'", "machine": "m", "mhz": 1800, "seconds": 1 / 3, "package_watts": 7},
        {"app": "'=c", "machine": "n", "ips": 0},
    ]
    assert service.call("IngestObservations", observations=rows).added == 3
    service.kill()
    for sent, back in zip(rows, stored(serve()), strict=True):
        if "unix_seconds" not in sent:
            assert abs(back.unix_seconds - time.time()) < 600
            back.unix_seconds = 0
        assert back == service.messages.Observation(**sent)


def test_listing_and_deleting_by_filter(serve):
    service = serve()
    service.call("IngestObservations", batch_id="old", observations=[row(unix_seconds=100)])
    rows = [row(corunners=["b"]), row(app="b"), row(machine="n")]
    service.call("IngestObservations", batch_id="new", observations=rows)
    listed = service.call("ListProfiles").profiles
    assert [(p.app, p.machine, p.unit, p.observations, p.solo_observations) for p in listed] == [
        ("a", "m", "rate", 2, 1),
        ("b", "m", "rate", 1, 1),
        ("a", "n", "rate", 1, 1),
    ]
    assert len(stored(service, batch_id="new", machine="m")) == 2
    assert "filter" in refusal(service, "DeleteObservations")
    assert service.call("DeleteObservations", filter={"before_unix_seconds": 101}).deleted == 1
    assert service.call("DeleteObservations", filter={"app": "b"}).deleted == 1
    assert [app.app for app in service.call("Rank").apps] == ["a"]
    assert service.call("DeleteObservations", all=True).deleted == 2
    assert service.call("IngestObservations", batch_id="new", observations=rows).added == 3


def test_a_retried_batch_counts_once_even_after_a_restart(serve):
    first = serve()
    first.call("IngestObservations", batch_id="one", observations=[row()])
    first.call("IngestObservations", observations=[row(rate=30)])
    first.kill()
    service = serve()
    assert service.call("IngestObservations", batch_id="one", observations=[row()]).duplicate
    assert service.call("IngestObservations", observations=[row(rate=30)]).duplicate
    other = {"batch_id": "one", "observations": [row(rate=11)]}
    assert "batch_id" in refusal(service, "IngestObservations", Code.ALREADY_EXISTS, **other)
    assert best_rate(service) == 20


BAD_ROWS = [
    (row(app=""), "observations[1].app: this field is required"),
    (row(app="x" * 256), "observations[1].app"),
    (row(app=" a"), "observations[1].app"),
    (row(machine="m\n"), "observations[1].machine"),
    (row(rate=-1), "observations[1].rate: '-1' is negative"),
    (row(rate=float("nan")), "observations[1].rate"),
    (row(rate=None), "observations[1].ips"),
    (row(corunners=["b&c"]), "observations[1].corunners"),
    (row(unix_seconds=9_000_000_000), "observations[1].unix_seconds"),
    (row(watts=20), "observations[1].watts"),
    (row(rate=None, ips=5), "observations[1].ips: 'a' is measured in rate on stored row 1"),
    (row(rate=0), "a 0 for cannot run (observations[1])"),
    (row(mhz=2000), "observations[1] gives one"),
]


@pytest.mark.parametrize("earlier_rows", [1, 60_000])
def test_a_bad_row_is_named_and_its_batch_leaves_nothing(serve, earlier_rows):
    service = serve()
    service.call("ReportMachines", machines=[{"machine": "m", "slots": 2, "idle_watts": 100}])
    service.call("IngestObservations", observations=[row()] * earlier_rows)
    for bad, message in BAD_ROWS:
        assert message in refusal(service, "IngestObservations", observations=[row(rate=3), bad])
    assert "observations" in refusal(service, "IngestObservations")
    service.kill()
    assert serve().metric("oppmap_observations") == earlier_rows


def test_a_large_database_brings_repeats_into_use_in_the_background(serve):
    service = serve()
    service.call("ReportMachines", machines=[{"machine": m, "slots": 1} for m in "mn"])
    service.call("IngestObservations", observations=[row()] * 60_000 + [row(machine="n", rate=5)])
    service.call("ReportNodes", nodes=[{"node": m, "machine": m} for m in "mn"])
    ask = {"definition": {"job": "j", "app": "a"}, "dry_run": True}
    assert service.call("Place", **ask).seats[0].node == "m"
    service.call("IngestObservations", observations=[row(machine="n", rate=95)])
    service.wait_for_prices()
    assert service.call("Place", **ask).seats[0].node == "n"
    assert len(stored(service)) == 60_002


def test_a_machine_type_that_contradicts_the_profiles_is_refused(serve):
    service = serve()
    service.call("IngestObservations", observations=[row(watts=50)])
    hungry = {"machine": "m", "slots": 2, "idle_watts": 100}
    assert "stored row 1" in refusal(service, "ReportMachines", machines=[hungry])
    assert "machines[0].slots" in refusal(service, "ReportMachines", machines=[{"machine": "m"}])
    assert not service.call("ReportMachines").machines


def test_new_measurements_outweigh_old_only_if_asked(serve):
    now = int(time.time())
    rows = [row(rate=10, unix_seconds=now - 20 * DAY), row(rate=20, unix_seconds=now)]
    rows.append(row(machine="n", rate=1, unix_seconds=1))
    service = serve("--half-life", 10)
    service.call("IngestObservations", observations=rows)
    assert best_rate(service) == pytest.approx((10 / 4 + 20) / (1 / 4 + 1))
    [ranked] = as_rows("rank", "--db", service.database)
    assert (float(ranked["best_rate"]), float(ranked["worst_rate"])) == (18, 1)
    service.kill()
    assert best_rate(serve()) == 15


def test_no_acknowledged_row_is_lost_to_a_kill(tmp_path):
    tally = ingest_through_kills(tmp_path, 8, random.Random(1))
    assert tally.acknowledged > 0
    assert (tally.lost, tally.doubled, tally.torn) == (0, 0, 0)


def test_a_full_disk_is_an_error_that_loses_nothing(serve):
    service = serve("--load", EXAMPLE)
    limits = resource.prlimit(service.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(service.process.pid, resource.RLIMIT_FSIZE, (200_000, limits[1]))
    large = {"batch_id": "large", "observations": [row()] * 20_000}
    assert "full" in refusal(service, "IngestObservations", Code.RESOURCE_EXHAUSTED, **large)
    assert len(stored(service)) == EXAMPLE_ROWS
    assert service.call("Place", job="nightly").seats

    resource.prlimit(service.process.pid, resource.RLIMIT_FSIZE, limits)
    assert service.call("IngestObservations", **large).added == 20_000
    service.kill()
    assert len(stored(serve())) == EXAMPLE_ROWS + 20_000


def test_a_folder_counts_once_however_often_it_is_loaded(serve, example, tmp_path):
    def count_after_loading(folder):
        service = serve("--load", folder)
        count = len(stored(service))
        service.kill()
        return count

    first = serve("--load", example)
    first.call("IngestObservations", observations=[row()])
    first.kill()
    assert count_after_loading(example) == EXAMPLE_ROWS + 1
    moved = shutil.move(example, tmp_path / "moved")
    assert count_after_loading(moved) == EXAMPLE_ROWS + 1
    with (moved / "profiles.csv").open("a") as table:
        table.write("web,old,2400,,1500,\n")
    assert count_after_loading(f"{moved}/") == EXAMPLE_ROWS + 2


def test_a_bad_folder_is_refused_with_its_line(example, tmp_path):
    with (example / "profiles.csv").open("a") as table:
        table.write("web,odl,2400,,1500,\n")
    options = "--listen=127.0.0.1:0", "--db", tmp_path / "db", "--load", example
    said = run("serve", *options, expect=(FAILED,)).stderr
    assert f"line {EXAMPLE_ROWS + 2}" in said and "did you mean 'old'" in said


@pytest.mark.parametrize("command", ["plan", "rank", "compare"])
def test_commands_read_the_database_while_it_is_served(serve, example, command):
    service = serve()
    service.report(EXAMPLE, "machines", "profiles")
    (example / "profiles.csv").unlink()
    (example / "machines.csv").unlink()
    assert as_rows(command, example, "--db", service.database) == as_rows(command, EXAMPLE)


def test_files_that_are_not_ours_are_left_alone(serve, tmp_path):
    def refused(path):
        before = path.read_bytes()
        said = run("serve", "--listen=127.0.0.1:0", "--db", path, expect=(FAILED,)).stderr
        assert path.read_bytes() == before
        return said

    with closing(sqlite3.connect(tmp_path / "other.db")) as other:
        other.execute("CREATE TABLE notes (text)")
    assert "not an oppmap database" in refused(tmp_path / "other.db")
    assert "not a database" in refused(shutil.copy(EXAMPLE / "profiles.csv", tmp_path / "text"))
    service = serve()
    assert "another oppmap" in refused(service.database)
    service.kill()
    with closing(sqlite3.connect(service.database)) as ours:
        ours.execute("PRAGMA user_version = 2")
    assert "schema version 2" in refused(service.database)
    assert "No such file" in run("rank", "--db", tmp_path / "none", expect=(FAILED,)).stderr


def test_a_database_of_schema_version_1_opens_whole(serve, tmp_path):
    with closing(sqlite3.connect(tmp_path / "profiles.db")) as database:
        database.executescript((ROOT / "tests" / "data" / "schema-1.sql").read_text())
    service = serve()
    rows = rows_of("Observation", EXAMPLE / "profiles.csv")[:6]
    rows = [sent | {"unix_seconds": 1_700_000_000} for sent in rows]
    assert stored(service) == [service.messages.Observation(**sent) for sent in rows]
    assert service.call("IngestObservations", batch_id="first", observations=rows).duplicate
    assert service.call("ReportMachines").machines == ["old", "new"]


def test_no_batch_is_stored_that_would_keep_the_service_from_starting(serve):
    service = serve()
    service.call("ReportMachines", machines=[{"machine": "m", "slots": 2}])
    solos = [row(app=f"a{i}") for i in range(16_000)]
    service.call("IngestObservations", observations=solos * 4)
    pairs = [solo | {"corunners": ["a0"]} for solo in solos]
    assert "more pairs than the limit" in refusal(service, "IngestObservations", observations=pairs)
