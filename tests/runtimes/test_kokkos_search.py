"""A Kokkos inside the executable is found, whatever else that holds, at a bounded cost."""

import re
from collections import namedtuple

import pytest

MIB = 1 << 20
Outcome = namedtuple("Outcome", "found variables memory read")


def compiled(build, release, table, *flags):
    table = [f'-DTABLE="{table}"'] if table else []
    return build.compile("runtimes/inner_kokkos.c", f"-DRELEASE={release}", "-s", *table, *flags)


def outcome(job, *command):
    return Outcome(*map(int, job.run(job.build.launcher, *command).stdout.split()))


@pytest.mark.parametrize("release", [0, 304, 400])
@pytest.mark.parametrize("flags", [(), ("-no-pie", "-Wl,-z,noseparate-code")], ids=["pie", "fixed"])
def test_code_for_devices_is_not_read(build, job, release, flags):
    small = outcome(job, compiled(build, release, None, *flags))
    large = outcome(job, compiled(build, release, ".nv_fatbin", *flags))
    assert small[:2] == large[:2] == ((1, 1) if release else (0, 0))
    assert large.memory - small.memory < 4 * MIB and large.read - small.read < MIB


@pytest.mark.parametrize("release", [304, 400])
def test_a_huge_table_beside_the_strings_is_read_only_in_part(build, job, release):
    small = outcome(job, compiled(build, release, None))
    large = outcome(job, compiled(build, release, ".rodata"))
    assert large[:2] == (1, 1)
    assert large.memory - small.memory < 4 * MIB and large.read - small.read < 33 * MIB


@pytest.mark.parametrize("release", [304, 400])
def test_it_is_found_in_a_program_that_the_dynamic_linker_starts(build, job, release):
    program = compiled(build, release, None)
    (linker,) = re.findall(r"interpreter: (.*)\]", job.run("readelf", "-l", program).stdout)
    assert outcome(job, linker, program)[:2] == (1, 1)
