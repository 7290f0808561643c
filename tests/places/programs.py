"""Builds and runs the programs of this folder, which call a stripped library."""

import json

from harness import TESTS


def build_with_solver(build, name, *flags):
    solver = build.compile("places/solver.c", "-O0", "-shared", "-fPIC", "-s")
    return build.compile(f"places/{name}.c", "-O0", str(solver), *flags)


def line_of(name, mark):
    lines = (TESTS / f"places/{name}.c").read_text().splitlines()
    (number,) = (number for number, line in enumerate(lines, 1) if f"/* {mark} */" in line)
    return number


def flow(mark):
    return f"flow.c:{line_of('flow', mark)}"


def run_flow(job, *arguments, output="out", flags=()):
    program = build_with_solver(job.build, "flow")
    job.mpirun(2, job.build.launcher, *flags, program, *arguments, output=output)


def view(job, *arguments):
    return json.loads(job.report(*arguments, "--format", "json", status=None).stdout)
