"""The sampler shares its signal: the program sees what it would alone, and sampling goes on."""

import pytest
from pytest import approx

pytestmark = pytest.mark.alone("on a shared core, a sample can come many ticks late")


def sampled_run(build, job, scenario):
    program = build.compile("sampling/handlers.c")
    run = job.mpirun(1, build.launcher, "--sample", "--sample-rate", 1000, program, scenario)
    return run.stdout, job.profile()


@pytest.mark.parametrize(
    "scenario, gets_one_while_blocked",
    [
        ("routes", True),
        ("senders", False),
        ("masks", True),
        ("jumps", True),
        ("stacks", False),
        ("waits", True),
        ("children", False),
        ("restarts", False),
        ("ids", False),
    ],
)
def test_the_program_sees_what_it_would_alone(build, job, scenario, gets_one_while_blocked):
    alone = job.mpirun(1, build.compile("sampling/handlers.c"), scenario).stdout
    printed, profile = sampled_run(build, job, scenario)
    assert "at last" in alone and printed.splitlines() == alone.splitlines()
    (last,) = [node for node in profile["nodes"] if node["path"].endswith("/last_work")]
    assert last["metrics"]["sample_time"]["sum"] == approx(0.15, abs=0.06)
    warned = ["while it blocks that signal" in str(warning) for warning in profile["warnings"]]
    assert warned == [True] * gets_one_while_blocked


def test_a_handler_that_is_set_by_a_bare_system_call_gets_a_warning(build, job):
    _, profile = sampled_run(build, job, "behind_libc")
    (warning,) = profile["warnings"]
    assert "took over SIGURG" in str(warning)


def test_changing_ids_does_no_harm_where_libc_comes_before_the_profiler(build, job):
    program = build.compile("sampling/handlers.c")
    preload = f"LD_PRELOAD=libc.so.6:{build.library}"
    job.mpirun(1, "env", preload, program, "ids", PMPIPROF_CONFIG="sample, sample_rate=1000")
    assert [path for path in job.profile().paths() if path.endswith("/ids")]
