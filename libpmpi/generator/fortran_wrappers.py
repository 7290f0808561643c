"""The wrappers that Fortran calls: one for each name that MPI's Fortran libraries define."""

from collections.abc import Iterator
from dataclasses import dataclass

from .body import body, definition
from .forms import FortranForm
from .header import Function
from .interposed import Interposed
from .libraries import Library
from .table import row_for

MPIF = FortranForm("mpif", has_descriptors=False)
F08 = FortranForm("f08", has_descriptors=False)
F08_DESCRIPTORS = FortranForm("f08", has_descriptors=True)

# What follows the function's name in a symbol. MPICH has renamed its large-count forms once.
ENDINGS = {"": MPIF, "_cptr": MPIF, "_f08": F08, "_f08ts": F08_DESCRIPTORS}
LARGE_ENDINGS = {
    "_c_f08": F08,
    "_f08_large": F08,
    "_c_f08ts": F08_DESCRIPTORS,
    "_f08ts_large": F08_DESCRIPTORS,
}


@dataclass(frozen=True)
class Entry:
    """One function of a Fortran library."""

    form: FortranForm
    symbols: list[str]  # as various compilers spell it


def entries(function: Function, library: Library, bare_names: bool) -> Iterator[Entry]:
    for ending, form in (LARGE_ENDINGS if function.name.endswith("_c") else ENDINGS).items():
        name = f"mpi_{function.stem.lower()}{ending}"
        spellings = [f"{name}_", f"{name}__", name.upper(), *([name] if bare_names else [])]
        if symbols := [symbol for symbol in spellings if symbol in library.functions]:
            yield Entry(form, symbols)


def fortran_wrapper(row_number: str, function: Function, entry: Entry) -> str:
    row = row_for(function)
    parameters = function.parameters
    if function.stem in ("Init", "Init_thread"):
        parameters = parameters[2:]  # Fortran has no argc and argv
    pointers = [parameter.name for parameter in parameters] + ["error"]
    lengths = [f"{parameter.name}_length" for parameter in parameters if parameter.base == "char"]
    declared = ", ".join([f"void *{name}" for name in pointers] + [f"size_t {n}" for n in lengths])
    arguments = ", ".join(pointers + lengths)
    leave = f"((signature *)route_target({row_number}, caller.site))({arguments}); return;"
    call = f"((signature *)next_functions[{row_number}])({arguments});"
    if row.success or row.idle or "result" in row.after or "comm" in row.parameters.split():
        # With mpi_f08 the program may leave the error code out.
        call = f"int own_error; if (!error) error = &own_error; {call} int result = *(int *)error;"
    lines = [f"typedef void signature({declared});"]
    lines += ["SAVE_CALLERS_REGISTERS();"] * row.is_node
    lines += body(row_number, function, entry.form, row, leave, call)
    symbol, *aliases = entry.symbols
    return definition(f"EXPORT void {symbol}({declared})", lines) + "".join(
        f'EXPORT void {alias}({declared}) __attribute__((alias("{symbol}")));\n'
        for alias in aliases
    )


def constants(libraries: list[Library]) -> str:
    """A program exports its own MPI_IN_PLACE only if a library that it is linked to names it."""
    names = sorted({name for library in libraries for name in library.variables})
    declared = "".join(
        f'extern char its_{n} __asm__("{n}") __attribute__((weak));\n' for n in names
    )
    listed = "".join(f"    &its_{name},\n" for name in names)
    return (
        f"{declared}__attribute__((used)) static void *const constants[] = {{\n{listed}    0}};\n"
    )


def fortran_wrappers(
    functions: list[Function], table: Interposed, libraries: list[Library], bare_names: bool
) -> Iterator[str]:
    advice = "This MPI has wide Fortran integers. Configure with -DPMPIPROF_FORTRAN=OFF."
    yield f'_Static_assert(sizeof(MPI_Fint) == sizeof(int), "{advice}");'
    yield constants(libraries)
    for library in libraries:
        for function in functions:
            for entry in entries(function, library, bare_names):
                yield fortran_wrapper(table.add(function, entry.symbols, library), function, entry)
