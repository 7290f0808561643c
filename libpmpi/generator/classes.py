"""The classes of MPI's functions: enum call_class of core/profile/kinds.h."""

from .header import Function
from .table import COLLECTIVES, ONE_SIDED

IN_WINDOWS = " ".join(row.names for row in ONE_SIDED)
FETCHING = "*[Gg]et_accumulate Fetch_and_op Compare_and_swap"

# Patterns for the names without MPI_, which all forms of a function share.
CLASSES = {
    "CALL_STARTS": "Init Init_thread Session_init",
    "CALL_COLLECTIVE": " ".join(row.names for row in COLLECTIVES)
    + """ Comm_dup* Comm_idup* Comm_split* Comm_create Comm_create*_group Comm_free Comm_set_info
        Comm_spawn* Comm_accept Comm_connect Comm_join Comm_disconnect Intercomm_* Session_finalize
        Cart_create Cart_sub Graph_create Dist_graph_create*
        Win_create Win_create_dynamic Win_allocate* Win_free Win_fence Win_set_info
        File_open File_close File_sync File_preallocate File_seek_shared File_*_all* File_*_ordered*
        File_set_view File_set_size File_set_info File_set_atomicity""",
    "CALL_WAIT": "Wait* Win_wait Win_complete Win_flush* Win_unlock* File_*_end Buffer_detach",
    "CALL_POLL": "Test Testall Testany Testsome I*probe Win_test Parrived Request_get_status*",
    "CALL_FILE": "File_*",
    "CALL_SEND": f"*[Ss]end *[Ss]end_init *[Ss]endrecv* Pready* Put Rput *ccumulate {FETCHING}",
    "CALL_RECEIVE": f"*[Rr]ecv* *[Pp]robe Get Rget {FETCHING}",
    "CALL_NONBLOCKING": f"Start* Pready* File_*_begin {IN_WINDOWS}",
    "CALL_ONE_SIDED": IN_WINDOWS,
    "CALL_LOCAL": "Bsend Mrecv",
    "CALL_PARTIAL": "Waitsome Testsome",
}


def makes_request(function: Function) -> bool:
    """One that takes a request alone, such as MPI_Cancel, also points to it."""
    last = function.parameters[1:][-1:]
    return any(parameter.base == "MPI_Request" and parameter.is_output for parameter in last)


def classes_of(function: Function) -> list[str]:
    return [
        name
        for name, patterns in CLASSES.items()
        if function.is_among(patterns) or (name == "CALL_NONBLOCKING" and makes_request(function))
    ]
