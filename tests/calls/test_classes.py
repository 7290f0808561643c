"""The classes that the generator gives to MPI's functions."""

import re

import h5py
import pytest

# By the MPI standard. An MPI may lack some of these.
KNOWN = {
    "starts": "Init Init_thread Session_init",
    "collective": """Barrier Allreduce_c Neighbor_alltoallw Comm_dup Comm_split_type Comm_free
        Comm_create_group Comm_create_from_group Comm_spawn Intercomm_merge Cart_sub
        Dist_graph_create_adjacent Win_create Win_allocate_shared Win_fence Win_free""",
    "collective nonblocking": "Ibarrier Ireduce_scatter_block Bcast_init_c Comm_idup",
    "collective file": "File_open File_close File_set_view File_write_at_all File_read_ordered",
    "collective file nonblocking": "File_iread_all File_write_all_begin",
    "collective file wait": "File_read_at_all_end",
    "file": "File_read File_write_shared File_seek File_delete File_get_size",
    "file nonblocking": "File_iwrite_at",
    "wait": "Wait Waitall Waitany Win_wait Win_flush Win_unlock",
    "wait partial": "Waitsome",
    "poll": "Test Testall Testany Win_test Parrived Request_get_status",
    "poll partial": "Testsome",
    "poll receive": "Iprobe Improbe",
    "send": "Send Send_c Ssend Rsend",
    "send local": "Bsend",
    "send nonblocking": "Isend Ibsend Send_init Psend_init Pready",
    "receive": "Recv Probe Mprobe",
    "receive local": "Mrecv",
    "receive nonblocking": "Irecv Imrecv Recv_init Precv_init",
    "send receive": "Sendrecv Sendrecv_replace",
    "send receive nonblocking": "Isendrecv",
    "send nonblocking one_sided": "Put Rput Accumulate",
    "receive nonblocking one_sided": "Get Rget",
    "send receive nonblocking one_sided": "Get_accumulate Fetch_and_op Compare_and_swap",
    "nonblocking": "Start Startall",
    "": """Reduce_local Cancel Request_free Comm_create_keyval Comm_create_errhandler Cart_shift
        Win_create_keyval Win_lock Get_processor_name Type_dup Dims_create""",
}


@pytest.fixture(scope="module")
def generated(build):
    """By function. All of its wrappers, in C and in Fortran, must agree."""
    folder, found = build.prefix / "libpmpi/generated", {}
    rows = re.findall(r".*HOME_MPI.*", (folder / "rows.h").read_text())
    for path in folder.glob("*.c"):
        for row, name in re.findall(r'scope_begin\(.*? (\d+)\), "(\w+)"', path.read_text()):
            words = {word.lower() for word in re.findall(r"\bCALL_(\w+)", rows[int(row)])}
            assert found.setdefault(name, words) == words
    assert len(found) > 300
    return found


def test_the_classes_are_the_standards(generated):
    known = {f"MPI_{name}": set(key.split()) for key in KNOWN for name in KNOWN[key].split()}
    wrapped = known.keys() & generated.keys()
    assert len(wrapped) > 80
    assert {name: generated[name] for name in wrapped} == {name: known[name] for name in wrapped}


def test_files_of_the_first_release_get_the_same(build, generated, job):
    program = build.compile("calls/first_release_classes.c", build.prefix / "core/libcore.a", "-lm")
    lines = [line.split() for line in job.run(program, *generated).stdout.splitlines()]
    assert {name: set(words) for name, *words in lines} == generated


@pytest.mark.parametrize("source", ["guest/swap.c", "calls/only_fortran.F90"])
def test_they_reach_the_profile(build, generated, job, source):
    if source.endswith("F90") and not (build.prefix / "include/pmpiprof.mod").exists():
        pytest.skip("built without Fortran")
    job.mpirun(2, build.launcher, build.compile(source))
    with h5py.File(job.folder / "out/profile.h5") as file:
        nodes = zip(*(file[f"nodes/{key}"].asstr() for key in ("kind", "name", "classes")))
        found = {name: set(classes.split()) for kind, name, classes in nodes if kind == "mpi"}
    assert found == {name: generated[name] for name in found}
    assert {"starts"} in found.values()
    assert len([words for words in found.values() if words]) > 1
