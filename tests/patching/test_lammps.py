"""Debian's LAMMPS, whose library is stripped, with all of its functions patched."""

import re
import shutil

import pytest
from patching.functions import calls

LIQUID = """units lj
lattice fcc 0.8
region cube block 0 6 0 6 0 6
create_box 1 cube
create_atoms 1 box
mass 1 1
velocity all create 2.5 1234 loop geom
pair_style lj/cut 2.5
pair_coeff 1 1 1 1
fix motion all nve
thermo 50
thermo_modify format float %.17g
run 100
"""
SAMPLE = """PairLJCut::compute Pair::ev_tally Neighbor::decide CommBrick::forward_comm
    FixNVE::initial_integrate Thermo::compute Timer::_stamp RanPark::uniform"""


@pytest.fixture(scope="module")
def command(shared_job):
    if shared_job.build.mpi != "openmpi" or not shutil.which("lmp"):
        pytest.skip("needs Debian's LAMMPS, which is built for Open MPI")
    (shared_job.folder / "in.liquid").write_text(LIQUID)
    return (shutil.which("lmp"), "-in", "in.liquid", "-log", "none")


def thermodynamics(result):
    return re.search(r"(?s)Step .*?\n(.*?)Loop time", result.stdout)[1].splitlines()


@pytest.fixture(scope="module")
def patched(shared_job, command):
    return shared_job.mpirun(1, shared_job.build.launcher, "--instrument=*@liblammps*", *command)


def test_its_output_is_unchanged(shared_job, command, patched):
    lines = thermodynamics(patched)
    assert len(lines) == 3 and lines == thermodynamics(shared_job.mpirun(1, *command))
    found = calls(shared_job.profile(), "name")
    assert len(found) > 400 and found["LAMMPS_NS::PairLJCut::compute(int, int)"] == 101


@pytest.mark.skipif(not shutil.which("uftrace"), reason="needs uftrace")
def test_counts_equal_uftraces(shared_job, command, patched):
    names = [f"LAMMPS_NS::{name}" for name in SAMPLE.split()]
    patterns = [word for name in names for word in ("-P", f"^{name}$@liblammps")]
    shared_job.mpirun(1, "uftrace", "record", "--no-libcall", "--no-event", *patterns, *command)
    report = shared_job.run("uftrace", "report", "-f", "call").stdout
    theirs = {name: int(count) for count, name in re.findall(r"(\d+) +(LAMMPS_NS\S+)", report)}
    ours = dict.fromkeys(names, 0)
    for name, count in calls(shared_job.profile(), "name").items():
        if name.partition("(")[0] in ours:
            ours[name.partition("(")[0]] += count
    assert ours == theirs
