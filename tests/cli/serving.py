"""What the tests of the service share."""

import os
import subprocess

import grpc
import pytest

from support.program import ROOT

Code = grpc.StatusCode


def tool(name):
    path = ROOT / "build" / "tools" / "bin" / name
    if not path.exists() and not os.environ.get("OPPMAP_NO_SKIPS"):
        pytest.skip(f"{name} is not installed; ./dev test installs it if micromamba is there")
    return path


def output_of(*command, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def refusal(service, method, code=Code.INVALID_ARGUMENT, **fields):
    """The message with which a call fails."""
    with pytest.raises(grpc.RpcError) as caught:
        service.call(method, **fields)
    assert caught.value.code() == code, caught.value.details()
    return caught.value.details()
