import os

import h5py
import pytest
from pytest import approx

TOP = "open at the end"
PAGES = 8000
CLOCK, FAULTS = "perf::TASK-CLOCK", "perf::PAGE-FAULTS"


@pytest.fixture(scope="module")
def program(build):
    return build.compile("recorder/metrics.c", link=True)


@pytest.fixture(scope="module")
def profile(program, shared_job):
    config = f"cpu, memory, papi=Perf::task-clock, NO::SUCH_EVENT, {FAULTS},{CLOCK}"
    shared_job.mpirun(2, program, "known", PMPIPROF_CONFIG=config)
    return shared_job.profile()


def both(value, error):
    return approx([value, value], abs=error)


def as_spun(profile, path):
    """What each rank's thread read from its own clock."""
    seconds = [microseconds / 1e6 for microseconds in profile.per_rank(path, "spun")]
    assert len(seconds) == profile["ranks"] and min(seconds) >= 0.1
    return approx(seconds, abs=0.01)


def test_a_sleeping_region_has_time_and_no_cpu_time(profile):
    assert min(profile.per_rank(f"{TOP}/sleep", "time")) >= 0.2
    assert profile.per_rank(f"{TOP}/sleep", "cpu_time") == both(0, 0.01)


def test_a_spinning_region_has_both(profile):
    assert min(profile.per_rank(f"{TOP}/spin", "time")) >= 0.1
    assert profile.per_rank(f"{TOP}/spin", "cpu_time") == as_spun(profile, f"{TOP}/spin")


def test_user_and_system_time_add_up(profile):
    cpu, user, system = (
        profile.per_rank(TOP, name) for name in ("cpu_time", "user_time", "system_time")
    )
    assert [a + b for a, b in zip(user, system)] == approx(cpu, abs=0.001)


@pytest.mark.threads
def test_each_thread_has_its_own_cpu_time(profile):
    assert profile.per_rank(f"{TOP}/join/spin", "cpu_time") == as_spun(profile, f"{TOP}/join/spin")
    assert max(profile.per_rank(f"{TOP}/join", "cpu_time")) < 0.05


def test_a_pause_stops_the_meters(profile):
    assert profile.per_rank(f"{TOP}/paused", "cpu_time") == both(0, 0.01)


def test_a_region_open_at_the_end_has_its_children_and_its_last_stretch(profile):
    children = [
        profile.per_rank(f"{TOP}/{name}", "cpu_time")
        for name in ("sleep", "spin", "touch", "join", "paused", "MPI_Barrier")
    ]
    spun = profile.per_rank(TOP, "last stretch")
    for total, last, *parts in zip(profile.per_rank(TOP, "cpu_time"), spun, *children):
        assert 0.05 <= total - sum(parts) < last / 1e6 + 0.04


@pytest.mark.parametrize("metric", ["page_faults", FAULTS])
@pytest.mark.unsanitized("shadow memory takes faults too")
def test_each_fresh_page_is_one_fault(profile, metric):
    assert profile.per_rank(f"{TOP}/touch", metric) == both(PAGES + 10, 10)


@pytest.mark.unsanitized("shadow memory takes faults too")
def test_brief_visits_keep_each_fault_and_the_total_of_cpu_time(program, job):
    job.mpirun(1, program, "brief", PMPIPROF_CONFIG="cpu, memory")
    profile = job.profile()
    assert profile.per_rank("all/one page", "page_faults") == approx([PAGES + 5], abs=5)
    assert profile.per_rank("all/empty", "page_faults") == approx([0], abs=10)
    (spun,) = profile.per_rank("all", "spun")
    assert profile.per_rank("all", "cpu_time") == approx([spun / 1e6], abs=0.01)


def test_the_peak_rises_with_the_pages_and_is_not_summed(profile):
    before, after, top = (
        profile.per_rank(path, "peak_resident")[0] for path in (f"{TOP}/spin", f"{TOP}/touch", TOP)
    )
    assert after - before == approx(PAGES * os.sysconf("SC_PAGESIZE"), rel=0.1)
    assert top == approx(after, rel=0.1)


