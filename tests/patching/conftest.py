import pytest


@pytest.fixture(scope="module", autouse=True)
def needs_the_module(build):
    if not build.library.with_name("libpmpiprof-instrument.so").exists():
        pytest.skip("this build cannot instrument functions")
    if build.sanitizers.names:
        pytest.skip("a sanitizer changes the shapes of the functions")
