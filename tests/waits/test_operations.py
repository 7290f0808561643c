"""The waiting in each class of operation, against the times that the ranks took themselves."""

import socket
import struct
import time

import h5py
import pytest
from harness import Job
from recover.mortals import is_alive, kill_at_once, until
from waits.diaries import CLOCKS, NEEDS, RANKS, Diaries, partner, sender

MODES = {"default": [], "trace": ["--trace"], "alone": ["--alone"]}
METRICS = {"wait_time", "wait_error", "caused_wait", "critical_time", "critical_before"}


def command(job, flags, scenarios):
    program = job.build.compile("waits/partners.c", link=True)
    return [job.build.launcher, *flags, program, *scenarios]


def in_calls(profile, scenario, metric):
    """By rank, the sum over the scenario's MPI calls."""
    nodes = [node for node in profile["nodes"] if node["path"].startswith(f"{scenario}/MPI_")]
    rows = [node["metrics"][metric]["per_rank"] for node in nodes if metric in node["metrics"]]
    return [sum(row[rank] for row in rows) for rank in RANKS]


def total(profile, metric):
    nodes = [node for node in profile["nodes"] if node["kind"] == "mpi"]
    return sum(node["metrics"].get(metric, {"sum": 0})["sum"] for node in nodes)


def check(job, profile, scenario, needs, errors=(0, 0, 0, 0)):
    diaries, timed = Diaries(job.folder), in_calls(profile, scenario, "main_time")
    for rank, wait in enumerate(in_calls(profile, scenario, "wait_time")):
        least, most = diaries.bounds(scenario, rank, timed, needs)
        assert least - errors[rank] <= wait <= min(most + errors[rank], timed[rank] + 1e-9), rank


def table(job, name):
    with h5py.File(job.folder / "out/profile.h5") as file:
        return {column: values[:] for column, values in file[name].items()}


@pytest.fixture(scope="module", params=MODES)
def played(request, build, tmp_path_factory):
    job = Job(build, tmp_path_factory.mktemp("played"))
    job.mpirun(4, *command(job, MODES[request.param], NEEDS))
    if request.param == "alone":
        job.report("recover", "out")
    return job, job.profile()


@pytest.mark.parametrize("scenario", NEEDS)
def test_a_call_waits_until_its_partners_are_there(played, scenario):
    job, profile = played
    # A long loop of polls may not fit.
    loops = scenario.endswith("_loop")
    errors = in_calls(profile, scenario, "wait_error") if loops else [0] * 4
    check(job, profile, scenario, NEEDS[scenario], errors)


@pytest.mark.parametrize("scenario", ["large", "synchronous", "nonblocking", "persistent"])
def test_only_a_sender_waits_for_a_late_receiver(played, scenario):
    _, profile = played
    waits = in_calls(profile, scenario, "wait_time")
    assert in_calls(profile, scenario, "late_receiver_wait") == [waits[0], 0, waits[2], 0]


@pytest.mark.parametrize("mode", ["default", "trace"])
def test_a_short_run_has_no_error_and_adds_up(job, mode):
    scenarios = [name for name in NEEDS if not name.endswith("_loop")]
    job.mpirun(4, *command(job, MODES[mode], scenarios))
    profile, totals = job.profile(), table(job, "wait_totals")
    assert all(totals["has_path"])
    assert not any(totals["calls_unmatched"])
    for scenario in scenarios:
        assert in_calls(profile, scenario, "wait_error") == [0] * 4, scenario

    waited = total(profile, "wait_time") + totals["final_wait"].sum() / 1e9
    caused = total(profile, "caused_wait") + totals["final_caused"].sum() / 1e9
    caused += totals["caused_by_transfer"].sum() / 1e9
    # No code is to blame where a rank left MPI_Init late, and each rank may pass that delay on.
    lengths = (table(job, "ranks/total")["run_time"] + totals["final_wait"]) / 1e9
    assert -CLOCKS <= waited - caused <= 4 * 4 * (lengths.max() - lengths.min()) + CLOCKS

    # The path starts where one rank's run does, and ends with the last.
    path = total(profile, "critical_time") + total(profile, "critical_before")
    path += totals["final_critical"].sum() / 1e9
    assert min(abs(lengths - path)) < CLOCKS


