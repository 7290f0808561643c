"""Makes each call on a file count for that file's name too. See calls/files.h."""

from dataclasses import replace

from .header import Function
from .meetings import extended, position_of
from .row import Row

NAMING = {"File_open": 1, "File_delete": 0}  # the position of the name


def with_file(row: Row, function: Function) -> Row:
    """`row`, whose statements may then refer to the `struct file_use use`."""
    closes = function.stem == "File_close"
    position = NAMING.get(function.stem, position_of(function, {"MPI_File"}, closes))
    if position < 0 or function.stem.endswith("errhandler"):
        return row
    word = dict(enumerate(row.parameters.split())).get(position, "_").replace("_", "file")
    if function.stem in NAMING:
        use = "file_use_named(&scope, {file}, {file_length})"
    else:
        use = f"file_use_open(&scope, {{{word}}}, {int(closes)})"
    opened = "file_opened({made}, &use);" if function.stem == "File_open" else ""
    row = extended(row, function, {position: word}, f"struct file_use use = {use};", opened)
    return replace(row, after=row.after + "file_use_end(&scope, &use);")
