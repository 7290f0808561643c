"""Makes libpmpiprof.a from the objects of the shared library. CMake runs it.

The archive has one member for C and one for Fortran, so a program gets the whole profiler or none,
and a C program needs no Fortran library. All inner names get a prefix, to stay out of the program's
way.
"""

import argparse
import re
import subprocess
import tempfile
from pathlib import Path

# A linker that is given MPI first fails on the PMPI_ names, and its message names the member.
C_MEMBER = "link_pmpiprof_before_mpi.o"
FORTRAN_MEMBER = "link_pmpiprof_before_mpi_fortran.o"

PREFIX = "pmpiprof_inner_"
# These need a library that a runtime can open, or would displace a static runtime.
LEFT_OUT = re.compile(r"GOMP_|roctx|kokkosp_|InitializeInjection|__asan_")
OF_MPI = re.compile(r"mpi_", re.IGNORECASE)

# The sections are those of core/static_code.c. The constructors come before the program's own.
WRAPPERS_SCRIPT = "SECTIONS { pmpiprof_wrappers 0 : { *(.text .text.*) } }"
CODE_SCRIPT = """SECTIONS {
    pmpiprof_code 0 : { *(.text .text.*) }
    .init_array.00101 0 : { *(.init_array) }
}"""


def run(*command: object) -> str:
    return subprocess.check_output([str(word) for word in command], text=True)


def link(linker: str, output: Path, script: str, *inputs: object) -> Path:
    output.with_suffix(".ld").write_text(script)
    run(linker, "-r", "-T", output.with_suffix(".ld"), "-o", output, *inputs)
    return output


def symbols(readelf: str, path: Path) -> list[tuple[str, str, str]]:
    """The visibility, section and name of each that is not local."""
    row = r"(?:GLOBAL|WEAK) +(\w+) +(?:\[.*\] +)?(\w+) (\S+)$"
    return re.findall(row, run(readelf, "--syms", "--wide", path), re.MULTILINE)


def make_members(arguments: argparse.Namespace, folder: Path) -> list[Path]:
    fortran = link(arguments.linker, folder / FORTRAN_MEMBER, WRAPPERS_SCRIPT, *arguments.fortran)
    wrappers = link(arguments.linker, folder / "wrappers.o", WRAPPERS_SCRIPT, *arguments.wrappers)
    needs = [name for _, section, name in symbols(arguments.readelf, fortran) if section == "UND"]
    inner = [f"--undefined={name}" for name in needs if not re.match(r"(?i)(__)?[po]?mpi", name)]
    rest = ["--start-group", *arguments.rest, "--end-group"]
    return [
        link(arguments.linker, folder / C_MEMBER, CODE_SCRIPT, *inner, wrappers, *rest),
        fortran,
    ]


def rename(arguments: argparse.Namespace, members: list[Path], folder: Path) -> None:
    paired = set(arguments.names.read_text().split())
    renamed, weak = [], []
    for member in members:
        for visibility, section, name in symbols(arguments.readelf, member):
            if section == "UND":
                continue
            is_unpaired = OF_MPI.match(name) and name not in paired
            if visibility == "HIDDEN" or LEFT_OUT.match(name) or is_unpaired:
                renamed.append(f"{name} {PREFIX}{name}\n")
            elif not OF_MPI.match(name) and not name.startswith(("pmpiprof_", "_dl_")):
                weak.append(f"--weaken-symbol={name}")  # the program may have its own
    (folder / "renamed").write_text("".join(sorted(set(renamed))))
    for member in members:
        run(arguments.objcopy, f"--redefine-syms={folder / 'renamed'}", *weak, member)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for tool in ("linker", "readelf", "objcopy", "ar"):
        parser.add_argument(f"--{tool}", required=True)
    parser.add_argument("--names", type=Path, required=True, help="of MPI, that it may define")
    parser.add_argument("--output", type=Path, required=True)
    for objects in ("wrappers", "fortran", "rest"):
        parser.add_argument(f"--{objects}", nargs="+", required=True)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        members = make_members(arguments, Path(folder))
        rename(arguments, members, Path(folder))
        arguments.output.unlink(missing_ok=True)
        run(arguments.ar, "rcsD", arguments.output, *members)


main()
