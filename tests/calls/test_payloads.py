"""The exact value of every row of the generator's table."""

import pytest
from calls import tally
from calls.library import exported, generator
from harness import Job

PROGRAMS = {"messages": 2, "collectives": 3, "transfers": 2}


@pytest.fixture(scope="module")
def runs(build, tmp_path_factory):
    """Runs a program once in one form; None for a form that this MPI lacks."""
    jobs = {}

    def run(name, form):
        if form == "LARGE" and "MPI_Send_c" not in exported(build.library):
            return None
        if (name, form) not in jobs:
            job = Job(build, tmp_path_factory.mktemp(name))
            job.mpirun(PROGRAMS[name], build.compile(f"calls/{name}.c", f"-D{form}", link=True))
            jobs[name, form] = job
        return jobs[name, form]

    return run


@pytest.mark.parametrize("form", ["PLAIN", "LARGE"])
@pytest.mark.parametrize("name", PROGRAMS)
def test_profile_agrees_with_the_program(runs, name, form):
    job = runs(name, form)
    if not job:
        pytest.skip("this MPI has no large-count functions")
    causes = ["MPI_Isendrecv" in warning for warning in tally.verify(job)["warnings"]]
    assert causes == ([True] if (job.build.mpi, name) == ("mpich", "messages") else [])


def test_no_row_lacks_an_exact_value(build, runs):
    names = {f"MPI_{name}" for row in generator("table").PAYLOADS for name in row.names.split()}
    wrapped = (names | {f"{name}_c" for name in names}) & exported(build.library)
    jobs = [runs(name, form) for name in PROGRAMS for form in ("PLAIN", "LARGE")]
    tested = set().union(*(tally.functions_stated(job.folder) for job in jobs if job))
    assert len(wrapped) > 100
    assert wrapped - tested == set()
