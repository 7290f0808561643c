import pytest
from reading import by_layout


@pytest.fixture
def solver(job):
    return by_layout.write(job.folder / "solver.h5")


@pytest.fixture
def pmpiprof(build, monkeypatch):
    """The package as the build tree holds it."""
    monkeypatch.syspath_prepend(build.prefix / "lib/python")
    return __import__("pmpiprof")


@pytest.fixture(scope="module")
def uneven(shared_job):
    """The profile of a real job of three ranks."""
    program = shared_job.build.compile("reading/programs/uneven.c", link=True)
    shared_job.mpirun(3, program)
    return shared_job.folder / "out/profile.h5"
