"""Starting, watching, guarding and calling the service with stock tools."""

import gzip
import json
import os
import re
import socket
import ssl
import struct
import subprocess
import sys
import urllib.error
import urllib.request

import grpc
import pytest
from serving import Code, output_of, refusal, tool

from support.program import EXAMPLE, FAILED, PROGRAM, ROOT, USAGE, as_rows, run
from support.service import generated, stub_folder

PREFACE = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + bytes([0, 0, 0, 4, 0, 0, 0, 0, 0])


def test_the_schema_passes_buf_lint():
    output_of(tool("buf"), "lint", cwd=ROOT / "proto")


def test_grpcurl_drives_every_call_by_reflection(serve):
    service = serve()
    grpcurl = tool("grpcurl"), "-plaintext"
    row = {"app": "a", "machine": "m", "mhz": 2000, "rate": 5}
    calls = [
        ("ReportMachines", {"machines": [{"machine": "m", "slots": 2}]}, '"m"'),
        ("IngestObservations", {"observations": [row]}, '"added": 1'),
        ("ListProfiles", {}, '"observations": 1'),
        ("ExportObservations", {}, '"rate": 5'),
        ("Rank", {}, '"app": "a"'),
        ("ReportNodes", {"nodes": [{"node": "n[1-2]", "machine": "m"}]}, '"nodes": 2'),
        ("ReportJobs", {"jobs": [{"job": "j", "app": "a", "tasks": 4}]}, '"jobs": 1'),
        ("Plan", {}, '"nodes": "n[1-2]"'),
        ("Assign", {"node": "n1"}, '"tasks": 2'),
        ("Place", {"job": "j"}, '"node": "n2"'),
        ("ReportTasks", {"started": [{"job": "k", "node": "n2"}]}, '"k"'),
        ("DeleteObservations", {"all": True}, '"deleted": 1'),
    ]
    listed = output_of(*grpcurl, service.address, "list", "oppmap.v1.Mapper").split()
    assert sorted(listed) == sorted(f"oppmap.v1.Mapper.{method}" for method, _, _ in calls)
    for method, request, expected in calls:
        target = service.address, f"oppmap.v1.Mapper/{method}"
        assert expected in output_of(*grpcurl, "-d", json.dumps(request), *target)
    assert "SERVING" in output_of(*grpcurl, service.address, "grpc.health.v1.Health/Check")
    assert "heartbeat" in output_of(*grpcurl, service.address, "describe", "oppmap.v1.Mapper")


def test_it_starts_with_no_arguments(tmp_path):
    environment = os.environ | {"XDG_STATE_HOME": str(tmp_path / "state")}
    with subprocess.Popen(
        [PROGRAM, "serve"], env=environment, stderr=subprocess.PIPE, text=True
    ) as p:
        lines = [p.stderr.readline() for _ in range(2)]
        p.terminate()
    if "cannot listen" in lines[0]:
        pytest.skip("something else has the default port")
    assert re.fullmatch(r"\S+Z info serving gRPC on 127\.0\.0\.1:7470\n", lines[1])
    assert (tmp_path / "state" / "oppmap" / "profiles.db").exists()
    assert p.returncode == 0


def test_the_examples_run(serve):
    service = serve()
    paths = os.environ | {"PYTHONPATH": stub_folder().name}
    script = ROOT / "examples" / "python" / "scheduler.py"
    said = output_of(sys.executable, script, service.address, env=paths)
    assert "total speed of 6.71" in said and "s2 starts 2 of nightly" in said
    said = output_of(PROGRAM.parent / "tests" / "example_remote", service.address)
    assert "web is the most sensitive" in said and "shop runs at a mean speed of 0.950" in said


