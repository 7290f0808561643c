"""MPI's part of the table of interposed functions. See interpose/table.h."""

import json

from .classes import classes_of
from .direct import Wrapper
from .header import Function
from .libraries import Library
from .unwrapped import UNWRAPPED


class Interposed:
    """Gives each wrapper its row."""

    def __init__(self) -> None:
        self.homes: list[Library] = []
        self.rows: list[str] = []
        self.wrappers: list[Wrapper] = []
        self.init_row = ""

    def add(self, function: Function, spellings: list[str], home: Library) -> str:
        """Returns the C expression for the row."""
        if home not in self.homes:
            self.homes.append(home)
        row = f"(FIRST_MPI_ROW + {len(self.rows)})"
        if spellings == ["MPI_Init"]:
            self.init_row = row
        self.wrappers.append(Wrapper(row, spellings, home))
        place = f"HOME_MPI + {self.homes.index(home)}"
        classes = " | ".join(classes_of(function)) or "0"
        for name in spellings:
            is_alias = int(name != spellings[0])
            self.rows.append(f'{{"{name}", {place}, {is_alias}, {classes}}},')
        return row

    def header(self) -> str:
        homes = [f"{{{quoted(home.soname)}, {quoted(home.path)}}}," for home in self.homes]
        unwrapped = [f'"{pattern}", "{pattern}_c",' for pattern in UNWRAPPED]
        return "\n".join(
            [
                "#pragma once",
                '#include "libpmpi/interpose/table.h"',
                f"enum {{ ROW_MPI_Init = {self.init_row} }};",
                f"enum {{ ROW_COUNT = FIRST_MPI_ROW + {len(self.rows)} }};",
                " \\\n    ".join(["#define MPI_HOMES", *homes]),
                " \\\n    ".join(["#define MPI_ROWS", *self.rows]),
                " \\\n    ".join(["#define MPI_UNWRAPPED", *unwrapped]),
                "",
            ]
        )


def quoted(text: object) -> str:
    return json.dumps(str(text), ensure_ascii=False)
