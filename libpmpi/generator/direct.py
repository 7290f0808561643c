"""What binds libpmpiprof.a to MPI when a program is linked. See static/direct.h."""

from dataclasses import dataclass
from typing import Optional

from .libraries import Library

INCLUDES = '#include "libpmpi/static/direct.h"\n#include "libpmpi/generated/rows.h"\n'


@dataclass(frozen=True)
class Wrapper:
    row: str
    spellings: list[str]
    home: Library

    @property
    def twin(self) -> Optional[str]:
        """MPICH's start with pmpir for mpi_f08."""
        name = self.spellings[0]
        twins = (f"P{name}", f"p{name}", f"pmpir{name[3:]}")
        return next((twin for twin in twins if twin in self.home.functions), None)


def declared(symbol: str, attributes: str = "") -> str:
    """Under another name, since no header has the Fortran ones."""
    return f'any_function its_{symbol} __asm__("{symbol}"){attributes};\n'


def twins(table: str, wrappers: list[Wrapper]) -> str:
    paired = {wrapper.row: twin for wrapper in wrappers if (twin := wrapper.twin)}
    entries = "".join(f"    [{row}] = its_{twin},\n" for row, twin in paired.items())
    definition = f"any_function *const {table}[ROW_COUNT] = {{0,\n{entries}}};\n"
    return "".join(map(declared, paired.values())) + definition


def c_part(of_c: list[Wrapper], of_fortran: list[Wrapper]) -> str:
    names = [wrapper.spellings[0] for wrapper in of_fortran if wrapper.twin]
    listed = "".join(f"    its_{name},\n" for name in names)
    return (
        INCLUDES
        + twins("direct_c_twins", of_c)
        + "".join(declared(name, " __attribute__((weak))") for name in names)
        + f"any_function *const direct_fortran_functions[] = {{\n{listed}    0}};\n"
        + f"const unsigned direct_fortran_count = {len(names)};\n"
    )


def fortran_part(of_fortran: list[Wrapper]) -> str:
    return INCLUDES + twins("direct_fortran_twins", of_fortran)


def names(wrappers: list[Wrapper]) -> str:
    """Those that the archive may define. Without a twin, a call could not be passed on."""
    return "".join(f"{name}\n" for each in wrappers if each.twin for name in each.spellings)
