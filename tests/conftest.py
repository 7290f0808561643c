from pathlib import Path

import pytest
from harness import Build, Job


def pytest_addoption(parser):
    default = Path(__file__).parent.parent / "build/openmpi"
    parser.addoption("--build", type=Path, default=default, help="the CMake build tree to test")


@pytest.fixture(scope="session")
def build(request, tmp_path_factory):
    return Build(request.config.getoption("--build").resolve(), tmp_path_factory.mktemp("programs"))


@pytest.fixture(autouse=True)
def skip_if_sanitized(request):
    mark = request.node.get_closest_marker("unsanitized")
    if mark and request.getfixturevalue("build").sanitizers.names:
        pytest.skip(*mark.args)


@pytest.fixture
def job(build, tmp_path):
    job = Job(build, tmp_path)
    yield job
    job.check_sanitizers()


@pytest.fixture(scope="module")
def shared_job(build, tmp_path_factory):
    """For a run that several tests of one file examine."""
    job = Job(build, tmp_path_factory.mktemp("job"))
    yield job
    job.check_sanitizers()
