"""The statements of a wrapper, which are the same in every language. See calls/scope.h."""

from enum import Enum, auto

from .forms import Form, values
from .header import Function
from .row import Row, When


def statements(template: str) -> list[str]:
    return [f"{statement.strip()};" for statement in template.split(";") if statement.strip()]


def indented(lines: list[str]) -> list[str]:
    return [f"    {line}" for line in lines]


def unless(test: str, leave: str) -> list[str]:
    return [f"if (!{test}) {{", *indented(statements(leave)), "}"]


class Part(Enum):
    """The busiest wrappers have a part for the common calls, and one for the rest."""

    WHOLE = auto()
    COMMON = auto()
    GENERAL = auto()


def opening(
    row_number: str, function: Function, row: Row, part: Part, comm: str, leave: str
) -> list[str]:
    """Begins the scope, on the communicator `comm` unless that is empty."""
    if not row.is_node:
        return []
    named = [f"MPI_Comm comm = {comm};"] if comm else []
    if part == Part.COMMON:
        arguments = f"&scope, {row_number}, caller, {'&comm' if comm else 'NULL'}"
        return [*named, "struct scope scope;", *unless(f"scope_begin_quickly({arguments})", leave)]
    begin = "scope_begin_aside" if part == Part.GENERAL and not row.common else "scope_begin"
    lines = [f'struct scope scope = {begin}({row_number}, "{function.name}", caller);']
    if row.when != When.ALWAYS:
        test = "scope_follows_requests" if row.when == When.FOLLOWED else "scope_is_recorded"
        lines += unless(f"{test}(&scope)", leave)
    return [*lines, *named, "scope_use(&scope, comm);"] if comm else lines


def body(
    row_number: str,
    function: Function,
    form: Form,
    row: Row,
    leave: str,
    call: str,
    part: Part = Part.WHOLE,
) -> list[str]:
    """`leave` has the call made elsewhere and returns. `call` sets `result`."""
    found = values(form, function, row) | {"row": row_number}

    def expanded(template: str) -> list[str]:
        return statements(template.format_map(found))

    lines = [] if part == Part.GENERAL else ["const struct caller caller = THIS_CALLER;"]
    if row.when == When.ALWAYS:
        lines += unless(f"route_is_served({row_number}, caller.site)", leave)
    if part == Part.COMMON and row.common:
        lines += unless(row.common.format_map(found), leave)
    lines += expanded(row.first)
    comm = found.get("comm", "")
    lines += opening(row_number, function, row, part, comm, leave)
    succeeded = "scope_settle(&scope, comm, result)" if comm else "result == MPI_SUCCESS"
    if "status" in found:
        lines += expanded("MPI_Status status = {{0}}; if ({status_ignored}) {status} = &status;")
    lines += expanded(row.before) + statements(call)
    if row.idle:
        lines += expanded(f"scope_end(&scope, caller, LIKELY(!result) && {row.idle});")
    elif row.is_node:
        lines.append("scope_end(&scope, caller, false);")
    if row.success:
        lines += [f"if ({succeeded}) {{", *indented(expanded(row.success)), "}"]
    elif comm:
        lines.append(f"{succeeded};")
    return lines + expanded(row.after)


def definition(head: str, lines: list[str]) -> str:
    return "\n".join([head, "{", *indented(lines), "}", ""])
