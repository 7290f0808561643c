from pathlib import Path

import pytest
from harness import Build, Job


def pytest_addoption(parser):
    default = Path(__file__).parent.parent / "build/openmpi"
    parser.addoption("--build", type=Path, default=default, help="the CMake build tree to test")


@pytest.fixture(scope="session")
def build(request, tmp_path_factory):
    return Build(request.config.getoption("--build").resolve(), tmp_path_factory.mktemp("programs"))


@pytest.fixture
def job(build, tmp_path):
    return Job(build, tmp_path)


@pytest.fixture(scope="module")
def shared_job(build, tmp_path_factory):
    """For a run that several tests of one file examine."""
    return Job(build, tmp_path_factory.mktemp("job"))
