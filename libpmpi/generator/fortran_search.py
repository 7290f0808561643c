"""Finds an MPI's Fortran libraries, with no Fortran compiler. CMake runs it when it configures.

It prints the program that named them, or an empty line, and then their paths, one on each line.
"""

import argparse
import re
import shlex
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Optional

from .libraries import Library, is_library, read_library

WRAPPERS = ("mpifort", "mpif90", "mpiifx", "mpiifort", "mpixlf", "mpif77")
# MPICH's and Intel's, and then Open MPI's and Spectrum's. Neither runs the compiler.
QUESTIONS = ("-show", "--showme")
LIBRARY_PATTERNS = (
    "libmpi*mpifh.so*",
    "libmpi*usempif08.so*",
    "libmpifort*.so*",
    "libmpichfort.so*",
)
OF_FORTRAN = re.compile(r"mpi_(init|comm_rank)(_f08)?_*")


def wrappers_beside(mpicc: Path) -> Iterator[Path]:
    """Debian's mpicc.mpich has mpifort.mpich. Its plain mpicc is a link to one of several."""
    suffix = mpicc.name.removeprefix("mpicc") if mpicc.name.startswith("mpicc") else ""
    for name in WRAPPERS:
        yield mpicc.with_name(name + suffix)
    if mpicc.is_symlink():
        yield from wrappers_beside(mpicc.parent / mpicc.readlink())


def link_line(wrapper: Path) -> list[str]:
    for question in QUESTIONS if shutil.which(wrapper) else ():
        answer = subprocess.run(
            [wrapper, question], stdin=subprocess.DEVNULL, capture_output=True, text=True
        )
        if answer.returncode == 0 and " -l" in answer.stdout:
            return shlex.split(answer.stdout)
    return []


def files_for(word: str, folders: list[Path]) -> list[Path]:
    """Those that a linker tries for one word of its command."""
    if word.startswith("-l:"):
        return [folder / word[3:] for folder in folders]
    if word.startswith("-l"):
        return [folder / f"lib{word[2:]}{end}" for folder in folders for end in (".so", ".a")]
    return [Path(word)] if re.fullmatch(r"/.*\.(a|so[.\d]*)", word) else []


def libraries_in(words: list[str], usual: list[Path]) -> list[Library]:
    """Those of a linker's command that have MPI in their names."""
    given = [word[2:] or after for word, after in zip(words, [*words[1:], ""]) if word[:2] == "-L"]
    folders = [*map(Path, given), *usual]
    paths = [path for word in words for path in [*filter(is_library, files_for(word, folders))][:1]]
    return [read_library(path) for path in dict.fromkeys(paths) if "mpi" in path.name]


def c_library_among(libraries: list[Library]) -> Optional[Library]:
    return next((library for library in libraries if "PMPI_Init" in library.functions), None)


def fortran_among(libraries: list[Library]) -> list[Path]:
    chosen = [each for each in libraries if any(map(OF_FORTRAN.fullmatch, each.functions))]
    return sorted({library.path.resolve() for library in chosen})


def ask(wrapper: Path, c_library: Library, usual: list[Path]) -> list[Path]:
    """Nothing if the wrapper is another MPI's, or is for another binary interface of this one."""
    libraries = libraries_in(link_line(wrapper), usual)
    theirs = c_library_among(libraries)
    return fortran_among(libraries) if theirs and theirs.soname == c_library.soname else []


def look_beside(c_library: Library) -> list[Path]:
    """For an MPI with no wrapper that answers. Another MPI's libraries may lie there too."""
    folder = c_library.path.resolve().parent
    paths = {path.resolve() for pattern in LIBRARY_PATTERNS for path in folder.glob(pattern)}
    libraries = map(read_library, filter(is_library, paths))
    return fortran_among([each for each in libraries if c_library.soname in each.needs])


def main() -> None:
    parser = argparse.ArgumentParser(prog="generator.fortran_search")
    parser.add_argument("--mpicc", type=Path, required=True)
    parser.add_argument("--mpifort", type=Path, nargs=1, default=[], help="to ask first")
    parser.add_argument("--folders", type=Path, nargs="*", default=[], help="the linker's own")
    parser.add_argument("words", nargs="*", help="what links a C program to MPI")
    arguments = parser.parse_args()
    c_library = c_library_among(libraries_in(arguments.words, arguments.folders))
    if not c_library:
        return
    for wrapper in [*arguments.mpifort, *wrappers_beside(arguments.mpicc)]:
        if paths := ask(wrapper, c_library, arguments.folders):
            print(wrapper, *paths, sep="\n")
            return
    print("", *look_beside(c_library), sep="\n")


if __name__ == "__main__":
    main()
