"""Importing Slurm's and Kubernetes' nodes."""

import json

import pytest
from importing import Importer, rows_in

from support.program import as_json, run


@pytest.fixture
def slurm(tmp_path):
    return Importer(tmp_path, "slurm")


@pytest.fixture
def kubernetes(tmp_path):
    return Importer(tmp_path, "kubernetes")


def by_node(rows, column):
    return {row["node"]: row.get(column) for row in rows}


def sizes(rows):
    return {row["machine"]: (row["slots"], row.get("memory_gb")) for row in rows}


def shown(name, state="IDLE", features="(null)", gres="(null)"):
    return f"""\
NodeName={name} Arch=x86_64 CoresPerSocket=4
   CPUAlloc=0 CPUEfctv=6 CPUTot=8 CPULoad=0.01
   AvailableFeatures={features}
   ActiveFeatures={features}
   Gres={gres}
   OS=Linux 6.1.0 #1 SMP
   RealMemory=17408 AllocMem=0 Sockets=1 Boards=1
   MemSpecLimit=1024
   State={state} ThreadsPerCore=2
   Reason=was State=DOWN Partitions=x [root@2024-01-01T00:00:00]

"""


def test_like_nodes_fold_and_keep_their_padding(slurm):
    text = "".join(map(shown, ["r1-10", "n3", "n01", "r1-09", "n10", "n9"]))
    row = {"node": "n[3,9,01,10],r1-[09-10]", "machine": "6cpu-16gb", "state": "up"}
    assert slurm(text) == slurm(text.replace("\n   ", "\u00a0")) == [row]
    assert sizes(slurm(text, "--table=machines")) == {"6cpu-16gb": ("6", "16")}


@pytest.mark.parametrize(
    ("states", "wanted"),
    [
        ("MIXED+DYNAMIC_NORM ALLOCATED+COMPLETING IDLE+CLOUD+POWERED_DOWN IDLE~ IDLE+NEW", "up"),
        ("MIXED+DRAIN IDLE+MAINTENANCE+RESERVED IDLE+FAIL IDLE$", "drain"),
        ("DOWN+DRAIN IDLE* IDLE+NOT_RESPONDING FUTURE", "down"),
    ],
)
def test_slurms_states(slurm, states, wanted):
    text = "".join(shown(f"n{i}", state) for i, state in enumerate(states.split()))
    assert [row["state"] for row in slurm(text, "--strict")] == [wanted]


def test_features_give_labels_types_and_racks(slurm):
    text = shown("a", features="rome,rack7,x|y") + shown("b", gres="gpu:a100:4(S:0,1),mps:0")
    rows = slurm(text, "--machine-labels=milan,rome", "--rack-labels=rack*")
    assert by_node(rows, "machine") == {"a": "rome", "b": "6cpu-16gb-4xa100"}
    assert by_node(rows, "labels") == {"a": "rack7&rome", "b": "gpu&gpu:a100"}
    assert by_node(rows, "rack") == {"a": "rack7", "b": None}
    assert "'x|y'" in slurm.said
    assert by_node(slurm(text, "--machine=m", "--labels="), "machine") == {"a,b": "m"}


def test_bad_nodes_are_located(slurm):
    text = shown("a") + shown("a") + shown("b", "ODD") + shown("c")[:120]
    assert list(by_node(slurm(text), "state")) == ["a"]
    for said in ("12: node 'a' came before", "23: node 'b': 'ODD'", "34: node 'c' is cut short"):
        assert f"line {said}" in slurm.said


CONFIGURATION = """\
ClusterName=test  # NodeName=no CPUTot=1
NodeName=bare
nodename=default Sockets=2 CoresPerSocket=4 ThreadsPerCore=2 RealMemory=2048
NodeName=n[08-11] \\
    Feature="ssd,ib"
NodeName=DEFAULT RealMemory = 4096 State=DRAIN
Include more.conf
  PartitionName=all Nodes=ALL State=UP
DownNodes=n10 Reason="it is State=IDLE"
"""


def test_defaults_add_up_and_apply_to_later_lines(tmp_path, slurm):
    assert "line 7: the included file" in slurm.refusal(CONFIGURATION)
    (tmp_path / "more.conf").write_text("NodeName=big CoreSpecCount=1\nNodeName=few Procs=8\n")
    assert [tuple(row.values()) for row in slurm(CONFIGURATION, "--strict")] == [
        ("bare", "1cpu", "up"),
        ("n[08-09,11]", "16cpu-2gb", "up", "ib&ssd"),
        ("n10", "16cpu-2gb", "down", "ib&ssd"),
        ("big", "14cpu-4gb", "drain"),
        ("few", "8cpu-4gb", "drain"),
    ]
    assert sizes(slurm(CONFIGURATION, "--machine=m", "--table=machines")) == {"m": ("1", "2")}
    assert "differ in size" in slurm.said


