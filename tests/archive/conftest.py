import pytest


@pytest.fixture
def archive(job):
    """An archive that the job's settings name."""
    folder = job.folder / "jobs"
    folder.mkdir()
    job.env["PMPIPROF_ARCHIVE"] = folder
    # A sweep would otherwise look in /tmp too.
    job.env["PMPIPROF_LIVE_DIR"] = job.tmp
    return folder