@pytest.mark.parametrize("path", ["spin", "join/spin"])
def test_papi_counts_each_thread(profile, path):
    # This clock also runs while a hypervisor has the core.
    counts, times = (profile.per_rank(f"{TOP}/{path}", name) for name in (CLOCK, "time"))
    assert all(0.09 < count / 1e9 < time + 0.01 for count, time in zip(counts, times))
    assert max(profile.per_rank(f"{TOP}/sleep", CLOCK)) < 0.05e9


def test_an_event_that_cannot_be_counted_has_a_warning_and_no_value(profile):
    assert [name for name in profile["metrics"] if "::" in name] == [CLOCK, FAULTS]
    (warning,) = profile["warnings"]
    assert "'NO::SUCH_EVENT' has no value" in str(warning)


def test_metrics_are_off_by_default(program, job):
    job.mpirun(1, program, "known")
    assert not {"cpu_time", "page_faults"} & set(job.profile()["metrics"])


BORROWED = ["cpu_time", "samples", "sample_time", "team_time", "untimed_calls", "peak_searches"]
A_COUNTER = ("counter", "with_descendants", "count")


def meanings(job):
    with h5py.File(job.folder / "out/profile.h5") as file:
        columns = [file[f"metrics/{key}"].asstr() for key in ("name", "role", "rule", "unit")]
        return {name: tuple(meaning) for name, *meaning in zip(*columns)}


def test_a_counter_is_not_taken_for_the_metric_of_its_name(program, job):
    job.mpirun(2, program, "borrowed")
    profile, found = job.profile(), meanings(job)
    assert profile["warnings"] == []
    for name in BORROWED:
        assert found[name] == A_COUNTER
        assert profile.per_rank("level", name) == [2**41, 2**41]
        assert profile.per_rank("level/level", name) == [2**40, 2**40]


def test_a_counter_does_not_add_to_a_metric_that_is_recorded(program, job):
    job.mpirun(1, program, "borrowed", PMPIPROF_CONFIG="cpu, sample")
    profile, found = job.profile(), meanings(job)
    refused = BORROWED[:3]
    assert [found[name][0] for name in BORROWED] == refused + ["counter"] * 3
    assert [
        name for name in BORROWED if f"'{name}' is not rec" in str(profile["warnings"])
    ] == refused
    assert profile.per_rank("level", "cpu_time") == as_spun(profile, "level")


def test_a_program_that_uses_papi_keeps_it(build, job):
    program = build.compile("recorder/uses_papi.c", "-lpapi", link=True)
    run = job.mpirun(1, program, PMPIPROF_PAPI=CLOCK)
    assert run.stdout == "counted\n"
    profile = job.profile()
    assert CLOCK not in profile["metrics"]
    assert "the program uses PAPI itself" in str(profile["warnings"])


def test_the_list_has_what_works_and_the_settings_in_force(build, job):
    lines = job.run(build.launcher, "--list", "--cpu").stdout.splitlines()
    rows = dict(line.split(None, 1) for line in lines if line.startswith("  "))
    assert (rows["cpu"], rows["memory"], rows["--callers"]) == ("on", "off", "works")
    assert {"cpu_time", "peak_resident", CLOCK, FAULTS} <= set(rows)


def test_reports_derive_cpu_use_and_keep_a_peak_a_peak(profile, shared_job):
    text = shared_job.report("flat", "--columns", "cpu_use,peak_resident", "out").stdout
    cells = next(line.split() for line in text.splitlines() if line.startswith("spin "))
    cpu, time, peaks = (
        profile.per_rank(f"{TOP}/spin", name) + profile.per_rank(f"{TOP}/join/spin", name)
        for name in ("cpu_time", "time", "peak_resident")
    )
    assert float(cells[1].rstrip("%")) == approx(100 * sum(cpu) / sum(time), abs=0.06)
    assert (float(cells[2]), cells[3]) == (approx(max(peaks) / 2**20, rel=0.006), "MiB")
