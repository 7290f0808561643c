"""The router and the analysis of waiting on real ranks. No failure hangs them or gives a false
number. All trials of a job share one communicator, so a stray message would spoil the next."""

import pytest


def run_trials(job, ranks, *trials):
    out = job.mpirun(ranks, job.build.prefix / "tests/waiting_job", *trials).stdout
    return [[int(word) for word in line.split()] for line in out.splitlines()]


@pytest.mark.parametrize("ranks", [1, 2, 3, 5])
def test_every_note_arrives_in_order_and_all_hear_the_bulletin(job, ranks):
    counts = [0, 1, 2730, 2731, 20000]  # 2,731 notes are just more than one message holds
    results = run_trials(job, ranks, *(f"notes={count}" for count in counts))
    notes = [count * sum(range(ranks)) * ranks for count in counts]
    assert results == [[total, total, ranks] for total in notes]


def test_a_rank_without_data_leaves_the_others_unsure_but_not_wrong(job):
    """Rank 2 comes last, and every call ends at once then. So only its absence leaves a doubt."""
    exact_and_wrong = run_trials(job, 3, "absent=-1", "absent=0", "absent=2")
    assert exact_and_wrong == [[3, 0], [2, 0], [0, 0]]


def test_a_rank_without_memory_hangs_no_one(job):
    step = 1 if job.build.mpi == "openmpi" else 7  # MPICH spins on too few cores
    for trials, wrong, silent, right in run_trials(
        job, 3, f"starved=0/{step}", f"starved=2/{step}"
    ):
        assert trials * step > 30
        assert (wrong, silent, right) == (0, 0, 3)


@pytest.mark.parametrize("traced, warnings", [("all", 1), ("0", 0)])
def test_more_trace_memory_is_advised_only_if_that_would_measure_the_waiting(job, traced, warnings):
    flags = ["--trace", "--trace-memory", 1, "--trace-ranks", traced]
    program = job.build.compile("reduce/barriers.c")
    job.mpirun(2, job.build.launcher, *flags, program, 12400)  # just too many to analyse
    profile = job.profile()
    assert ["triple trace_memory" in text for text in profile["warnings"]] == [True] * warnings
    assert [total["measured"] for total in profile["wait_totals"]] == [False, False]


@pytest.mark.parametrize(
    "first, others",
    [("--trace", "--waits=off"), ("--waits=off", "--trace"), ("--waits=on", "--trace")],
)
def test_ranks_with_other_settings_follow_the_first(job, first, others):
    launcher, program = job.build.launcher, job.build.compile("reduce/barriers.c")
    job.mpirun(1, launcher, first, program, 5, ":", "-n", 2, launcher, others, program, 5)
    analysed = [total["measured"] for total in job.profile()["wait_totals"]]
    assert analysed == ([] if first == "--waits=off" else [True] * 3)
