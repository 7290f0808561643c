"""The table of payloads, and of the other calls that need more than timing."""

from dataclasses import replace

from .files import with_file
from .header import Function
from .meetings import making_communicator, position_of, with_meeting
from .row import Row, When

FOLLOWED, ALWAYS = When.FOLLOWED, When.ALWAYS

MESSAGE = "_ count type peer tag comm"
PARTITIONS = "_ partitions count type peer tag comm _ request"
EXCHANGE = "_ count type peer tag _ room room_type source source_tag comm"
REPLACE = "_ count type peer tag source source_tag comm"

WAITS = "scope_waits_for(&scope, {peer}, {tag});"
SEND = "count_send(&scope, MESSAGE_SENT, {count}, {type}, {peer}, {tag});"
START_SEND = "count_send(&scope, MESSAGE_GOES_ON, {count}, {type}, {peer}, {tag});"
NO_FLAG = "is_zero({flag})"
NONE_DONE = "is_zero({done})"
BYTES = "scope_bytes(&scope, {count}, {type})"


def persistent(name: str, parameters: str, flag: str, size: str) -> Row:
    follow = f"follow_persistent(&scope, {{request}}, {flag}, {{peer}}, {{tag}}, {size});"
    return Row(name, parameters, success=follow, when=FOLLOWED)


def exchanges(name: str, parameters: str, room: str) -> list[Row]:
    waits = "scope_waits_for(&scope, {source}, {source_tag});"
    receive = "count_receive(&scope, {source}, {status});"
    follow = "follow_exchange(&scope, {request}, {source}, {source_tag}, " + room + ");"
    return [
        Row(name, f"{parameters} status", before=waits, success=SEND + receive, is_hot=True),
        Row(
            f"I{name.lower()}", f"{parameters} request", success=START_SEND + follow, when=FOLLOWED
        ),
    ]


TAKE_MESSAGE = "struct request matched = message_take(&scope, {message});"
LINK_PROBE = "link_probe(&scope, {peer}, {status});"
FOLLOW_MESSAGE = "follow_message(&scope, {message}, {status});"

POINT_TO_POINT = [
    Row("Send Bsend Ssend Rsend", MESSAGE, before=WAITS, success=SEND, is_hot=True),
    Row(
        "Isend Ibsend Issend Irsend",
        f"{MESSAGE} request",
        success="follow_send(&scope, {request}, {count}, {type}, {peer}, {tag});",
        when=FOLLOWED,
        is_hot=True,
    ),
    Row(
        "Recv",
        f"{MESSAGE} status",
        before=WAITS,
        success="count_receive(&scope, {peer}, {status});",
        is_hot=True,
    ),
    Row(
        "Irecv",
        f"{MESSAGE} request",
        success="follow_receive(&scope, {request}, {peer}, {tag});",
        when=FOLLOWED,
        is_hot=True,
    ),
    *exchanges("Sendrecv", EXCHANGE, "{room}, {room_type}"),
    *exchanges("Sendrecv_replace", REPLACE, "{count}, {type}"),
    persistent(
        "Send_init Bsend_init Ssend_init Rsend_init", f"{MESSAGE} request", "REQUEST_SENDS", BYTES
    ),
    persistent("Recv_init", f"{MESSAGE} request", "REQUEST_RECEIVES", BYTES),
    persistent("Psend_init", PARTITIONS, "REQUEST_SENDS", "(uint64_t){partitions} * " + BYTES),
    persistent("Precv_init", PARTITIONS, "REQUEST_DELIVERS", "(uint64_t){partitions} * " + BYTES),
    Row("Start", "requests", success="count_starts(&scope, 1, {requests});", when=FOLLOWED),
    Row("Startall", "n requests", success="count_starts(&scope, {n}, {requests});", when=FOLLOWED),
    Row("Request_free", "request", before="request_before_free(&scope, {request});", when=FOLLOWED),
    Row("Probe", "peer tag comm status", before=WAITS, success=LINK_PROBE),
    Row(
        "Iprobe",
        "peer _ comm flag status",
        success="if (links_are_wanted(scope.call.thread) && {flag} && *(int *){flag}) "
        + LINK_PROBE,
        idle=NO_FLAG,
        is_hot=True,
    ),
    Row(
        "Mprobe",
        "peer tag comm message status",
        before=WAITS,
        success=FOLLOW_MESSAGE,
        when=FOLLOWED,
    ),
    Row(
        "Improbe",
        "_ _ comm flag message status",
        success="if (*(int *){flag}) " + FOLLOW_MESSAGE,
        idle=NO_FLAG,
        when=FOLLOWED,
    ),
    Row(
        "Mrecv",
        "_ _ _ message status",
        before=TAKE_MESSAGE,
        success="count_matched(&scope, &matched, {status});",
        when=FOLLOWED,
    ),
    Row(
        "Imrecv",
        "_ _ _ message request",
        before=TAKE_MESSAGE,
        success="follow_matched(&scope, &matched, {request});",
        when=FOLLOWED,
    ),
]


