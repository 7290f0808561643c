"""Runs each shell, Python and SQL block of the README and the docs, and the man pages' examples.

Each page has a folder of its own, with a small `app` and the profile `run1` of examples/heat.c.
A block with no language is a transcript: test_manual.py checks the options in those."""

import os
import re
import shutil
import sys

import pytest
from harness import ROOT
from project.installs import PROGRAMS

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("tools/*/*.1.in"))]

# A block that holds one of these texts is not run here.
LEFT_OUT = {
    "examples/run": "installs packages; CI runs tests/run, which has the same setup",
    "cmake ": "builds the project; check_release.py and CI do that",
    "tests/benchmarks/": "is timed, and needs an idle machine",
    "synthetic_spool": "writes 758 MB; browser/ makes smaller ones",
    "./lulesh": "needs LULESH",
    "pip install": "needs a package index",
    "spack ": "needs Spack",
    "srun ": "needs Slurm; recover/check_slurm.py runs it",
    "--forward caliper": "needs Caliper; api/test_caliper.py forwards to a stand-in",
    "nsys profile": "needs the vendors' profilers; ranges/test_forward.py has stand-ins",
    "import hatchet": "needs Hatchet",
    "def relax(field): ...": "is a fragment; api/test_languages.py runs the whole example",
}

# Jobs get at most four ranks. The graph's drawing is not ours to test.
PRELUDE = """
mpirun() {
    local words=() previous word
    for word; do
        [[ $previous == -n ]] && ((word > 4)) && word=2
        words+=("$word") previous=$word
    done
    "$MPIEXEC" "${words[@]}"
}
mpicc() { "$MPICC" "$@"; }
mpicxx() { "${MPICC/%mpicc*/mpicxx}${MPICC##*mpicc}" "$@"; }
flamegraph.pl() { grep .; }
"""
FOR_CALIPER = "#include <caliper/cali.h>\nint main() { CALI_CXX_MARK_FUNCTION; }\n"


def blocks(page):
    text = page.read_text()
    found = re.findall(r"^```(sh|python|sql)\n(.*?)^```", text, re.M | re.S)
    for example in re.findall(r"^\.EX\n(.*?)^\.EE", text, re.M | re.S):
        found.append(("sh", example.replace("\\-", "-")))
    return [block for block in found if not any(text in block[1] for text in LEFT_OUT)]


@pytest.fixture(scope="module")
def start(shared_job):
    """The files that the docs take for granted."""
    job, folder = shared_job, shared_job.folder
    source = "".join((PROGRAMS / name).read_text() for name in ("solver.c", "driver.c"))
    (folder / "app.c").write_text(source)
    (folder / "app.cpp").write_text(FOR_CALIPER)
    shutil.copy(ROOT / "examples/annotate.py", folder / "app.py")
    job.run(job.build.mpicc, "-g", "app.c", "-o", "app")
    for name in ("manager", "worker"):
        shutil.copy(folder / "app", folder / name)
    job.mpirun(4, job.build.compile("../examples/heat.c", "-lm", link=True), 10, output="run1")
    job.mpirun(4, job.build.launcher, "./app", output="baseline")
    job.mpirun(1, job.build.launcher, "./app", output="n1")
    for name in ("old", "new", "n2", "n4", "n8"):
        shutil.copytree(folder / "baseline", folder / name)
    return folder


@pytest.mark.parametrize("page", filter(blocks, PAGES), ids=lambda page: page.name)
def test_the_commands_work(job, start, page):
    build = job.build
    shutil.copytree(start, job.folder, dirs_exist_ok=True)
    (job.folder / "examples").symlink_to(ROOT / "examples")
    job.env |= {
        "MPIEXEC": shutil.which(build.mpiexec),
        "MPICC": build.mpicc,
        "prefix": build.prefix,
        "PATH": f"{build.launcher.parent}:{os.path.dirname(sys.executable)}:{os.environ['PATH']}",
        "PKG_CONFIG_PATH": build.prefix / "lib/pkgconfig",
        "PYTHONPATH": build.prefix / "lib/python",
    }
    for language, text in blocks(page):
        if "python3 app.py" in text and not build.suits_mpi4py():
            continue
        text = re.sub(r"(?<!_)PREFIX\b|\$PWD/build/openmpi", str(build.prefix), text)
        command = {
            "sh": ("bash", "-eo", "pipefail", "-c", PRELUDE + text),
            "python": (sys.executable, "-c", text),
            "sql": (build.viewer, "query", text, "run1"),
        }[language]
        assert "is ignored" not in job.run(*command).stderr, text
