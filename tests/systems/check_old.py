"""For the build tree of tests/systems/old, which names this file."""

import re

import pytest
from systems.chains import run_chain


def test_a_job_runs_on_the_old_libc(job):
    assert run_chain(job) == "glibc 2.28, plain\n"


@pytest.mark.parametrize("name", ["launcher", "viewer"])
def test_the_programs_load_nothing_of_this_system(job, name):
    listing = job.run(getattr(job.build, name), LD_TRACE_LOADED_OBJECTS=1).stdout
    files = re.findall(r"\s(/.*) \(0x", listing)
    assert any(file.endswith("/ld-2.28.so") for file in files)
    assert [file for file in files if not file.startswith(str(job.build.prefix.parent))] == []
