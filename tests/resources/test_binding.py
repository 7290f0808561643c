"""The CPUs of threads, the host's topology, and the advice for threads that are pinned together."""

import json
import os
import re
import shlex
import sys
from pathlib import Path

import pytest

CPUS = sorted(os.sched_getaffinity(0))
pytestmark = [
    pytest.mark.alone("the advice depends on which cores are idle"),
    pytest.mark.skipif(len(CPUS) < 2, reason="needs two CPUs"),
]
PLAIN = {"OMP_WAIT_POLICY": "passive", "OMPI_MCA_hwloc_base_binding_policy": None}
UNBOUND = ("--bind-to", "none")


def program(job):
    return job.build.compile("resources/threads.c", "-D_GNU_SOURCE", "-fopenmp")


def run(job, ranks, before, *arguments, **options):
    job.mpirun(ranks, *before, job.build.launcher, program(job), *arguments, **PLAIN | options)


def findings(job):
    return json.loads(job.report("summary", "--format", "json", "out").stdout)["findings"]


def advice(job):
    first = findings(job)[0]
    assert (first["kind"], first["rank"] in (0, 1), first["reliable"]) == ("binding", True, True)
    assert "Core wait" in job.report(*shlex.split(first["evidence"])[1:]).stdout
    return first["text"]


def has_binding(job):
    return "binding" in [finding["kind"] for finding in findings(job)]


def cpus_of(profile, cpu_set):
    ranges = [entry for entry in profile["cpu_sets"] if entry["cpu_set"] == cpu_set]
    return [cpu for entry in ranges for cpu in range(entry["first_cpu"], entry["last_cpu"] + 1)]


def test_every_thread_has_its_cpus(job):
    first, last = CPUS[0], CPUS[-1]
    command = [*UNBOUND, job.build.launcher, program(job), "census", first, last]
    pinned = dict(map(int, line.split()) for line in job.mpirun(1, *command).stdout.splitlines())
    profile = job.profile()
    threads = {entry["tid"]: entry for entry in profile["placements"]}
    assert {tid: cpus_of(profile, threads[tid]["cpu_set"]) for tid in pinned} == {
        tid: [cpu] for tid, cpu in pinned.items()
    }
    main = profile["placements"][0]
    assert (main["is_main"], main["tid"]) == (True, profile["rank_details"][0]["pid"])
    assert cpus_of(profile, main["cpu_set"]) == cpus_of(profile, 1) == cpus_of(profile, 2) == CPUS
    ended = threads[0]
    assert (ended["count"], cpus_of(profile, ended["cpu_set"])) == (6, [last])
    assert ended["cpu_time"] >= 6 * 0.012

    tid = min(pinned)
    query = f"select first_cpu from placements join cpu_sets using (rank, cpu_set) where tid={tid}"
    assert job.report("query", query, "out").stdout.split()[-1] == str(pinned[tid])
    code = "import pmpiprof; print(pmpiprof.read('out').placements['count'].max())"
    python = job.run(sys.executable, "-c", code, PYTHONPATH=job.build.prefix / "lib/python")
    assert python.stdout == "6\n"
    assert re.search(rf"0 +{tid} +{pinned[tid]} ", job.report("binding", "--all", "out").stdout)
    assert not re.search(rf"0 +{tid} ", job.report("binding", "--rank", 0, "out").stdout)
    assert "no rank ran on 'x'" in job.report("binding", "--host", "x", "out", status=2).stderr

    cores = {entry["cpu"]: entry["core"] for entry in profile["topology"]}
    assert set(CPUS) <= set(cores)
    folder = Path("/sys/devices/system/cpu")
    siblings = {cpu: (folder / f"cpu{cpu}/topology/thread_siblings").read_text() for cpu in cores}
    assert len(set(cores.values())) == len(set(siblings.values()))
    assert len({(cores[cpu], siblings[cpu]) for cpu in cores}) == len(set(cores.values()))