def completion(name: str, parameters: str, form: str, count: str) -> Row:
    """`outcome` is one status and `outcomes` an array of them. The program may ignore either."""
    outcome = parameters.split()[-1]
    number = "{n}" if parameters.startswith("n ") else "1"
    before = (
        "struct completion_room room;"
        f"struct completion completion = completion_begin(&scope, &room, {form},"
        f" {number}, {{requests}},"
        f" {{{outcome}}}, {{{outcome}_ignored}});"
        f"{{{outcome}}} = (void *)completion.passed;"
    )
    idle = "" if form != "TESTS" else NO_FLAG if "flag" in parameters else NONE_DONE
    common = f"completion_is_common({number}, {{requests}}.array)"
    row = Row(name, parameters, before=before, after=count, idle=idle, when=FOLLOWED)
    return replace(row, is_hot=True, common=common)


ALL = "count_all(&scope, &completion, result, NULL);"
ALL_OR_NONE = "count_all(&scope, &completion, result, {flag});"


def some(done: str, indices: str, shape: str) -> str:
    first = f"{{is_fortran}} ? fortran_first_index({{row}}, {shape}, result) : 0"
    return f"count_some(&scope, &completion, result, {done}, {indices}, {first});"


ANY = some("&(int){{1}}", "{index}", "INDEX_ALONE")
ANY_OR_NONE = some("&(int){{1}}", "{index}", "INDEX_AND_FLAG")
SOME = some("{done}", "{indices}", "COUNT_AND_INDICES")

COMPLETIONS = [
    completion("Wait", "requests outcome", "WAITS_FOR_ONE", ALL),
    completion("Waitall", "n requests outcomes", "WAITS_FOR_ALL", ALL),
    completion("Waitany", "n requests index outcome", "WAITS_FOR_SOME", ANY),
    completion("Waitsome", "n requests done indices outcomes", "WAITS_FOR_SOME", SOME),
    completion("Test", "requests flag outcome", "TESTS", ALL_OR_NONE),
    completion("Testall", "n requests flag outcomes", "TESTS", ALL_OR_NONE),
    completion("Testany", "n requests index flag outcome", "TESTS", ANY_OR_NONE),
    completion("Testsome", "n requests done indices outcomes", "TESTS", SOME),
]


BUSIEST = {"Barrier", "Allreduce"}

# By the rule for a collective's volume, whom its ranks need: enum link_kind. Else all need all.
NEEDS = {
    "bcast": "LINK_FROM_ROOT",
    "scatter": "LINK_FROM_ROOT",
    "reduce": "LINK_TO_ROOT",
    "gather": "LINK_TO_ROOT",
    "scan": "LINK_PREFIX",
    "exscan": "LINK_PREFIX",
    "neighbor_allgather": "LINK_NEIGHBOURS",
    "neighbor_alltoall": "LINK_NEIGHBOURS",
}


def collective(name: str, parameters: str, rule: str = "") -> list[Row]:
    """The blocking, nonblocking and persistent forms. `rule` is in calls/collectives.h."""
    words = parameters.split()
    inputs = ["{send}", "{receive}"] if "send_count" in words else ["{data}"]
    inputs += [f"{{{word}}}" for word in ("in_place", "root") if word in words]
    volume = f"{rule}_volume(&scope, {', '.join(inputs)})" if rule else "(struct volume){{0}}"
    count = f"count_collective(&scope, {volume});" if rule else ""
    root = "{root}" if "root" in words else "NO_ROOT"
    this = f"{NEEDS.get(rule, 'LINK_ALL')}, {root}, number"
    forms = {
        (name, ""): f"{count} link_collective(&scope, {this});",
        (f"I{name.lower()}", "request"): f"{count} follow_collective(&scope, {{request}}, {this});",
        (f"{name}_init", "_ request"): (
            f"follow_persistent_collective(&scope, {{request}}, {this}, {volume});"
        ),
    }
    number = "uint32_t number = collective_number(&scope);"
    return [
        Row(
            form,
            f"{parameters} {last}",
            before=number,
            success=success,
            when=FOLLOWED,
            is_hot=form in BUSIEST,
        )
        for (form, last), success in forms.items()
    ]


