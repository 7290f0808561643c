"""The build finds an MPI's Fortran libraries by asking its compiler wrapper.

The MPIs here are made up, with the folders, sonames and wrappers' options of the real ones."""

import sys

import pytest
from harness import ROOT

pytestmark = pytest.mark.unsanitized("it runs nothing of the build")


def library(job, name, soname, symbol, *needs):
    """Returns the real file. `name` is the link by which a linker finds it."""
    link = job.folder / name
    link.parent.mkdir(parents=True, exist_ok=True)
    (job.tmp / "it.c").write_text(f"void {symbol}(void) {{}}\n")
    path = link.with_name(soname)
    flags = ["-shared", "-nostdlib", f"-Wl,-soname,{soname},--no-as-needed"]
    job.run("cc", job.tmp / "it.c", *flags, *needs, "-o", path)
    link.symlink_to(soname)
    return path


def wrapper(job, name, option, answer):
    path = job.folder / "bin" / name
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n[ \"$1\" = {option} ] && echo 'no-such-compiler {answer}'\n")
    path.chmod(0o755)
    return path


def search(job, c_library, *flags):
    command = [sys.executable, "-B", "-m", "generator.fortran_search", *flags]
    command += [f"--mpicc={job.folder}/bin/mpicc", "--", c_library]
    return job.run(*command, PYTHONPATH=ROOT / "libpmpi").stdout.splitlines()


def intel(job):
    c_library = library(job, "one api/lib/release/libmpi.so", "libmpi.so.12", "PMPI_Init")
    fortran = library(job, "one api/lib/libmpifort.so", "libmpifort.so.12", "mpi_init_", c_library)
    lib = fortran.parent
    return c_library, fortran, f'-L"{lib}/release" -L"{lib}" -lmpifort -lmpi -ldl'


def test_intels_lies_above_its_c_library(job):
    c_library, fortran, flags = intel(job)
    asked = wrapper(job, "mpiifort", "-show", flags)
    assert search(job, c_library) == [str(asked), str(fortran)]


def test_spectrums_have_names_of_their_own(job):
    c_library = library(job, "lib/libmpi_ibm.so", "libmpi_ibm.so.3", "PMPI_Init")
    names = {"mpi_ibm_mpifh": "mpi_init_", "mpi_ibm_usempi": "mpi_sizeof_", "mpi_x": "mpi_init_f08"}
    made = [library(job, f"lib/lib{n}.so", f"lib{n}.so.3", names[n], c_library) for n in names]
    flags = f"-L {job.folder}/lib " + " ".join(f"-l{name}" for name in [*names, "mpi_ibm"])
    asked = wrapper(job, "mpifort", "--showme", flags)
    assert search(job, c_library) == [str(asked), str(made[0]), str(made[2])]


def test_crays_is_found_beside_its_c_library(job):
    c_library = library(job, "lib/libmpi_cray.so", "libmpi_cray.so.12", "PMPI_Init")
    ours = library(job, "lib/libmpifort_cray.so", "libmpifort_cray.so.12", "mpi_init_", c_library)
    library(job, "lib/libmpifort.so", "libmpifort.so.12", "mpi_init_")
    assert search(job, c_library) == ["", str(ours)]


def test_a_wrapper_of_another_mpi_is_passed_over(job):
    _, _, flags = intel(job)
    wrapper(job, "mpifort", "-show", flags)
    c_library = library(job, "abi/libmpi_abi.so", "libmpi_abi.so.1", "PMPI_Init")
    assert search(job, c_library) == [""]


def test_a_wrapper_can_be_named(job):
    c_library, fortran, flags = intel(job)
    asked = wrapper(job, "site-fortran", "-show", flags)
    assert search(job, c_library) == [""]
    assert search(job, c_library, f"--mpifort={asked}") == [str(asked), str(fortran)]
