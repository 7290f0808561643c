"""The exchange on real ranks. No failure hangs it, and what it commits is always exact.

A set of ranks is a number with one bit for each. All trials of a job share one communicator, so a
message that one left behind would spoil the next.
"""

import json

import pytest

RANKS, ALL = 4, 0b1111
MESSAGE = 256 * 1024
LENGTHS = [0, MESSAGE - 1, MESSAGE, MESSAGE + 1, 2 * MESSAGE]


def run_trials(job, ranks, *trials):
    out = job.mpirun(ranks, job.build.prefix / "tests/exchange_job", *trials).stdout
    results = {trial: [] for trial in trials}
    for line in out.splitlines():
        result = json.loads(line)
        assert result["problem"] == "", result
        results[result["trial"]].append(result)
    return results


@pytest.fixture(scope="module")
def starved(build):
    """MPICH spins on too few cores, so it gets fewer of the allocations."""
    return f"starved={1 if build.mpi == 'openmpi' else 13}"


@pytest.fixture(scope="module")
def trials(shared_job, starved):
    absent = [f"absent={ranks}" for ranks in range(ALL + 1)]
    failing = [f"sink_fails_at={call}" for call in range(1, RANKS + 3)]
    large = ["paths=30000,sink_fails_at=3", "paths=30000"]
    streams = [f"stream={length}" for length in LENGTHS]
    return run_trials(shared_job, RANKS, starved, *streams, *absent, *failing, *large, "max_rows=1")


@pytest.mark.parametrize("length", LENGTHS)
def test_a_stream_may_end_anywhere_in_a_message(trials, length):
    assert [result["bytes"] for result in trials[f"stream={length}"]] == [length]


@pytest.mark.parametrize("trial", ["absent=0", "paths=30000"])
def test_every_rank_arrives(trials, trial):
    (result,) = trials[trial]
    assert (result["succeeded"], result["ranks"], result["with_rows"]) == (RANKS, ALL, ALL)


@pytest.mark.parametrize("absent", range(1, ALL))
def test_a_rank_without_data_costs_no_other_rank(trials, absent):
    (result,) = trials[f"absent={absent}"]
    assert (result["succeeded"], result["ranks"]) == (0, ALL ^ absent)
    present = bin(ALL ^ absent).count("1")
    assert result["message"] == f"only {present} of 4 ranks could hand over their data"


def test_nothing_is_written_when_no_rank_has_data(trials):
    (result,) = trials[f"absent={ALL}"]
    assert (result["succeeded"], result["sink_calls"]) == (0, 0)


def test_a_failed_sink_is_called_no_more_and_all_ranks_know(trials):
    failed = {trial: results for trial, results in trials.items() if "sink_fails_at" in trial}
    assert len(failed) == 7
    for trial, (result,) in failed.items():
        assert result["sink_calls"] == int(trial.rpartition("=")[2])
        assert (result["succeeded"], result["ranks"]) == (0, 0)
        assert result["message"] == "the disk is full"


def test_past_max_rows_every_rank_keeps_its_totals(trials):
    (result,) = trials["max_rows=1"]
    assert (result["succeeded"], result["ranks"], result["with_rows"]) == (RANKS, ALL, 0b1)


def test_a_failed_allocation_is_never_taken_for_success(trials, starved):
    results = trials[starved]
    assert {result["starved"] for result in results} == {-1, 0, 1, 2, 3}
    for result in results:
        whole = result["starved"] < 0
        assert (result["succeeded"], result["ranks"] == ALL) == (RANKS * whole, whole), result
    assert {0b1101, 0b0111} <= {result["ranks"] for result in results}


def test_folded_paths_keep_totals_whatever_allocation_fails(job, starved):
    results = run_trials(job, RANKS, "absent=0", "max_nodes=1", f"max_nodes=1,{starved}")
    (whole,), (folded,), starving = results.values()
    assert (folded["succeeded"], folded["ranks"]) == (RANKS, ALL)
    assert folded["nodes"] < whole["nodes"]
    for result in starving:
        assert result["succeeded"] == RANKS * (result["starved"] < 0), result


@pytest.fixture(scope="module")
def with_shares(shared_job, starved):
    sets = [f"{name}={ranks}" for name in ("absent", "apart") for ranks in range(ALL)]
    trials = [f"share_size={size},{ranks}" for size in (1, 2) for ranks in sets]
    large = "share_size=2,paths=30000,apart=4"
    return run_trials(shared_job, RANKS, *trials, large, f"share_size=2,{starved}")


@pytest.mark.parametrize("size", [1, 2])
def test_with_shares_a_rank_without_data_costs_no_other_rank(with_shares, size):
    for absent in range(ALL):
        (result,) = with_shares[f"share_size={size},absent={absent}"]
        assert (result["succeeded"], result["ranks"]) == (0 if absent else RANKS, ALL ^ absent)


def test_only_rank_0_must_see_the_folder(with_shares):
    for trial, results in with_shares.items():
        if "apart" in trial:
            expected = (0, 0) if int(trial.rpartition("=")[2]) & 1 else (RANKS, ALL)
            assert [(result["succeeded"], result["ranks"]) for result in results] == [expected]


def test_rank_0_stands_in_for_a_writer_that_has_no_memory(with_shares, starved):
    results = with_shares[f"share_size=2,{starved}"]
    assert all(result["succeeded"] == RANKS * (result["ranks"] == ALL) for result in results)
    if starved == "starved=1":
        assert any(result["starved"] == 2 and result["succeeded"] for result in results)


@pytest.mark.parametrize("ranks", [1, 3, 13])
def test_a_job_of_any_size(job, ranks):
    if ranks > 4 and job.build.mpi == "mpich":
        pytest.skip("MPICH spins when it has more ranks than cores")
    shared = ["share_size=1", "share_size=2,apart=0x1554"] * (ranks > 1)
    for (result,) in run_trials(job, ranks, "absent=0", *shared).values():
        assert (result["succeeded"], result["with_rows"]) == (ranks, 2**ranks - 1)