def test_metrics_pass_promtool_and_the_page_keeps_names_as_text(serve):
    service = serve("--load", EXAMPLE)
    service.call("ReportJobs", jobs=[{"job": "<script>x", "app": "web", "tasks": 1}])
    refusal(service, "Place", Code.NOT_FOUND, job="one\ntwo")
    output_of(tool("promtool"), "check", "metrics", input=service.get("/metrics"))
    assert service.metric('oppmap_calls_total{method="Place",code="NOT_FOUND"}') == 1
    assert service.metric("oppmap_tasks_waiting") == 47
    assert service.get("/healthz") == "ok\n"
    page = service.get("/")
    assert "&lt;script&gt;x" in page and "<script" not in page and "Opportunity factors" in page
    assert all(re.match(r"\S+Z (info|warning) ", line) for line in service.log.splitlines())
    assert "Place: NOT_FOUND" in service.log


def test_messages_are_limited_also_once_inflated(serve):
    service = serve("--load", EXAMPLE)
    small = service.request("Place", job="orders", candidates=["new01"] * 1000)
    assert service.stub.Place(small, compression=grpc.Compression.Gzip).seats
    huge = service.request("Place", job="x" * (5 << 20))
    assert len(gzip.compress(huge.SerializeToString())) < 1 << 20
    for compression in grpc.Compression.Gzip, grpc.Compression.NoCompression:
        with pytest.raises(grpc.RpcError) as caught:
            service.stub.Place(huge, compression=compression)
        assert caught.value.code() == Code.RESOURCE_EXHAUSTED


def test_malformed_messages_are_refused(serve):
    service = serve()
    for path, message, code, text in [
        ("Assign", b"\xff\xff", Code.INVALID_ARGUMENT, "AssignRequest"),
        ("Assign", b"\x0a\x01\xff", Code.INVALID_ARGUMENT, "node"),
        ("Plan", b"\x22\x05\x0a\x03a\x00b", Code.INVALID_ARGUMENT, "jobs[0].job"),
        ("Nothing", b"", Code.UNIMPLEMENTED, "Nothing"),
    ]:
        with pytest.raises(grpc.RpcError) as caught:
            list(service.channel.unary_stream(f"/oppmap.v1.Mapper/{path}")(message))
        assert caught.value.code() == code and text in caught.value.details()


def connect(address):
    host, port = address.split(":")
    return socket.create_connection((host, int(port)), timeout=30)


def frame(kind, flags, payload):
    return struct.pack(">I", len(payload))[1:] + struct.pack(">BBI", kind, flags, 1) + payload


def opening(method):
    headers = {":method": "POST", ":scheme": "http", ":authority": "localhost"}
    headers |= {":path": f"/oppmap.v1.Mapper/{method}", "content-type": "application/grpc"}
    block = b"".join(
        b"\0" + bytes([len(name)]) + name.encode() + bytes([len(value)]) + value.encode()
        for name, value in headers.items()
    )
    return PREFACE + frame(1, 4, block)


def test_slow_half_open_and_vanishing_clients_hold_up_nobody(serve, dvfs):
    service = serve("--load", dvfs, "--max-connections=100", "--max-queue=100")
    unread_plan = opening("Plan") + frame(0, 1, b"\0\0\0\0\2\x40\1")
    unread_export = opening("ExportObservations") + frame(0, 1, b"\0\0\0\0\0")
    half_a_request = opening("Assign") + frame(0, 0, b"\0\0\0\1\0abc")
    sockets = []
    for sent in [b"", PREFACE[:9], half_a_request, unread_plan, unread_export] * 30:
        sockets.append(connect(service.address))
        sockets[-1].sendall(sent)
    for _ in range(100):
        sockets.append(connect(service.http))
        sockets[-1].sendall(b"GET / HTTP/1.1\r\n")

    assert service.call("Place", job="job1").seats
    assert service.call("Plan").summary.unplaced == 0
    assert service.metric("oppmap_connections") <= 100
    for each in sockets:
        each.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        each.close()
    service.wait_for_metric("oppmap_connections", 1)


def test_an_idle_connection_is_closed_and_the_client_comes_back(serve):
    service = serve("--idle-timeout=0.2")
    service.call("Rank")
    service.wait_for_metric("oppmap_connections", 0)
    assert not service.call("Rank").apps


