import pytest


@pytest.fixture(scope="session")
def plugins(build):
    return {
        name.upper(): build.compile(
            "sampling/plugin.c", "-shared", "-fPIC", f"-DNAME={name}_plugin"
        )
        for name in ("first", "second")
    }
