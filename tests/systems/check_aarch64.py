"""For the build tree of tests/systems/aarch64, which names this file."""

import pytest
from systems.chains import run_chain


@pytest.mark.parametrize(
    "protection, addresses",
    [("standard", "signed"), ("pac-ret+leaf+b-key", "signed"), ("none", "plain")],
)
def test_stacks_are_whole(job, protection, addresses):
    assert run_chain(job, f"-mbranch-protection={protection}").endswith(f", {addresses}\n")


def test_so_they_are_on_a_processor_that_cannot_sign(job):
    assert run_chain(job, QEMU_CPU="cortex-a72").endswith(", plain\n")
