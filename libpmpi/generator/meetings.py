"""Adds links to the collectives that are known by their handles: those that make a communicator,
window or file, and those on a window or file. See calls/collective_links.h and calls/venues.h."""

from dataclasses import replace

from .header import Function
from .row import Row, When

# Not all ranks of the new communicator, or not all of the old one, pass the same first argument.
PARENTLESS = {"Comm_create_group", "Intercomm_create", "Comm_accept", "Comm_connect"}

KEYS = {"MPI_Win": "WINDOW_KEY", "MPI_File": "FILE_KEY"}
FREEING = "Win_free File_close"
MEETING = f"""{FREEING} Win_fence File_sync File_preallocate File_seek_shared
    File_read*_all File_write*_all File_*_ordered
    File_set_view File_set_size File_set_info File_set_atomicity"""


def position_of(function: Function, bases: set[str], is_output: bool) -> int:
    """-1 if it has no such parameter."""
    for position, parameter in enumerate(function.parameters):
        if parameter.base in bases and parameter.is_output == is_output:
            return position
    return -1


def extended(row: Row, function: Function, named: dict[int, str], before: str, link: str) -> Row:
    names = row.parameters.split()
    names += ["_"] * (len(function.parameters) - len(names))
    return replace(
        row,
        parameters=" ".join(named.get(position, name) for position, name in enumerate(names)),
        before=row.before + before,
        success=row.success + link,
        when=When.FOLLOWED if row.when == When.RECORDED else row.when,
    )


def making_communicator(row: Row, function: Function, position: int) -> Row:
    new = f"{{{row.parameters.split()[position]}}}"
    trace = f"communicator_trace(scope.call.thread, {new});"
    if position_of(function, {"MPI_Comm"}, False) != 0 or function.stem in PARENTLESS:
        link = f"if (!scope_is_internal(&scope)) communicator_arises({new});"
        link += f"if (!scope_is_internal(&scope)) {trace}"
        return extended(row, function, {}, "", link)
    link = f"communicator_descends({new}, making.parent, making.child);"
    if position_of(function, {"MPI_Request"}, True) < 0:
        link += "link_making(&scope, &making);"
    else:
        trace = f"communicator_trace_copy(scope.call.thread, {new}, making.parent);"
    link += f"if (!scope_is_internal(&scope)) {trace}"
    return extended(row, function, {0: "old"}, "struct making making = making_begin({old});", link)


def with_meeting(row: Row, function: Function) -> Row:
    """`row`, and whatever else the function needs. A new communicator has its name there."""
    if function.is_among(MEETING):
        frees = function.is_among(FREEING)
        position = position_of(function, {*KEYS}, frees)
        key = KEYS[function.parameters[position].base]
        before = f"struct venue venue = venue_find({key}({{venue}}), {int(frees)});"
        return extended(row, function, {position: "venue"}, before, "link_venue(&scope, &venue);")
    parent, made = position_of(function, {"MPI_Comm"}, False), position_of(function, {*KEYS}, True)
    if parent >= 0 and made >= 0:
        key = KEYS[function.parameters[made].base]
        link = f"link_making(&scope, &making); venue_made({key}({{made}}), &making);"
        before = "struct making making = making_begin({old});"
        return extended(row, function, {parent: "old", made: "made"}, before, link)
    return row
