"""Configuring names what is too old, rather than leave that to an error of the compiler."""

import pytest
from harness import ROOT

pytestmark = pytest.mark.unsanitized("nothing is built")


def configure(job, *options, status=1, **env):
    run = job.run("cmake", "-S", ROOT, "-B", "tree", *options, status=status, **env)
    return " ".join((run.stdout + run.stderr).split())


def test_gcc(job):
    said = configure(job, "-DCMAKE_C_COMPILER=gcc", "-DCMAKE_C_FLAGS=-U__GNUC__ -D__GNUC__=7")
    assert "needs GCC 8 or later" in said


def test_glibc(job):
    header = "#include_next <features.h>\n#undef __GLIBC_MINOR__\n#define __GLIBC_MINOR__ 27\n"
    (job.folder / "features.h").write_text(header)
    assert "needs glibc 2.28 or later" in configure(job, f"-DCMAKE_C_FLAGS=-I{job.folder}")


def test_glib(job):
    (job.folder / "glib-2.0.pc").write_text("Name: GLib\nDescription: old\nVersion: 2.54.3\n")
    said = configure(job, "-DPMPIPROF_MPI=OFF", PKG_CONFIG_PATH=job.folder)
    assert "glib-2.0>=2.56" in said and "2.54.3" in said


def test_libunwind(job):
    (job.folder / "libunwind.h").write_text("")
    options = (
        f"-DMPI_C_COMPILER={job.build.mpicc}",
        f"-DPMPIPROF_LIBUNWIND_INCLUDE_DIR={job.folder}",
    )
    said = configure(job, *options, "-DPMPIPROF_LIBUNWIND=ON")
    assert "libunwind 1.3 or later was not found" in said
