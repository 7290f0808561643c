import os
import shutil

import pytest
from cuda.toolkits import find_toolkits, usable


@pytest.fixture(scope="session")
def toolkits(build):
    return find_toolkits(build)


@pytest.fixture(scope="session")
def toolkit(toolkits):
    return usable(toolkits)


@pytest.fixture(scope="session")
def nvcc():
    home = os.environ.get("CUDA_HOME", "/usr/local/cuda")
    return shutil.which("nvcc") or shutil.which(f"{home}/bin/nvcc") or pytest.skip("no nvcc")
