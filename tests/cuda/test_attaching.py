"""Which CUPTI is used, and when none is. See scenes.c."""

import shutil
from pathlib import Path

import pytest
from cuda.toolkits import usable, work

PLAIN = {"cudaLaunchKernel/plain": 1}
HIDDEN = ("-DHIDES_CUDA",)


def log(job):
    """Of the pretended CUPTI: its path for each attempt to subscribe, and any end of that."""
    path = job.folder / "cupti.log"
    return path.read_text().splitlines() if path.exists() else []


def refusal(job):
    """The one warning of a profile that has all but CUDA."""
    profile = job.profile()
    assert profile["complete"] and set(profile.per_rank("MPI_Barrier")) == {1}
    assert work(profile) == {} and profile["devices"] == []
    (warning,) = profile["warnings"]
    assert warning.startswith("CUDA is not recorded: ")
    return warning


@pytest.mark.unsanitized("the real CUPTI is not ours to check")
@pytest.mark.parametrize("major", [12, 13])
def test_the_real_cupti_refuses_without_a_real_driver(toolkits, job, major):
    toolkit = usable(toolkits, major)
    result = toolkit.play(job, 2, "one_kernel", PMPIPROF_CUPTI_LIBRARY=toolkit.real)
    assert "CUPTI did not start (CUPTI_ERROR_" in refusal(job)
    assert result.stderr.count("CUDA is not recorded") == 1


@pytest.mark.parametrize(
    "variables, text, asked",
    [
        ({"PRETEND_TAKEN": 1}, "CUPTI serves one tool, and another has it", 1),
        ({"PRETEND_NO_FILLS": 1}, "cannot trace the GPU (CUPTI_ERROR_NOT_COMPATIBLE)", 2),
        ({"PRETEND_DRIVER": 0}, "no NVIDIA driver for CUDA 12 or later", 0),
        ({"PMPIPROF_CUPTI_LIBRARY": "/no/such.so"}, "/no/such.so: cannot open", 0),
    ],
)
def test_one_warning_says_why_not(toolkit, job, variables, text, asked):
    toolkit.play(job, 1, "one_kernel", **variables)
    assert text in refusal(job)
    assert log(job) == [str(toolkit.cupti), "unsubscribed"][:asked]


def test_a_cupti_that_is_too_new_for_the_driver_is_never_called(toolkits, job):
    usable(toolkits, 13).play(job, 1, "one_kernel", PRETEND_DRIVER=12080)
    assert "CUPTI 13 is too new for the driver, of CUDA 12" in refusal(job)
    assert log(job) == []


def test_another_tools_variable_is_kept(toolkit, job):
    (job.folder / "tool.c").write_text(
        '#include <stdio.h>\nint InitializeInjection(void) { return puts("the tool") > 0; }\n'
    )
    job.run("cc", "-shared", "-fPIC", "tool.c", "-o", "libtool.so")
    result = toolkit.play(job, 1, "one_kernel", CUDA_INJECTION64_PATH="./libtool.so")
    assert result.stdout == "the tool\n" and log(job) == []
    assert "CUDA_INJECTION64_PATH names ./libtool.so" in refusal(job)


def test_a_cupti_that_the_program_has_loaded_is_left_to_it_unless_it_is_named(toolkit, job):
    flags = "-Wl,--no-as-needed", toolkit.cupti, f"-Wl,-rpath,{toolkit.cupti.parent}"
    toolkit.play(job, 1, "one_kernel", flags=flags, PMPIPROF_CUPTI_LIBRARY=None)
    assert f"the program has loaded {toolkit.cupti}" in refusal(job)
    assert log(job) == []
    toolkit.play(job, 1, "one_kernel", flags=flags, output="named")
    assert work(job.profile("named")) == PLAIN


def test_the_setting_turns_it_all_off(toolkit, job):
    toolkit.play(job, 1, "one_kernel", PMPIPROF_CUDA="off")
    profile = job.profile()
    assert (profile["warnings"], work(profile), log(job)) == ([], {}, [])


def test_a_program_that_never_starts_cuda_loads_no_cupti(toolkit, job):
    toolkit.play(job, 1, "nothing", "lazy", flags=HIDDEN)
    assert (job.profile()["warnings"], log(job)) == ([], [])


@pytest.mark.parametrize("variables", [{}, {"PRETEND_TAKEN": 1}])
def test_cuda_that_only_mpi_uses_leaves_no_trace(toolkit, job, variables):
    toolkit.play(job, 1, "inside_mpi", flags=HIDDEN, **variables)
    profile = job.profile()
    assert log(job) == [str(toolkit.cupti)]
    assert (profile["warnings"], profile["devices"]) == ([], [])
    assert "call" not in {node["kind"] for node in profile["nodes"]}


def test_a_context_shows_that_a_library_of_the_program_uses_cuda(toolkit, job):
    toolkit.play(job, 1, "context", flags=HIDDEN, PRETEND_TAKEN=1)
    assert "another has it" in refusal(job)


@pytest.mark.unsanitized("the child has no sanitizer, and loads the library")
def test_a_child_that_only_inherits_the_variable_is_left_alone(toolkit, job):
    (job.folder / "child.c").write_text("int cuInit(unsigned); int main() { return cuInit(0); }\n")
    job.run("cc", "child.c", toolkit.driver, f"-Wl,-rpath,{toolkit.driver.parent}", "-o", "child")
    toolkit.play(job, 1, "spawns")
    assert log(job) == [str(toolkit.cupti)]


@pytest.mark.parametrize(
    "driver, runtime, chosen",
    [(13010, None, 13), (14000, None, 13), (12080, None, 12), (13010, 12, 12)],
)
def test_the_cupti_fits_the_driver_and_the_runtime(toolkits, job, driver, runtime, chosen):
    both = {major: usable(toolkits, major) for major in (12, 13)}
    folder = job.folder / "toolkit/extras/CUPTI/lib64"
    folder.mkdir(parents=True)
    for toolkit in both.values():
        shutil.copy(toolkit.cupti, folder)
    library = runtime and both[runtime].runtime
    both[13].play(
        job,
        1,
        "one_kernel",
        flags=("-Wl,--no-as-needed", library, f"-Wl,-rpath,{library.parent}") if runtime else (),
        PMPIPROF_CUPTI_LIBRARY=None,
        CUDA_HOME=job.folder / "toolkit",
        PRETEND_DRIVER=driver,
    )
    assert [Path(line) for line in log(job)] == [folder / f"libcupti.so.{chosen}"]
    assert work(job.profile()) == PLAIN
