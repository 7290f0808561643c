"""Finds what the MPI's libraries define. A header may declare more."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

FORTRAN_NAMES = ("libmpi_mpifh.so", "libmpi_usempif08.so", "libmpifort.so", "libmpichfort.so")


@dataclass(frozen=True)
class Library:
    path: Path
    soname: str
    needs: list[str]
    functions: set[str]
    variables: set[str]  # those that start as zero, as a common block does


def output_of(*command: object) -> str:
    return subprocess.check_output([str(word) for word in command], text=True)


def read_library(path: Path) -> Library:
    headers = output_of("objdump", "--private-headers", path)
    symbols = re.findall(r" (\w) (\w+)", output_of("nm", "--dynamic", "--defined-only", path))
    return Library(
        path,
        soname=[*re.findall(r"SONAME\s+(\S+)", headers), path.name][0],
        needs=re.findall(r"NEEDED\s+(\S+)", headers),
        functions={name for kind, name in symbols if kind in "TWi"},
        variables={name for kind, name in symbols if kind == "B" and "mpi" in name.lower()},
    )


def find_c_library(probe: Path) -> Library:
    """`probe` is linked as an MPI program is, whether by CMake or by a compiler wrapper."""
    for path in re.findall(r"=> (/.*) \(0x", output_of("ldd", probe)):
        library = read_library(Path(path))
        if "PMPI_Init" in library.functions:
            return library
    raise SystemExit("No shared library of this MPI defines PMPI_Init. A static MPI will not do.")


def find_fortran_libraries(c_library: Library) -> list[Library]:
    """They lie beside the C library, where those of another MPI may lie too."""
    folder = c_library.path.resolve().parent
    paths = {path.resolve() for name in FORTRAN_NAMES for path in folder.glob(f"{name}*")}
    libraries = [read_library(path) for path in sorted(paths) if path.exists()]
    return [library for library in libraries if c_library.soname in library.needs]
