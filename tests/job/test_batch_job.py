"""The profile names the batch job that it ran in."""

import pytest

SLURM = {"SLURM_JOB_ID": "45", "SLURM_ARRAY_JOB_ID": "41"}


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({}, (None, None, None)),
        ({**SLURM, "FLUX_JOB_ID": "f2"}, ("Slurm", "45", "41")),
        ({"SLURM_JOB_ID": "", "PBS_JOBID": "7.server"}, ("PBS", "7.server", None)),
        ({"LSB_JOBID": "731", "LSB_JOBINDEX": "0"}, ("LSF", "731", None)),
        ({"LSB_JOBID": "731", "LSB_JOBINDEX": "4"}, ("LSF", "731[4]", "731")),
        ({"FLUX_JOB_ID": "f2"}, ("Flux", "f2", None)),
        ({"FLUX_JOB_ID": "f2", "FLUX_ENCLOSING_ID": "f9"}, ("Flux", "f9", None)),
    ],
)
def test_batch_job(job, variables, expected):
    job.run(job.build.launcher, "--alone", "--output", "run", "true", **variables)
    run = job.profile("run")["metadata"]["pmpiprof"]
    assert tuple(run.get(f"batch_{key}") for key in ("system", "job", "array")) == expected
