"""Finds what the MPI's libraries define. A header may declare more."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Library:
    path: Path
    soname: str
    needs: list[str]
    functions: set[str]
    variables: set[str]  # those that start as zero, as a common block does


def output_of(*command: object) -> str:
    return subprocess.check_output([str(word) for word in command], text=True)


def is_library(path: Path) -> bool:
    """A file with a library's name may also be a script for the linker."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(4) in (b"\x7fELF", b"!<ar")


def read_library(path: Path) -> Library:
    """A shared or a static one."""
    is_static = path.suffix == ".a"
    headers = "" if is_static else output_of("objdump", "--private-headers", path)
    table = "--extern-only" if is_static else "--dynamic"
    symbols = re.findall(r" (\w) (\w+)", output_of("nm", table, "--defined-only", path))
    return Library(
        path,
        soname=[*re.findall(r"SONAME\s+(\S+)", headers), path.name][0],
        needs=re.findall(r"NEEDED\s+(\S+)", headers),
        functions={name for kind, name in symbols if kind in "TWi"},
        variables={name for kind, name in symbols if kind == "B" and "mpi" in name.lower()},
    )


def find_c_library(probe: Path, linked: list[Path]) -> Library:
    """`probe` is linked as an MPI program is, whether by CMake or by a compiler wrapper. A static
    MPI leaves no trace in it, and is among the `linked` files."""
    shared = map(Path, re.findall(r"=> (/.*) \(0x", output_of("ldd", probe)))
    for path in [*shared, *filter(is_library, linked)]:
        library = read_library(path)
        if "PMPI_Init" in library.functions:
            return library
    raise SystemExit("No library of this MPI defines PMPI_Init.")
