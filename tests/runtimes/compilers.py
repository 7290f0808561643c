import pytest


def compile_by_clang(build, source, *flags):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OMPI_CC", "clang")
        patch.setenv("MPICH_CC", "clang")
        return build.compile(source, *flags, link=True)
