"""Every function that the MPI exports is wrapped, or is on the documented list."""

import re
from fnmatch import fnmatchcase

import pytest
from calls.library import dependencies, exported, generator
from harness import ROOT


@pytest.fixture(scope="module")
def documented():
    section = (ROOT / "docs/mpi.md").read_text().split("## Unwrapped functions")[1]
    rows = [line for line in section.split("\n## ")[0].splitlines() if line.startswith("|")]
    return re.findall(r"`(MPI_[\w*]+)`", "\n".join(rows))


def functions_of(program, pattern):
    libraries = [path for path in dependencies(program) if path.name.startswith("libmpi")]
    return {name for path in libraries for name in exported(path) if re.fullmatch(pattern, name)}


def test_the_docs_have_the_generators_list(documented):
    assert sorted(documented) == sorted(generator("unwrapped").UNWRAPPED)


def test_each_c_function_is_wrapped_or_listed(build, documented):
    defined = {
        name[1:] for name in functions_of(build.compile("guest/swap.c"), r"PMPI_[A-Z]\w*[a-z]\w*")
    }
    listed = {
        name
        for name in defined
        if any(fnmatchcase(name.removesuffix("_c"), pattern) for pattern in documented)
    }
    wrapped = {name for name in exported(build.library) if re.match(r"MPI_.*[a-z]", name)}
    assert len(wrapped) > 300
    assert wrapped == defined - listed


def test_each_fortran_form_of_a_wrapped_function_is_wrapped(build):
    ours = exported(build.library)
    if "mpi_send_" not in ours:
        pytest.skip("built without Fortran")
    program = build.compile("calls/only_fortran.F90", "-DF08", "-Wl,--no-as-needed")
    wrapped = {name.lower() for name in ours if re.match(r"MPI_.*[a-z]", name)}
    defined = functions_of(program, r"mpi_\w+_")
    forms = {name for name in defined if re.sub(r"(_cptr|_f08\w*?)?_+$", "", name) in wrapped}
    assert len(forms) > 600
    assert forms - ours == set()
