import pytest


@pytest.fixture
def job(job):
    """Without the summary, standard error holds only the messages that these tests are about."""
    job.env["PMPIPROF_QUIET"] = "on"
    return job
