import shutil

import h5py
import pytest
from timelines import Timeline, calls, run

TRACED = (None, "--trace")


@pytest.fixture(scope="module")
def forms(shared_job):
    run(shared_job, "forms", TRACED, TRACED, TRACED)
    return Timeline(shared_job).check()


def test_every_visit_is_one_event(shared_job, forms):
    assert forms.counts() == calls(shared_job.profile())
    assert [forms.counts()[rank, "step"] for rank in range(3)] == [20, 20, 20]
    assert (forms.totals["events"], forms.totals["dropped_events"]) == (len(forms.events), 0)
    assert forms.notes == ""


def test_every_message_is_one_arrow(shared_job, forms):
    assert forms.matrix() == shared_job.profile().matrix()
    assert len(forms.arrows) == forms.totals["arrows"] == 3 * (20 + 3 + 4 + 2 + 2) + 2 * 8


def test_durations_add_up_to_the_profile(shared_job, forms):
    total = sum(event["end"] - event["start"] for event in forms.named("step", 1))
    seconds = shared_job.profile().per_rank("never ended/main/step", "time")[1]
    assert total / 1e9 == pytest.approx(seconds, rel=2e-3, abs=1e-7)


def test_open_visits_sites_and_names(forms):
    (outer,) = forms.named("never ended", 2)
    assert outer["args"] == {"open": True}
    assert all(outer["start"] < e["start"] for e in forms.named("MPI_Init_thread", 2))
    assert "traffic.c:" in forms.named("MPI_Mrecv", 0)[0]["args"]["site"]
    assert forms.named('q"\\\n\x1b[0m</script>%s\ufffd', 1)
    assert "\x1b" not in forms.text and "</script>" not in forms.text
    assert [name.split(" (")[0] for name in forms.track_names("process")] == [
        f"Rank {rank}" for rank in range(3)
    ]


def test_choosing_ranks(shared_job, forms):
    part = Timeline(shared_job, "--ranks", " 0, 2 ").check()
    assert part.counts() == {key: n for key, n in forms.counts().items() if key[0] != 1}
    assert part.matrix() == {pair: n for pair, n in forms.matrix().items() if 1 not in pair}
    assert part.notes == ""
    assert {event["rank"] for event in Timeline(shared_job, "--rank", 1).events} == {1}


def test_choosing_a_time(shared_job, forms):
    steps = forms.named("step", 0)
    first, last = steps[5]["start"], steps[9]["end"]
    part = Timeline(shared_job, "--from", f"{first}e-9", "--to", f"{last}e-9").check()
    assert part.events == [e for e in forms.events if e["end"] >= first and e["start"] <= last]
    assert part.arrows == [
        (send, receive)
        for send, receive in forms.arrows
        if first <= send["end"] <= last
        if receive["end"] <= last
    ]


@pytest.mark.parametrize(
    "flags, cause",
    [
        (["--ranks", "3-x"], "--ranks takes a list such as 0-3,17, not '3-x'"),
        (["--ranks", "7"], "out has no timeline of the chosen ranks"),
        (["--from", "nan"], "--from takes seconds"),
        (["--from", "2", "--to", "1"], "--from 2 is after --to 1"),
        (["--format", "csv", "--to", "1"], "the format csv does not take --from or --to"),
    ],
)
def test_bad_options(shared_job, forms, flags, cause):
    assert cause in shared_job.report("export", "-f", "perfetto", *flags, "out", status=2).stderr


@pytest.mark.parametrize("column", ["events/node", "transfers/event", "timelines/event_count"])
def test_bad_index_in_the_file(shared_job, forms, column):
    shutil.copy(shared_job.folder / "out/profile.h5", shared_job.folder / "bad.h5")
    with h5py.File(shared_job.folder / "bad.h5", "r+") as file:
        file[column][1] = 2**30
    message = shared_job.report("export", "-f", "perfetto", "bad.h5", status=2).stderr
    assert "bad.h5" in message and column.split("/")[0] in message


