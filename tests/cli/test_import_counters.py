"""Importing perf's and turbostat's output."""

import json
import shutil
import subprocess

import pytest
from importing import Importer, rows_in
from pytest import approx

from support.program import run


@pytest.fixture
def perf(tmp_path):
    return Importer(tmp_path, "perf", "--app=a", "--machine=m")


@pytest.fixture
def turbostat(tmp_path):
    return Importer(tmp_path, "turbostat", "--app=a", "--machine=m")


def report(*lines, elapsed="2.000000000", subject="'./work -n 1'"):
    body = "".join(f"    {line}\n" for line in lines)
    return f" Performance counter stats for {subject}:\n\n{body}\n {elapsed} seconds time elapsed\n"


DURATION = "2000000000,ns,duration_time,2000000000,100.00,,\n"


def counter(count, event="instructions", running=2_000_000_000, share="100.00"):
    return f"{count},,{event},{running},{share},,\n"


def as_json(count, event, **more):
    fields = {"counter-value": f"{count:.6f}", "event": event, "pcnt-running": 100.0}
    return json.dumps(more | fields) + "\n"


@pytest.mark.parametrize(
    ("count", "joules", "elapsed"),
    [
        ("2,909", "1,200.50", "2.000000000"),
        ("2.909", "1.200,50", "2,000000000"),
        ("2 909", "1 200,50", "2,000 +- 0,012"),
        ("2\u202f909", "1\u202f200,50", "2,000000000"),
        ("2'909", "1'200.50", "2.000 +- 0.012"),
        ("2909", "1200.50", "2.000000000"),
    ],
)
def test_text_reads_alike_in_every_locale(perf, count, joules, elapsed):
    text = report(
        f"{count}   instructions:u  #  1,89  insn per cycle  ( +-  0,10% )  (62,50%)",
        "77  branch-instructions",
        "5   cycles   # 0.3 instructions per cycle",
        f"{joules} Joules power/energy-pkg/",
        "99.00 Joules power/energy-cores/",
        elapsed=elapsed,
    )
    assert perf(text) == [{"app": "a", "machine": "m", "ips": "1454.5", "package_watts": "600.25"}]


def test_runs_are_named_by_their_commands(tmp_path, perf):
    text = report("10 instructions") + report("30 instructions", subject="'=b, c' (3 runs)")
    nameless = Importer(tmp_path, "perf", "--machine=m", "--mhz=2400", "--corunners=x & -y")
    rows = nameless(text)
    assert [(row["app"], row["ips"]) for row in rows] == [("./work -n 1", "5"), ("'=b, c", "15")]
    assert (rows[0]["mhz"], rows[0]["corunners"]) == ("2400", "x&'-y")
    assert "give --app" in nameless.refusal(counter(1) + DURATION)
    perf(text)
    assert "both count as 'a'" in perf.said


@pytest.mark.parametrize("delimiter", [*",;|\t ", ", "])
def test_runs_that_were_appended_are_told_apart(perf, delimiter):
    text = counter(10) + DURATION + counter(30) + DURATION + "# started on Monday\n\n"
    text += DURATION + "50,,instructions,0.31%,2000000000,100.00,,\n"
    assert perf.numbers(text.replace(",", delimiter), "ips") == [5, 15, 25]


def test_a_counters_own_time_is_not_the_elapsed_time(perf):
    assert "-e instructions,duration_time" in perf.refusal(counter(10))
    assert perf.numbers(counter(10), "ips", "--seconds=5") == [2]
    clock = "8000.00,msec,task-clock,8000000000,100.00,{},CPUs utilized\n"
    assert perf.numbers(clock.format("4.000") + counter(10), "ips") == [5]
    assert "no elapsed time" in perf.refusal(clock.format("0.004") + counter(10))


def test_energy_is_not_divided_by_its_time_summed_over_sockets(perf):
    energy = "300.00,Joules,power/energy-pkg/,4000000000,100.00,,\n"
    others = energy.replace("pkg", "ram") + energy.replace("pkg", "psys")
    assert perf.numbers(counter(10) + energy + others + DURATION, "package_watts") == [150]
    lines = (counter(10), energy, DURATION)
    sockets = "".join(f"S{socket},1,{line}" for line in lines for socket in (0, 1))
    assert [(row["ips"], row["package_watts"]) for row in perf(sockets)] == [("10", "300")]


def test_a_decimal_comma_is_refused_only_between_commas(perf):
    said = perf.refusal("10,,instructions,2000000000,100,00,1,89,insn per cycle\n")
    assert "line 1" in said and "LC_ALL=C perf stat" in said
    text = "10;;instructions;1;62,50;;\n30,50;Joules;power/energy-pkg/;1;100,00;;\n"
    assert perf.numbers(text, "package_watts", "--seconds=2") == [15.25]
    broken = '{"counter-value" : "10,000000", "event" : "instructions", "pcnt-running" : 100,00}\n'
    assert "LC_ALL=C perf stat" in perf.refusal(broken)


