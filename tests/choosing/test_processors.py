"""Functions are patched only on x86-64."""

from harness import ROOT

EM_AARCH64, MACHINE_AT = 183, 18


def test_a_build_for_another_processor_keeps_the_reason(job):
    (job.folder / "ask.cmake").write_text(
        "set(CMAKE_SYSTEM_PROCESSOR aarch64)\n"
        "set(CMAKE_SIZEOF_VOID_P 8)\n"
        "macro(declare_part)\nendmacro()\nmacro(report_part)\nendmacro()\n"
        f'include("{ROOT}/cmake/ChooseZydis.cmake")\n'
        'message("${no_instrumenter}")\n'
    )
    said = job.run("cmake", "-P", "ask.cmake").stderr
    assert "functions can be patched only on x86-64, not on aarch64" in said


def test_a_library_for_another_processor_is_refused(build, job):
    library = bytearray(build.compile("choosing/plugin.c", "-shared", "-fPIC").read_bytes())
    library[MACHINE_AT] = EM_AARCH64
    (job.folder / "libarm.so").write_bytes(library)
    host = build.compile("choosing/host.c", "-ldl")
    flags = ("--instrument", "plugin_work", "--list-functions")
    run = job.run(build.launcher, *flags, host, "./libarm.so", status=1)
    assert "libarm.so: it is no program or library for x86-64" in run.stderr