def test_messages_that_go_in_a_circle_lose_their_arrows(shared_job, forms):
    shutil.copy(shared_job.folder / "out/profile.h5", shared_job.folder / "circle.h5")
    with h5py.File(shared_job.folder / "circle.h5", "r+") as file:
        file["timelines/aligned"][:] = False
        posted, is_receive = file["transfers/posted"][:], file["transfers/is_receive"][:]
        posted[is_receive] = ~posted[is_receive]
        file["transfers/posted"][:] = posted
    timeline = Timeline(shared_job, output="circle.h5")
    assert 0 < len(timeline.arrows) < len(forms.arrows)
    assert all(send["end"] < receive["start"] for send, receive in timeline.arrows)


@pytest.mark.threads
def test_each_thread_has_a_track(job):
    run(job, "threads", TRACED, TRACED)
    timeline = Timeline(job).check()
    assert timeline.counts() == calls(job.profile())
    assert timeline.matrix() == {(0, 1): (60, 60), (1, 0): (60, 60)}
    assert len({event["tid"] for event in timeline.events}) == 8
    assert timeline.track_names("thread").count("Main thread") == 2


def test_functions_and_overflow(job):
    program = job.build.compile("trace/traffic.c", "-finstrument-functions", link=True)
    job.mpirun(1, program, 2000, PMPIPROF_CONFIG="trace")
    assert Timeline(job).check().counts() == calls(job.profile())
    assert calls(job.profile())[0, "pass_on"] == 2000
    job.mpirun(1, program, 5, PMPIPROF_CONFIG="trace, max_nodes=4")
    assert Timeline(job).counts() == calls(job.profile())
    assert calls(job.profile())[0, "overflow"] > 10


def test_a_pause_is_a_gap(job):
    run(job, "pause", TRACED, TRACED)
    timeline = Timeline(job).check()
    before, after = timeline.named("MPI_Send", 0)
    assert after["start"] - before["end"] > 0.199e9
    assert sorted(send["args"]["bytes"] for send, _ in timeline.arrows) == [1, 3]
    assert "no arrow for 2 messages" in timeline.notes


def test_the_bound_drops_and_counts(job):
    result = job.mpirun(
        1,
        job.build.compile("trace/traffic.c", link=True),
        30000,
        PMPIPROF_CONFIG="trace, trace_memory=1",
    )
    assert "the timeline ran out of room, with trace_memory at 1 MiB" in result.stderr
    timeline, profile = Timeline(job).check(), job.profile()
    dropped = timeline.totals["dropped_events"]
    assert profile.per_rank("never ended/main/step") == [30000]
    assert len(timeline.events) + dropped == sum(calls(profile).values())
    assert f"lacks {dropped:,} events" in timeline.notes
    assert 0.9 * 2**20 < 16 * len(timeline.events) + 32 * len(timeline.arrows) <= 2**20
    assert timeline.named("main", 0) and timeline.named("never ended", 0)


def test_rank_0_decides(job):
    run(job, 3, (*TRACED, "--trace-ranks", "1-2"), (None,), TRACED)
    timeline = Timeline(job).check()
    assert [timeline.counts()[rank, "step"] for rank in range(3)] == [0, 3, 3]
    assert timeline.matrix() == {(1, 2): (3, 3)}
    assert timeline.named("never ended", 1)

    run(job, 3, (None,), TRACED)
    message = job.report("export", "-f", "perfetto", "out", status=2).stderr
    assert "out has no timeline. To record one: pmpiprof --trace" in message


def test_a_killed_job_keeps_its_timeline(job):
    assert run(job, "die", TRACED, TRACED, status=None).returncode != 0
    job.report("recover", "out")
    timeline = Timeline(job).check()
    assert [timeline.counts()[rank, "step"] for rank in range(2)] == [20, 20]
    assert timeline.matrix() == job.profile().matrix() == {(0, 1): (20, 190), (1, 0): (20, 190)}
    still_open = [
        e["name"] for e in timeline.events if e["rank"] == 0 and "open" in e.get("args", {})
    ]
    assert still_open == ["MPI_Comm_delete_attr", "main", "never ended"]
