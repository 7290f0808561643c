"""What the tests of archives share."""

import shutil
import stat

from project.installs import job_with_install


def files_in(archive):
    return sorted(path for path in archive.rglob("*") if path.is_file())


def mode_of(path):
    return stat.S_IMODE(path.lstat().st_mode)


def facts(job, path):
    return job.profile(path)["metadata"]["pmpiprof"]


def copy_install(build, prefix):
    """The programs and the library, with room for a site's file."""
    for name in ("bin", "lib", "etc"):
        (prefix / name).mkdir(parents=True)
    shutil.copy(build.launcher, prefix / "bin")
    shutil.copy(build.viewer, prefix / "bin")
    for library in build.library.parent.glob("libpmpiprof.so*"):
        shutil.copy(library, prefix / "lib", follow_symlinks=False)


def job_at_site(job, text):
    """A job of an install whose site has these defaults."""
    prefix = job.folder / "install"
    copy_install(job.build, prefix)
    (prefix / "etc/pmpiprof.conf").write_bytes(text.encode())
    return job_with_install(job.build, prefix, job.folder / "work")
