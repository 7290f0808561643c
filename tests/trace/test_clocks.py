"""One rank's clock is five seconds off. It is the clock that its recorder reads."""

import time

import h5py
import pytest
from timelines import Timeline, run


def run_with_wrong_clock(job, seconds, *flags):
    """Rank 2 has it. Rank 3 learns the time from rank 2. Returns the seconds that the job took."""
    shim = job.build.compile("trace/wrong_clock.c", "-shared", "-fPIC")
    right = (None, "--trace", *flags)
    wrong = ("env", f"LD_PRELOAD={shim}", f"CLOCK_SECONDS={seconds}", *right, "--no-cycle-counter")
    start = time.monotonic()
    run(job, 10, right, right, wrong, right)
    return time.monotonic() - start


def recorded_steps(job):
    """For each rank, the start and end of each call in the ring; and the ranks' errors."""
    with h5py.File(job.folder / "out/profile.h5") as file:
        events = {name: column[:] for name, column in file["events"].items()}
        is_step = file["nodes/name"][:][events["node"]] == b"MPI_Sendrecv"
        starts = events["start"].astype("i8")
        ends = starts + events["duration"].astype("i8")
        chosen = [is_step & (events["rank"] == rank) for rank in range(4)]
        return [(starts[i], ends[i]) for i in chosen], file["timelines/clock_error"][:].astype("i8")


def check_export(job):
    timeline = Timeline(job).check()
    assert timeline.matrix() == job.profile().matrix()
    assert len(timeline.arrows) == 40
    return timeline


@pytest.mark.parametrize("seconds", [5, -5])
def test_the_ranks_align_their_clocks(job, seconds):
    took = run_with_wrong_clock(job, seconds)
    steps, errors = recorded_steps(job)
    assert errors.max() < took * 1e9
    for rank in range(4):
        early = steps[rank - 1][0] - steps[rank][1]
        assert early.max() <= 3 * (errors[rank - 1] + errors[rank]) + 10000
    assert check_export(job).totals["largest_correction"] < took


@pytest.mark.parametrize("seconds", [5, -5])
def test_the_export_mends_clocks_that_were_never_compared(job, seconds):
    took = run_with_wrong_clock(job, seconds, "--alone")
    job.report("recover", "out")
    steps, _ = recorded_steps(job)
    early = max((steps[rank - 1][0] - steps[rank][1]).max() for rank in range(4))
    assert early > (5 - took) * 1e9
    timeline = check_export(job)
    assert 5 - took < timeline.totals["largest_correction"] < 5.1
    assert "the ranks' clocks disagree" in timeline.notes
    lengths = [event["end"] - event["start"] for event in timeline.named("MPI_Sendrecv", 3)]
    assert lengths == pytest.approx(list(steps[3][1] - steps[3][0]), abs=1e6)