@pytest.fixture(scope="module")
def secrets(tmp_path_factory):
    """A token, and three self-signed certificates."""
    folder = tmp_path_factory.mktemp("secrets")
    (folder / "token").write_text("sesame\n")
    for name in "server", "client", "stranger":
        output_of(
            *["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"],
            *["-nodes", "-subj", f"/CN={name}", "-addext", "subjectAltName=IP:127.0.0.1"],
            *["-keyout", folder / f"{name}.key", "-out", folder / f"{name}.crt"],
        )
    return folder


def identity(secrets, name):
    return "--tls-cert", secrets / f"{name}.crt", "--tls-key", secrets / f"{name}.key"


def fetch(service, secrets, path, name=None, headers=()):
    context = ssl.create_default_context(cafile=secrets / "server.crt")
    if name:
        context.load_cert_chain(secrets / f"{name}.crt", secrets / f"{name}.key")
    handlers = urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=context)
    request = urllib.request.Request(f"https://{service.http}{path}", headers=dict(headers))
    try:
        with urllib.request.build_opener(*handlers).open(request, timeout=30) as page:
            return page.status
    except urllib.error.HTTPError as error:
        return error.code


def test_a_token_guards_both_ports(serve, secrets):
    trust = grpc.ssl_channel_credentials((secrets / "server.crt").read_bytes())
    token = "--token-file", secrets / "token"
    service = serve("--load", EXAMPLE, *identity(secrets, "server"), *token, credentials=trust)
    refusal(service, "Rank", Code.UNAUTHENTICATED)
    bearer = [("authorization", "Bearer sesame")]
    assert next(service.stub.Rank(service.request("Rank"), metadata=bearer)).apps
    assert [fetch(service, secrets, path) for path in ("/", "/metrics", "/healthz")] == [
        401,
        401,
        200,
    ]
    assert fetch(service, secrets, "/metrics", headers=bearer) == 200
    assert fetch(service, secrets, "/", headers={"authorization": "Bearer sesamo"}) == 401

    rank = "rank", "--server", service.address, "--tls-ca"
    assert as_rows(*rank, secrets / "server.crt", *token) == as_rows("rank", EXAMPLE)
    assert "token" in run(*rank, secrets / "server.crt", expect=(FAILED,)).stderr
    assert "certificate" in run(*rank, secrets / "stranger.crt", *token, expect=(FAILED,)).stderr
    by_name = "rank", "--server", service.address.replace("127.0.0.1", "localhost"), "--tls-ca"
    assert "mismatch" in run(*by_name, secrets / "server.crt", *token, expect=(FAILED,)).stderr
    assert "sesam" not in service.log


def test_client_certificates_guard_both_ports(serve, secrets):
    pems = [(secrets / name).read_bytes() for name in ("server.crt", "client.key", "client.crt")]
    options = *identity(secrets, "server"), "--tls-ca", secrets / "client.crt"
    service = serve("--load", EXAMPLE, *options, credentials=grpc.ssl_channel_credentials(*pems))
    assert service.call("Rank").apps
    assert fetch(service, secrets, "/metrics", "client") == 200
    rank = "rank", "--server", service.address, "--tls-ca", secrets / "server.crt"
    assert as_rows(*rank, *identity(secrets, "client"))
    for name in None, "stranger":
        run(*rank, *(identity(secrets, name) if name else ()), expect=(FAILED,))
        with pytest.raises(OSError):
            fetch(service, secrets, "/metrics", name)
    with grpc.insecure_channel(service.address) as plain, pytest.raises(grpc.RpcError):
        generated("mapper_pb2_grpc").MapperStub(plain).ReportJobs(service.request("ReportJobs"))


@pytest.mark.parametrize("port", ["--listen", "--http"])
def test_an_open_address_needs_tls_and_a_way_to_know_callers(tmp_path, secrets, port):
    start = "serve", "--db", tmp_path / "db", "--listen=127.0.0.1:0", port, "0.0.0.0:0"
    for half in (), identity(secrets, "server"), ("--token-file", secrets / "token"):
        assert "not a loopback address" in run(*start, *half, expect=(USAGE,)).stderr
    assert not (tmp_path / "db").exists()
