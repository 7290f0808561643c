"""What chain.c must give on every system."""

from paths.test_paths import by_functions


def run_chain(job, *flags, **env):
    """Checks its calls, paths and samples, and returns what it prints."""
    program = job.build.compile("systems/chain.c", "-O2", "-fno-ipa-cp", *flags, link=True)
    run = job.mpirun(2, program, PMPIPROF_CONFIG="sample, sample_rate=1000", **env)
    profile = job.profile()
    assert profile["complete"]
    assert profile.per_rank("MPI_Allreduce") == [17, 17]
    assert profile.per_rank("MPI_Allreduce", "bytes_sent") == [204, 204]
    assert by_functions(profile, "MPI_Allreduce") == {("middle", "main"): 20, ("main",): 14}
    stacks = {path for path in profile.paths() if path.endswith("/inner")}
    assert stacks == {"alone/main/outer/middle/inner", "team/outer/middle/inner"}
    for stack in stacks:
        assert min(profile.per_rank(stack, "samples")) >= 10
        assert min(profile.per_rank(stack, "sample_time")) > 0.1
    assert (job.folder / "out/summary.txt").stat().st_size > 0
    return run.stdout
