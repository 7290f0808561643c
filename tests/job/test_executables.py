"""Each rank's executable, which differs in a job of several programs."""

import json
import shutil

import pytest
from job.lives import ORDINARY, apart, life


def executables(job):
    answer = job.report("query", "--format=json", "SELECT * FROM ranks ORDER BY rank", "out")
    return [row["executable"] for row in json.loads(answer.stdout)]


def copy(job, name, *words):
    """The command for a copy of the program under another name."""
    launcher, program = life(job)
    shutil.copy(program, job.folder / name)
    return [launcher, f"./{name}", *words]


def test_two_programs_are_told_apart(job):
    ocean = copy(job, "ocean", *ORDINARY)
    job.mpirun(1, *apart(ocean, [*life(job), *ORDINARY], ocean))
    assert executables(job) == ["ocean", "life", "ocean"]
    assert [rank["executable"] for rank in job.profile()["rank_details"]] == executables(job)
    heading, *rows = job.report("ranks", "out").stdout.splitlines()[:4]
    assert heading.split()[2] == "Executable"
    assert [row.split()[2] for row in rows] == ["ocean", "life", "ocean"]
    assert "It ran life for " in job.report("summary", "--rank=1", "out").stdout
    assert "Executable" not in job.report("ranks", "--hosts", "out").stdout


def test_one_program_gets_no_column(job):
    job.mpirun(2, *life(job), *ORDINARY)
    assert executables(job) == ["life", "life"]
    assert "Executable" not in job.report("ranks", "out").stdout


@pytest.mark.parametrize(
    "program, words, expected",
    [
        ("python3.11", "-u -W ignore models/ocean.py input", "python3.11 ocean.py"),
        ("python3", "-m mpi4py -rc threads=0 -m models.ice input", "python3 models.ice"),
        ("python", "-c code input", "python"),
        ("julia", "--project=. -t 4 ice.jl", "julia ice.jl"),
        ("pythonic", "input", "pythonic"),
        ("python", "x" * 200, "python " + "x" * 88),
    ],
)
def test_an_interpreter_is_named_with_its_script(job, program, words, expected):
    shutil.copy(job.build.compile("job/idle.c"), job.folder / program)
    job.mpirun(1, job.build.launcher, f"./{program}", *words.split())
    assert executables(job) == [expected]
