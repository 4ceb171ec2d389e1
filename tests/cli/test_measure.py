"""Measuring small shell commands, which print their rates where a test needs exact values."""

import csv
import os
import pty
import resource
import signal
import subprocess
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import pytest
from importing import rows_in

from support.program import DONE, FAILED, PROGRAM, USAGE, as_rows, run

CPUS = sorted(os.sched_getaffinity(0))
PAIRS = ["--cpus", CPUS[0], "--corunner-cpus", CPUS[-1], "--lead=0"]
ONCE = ["--max-runs=1", "--warm-ups=0"]
RATE = r"rate (\S+)"
# A child, and a grandchild that leaves its session, ignores signals and loses its parent.
FAMILY = (
    "sleep 60 & echo $! >>pids; "
    "(setsid sh -c 'trap \"\" TERM HUP INT; echo $$ >>pids; touch ready$0; exec sleep 60' $$ &); "
    "until [ -e ready$$ ]; do sleep 0.01; done; echo $$ >>pids"
)


class Bench:
    def __init__(self, folder):
        self.folder = folder
        self.command = ["measure", folder / "commands.csv", "--machine=m"]
        self.output = folder / "profiles.csv"

    def write(self, shell="yes", pattern="", **commands):
        with self.command[1].open("w") as table:
            rows = [[app, command, shell, pattern] for app, command in commands.items()]
            csv.writer(table).writerows([["app", "command", "shell", "rate_pattern"], *rows])

    def run(self, *options, expect=DONE):
        return run(*self.command, *options, expect=(expect,)).stderr

    def start(self, *options, stderr=subprocess.PIPE):
        command = [PROGRAM, *map(str, [*self.command, *options])]
        return subprocess.Popen(command, stderr=stderr, text=True, start_new_session=True)

    def rows(self):
        return rows_in(self.output.read_text())

    def cells(self):
        return Counter((row["app"], row.get("corunners")) for row in self.rows())

    def lines(self, name):
        path = self.folder / name
        return path.read_text().splitlines() if path.exists() else []

    def survivors(self):
        return [pid for pid in self.lines("pids") if is_running(pid)]


def is_running(pid):
    with suppress(FileNotFoundError, ProcessLookupError):
        return ") Z " not in Path(f"/proc/{pid}/stat").read_text()
    return False


def wait_until(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path)


def test_every_solo_and_pair_is_timed_and_can_be_ranked(bench):
    bench.write(shell="no", a="sleep 0.05", b="true")
    bench.run(*PAIRS, "--max-runs=2", "--unit=seconds")
    assert bench.cells() == {(app, other): 2 for app in "ab" for other in (None, "a", "b")}
    assert all(0.05 <= float(row["seconds"]) < 5 for row in bench.rows() if row["app"] == "a")
    assert len(as_rows("rank", bench.folder)) == 2


def test_runs_repeat_until_the_spread_is_small(bench):
    def printing(name, rates):
        return f"echo >>{name}; set -- {rates}; shift $(wc -l <{name}); echo rate 1; echo rate $1"

    bench.write(
        pattern=RATE,
        steady=printing("a", "0 999 50 50 50"),
        settling=printing("b", "0 999 95 105 100 100 100 100"),
        noisy=printing("c", "0 999 1 9 1 9 1 9"),
    )
    said = bench.run("--solo", "--max-runs=6", "--spread=1.7%")
    assert bench.cells() == {("steady", None): 3, ("settling", None): 5, ("noisy", None): 6}
    assert [row["rate"] for row in bench.rows()[:4]] == ["50", "95", "1", "50"]
    assert "2 of 3 settled, 1 noisy" in said and "'noisy' alone" in said


@pytest.mark.parametrize("kind", ["output", "db", "server"])
def test_it_resumes(bench, serve, kind):
    where = [f"--{kind}", serve().address if kind == "server" else bench.folder / "kept", *PAIRS]
    bench.write(pattern=RATE, a="echo rate 5")
    assert "runs: 2 added" in bench.run(*where, "--max-runs=1", "--mhz=2000")
    assert "runs: 4 added" in bench.run(*where, "--max-runs=3", "--mhz=2000")
    assert "runs: 2 added" in bench.run(*where, "--max-runs=1", "--mhz=1000")
    assert "give --mhz" in bench.run(*where, expect=FAILED)
    bench.write(pattern=RATE, a="exit 1")
    assert "runs: 0 added" in bench.run(*where, "--max-runs=3", "--mhz=2000")
    bench.write(a="true")
    assert "one app keeps one unit" in bench.run(*where, "--mhz=2000", expect=FAILED)


def test_earlier_rows_are_kept_and_respected(bench):
    bench.write(a="true", b="exit 1")
    bench.output.write_text("app,machine,seconds\nb,m,0\n")
    assert "import profiles" in bench.run(*PAIRS, expect=FAILED)
    table = run("import", "profiles", bench.output).stdout
    bench.output.write_text(table + "a,m,,,,,0.3")
    assert "cut short" in bench.run(*PAIRS, expect=FAILED)
    bench.output.write_text(table)
    bench.run(*PAIRS, *ONCE)
    assert bench.cells() == {("b", None): 1, ("a", None): 1, ("a", "a"): 1}


