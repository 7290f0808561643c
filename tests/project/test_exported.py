"""The library exports the listed names, the wrappers of MPI's functions, and nothing else."""

import re

import pytest
from calls.library import exported
from harness import TESTS

OF_MPI = re.compile(r"MPI_|mpi_")


@pytest.fixture
def names(job):
    """Of data too, which `exported` leaves out."""
    listing = job.run("nm", "--dynamic", "--defined-only", job.build.library).stdout
    return {line.split()[-1] for line in listing.splitlines()}


def test_the_names_besides_mpis_are_the_listed_ones(names):
    lines = (TESTS / "project/exported.txt").read_text().splitlines()
    listed = {line for line in lines if not line.startswith("#")}
    assert {name for name in names if not OF_MPI.match(name)} == listed


def test_each_mpi_name_is_a_form_of_a_function_that_mpi_has(build, names):
    """calls/test_exports.py checks the converse: that none is left unwrapped."""
    theirs = exported(build.mpi_library())
    functions = {name[1:].lower() for name in theirs if name.startswith("PMPI_")}
    forms = [name for name in names if OF_MPI.match(name)]
    fortran_ending = r"(_cptr)?(_f08(ts)?(_large)?)?_*$"
    assert {re.sub(fortran_ending, "", name.lower()) for name in forms} - functions == set()
    assert "MPI_Send" in forms
