"""Builds pmpiprof from each form that it is released in, and uses it with the trees gone.

This takes three builds, so CTest leaves it out and .ci/run names it. It needs Debian and both MPIs.
The clone has what is committed; the archive has what is in the checkout.
"""

import os
import re
import shutil
import tarfile

import pytest
from harness import ROOT
from project.installs import assert_runs_main_job, job_with_install

OPTIONAL = ["PAPI", "LIBUNWIND", "FORTRAN", "HWLOC", "OTF2", "ZYDIS", "RANGES", "ITT", "CUPTI"]
NOT_IN_DEBIAN = {"ITT", "CUPTI"}


class Release:
    """A plain configure, build, install and package, as on a cluster."""

    def __init__(self, job, name, source, *options):
        tree = job.folder / f"{name} build"
        self.prefix = job.folder / name
        self.summary = job.run("cmake", "-S", source, "-B", tree, *options).stdout
        job.run("cmake", "--build", tree, "--parallel", os.cpu_count(), seconds=1800)
        job.run("cmake", "--install", tree, "--prefix", self.prefix)
        job.run("cpack", "--config", tree / "CPackConfig.cmake", "-B", f"{name}-package")
        [self.package] = job.folder.glob(f"{name}-package/*.deb")
        shutil.rmtree(tree)
        shutil.rmtree(source)


@pytest.fixture(scope="module")
def archive(shared_job):
    shared_job.run("cpack", "--config", shared_job.build.prefix / "CPackSourceConfig.cmake")
    [path] = shared_job.folder.glob("pmpiprof-*.tar.gz")
    return path


def unpack(job, archive):
    job.run("tar", "-xf", archive)
    return job.folder / archive.name.removesuffix(".tar.gz")


@pytest.fixture(scope="module")
def releases(shared_job, archive):
    job, clone = shared_job, shared_job.folder / "the clone"
    job.run("git", "clone", ROOT.as_uri(), clone)
    without = [f"-DPMPIPROF_{part}=OFF" for part in OPTIONAL]
    return {
        "openmpi": Release(job, "openmpi", clone, "-DMPI_C_COMPILER=mpicc.openmpi"),
        "mpich": Release(
            job, "mpich", unpack(job, archive), "-DMPI_C_COMPILER=mpicc.mpich", *without
        ),
        "viewer": Release(
            job, "viewer", unpack(job, archive), "-DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON"
        ),
    }


@pytest.fixture(scope="module")
def debian_root(shared_job, releases):
    """A private root, where dpkg has installed all three packages."""
    root = shared_job.folder / "root"
    for folder in ("var/lib/dpkg/alternatives", "var/log", "etc/alternatives", "usr/bin"):
        (root / folder).mkdir(parents=True)
    dpkg(shared_job, root, "--install", *(release.package for release in releases.values()))
    return root


def dpkg(job, root, *arguments):
    forces = "--force-depends,not-root,script-chrootless,bad-path"
    job.run("dpkg", f"--root={root}", f"--log={root}/dpkg.log", forces, *arguments)


def follow(root, name):
    """Where a link of Debian's alternatives leads, inside `root`."""
    path = root / name
    for _ in range(2):
        path = root / path.readlink().relative_to("/")
    assert path.exists()
    return str(path.relative_to(root))


def test_the_archive_has_every_tracked_file_and_no_build(job, archive):
    with tarfile.open(archive) as opened:
        names = {name.partition("/")[2] for name in opened.getnames()}
    assert set(job.run("git", "-C", ROOT, "ls-files").stdout.splitlines()) - names == set()
    assert [name for name in names if name.startswith(("build/", ".git/"))] == []


def test_configuring_says_what_is_left_out(releases):
    left_out = re.findall(r"(\w+) \(not found\)", releases["openmpi"].summary)
    assert set(left_out) <= NOT_IN_DEBIAN and " is OFF" not in releases["openmpi"].summary
    for part in OPTIONAL:
        assert f"(PMPIPROF_{part} is OFF)" in releases["mpich"].summary.partition("Left out")[2]
    assert "MPI (not found)" in releases["viewer"].summary.partition("Left out")[2]


def test_a_build_that_cannot_patch_functions_refuses_the_flag(job, releases):
    launcher = releases["mpich"].prefix / "bin/pmpiprof"
    run = job.run(launcher, "--instrument", "main", "echo", "started", status=2)
    assert "--instrument does not work here: " in run.stderr and run.stdout == ""


@pytest.mark.parametrize("mpi", ["openmpi", "mpich"])
def test_an_install_runs_the_main_job_and_the_lone_viewer_reads_it(build, releases, tmp_path, mpi):
    job = job_with_install(build, releases[mpi].prefix, tmp_path, mpi)
    assert_runs_main_job(job)
    [viewer] = (releases["viewer"].prefix / "bin").iterdir()
    assert job.run(viewer, "tree", "out").stdout == job.report("tree", "out").stdout


@pytest.mark.parametrize("mpi", ["openmpi", "mpich"])
def test_a_package_runs_the_main_job_beside_the_other(build, releases, debian_root, tmp_path, mpi):
    prefix = f"usr/lib/pmpiprof/{mpi}"
    job = job_with_install(build, debian_root / prefix, tmp_path, mpi)
    assert_runs_main_job(job)
    assert follow(debian_root, f"usr/bin/pmpiprof.{mpi}") == f"{prefix}/bin/pmpiprof"
    assert follow(debian_root, f"usr/lib/libpmpiprof.so.0-{mpi}").startswith(prefix)
    depends = job.run("dpkg-deb", "--field", releases[mpi].package, "Depends").stdout
    assert f"lib{mpi}" in depends and "libhdf5" in depends
    assert ("libunwind" in depends) == (mpi == "openmpi")  # the other is built without it
    job.run("apt-get", "install", "--simulate", "--no-install-recommends", releases[mpi].package)


def test_removing_a_package_hands_the_plain_names_on(job, debian_root):
    root = shutil.copytree(debian_root, job.folder / "root", symlinks=True)
    for mpi in ("openmpi", "mpich"):
        for name in ("bin/pmpiprof", "include/pmpiprof.h", "lib/libpmpiprof.so"):
            assert follow(root, f"usr/{name}") == f"usr/lib/pmpiprof/{mpi}/{name}"
        dpkg(job, root, "--remove", f"pmpiprof-{mpi}")
    assert follow(root, "usr/bin/h5-report") == "usr/lib/pmpiprof/viewer/bin/h5-report"
    dpkg(job, root, "--remove", "pmpiprof-viewer")
    assert [path for path in (root / "usr").rglob("*") if not path.is_dir()] == []
