"""The command line, which CMake runs."""

import argparse
from collections.abc import Iterable
from pathlib import Path

from . import direct
from .c_wrappers import c_wrapper
from .fortran_wrappers import fortran_wrappers
from .header import read_functions
from .interposed import Interposed
from .libraries import find_c_library, read_library
from .table import row_for
from .unwrapped import is_unwrapped

NOTICE = "/* Written by libpmpi/generator. Do not edit. */\n"
PREAMBLE = """\
#include "libpmpi/binding/fortran.h"
#include "libpmpi/binding/route.h"
#include "libpmpi/calls/collectives.h"
#include "libpmpi/calls/completion.h"
#include "libpmpi/calls/origin.h"
#include "libpmpi/calls/starts.h"
#include "libpmpi/calls/startup.h"
#include "libpmpi/calls/transfers.h"
#include "libpmpi/calls/venues.h"
#include "libpmpi/job/job.h"
#include "libpmpi/job/spawn.h"
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
"""


def write(path: Path, parts: Iterable[str]) -> None:
    path.write_text(NOTICE + "\n".join([PREAMBLE, *parts]))


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="generator")
    parser.add_argument("--header", type=Path, required=True, help="mpi.h, preprocessed")
    parser.add_argument("--probe", type=Path, required=True, help="a library linked to MPI")
    parser.add_argument("--output", type=Path, required=True, help="the folder to write to")
    parser.add_argument("--linked", type=Path, nargs="*", default=[], help="MPI's C libraries")
    parser.add_argument("--fortran", type=Path, nargs="*", default=[], help="its Fortran libraries")
    parser.add_argument("--bare-names", action="store_true", help="also without an underscore")
    return parser.parse_args()


def write_direct(folder: Path, table: Interposed) -> None:
    of_c = [wrapper for wrapper in table.wrappers if wrapper.home is table.homes[0]]
    of_fortran = [wrapper for wrapper in table.wrappers if wrapper.home is not table.homes[0]]
    (folder / "direct.c").write_text(NOTICE + direct.c_part(of_c, of_fortran))
    (folder / "direct_fortran.c").write_text(NOTICE + direct.fortran_part(of_fortran))
    (folder / "direct.txt").write_text(direct.names(table.wrappers))


def main() -> None:
    arguments = parse_arguments()
    library = find_c_library(arguments.probe, arguments.linked)
    functions = [
        function
        for function in read_functions(arguments.header.read_text()).values()
        if f"P{function.name}" in library.functions and not is_unwrapped(function.stem)
    ]
    table = Interposed()
    arguments.output.mkdir(exist_ok=True)
    for name, is_hot in (("hot.c", True), ("other.c", False)):
        chosen = [function for function in functions if row_for(function).is_hot == is_hot]
        wrappers = (c_wrapper(table.add(f, [f.name], library), f) for f in chosen)
        write(arguments.output / name, wrappers)

    parts: list[str] = []
    if libraries := [read_library(path) for path in arguments.fortran]:
        parts += fortran_wrappers(functions, table, libraries, arguments.bare_names)
    write(arguments.output / "fortran.c", parts)
    (arguments.output / "rows.h").write_text(NOTICE + table.header())
    write_direct(arguments.output, table)


main()