def test_a_hybrid_cpus_scaled_counts_are_weighed_and_not_added(perf):
    core, atom = "cpu_core/instructions/u", "cpu_atom/instructions/u"
    assert perf.numbers(report(f"8,000 {core} (75.00%)", f"4,000 {atom} (25.00%)"), "ips") == [3500]
    multiplexed = counter(8000, core, 600, "30.00") + counter(4000, atom, 200, "10.00")
    assert perf.numbers(multiplexed + DURATION, "ips") == [3500]
    one_type = counter(8000, core) + counter("<not counted>", atom, 0, "0.00")
    assert perf.numbers(one_type + DURATION, "ips") == [4000]


def test_a_hybrid_cpus_counts_of_whole_cpus_add_up(perf):
    core, atom = "cpu_core/instructions/", "cpu_atom/instructions/"
    text = report(f"8,000 {core} (57.00%)", f"4,000 {atom} (35.00%)", subject="'system wide'")
    assert perf.numbers(text, "ips") == [6000]
    assert perf.numbers(counter(8000, core) + counter(4000, atom) + DURATION, "ips") == [6000]
    unlike = counter(8000, core, 1600, "50.00") + counter(4000, atom, 800, "50.00")
    assert perf.numbers(unlike + DURATION, "ips") == [6000]


def test_multiplexed_counts_are_scaled_already(perf):
    assert perf.numbers(counter(10, share="2.00") + DURATION, "ips") == [5]
    assert "only 2%" in perf.said
    lost = counter("<not counted>", running=0, share="0.00") + DURATION
    assert perf.numbers(lost + counter(10) + DURATION, "ips") == [5]
    assert "line 1: the run has no count" in perf.said and "1 imported, 1 rejected" in perf.said


def test_privilege_levels_count_once(perf):
    parts = counter(8, "instructions:u") + counter(2, "instructions:k") + DURATION
    assert perf.numbers(parts, "ips") == perf.numbers(counter(10) + parts, "ips") == [5]


def test_a_machine_with_no_counters_gives_run_times(perf):
    text = report("<not supported>  instructions")
    assert "--unit seconds" in perf.refusal(text)
    assert perf.numbers(text, "seconds", "--unit=seconds") == [2]


def test_intervals_make_one_row_weighed_by_their_lengths(perf):
    counts = {1: 100, 2: 100, 2.5: 300}
    fields = "".join(f"  {stamp:.9f},{counter(count)}" for stamp, count in counts.items())
    text = "".join(f"  {stamp:.9f}  {count}  instructions\n" for stamp, count in counts.items())
    objects = "".join(as_json(n, "instructions", interval=stamp) for stamp, n in counts.items())
    for form in (fields, text, objects, f"{fields}  summary,{counter(500)}"):
        assert perf.numbers(form, "ips") == [200]
        assert "0 rejected" in perf.said
    assert perf.numbers(fields + fields, "ips") == [200, 200]
    other_run = as_json(1000, "instructions") + as_json(2.5e9, "duration_time")
    assert perf.numbers(objects + other_run, "ips") == [200, 400]


def test_intervals_that_slept_count_and_those_that_were_not_seen_do_not(perf):
    def run_with(middle):
        return f"1.000000000,{counter(90)}2.000000000,{middle}3.000000000,{counter(90)}"

    assert perf.numbers(run_with(counter("<not counted>", running=0)), "ips") == [60]
    assert perf.numbers(run_with(counter("<not counted>", running=0, share="0.00")), "ips") == [90]
    assert "line 2: this interval" in perf.said
    tail = "".join(f"{stamp}.000000000,{counter(90)}" for stamp in (50, 51, 52))
    assert perf.numbers(tail, "ips") == [90]


def test_a_damaged_run_is_left_out_and_located(perf):
    text = report("1,2x4 instructions") + report("10 instructions") + report("10 instructions")
    assert perf.numbers(text[: text.rindex(" 2.0")], "ips") == [5]
    assert "line 3: this counter" in perf.said and "line 11: the run has no elapsed" in perf.said
    assert "nothing was imported" in perf.refusal(text, "--strict")
    assert "standard error" in perf.refusal("hello\n")


@pytest.mark.parametrize("form", ["", "-r2", "-x,", "-x; -r2", "-j", "-I20", "-j -I20 --summary"])
def test_the_installed_perfs_own_output(perf, form):
    """Page faults stand in for instructions, which need hardware."""
    command = ["perf", "stat", *form.split(), "-e", "page-faults,duration_time", "sleep", "0.1"]
    result = shutil.which("perf") and subprocess.run(command, capture_output=True, text=True)
    if not result or result.returncode != 0:
        pytest.skip("perf is absent, or may not count here")
    text = result.stderr.replace("page-faults", "instructions")
    [seconds] = perf.numbers(text, "seconds", "--unit=seconds")
    [ips] = perf.numbers(text, "ips")
    assert 0.09 < seconds < 10 and 10 < ips * seconds < 10_000