@pytest.mark.skipif(len(CPUS) < 2, reason="this needs two CPUs")
def test_the_two_of_a_pair_are_pinned_apart(bench):
    bench.write(a="grep Cpus_allowed_list /proc/self/status | cut -f2 >>cpus")
    bench.run(*ONCE, "--lead=0.3")
    assert len(set(bench.lines("cpus"))) == 2 and all(map(str.isdigit, bench.lines("cpus")))
    assert "no CPU is left" in bench.run("--cpus", ",".join(map(str, CPUS)), expect=USAGE)


def test_a_short_corunner_runs_throughout(bench):
    bench.write(
        pattern=RATE,
        short="echo >>ticks; echo rate 1",
        long="sleep 0.2; n=$(wc -l <ticks); sleep 0.3; echo rate $(($(wc -l <ticks) - n + 1))",
    )
    bench.run(*PAIRS, *ONCE)
    late = {row.get("corunners"): int(row["rate"]) for row in bench.rows() if row["app"] == "long"}
    assert late[None] == 1 and late["short"] > 3


def test_text_reaches_no_shell_unless_asked(bench):
    bench.write(shell="", **{"=a": "touch 'x; touch y' \"$(touch z)\""})
    bench.run("--solo", *ONCE)
    assert {"x; touch y", "$(touch z)"} < {path.name for path in bench.folder.iterdir()}
    assert bench.rows()[0]["app"] == "'=a"
    bench.write(shell="", a="gzip <x")
    assert "line 2, column 2 (command): '<' needs a shell" in bench.run(expect=FAILED)


def test_failures_are_told_and_the_rest_is_measured(bench):
    bench.write(
        pattern=RATE,
        good="head -c 5000000 /dev/urandom; echo; cat; echo rate 1",
        bad="echo oh no >&2; exit 3",
        killed="kill -9 $$",
        mute="true",
        zero="echo rate 0",
    )
    said = bench.run(*PAIRS, *ONCE, expect=FAILED)
    assert "line 3: 'bad', alone, exited with status 3: oh no" in said
    assert "signal 9" in said and "printed nothing" in said and "printed '0'" in said
    assert bench.cells() == {("good", None): 1, ("good", "good"): 1}
    bench.write(shell="no", absent="no-such-program")
    assert "could not be started" in bench.run("--solo", expect=FAILED)


def test_a_run_is_dropped_if_its_corunner_fails(bench):
    bench.write(a="[ ! -e ran ] || mkdir lock || exit 4; [ -e ran ] && sleep 60; touch ran")
    assert "'a', beside 'a', exited with status 4" in bench.run(*PAIRS, *ONCE, expect=FAILED)
    assert bench.cells() == {("a", None): 1}


def test_nothing_outlives_a_run_or_its_timeout(bench):
    bench.write(leaves=FAMILY, hangs=f"{FAMILY}; wait")
    assert "'hangs', alone, did not end" in bench.run("--solo", *ONCE, "--timeout=2", expect=FAILED)
    assert len(bench.lines("pids")) == 6 and not bench.survivors()
    assert bench.cells() == {("leaves", None): 1}


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_nothing_outlives_oppmap(bench, how):
    bench.write(a=f"if [ -e ran ]; then {FAMILY}; wait; fi; touch ran")
    with bench.start(*PAIRS, *ONCE) as process:
        try:
            wait_until(lambda: len(bench.survivors()) == 6)
            assert "another oppmap is writing" in bench.run(*PAIRS, expect=FAILED)
        finally:
            os.killpg(process.pid, how)
        said = process.communicate(timeout=20)[1]
    assert not bench.survivors()
    assert bench.cells() == {("a", None): 1}
    if how in (signal.SIGINT, signal.SIGTERM):
        assert process.returncode == FAILED and "interrupted" in said


def test_watts_come_from_the_packages_across_a_wrap(bench):
    zones = {
        "intel-rapl:0": ("package-0", 990, 30),
        "intel-rapl:1": ("package-1", 100, 160),
        "intel-rapl:0:0": ("core", 0, 500),
        "intel-rapl:2": ("psys", 0, 500),
        "intel-rapl-mmio:0": ("package-0", 990, 30),
    }
    steps = []
    for zone, (name, before, after) in zones.items():
        folder = bench.folder / "sys" / "class" / "powercap" / zone
        folder.mkdir(parents=True)
        files = {"name": name, "max_energy_range_uj": 10**9, "energy_uj": before * 10**6}
        for file, text in (files | {"next": after * 10**6}).items():
            (folder / file).write_text(f"{text}\n")
        steps.append(f"mv {folder}/next {folder}/energy_uj")
    bench.write(a="; ".join(steps), still="true")
    options = ["--solo", *ONCE, "--unit=seconds", "--sysfs", bench.folder / "sys"]
    assert "watts from RAPL" in bench.run(*options)
    moved, still = bench.rows()
    assert float(moved["package_watts"]) * float(moved["seconds"]) == pytest.approx(100, rel=1e-3)
    assert "package_watts" not in still

    (bench.folder / "sys/class/powercap/intel-rapl:1/energy_uj").unlink()
    assert "cannot read RAPL" in bench.run(*options)


