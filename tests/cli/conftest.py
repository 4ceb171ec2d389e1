import shutil
from contextlib import ExitStack

import pytest

from support.program import EXAMPLE, REAL_DATA
from support.service import Service
from support.synthetic import SHAPES, write_synthetic


@pytest.fixture
def example(tmp_path):
    """A copy that a test may change."""
    return shutil.copytree(EXAMPLE, tmp_path / "example")


@pytest.fixture(scope="session")
def paper(tmp_path_factory):
    return write_synthetic(tmp_path_factory.mktemp("paper"), SHAPES["paper"], seed=1)


@pytest.fixture(scope="session")
def dvfs(tmp_path_factory):
    return write_synthetic(tmp_path_factory.mktemp("dvfs"), SHAPES["dvfs"], seed=1)


@pytest.fixture
def real_data():
    if not REAL_DATA.is_dir():
        pytest.skip("the published measurements are absent; set OPPMAP_DATA to their folder")
    return REAL_DATA


@pytest.fixture
def serve(tmp_path):
    """Starts services on one database, and checks that each stops cleanly."""
    with ExitStack() as stack:
        yield lambda *options, **more: stack.enter_context(Service(tmp_path, *options, **more))