def test_a_rank_that_ends_early_waits_for_the_last(job):
    job.mpirun(4, *command(job, ["--trace"], ["barrier"]))
    waits, events = table(job, "wait_totals"), table(job, "events")
    ends = (events["start"] + events["duration"]).astype("i8")
    finals = [
        ends[events["rank"] == rank].max() + int(waits["final_before"][rank]) for rank in RANKS
    ]
    for rank in RANKS:
        assert waits["final_before"][rank] >= rank * 20e6 - CLOCKS * 1e9
        assert abs(max(finals) - finals[rank] - int(waits["final_wait"][rank])) < 10


def test_a_killed_job_has_the_waits_that_it_had_completed(job):
    scenarios = ["eager", "synchronous", "allreduce", "bcast"]
    words = command(job, [], [*scenarios, "hang"])
    process = job.start(job.build.mpiexec, "-n", 4, *words, PMPIPROF_OUTPUT="out")
    try:
        until(lambda: len(list(job.folder.glob("pid.*"))) == 4)
    finally:
        pids = [int(file.suffix[1:]) for file in job.folder.glob("pid.*")]
        kill_at_once(process, pids)
        if not pids:
            process.terminate()
        process.communicate(timeout=90)
    until(lambda: not any(map(is_alive, pids)))
    job.report("recover", "out")
    profile = job.profile()
    assert not profile["complete"]
    for scenario in scenarios:
        check(job, profile, scenario, NEEDS[scenario])


def move_to_host_ahead(file, nanoseconds):
    """Changes the host in a live file's header, and the first date there."""
    host, data = socket.gethostname().encode(), bytearray(file.read_bytes())
    data[data.index(host + b"\0", 24)] ^= 1
    words = struct.unpack_from("=128Q", data)
    first = next(i for i, word in enumerate(words) if 0 < time.time_ns() - word < 3600e9)
    struct.pack_into("=Q", data, 8 * first, words[first] + nanoseconds)
    file.write_bytes(data)


def test_clocks_that_were_never_compared_give_no_false_number(job):
    """No message seems to arrive before it was sent, since only receivers are ahead."""
    job.mpirun(4, *command(job, MODES["alone"], ["eager"]))
    for rank in 1, 3:
        (file,) = job.folder.glob(f"out/live/*.{rank}.live")
        move_to_host_ahead(file, 10**9)
    job.report("recover", "out")
    profile = job.profile()
    check(job, profile, "eager", NEEDS["eager"], in_calls(profile, "eager", "wait_error"))
    assert not any(table(job, "wait_totals")["measured"])


@pytest.mark.parametrize("mode", ["default", "trace"])
def test_a_pause_gives_no_false_number(job, mode):
    job.mpirun(4, *command(job, MODES[mode], ["paused", "eager", "allreduce"]))
    profile = job.profile()
    check(job, profile, "allreduce", NEEDS["allreduce"])
    for scenario in "paused", "eager":
        errors = in_calls(profile, scenario, "wait_error")
        assert errors[2:] == [0, 0]
        check(job, profile, scenario, (sender, partner), errors)


@pytest.mark.threads
@pytest.mark.parametrize("mode", ["default", "trace"])
def test_waiting_follows_the_main_thread_beside_another(job, mode):
    job.mpirun(4, *command(job, MODES[mode], ["threads", "allreduce"]))
    profile = job.profile()
    check(job, profile, "allreduce", NEEDS["allreduce"])
    check(job, profile, "threads", (sender, partner), in_calls(profile, "threads", "wait_error"))
    (aside,) = profile.nodes("threads/MPI_Sendrecv")
    assert aside["metrics"].get("wait_time", {"sum": 0})["sum"] == 0


def test_waits_can_be_turned_off(job):
    job.mpirun(4, *command(job, [], ["eager", "allreduce"]), PMPIPROF_WAITS="off")
    profile = job.profile()
    assert profile.per_rank("allreduce/MPI_Allreduce") == [4] * 4
    assert not any(METRICS & node["metrics"].keys() for node in profile["nodes"])


@pytest.mark.parametrize("mode", ["default", "alone"])
@pytest.mark.parametrize("waits", ["on", "off"])
def test_a_counter_keeps_its_name(job, mode, waits):
    program = job.build.compile("waits/namesake.c", link=True)
    job.mpirun(2, job.build.launcher, *MODES[mode], program, PMPIPROF_WAITS=waits)
    if mode == "alone":
        job.report("recover", "out")
    profile = job.profile()
    assert profile.nodes("step")[0]["metrics"]["wait_time"]["sum"] == 7
    assert ["counter named wait_time" in text for text in profile["warnings"]] == [True] * (
        waits == "on"
    )
