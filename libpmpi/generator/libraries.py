"""Finds what the MPI libraries define. A header may declare more."""

import re
import subprocess
from pathlib import Path


def output_of(*command: object) -> str:
    words = [str(word) for word in command]
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True).stdout


def dependencies(library: Path) -> list[Path]:
    return [Path(path) for path in re.findall(r"=> (/.*) \(0x", output_of("ldd", library))]


def symbols(nm: str, library: Path) -> set[str]:
    lines = output_of(nm, "--dynamic", "--defined-only", library).splitlines()
    return {line.split()[-1].partition("@")[0] for line in lines}


def find_c_library(nm: str, probe: Path) -> Path:
    for library in dependencies(probe):
        if "PMPI_Init" in symbols(nm, library):
            return library
    raise SystemExit("No shared library of this MPI defines PMPI_Init. A static MPI will not do.")
