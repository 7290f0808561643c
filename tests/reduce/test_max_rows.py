"""Past max_rows, a real job still has exact statistics, and says what it left out."""


def test_chosen_ranks_keep_rows_and_statistics_cover_all(job):
    program = job.build.compile("reduce/uneven.c", link=True)
    result = job.mpirun(3, program, PMPIPROF_MAX_ROWS=1)
    assert result.stderr.count("above max_rows") == 1

    profile = job.profile()
    assert (profile["complete"], profile["ranks"]) == (True, 3)
    (work,), (last,) = profile.nodes("work"), profile.nodes("last")
    calls = work["metrics"]["calls"]
    assert (calls["sum"], calls["min"], calls["max"], calls["max_rank"]) == (6, 1, 3, 2)
    assert calls["per_rank"] == [1, None, None]
    assert (last["ranks_present"], last["metrics"]["calls"]["min"]) == (1, 0)