TABLE = """\
Package\tCore\tCPU\tAvg_MHz\tBusy%\tBzy_MHz\tIPC\tIRQ\tCoreTmp\tPkgWatt\tRAMWatt
-\t-\t-\t1000\t50.00\t2000\t1.75\t10\t50\t70.00\t9.00
0\t0\t0\t2000\t99.00\t2000\t2.00\t1\t50\t40.00\t5.00
0\t0\t2\t1000\t50.00\t2000\t1.00\t2
1\t0\t1\t1000\t50.00\t2000\t2.00\t3\t45\t30.00\t4.00
1\t0\t3\t0\t0.00\t2000\t-nan\t4
"""
INTERVAL = {"app": "a", "machine": "m", "mhz": "2000", "ips": "7000000000", "package_watts": "70"}


def test_turbostats_summary_totals_the_packages_already(turbostat):
    preamble = "turbostat version 2022.10.04\ncpu0: MSR_PKG_POWER_INFO: PkgWatt\n8 * 100.0 = 800\n"
    assert turbostat(preamble + TABLE + TABLE.replace("\t", "   ")) == [INTERVAL, INTERVAL]
    assert turbostat(TABLE, "--mhz=2100") == [INTERVAL | {"mhz": "2100"}]
    assert "mhz" not in turbostat(TABLE, "--mhz=0")[0]


def test_turbostat_needs_every_cpu_or_their_number(turbostat):
    some = "".join(TABLE.splitlines(keepends=True)[:-1])
    summaries = "Avg_MHz\tBzy_MHz\tIPC\tPkgWatt\n" + "1000\t2000\t1.75\t70.00\n" * 2
    assert "--cpus" in turbostat.refusal(some)
    assert "--cpus" in turbostat.refusal(summaries)
    assert turbostat(some, "--cpus=4") == [INTERVAL]
    assert turbostat(summaries, "--cpus=4") == [INTERVAL, INTERVAL]
    assert "no CPU column" in turbostat.refusal(summaries + "900\t2000\t1.00\n", "--cpus=4")


def test_turbostats_run_of_a_command(turbostat):
    text = "3.500000 sec\n" + TABLE.replace("PkgWatt", "Pkg_J").replace("IPC", "SMI")
    assert "--unit seconds" in turbostat.refusal(text)
    [row] = turbostat(text, "--unit=seconds")
    assert (row["seconds"], row["package_watts"]) == ("3.5", "20")
    assert "package_watts" not in turbostat(TABLE.replace("PkgWatt", "Pkg_J"))[0]
    assert "--Joules" in turbostat.said


def test_a_damaged_interval_is_left_out_and_located(turbostat):
    assert turbostat(TABLE + TABLE.replace("1.00\t2", "x\t2")) == [INTERVAL]
    assert "line 10" in turbostat.said and "1 imported, 1 rejected" in turbostat.said


@pytest.mark.parametrize(
    ("kind", "name", "column", "count", "first"),
    [
        ("perf", "perf-french-locale", "ips", 8, 298102398985 / 99.474195638),
        ("perf", "perf-three-runs", "ips", 3, 374205673499 / 60.24869021),
        ("turbostat", "turbostat-intel", "package_watts", 1, 87.38),
        ("turbostat", "turbostat-amd", "package_watts", 2, 24.55),
        ("sacct", "sacct-energy", "watts", 1, 4.58e6 / 8388),
    ],
)
def test_published_output(real_data, kind, name, column, count, first):
    path = real_data / "tool-output" / f"{name}.txt"
    rows = rows_in(run("import", kind, path, "--app=a", "--machine=m", "--strict").stdout)
    assert (len(rows), float(rows[0][column])) == (count, approx(first))


def test_unused_seconds_get_a_warning(perf):
    assert perf.numbers(DURATION + counter(10), "ips", "--seconds=5") == [5]
    assert "--seconds is not used" in perf.said
    perf(counter(10), "--seconds=5")
    assert "--seconds" not in perf.said


def test_a_count_of_cpus_must_agree_with_the_rows(turbostat):
    assert "rows for 4 CPUs" in turbostat.refusal(TABLE, "--cpus=2")
    whole = "CPU\tAvg_MHz\tIPC\tIRQ\n-\t1000\t1.00\t5\n0\t1000\t1.00\t2\n1\t1000\t1.00\t3\n"
    assert "rows for 2 CPUs" in turbostat.refusal(whole, "--cpus=8")