# A buffer and its blocks, without and with displacements.
OUT, OUT_V = "send_count send_type", "send_count _ send_type"
IN, IN_V = "receive_count receive_type", "receive_count _ receive_type"
REDUCTION = "_ _ data_count data_type _"

COLLECTIVES = [
    *collective("Barrier", "comm"),
    *collective("Bcast", "_ data_count data_type root comm", "bcast"),
    *collective("Reduce", f"{REDUCTION} root comm", "reduce"),
    *collective("Allreduce", f"{REDUCTION} comm", "allreduce"),
    *collective("Scan", f"{REDUCTION} comm", "scan"),
    *collective("Exscan", f"{REDUCTION} comm", "exscan"),
    *collective("Reduce_scatter", f"{REDUCTION} comm", "reduce_scatter"),
    *collective("Reduce_scatter_block", f"{REDUCTION} comm", "reduce_scatter"),
    *collective("Gather", f"in_place {OUT} _ {IN} root comm", "gather"),
    *collective("Gatherv", f"in_place {OUT} _ {IN_V} root comm", "gather"),
    *collective("Scatter", f"_ {OUT} in_place {IN} root comm", "scatter"),
    *collective("Scatterv", f"_ {OUT_V} in_place {IN} root comm", "scatter"),
    *collective("Allgather", f"in_place {OUT} _ {IN} comm", "allgather"),
    *collective("Allgatherv", f"in_place {OUT} _ {IN_V} comm", "allgather"),
    *collective("Alltoall", f"in_place {OUT} _ {IN} comm", "alltoall"),
    *collective("Alltoallv", f"in_place {OUT_V} _ {IN_V} comm", "alltoall"),
    *collective("Alltoallw", f"in_place {OUT_V} _ {IN_V} comm", "alltoall"),
    *collective("Neighbor_allgather", f"_ {OUT} _ {IN} comm", "neighbor_allgather"),
    *collective("Neighbor_allgatherv", f"_ {OUT} _ {IN_V} comm", "neighbor_allgather"),
    *collective("Neighbor_alltoall", f"_ {OUT} _ {IN} comm", "neighbor_alltoall"),
    *collective("Neighbor_alltoallv", f"_ {OUT_V} _ {IN_V} comm", "neighbor_alltoall"),
    *collective("Neighbor_alltoallw", f"_ {OUT_V} _ {IN_V} comm", "neighbor_alltoall"),
]

FOLLOW_OTHER = "follow_other(&scope, {request});"
NOTHING = "0, MPI_DATATYPE_NULL"


def access(name: str, parameters: str, put: str, get: str, has_request: bool = True) -> list[Row]:
    count = f"count_access(&scope, {{target}}, {put}, {get});"
    rows = [Row(name, parameters, success=count)]
    if has_request:
        request = f"{parameters} request"
        rows.append(Row(f"R{name.lower()}", request, success=count + FOLLOW_OTHER, when=FOLLOWED))
    return rows


ONE_SIDED = [
    *access("Put", "_ count type target _ _ _ _", "{count}, {type}", NOTHING),
    *access("Get", "_ count type target _ _ _ _", NOTHING, "{count}, {type}"),
    *access("Accumulate", "_ count type target _ _ _ _ _", "{count}, {type}", NOTHING),
    *access(
        "Get_accumulate",
        "_ count type _ get_count get_type target _ _ _ op _",
        "{op} == MPI_NO_OP ? 0 : {count}, {type}",
        "{get_count}, {get_type}",
    ),
    *access(
        "Fetch_and_op", "_ _ type target _ op", "{op} != MPI_NO_OP, {type}", "1, {type}", False
    ),
    *access("Compare_and_swap", "_ _ _ type target", "1, {type}", "1, {type}", False),
]