def test_progress_shows_only_on_a_terminal(bench):
    bench.write(a="true")
    assert "\r" not in bench.run("--solo", *ONCE)
    ours, theirs = pty.openpty()
    assert bench.start("--solo", "--max-runs=3", stderr=theirs).wait() == DONE
    shown = ""
    while "settled" not in shown:
        shown += os.read(ours, 4096).decode()
    os.close(ours)
    os.close(theirs)
    assert "[##########..........] 1/2" in shown


@pytest.mark.parametrize(
    ("table", "options", "status", "said"),
    [
        ("app,command\na,true\na,true\n", [], FAILED, "duplicate app"),
        ("app,command\na&b,true\n", [], FAILED, "'&'"),
        ("app,command\na,echo 'x\n", [], FAILED, "line 2, column 2"),
        ("app,command,rate_pattern\na,true,\\d+\n", [], FAILED, "one group"),
        ("app,command\n" + "".join(f"a{i},true\n" for i in range(1001)), [], FAILED, "limit"),
        ("app,command\na,true\n", ["--cpus=0-99999999999"], USAGE, "may not use"),
        ("app,command\na,true\n", ["--cpus=x"], USAGE, "not a list"),
        ("app,command\na,true\n", ["--spread=2"], USAGE, "--spread"),
    ],
    ids=range(8),
)
def test_bad_input_is_refused_before_anything_is_written(bench, table, options, status, said):
    bench.command[1].write_text(table)
    assert said in bench.run(*options, expect=status)
    assert not bench.output.exists()


def test_only_the_listed_cells(bench):
    bench.write(a="true", b="true", c="exit 1")
    wanted = bench.folder / "wanted.csv"
    wanted.write_text("app,machine,corunners\na,m,b\nb,,\na,other,\na,m,b&b\nx,m,\n")
    assert "passed over: 3" in bench.run(*PAIRS, "--max-runs=1", "--only", wanted)
    assert bench.cells() == {("a", "b"): 1, ("b", "a"): 1, ("b", None): 1}
    assert "no row is" in bench.run(*PAIRS, "--only", bench.output, "--machine=n", expect=FAILED)


def test_a_killed_keeper_leaves_nothing_in_its_group(bench):
    bench.write(a="sleep 60 & echo $! >>pids; echo $$ >>pids; kill -9 $PPID; wait")
    assert "lost the process" in bench.run("--solo", *ONCE, expect=FAILED)
    assert len(bench.lines("pids")) == 2
    wait_until(lambda: not bench.survivors())


def test_a_full_disk_leaves_whole_rows(bench):
    bench.write(pattern=RATE, a="echo rate 5")
    result = subprocess.run(
        [PROGRAM, *bench.command, "--solo"],
        capture_output=True,
        restore_signals=False,  # so that SIGXFSZ stays ignored, and the write fails
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (110, 110)),
    )
    assert result.returncode == FAILED and b"profiles.csv: File too large" in result.stderr
    assert "runs: 2 added" in bench.run("--solo")


@pytest.mark.parametrize(
    ("pattern", "printed"),
    [
        *[(r"([0-9.]+) ops", n) for n in ("12,345.6", "1.2e+06", "1e6", "-5", "12 345", "1'234")],
        *[(r"rate (\d+)", n) for n in ("12.5", "12,345", "1e6", "12 345", "12k")],
        (r".*(\d+) ops", "125"),
        (r"(\d+) ops", ".5"),
    ],
)
def test_a_part_of_a_number_is_no_rate(bench, pattern, printed):
    bench.write(pattern=pattern, a=f'echo "rate {printed} ops"')
    assert "only the part" in bench.run("--solo", *ONCE, expect=FAILED)
    assert not bench.rows()


@pytest.mark.parametrize(
    ("pattern", "printed", "rate"),
    [
        (r"(\S+) ops", "12,345.6 ops", 12345.6),
        (r"(\S+) ops", "1.2e+06 ops", 1.2e6),
        (r"\d (\d+) ops", "worker 1 345 ops", 345),
        (r"(\d+), ", "done...25, or so", 25),
    ],
)
def test_a_whole_number_is_a_rate(bench, pattern, printed, rate):
    bench.write(pattern=pattern, a=f"echo {printed}")
    bench.run("--solo", *ONCE)
    assert float(bench.rows()[0]["rate"]) == rate


@pytest.mark.parametrize("command", ["cat <absent | sort", "false; true"])
def test_any_failed_command_fails_a_shells_run(bench, command):
    bench.write(a=command, b="{ yes || true; } | head")
    assert "exited with status 1" in bench.run("--solo", *ONCE, expect=FAILED)
    assert bench.cells() == {("b", None): 1}


def test_printed_runs_do_not_promise_to_resume(bench):
    bench.write(a="echo $$ >>pids; sleep 60")
    with bench.start("--solo", "--output=-") as process:
        wait_until(bench.survivors)
        process.send_signal(signal.SIGINT)
        assert "starts afresh" in process.communicate(timeout=20)[1]
