"""Each kind of finding that one host can show, on a real job. Exact gains are in the unit tests."""

import ctypes.util
import json
import shlex

import pytest
from viewer.figures import assert_figures_are_quoted

pytestmark = pytest.mark.alone("a busy machine makes the findings unreliable")

FAULTS = {
    "imbalance": (1, "the code before MPI_Barrier at "),
    "serial": (0, "read input"),
    "small_messages": (None, "MPI_Sendrecv at send_one faults.c:"),
    "polling": (None, "MPI_Iprobe at poll_once faults.c:"),
    "file_io": (None, "MPI_File_write_at at write_one faults.c:"),
    "binding": (None, ""),
}
DISTORTING = {"binding", "shared_cores"}


@pytest.mark.parametrize("kind", FAULTS)
def test_a_fault_is_found_and_its_evidence_runs(job, build, kind):
    program = build.compile("viewer/faults.c", "-O0", "-D_GNU_SOURCE", link=True)
    # A poll that yields would take a whole time slice on a busy machine.
    result = job.mpirun(2, program, kind, output="my run", OMPI_MCA_mpi_yield_when_idle=0)
    summary = json.loads(job.report("summary", "--format", "json", "my run").stdout)
    found = {finding["kind"]: finding for finding in reversed(summary["findings"])}

    # Other programs may keep the cores busy, which adds a finding but must hide none.
    rank, where = FAULTS[kind]
    assert found[kind]["where"].startswith(where)
    assert rank in (None, found[kind]["rank"])
    assert not summary["healthy"]
    assert found[kind]["reliable"] == (kind in DISTORTING or not DISTORTING & set(found))

    evidence = job.report(*shlex.split(found[kind]["evidence"])[1:]).stdout
    assert where.split(" ")[0] in evidence
    for finding in summary["findings"]:
        assert_figures_are_quoted(job, finding)
    assert "Parallel efficiency" in result.stderr
    assert len(result.stderr.splitlines()) <= 24
    assert found[kind]["text"] in " ".join((job.folder / "my run/summary.txt").read_text().split())


def findings_by_kind(job):
    summary = json.loads(job.report("summary", "--format", "json", "out").stdout)
    return {finding["kind"]: finding for finding in summary["findings"]}


def test_transfer_has_the_figures_of_its_evidence(job, build):
    job.mpirun(1, build.compile("viewer/faults.c", "-D_GNU_SOURCE", link=True), "communication")
    # What waits for a core may cost is left out of it, so a busy machine may hide it.
    found = findings_by_kind(job)
    assert_figures_are_quoted(job, found.get("communication") or found["shared_cores"])


@pytest.mark.unsanitized("libomp is preloaded")
@pytest.mark.skipif(not ctypes.util.find_library("omp"), reason="needs LLVM's libomp")
def test_uneven_threads_have_the_figures_of_their_evidence(job, build):
    program = build.compile("viewer/faults.c", "-D_GNU_SOURCE", "-fopenmp", link=True)
    job.mpirun(2, "env", "LD_PRELOAD=libomp.so.5", build.launcher, program, "thread_imbalance")
    assert_figures_are_quoted(job, findings_by_kind(job)["thread_imbalance"])