def file_access(plain: str, split: str, nonblocking: str, start: str) -> list[Row]:
    """The three lists hold what follows File_read and File_write; - stands for nothing."""

    def names(verb: str, endings: str, phase: str = "") -> str:
        return " ".join(f"File_{verb}{ending.strip('-')}{phase}" for ending in endings.split())

    data = f"{start} _ count type"
    write = "count_write(&scope, {count}, {type});"
    read = "count_read(&scope, {status}, " + BYTES + ");"
    read_end = "count_read(&scope, {status}, UINT64_MAX);"
    follow = "follow_read(&scope, {request}, use.name, {count}, {type});"
    write_later = write + "follow_write(&scope, {request}, use.name);"
    request = f"{data} request"
    return [
        Row(f"{names('write', plain)} {names('write', split, '_begin')}", data, success=write),
        Row(names("iwrite", nonblocking), request, success=write_later, when=FOLLOWED),
        Row(names("read", plain), f"{data} status", success=read),
        Row(names("read", split, "_end"), "_ _ status", success=read_end),
        Row(names("iread", nonblocking), request, success=follow, when=FOLLOWED),
    ]


FILES = [
    *file_access("- _all _shared _ordered", "_all _ordered", "- _all _shared", start="_"),
    *file_access("_at _at_all", "_at_all", "_at _at_all", start="_ _"),
]

HANDLES = [
    Row(
        "Comm_free Comm_disconnect",
        "old",
        first="MPI_Comm freed = {old}; communicator_before_free(freed);",
        after="communicator_after_free(freed);",
        when=ALWAYS,
    ),
    Row("Comm_get_parent", "parent", success="communicator_returned({parent});", when=ALWAYS),
    Row("Comm_set_name", "renamed", success="caches_forget_channel({renamed});", when=ALWAYS),
    Row("Type_free", "type", first="caches_forget_type({type});", when=ALWAYS),
    # It points to a handle, but does not make one.
    Row("Cancel"),
]

# The polls that move nothing.
POLLS = [
    Row("Win_test Request_get_status", "_ flag", idle=NO_FLAG),
    Row("Parrived Request_get_status_all", "_ _ flag", idle=NO_FLAG),
    Row("Request_get_status_any", "_ _ _ flag", idle=NO_FLAG),
    Row("Request_get_status_some", "_ _ done", idle=NONE_DONE),
]

JOB = [
    Row(
        "Init Init_thread",
        first="startup_before_init();",
        after="startup_after_init(result);",
        when=ALWAYS,
    ),
    Row(
        "Finalize",
        first="job_before_finalize();",
        after="job_after_finalize();",
        when=ALWAYS,
        is_node=False,
    ),
    Row("Abort", first="job_expect_abort();", before="job_before_abort();", when=ALWAYS),
    Row(
        "Session_init",
        "_ _ session",
        first="startup_before_session_init();",
        after="startup_after_session_init(result, result ? MPI_SESSION_NULL : {session});",
        when=ALWAYS,
    ),
    Row(
        "Session_finalize",
        "session",
        first="startup_before_session_finalize({session});",
        after="startup_after_session_finalize(result);",
        when=ALWAYS,
    ),
    Row("Pcontrol", "level", first="startup_control({level});", when=ALWAYS, is_node=False),
]

PAYLOADS = POINT_TO_POINT + COMPLETIONS + COLLECTIVES + ONE_SIDED + FILES
ROWS = {name: row for row in PAYLOADS + HANDLES + POLLS + JOB for name in row.names.split()}

# Any other function that returns a new handle voids what was known about that handle.
NEW_HANDLES = {
    "MPI_Comm": "communicator_created({});",
    "MPI_Datatype": "caches_forget_type({});",
    "MPI_Request": "follow_other(&scope, {});",
}


def row_for(function: Function) -> Row:
    if function.stem in ROWS:
        return with_file(with_meeting(ROWS[function.stem], function), function)
    names, success = ["_"] * len(function.parameters), ""
    for position, parameter in enumerate(function.parameters):
        if parameter.base in NEW_HANDLES and parameter.is_output:
            names[position] = f"new{position}"
            success += NEW_HANDLES[parameter.base].format(f"{{new{position}}}")
            if parameter.base == "MPI_Comm":
                success += f"origin_note(&scope, caller, {{new{position}}});"
    when = ALWAYS if success else When.RECORDED
    row = Row(function.stem, " ".join(names), success=success, when=when)
    made = position_of(function, {"MPI_Comm"}, True)
    if made >= 0:
        return making_communicator(row, function, made)
    return with_file(with_meeting(row, function), function)