def test_limits_are_refused_at_once(slurm):
    assert "limit of 5000000" in slurm.refusal("NodeName=n[1-99999999999]\n")
    assert "10 levels" in slurm.refusal("Include sample.txt\nInclude sample.txt\n")
    assert "scontrol show nodes" in slurm.refusal("PARTITION AVAIL\n")


def test_imported_nodes_can_be_planned_on(tmp_path, slurm):
    slurm("NodeName=r[1-3]n[1-5000] CPUs=2 Features=ssd\nNodeName=x CPUs=2\n", "--machine=m")
    for table in ("nodes", "machines"):
        text = run(*slurm.command, "--machine=m", f"--table={table}").stdout
        (tmp_path / f"{table}.csv").write_text(text)
    (tmp_path / "profiles.csv").write_text("app,machine,rate\na,m,1\n")
    (tmp_path / "jobs.csv").write_text("job,app,tasks,requires\nj,a,30005,ssd\n")
    assert as_json("plan", tmp_path)["summary"]["unplaced"] == 5


def node(name, cpu="3920m", ready="True", labels=None, **spec):
    usual = {"kubernetes.io/hostname": name, "node.kubernetes.io/instance-type": "m5"}
    return {
        "metadata": {"name": name, "labels": usual if labels is None else labels},
        "spec": spec,
        "status": {
            "capacity": {"cpu": "64", "memory": "64Gi"},
            "allocatable": {"cpu": cpu, "memory": "8388608Ki", "pods": "110"},
            "conditions": [{"type": "Ready", "status": ready}],
        },
    }


def listing(*nodes):
    return json.dumps({"kind": "List", "items": nodes}, indent=2)


def test_cordons_taints_and_readiness(kubernetes):
    text = listing(
        node("a1"),
        node("a2"),
        node("b", unschedulable=True),
        node("c", ready="Unknown"),
        node("d", taints=[{"key": "gpu", "effect": "NoSchedule"}]),
        node("e", taints=[{"key": "spot", "effect": "PreferNoSchedule"}]),
    )
    states = {"a[1-2]": "up", "b": "drain", "c": "down", "d": "drain", "e": "up"}
    assert by_node(kubernetes(text), "state") == states
    rows = kubernetes(text, "--tolerate=x,gpu")
    assert by_node(rows, "state") == states | {"d": "up"}
    assert by_node(rows, "labels")["d"] == "node.kubernetes.io/instance-type=m5&taint:gpu"
    assert sizes(kubernetes(text, "--table=machines")) == {"m5": ("3", "8")}


def test_labels_name_types_and_racks(kubernetes):
    one = node("a", labels={"cpu": "=rome", "zone": "z1", "role/worker": ""})
    one["status"]["allocatable"] |= {"nvidia.com/gpu": "2", "x.io/fpga": "0", "memory": "2e9"}
    options = ["--machine-labels=cpu", "--rack-labels=zone", "--labels=*/*"]
    row = ("a", "'=rome", "up", "nvidia.com/gpu&role/worker", "z1")
    assert [tuple(row.values()) for row in kubernetes(json.dumps(one), *options)] == [row]
    assert sizes(kubernetes(listing(one), "--table=machines")) == {"3cpu-2gb-2xgpu": ("3", "1.862")}


def test_bad_items_are_located(kubernetes):
    text = listing(node("a"), node("b", cpu="lots"), node("c", cpu="940m"), {"kind": "Pod"}, 7)
    assert len(kubernetes(text)) == 1
    for said in ("items[1] ('b')", "node 'c' has 0 whole", "items[3]", "items[4]", "4 rejected"):
        assert said in kubernetes.said
    said = kubernetes.refusal("\napiVersion: v1\n")
    assert "line 2" in said and "-o json" in said


@pytest.mark.parametrize(
    ("kind", "name", "count", "machine", "size"),
    [
        ("slurm", "scontrol-nodes.txt", 20, "32cpu-15gb-4xmodel_a", ("32", "15.495")),
        ("kubernetes", "kubernetes-nodes.json", 7, "s-2vcpu-4gb", ("2", "3.037")),
    ],
)
def test_published_nodes(real_data, kind, name, count, machine, size):
    result = run("import", kind, real_data / "tool-output" / name, "--table=machines")
    assert f"{count} imported, 0 rejected" in result.stderr
    assert sizes(rows_in(result.stdout))[machine] == size
