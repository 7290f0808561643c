import pytest


@pytest.fixture(scope="session", autouse=True)
def needs_the_module(build):
    if not (build.prefix / "lib/libpmpiprof-instrument.so").exists():
        pytest.skip("this build cannot patch functions: it needs Zydis and x86-64")