@pytest.mark.unsanitized("the sanitizers make system calls before a preloaded library can")
def test_a_host_may_have_over_1024_cpus(job):
    shim = job.build.compile("resources/large_host.c", "-D_GNU_SOURCE", "-shared", "-fPIC")
    run(job, 1, [*UNBOUND, "env", f"LD_PRELOAD={shim}"], "alone")
    profile = job.profile()
    assert cpus_of(profile, profile["placements"][0]["cpu_set"]) == [*range(1020, 1026), 4095]
    assert cpus_of(profile, 0) == list(range(4096))
    assert " 1020-1025,4095 " in job.report("binding", "out").stdout


@pytest.mark.unsanitized("a thousand threads take long there")
def test_threads_past_the_limit_are_left_out_with_a_warning(job):
    run(job, 1, UNBOUND, "many")
    profile = job.profile()
    assert len(profile["placements"]) == 1024
    assert profile["placements"][0]["is_main"]
    assert "room for 1,024 threads" in json.dumps(profile["warnings"])


@pytest.mark.parametrize("pattern", ["team", "joins"])
def test_the_launchers_flag_is_named_and_works(job, pattern):
    run(job, 1, ["--bind-to", "hwthread"], pattern)
    text = advice(job)
    assert "The 2 busy threads of rank 0 are pinned to CPU " in text
    flags = {
        "openmpi": "mpirun --map-by slot:PE=2 --bind-to core",
        "mpich": "mpiexec -bind-to core:2",
    }
    assert f"`{flags[job.build.mpi]}`" in text
    run(job, 1, flags[job.build.mpi].split()[1:], pattern)
    assert not has_binding(job)


def test_taskset_in_the_command_is_named(job):
    run(job, 2, [*UNBOUND, "taskset", "-c", CPUS[0]], "alone")
    text = advice(job)
    assert text.startswith(f"Ranks 0-1 are pinned to CPU {CPUS[0]} and take turns there")
    assert text.endswith(" idle. Take taskset out of the command.")


def test_a_launcher_that_is_confined_is_named(job):
    command = [job.build.mpiexec, "-n", 1, *UNBOUND, job.build.launcher, program(job), "team"]
    job.run("taskset", "-c", CPUS[0], *command, PMPIPROF_OUTPUT="out", **PLAIN)
    assert f" idle. The launcher itself had only CPU {CPUS[0]}: remove any taskset" in advice(job)


def test_openmps_variables_are_named(job):
    run(job, 1, UNBOUND, "team", OMP_PROC_BIND="master", OMP_PLACES="threads")
    assert advice(job).endswith(
        " idle. Set OMP_PLACES=cores and OMP_PROC_BIND=spread, in place of OMP_PROC_BIND=master "
        "OMP_PLACES=threads."
    )
    run(job, 1, UNBOUND, "team", OMP_PROC_BIND="spread", OMP_PLACES="cores")
    assert not has_binding(job)


def test_a_program_that_pins_itself_is_named(job):
    run(job, 1, UNBOUND, "pins")
    assert advice(job).endswith(": turn its own pinning off.")


def test_threads_that_mostly_sleep_are_no_fault(job):
    run(job, 1, ["--bind-to", "hwthread"], "ticks")
    assert not has_binding(job)


@pytest.mark.skipif(len(os.sched_getaffinity(1)) > 2, reason="needs a host that four threads fill")
def test_a_host_that_is_too_small_has_shared_cores(job):
    run(job, 2, ["--bind-to", "hwthread"], "team")
    first = findings(job)[0]
    assert first["kind"] == "shared_cores"
    assert "The job has 4 busy threads on the 2 CPUs of " in first["text"]


def test_a_job_that_was_killed_has_the_finding(job):
    run(job, 1, [*UNBOUND, "taskset", "-c", CPUS[0]], "dies", status=None)
    host = "pack:2 [numa] l3:1 core:2 pu:2"
    job.report("recover", "out", HWLOC_SYNTHETIC=host, HWLOC_COMPONENTS=None)
    assert "Take taskset out of the command." in advice(job)
    keys = ("cpu", "core", "l3_cache", "numa_node", "package")
    assert [tuple(entry[key] for key in keys) for entry in job.profile()["topology"]] == [
        (cpu, cpu // 2, cpu // 4, cpu // 4, cpu // 4) for cpu in range(8)
    ]
