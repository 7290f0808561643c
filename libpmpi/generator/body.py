"""The statements of a wrapper, which are the same in every language. See calls/scope.h."""

from .forms import Form, values
from .header import Function
from .row import Row, When


def statements(template: str) -> list[str]:
    return [f"{statement.strip()};" for statement in template.split(";") if statement.strip()]


def indented(lines: list[str]) -> list[str]:
    return [f"    {line}" for line in lines]


def unless(test: str, leave: str) -> list[str]:
    return [f"if (!{test}) {{", *indented(statements(leave)), "}"]


def opening(row_number: str, function: Function, row: Row, leave: str) -> list[str]:
    if not row.is_node:
        return []
    lines = [f'struct scope scope = scope_begin({row_number}, "{function.name}", THIS_CALLER);']
    if row.when != When.ALWAYS:
        test = "scope_follows_requests" if row.when == When.FOLLOWED else "scope_is_recorded"
        lines += unless(f"{test}(&scope)", leave)
    return lines


def body(
    row_number: str, function: Function, form: Form, row: Row, leave: str, call: str
) -> list[str]:
    """`leave` makes the call and returns, with nothing changed. `call` sets `result`."""
    found = values(form, function, row) | {"row": row_number}

    def expanded(template: str) -> list[str]:
        return statements(template.format_map(found))

    lines = []
    if row.when == When.ALWAYS:
        lines += unless(f"route_is_served({row_number}, THIS_CALLER.site)", leave)
    lines += expanded(row.first) + opening(row_number, function, row, leave)
    succeeded = "result == MPI_SUCCESS"
    if "comm" in found:
        lines += expanded("MPI_Comm comm = {comm}; scope_use(&scope, comm);")
        succeeded = "scope_settle(&scope, comm, result)"
    if "status" in found:
        lines += expanded("MPI_Status status = {{0}}; if ({status_ignored}) {status} = &status;")
    lines += expanded(row.before) + statements(call)
    if row.idle:
        lines += expanded(f"scope_end_poll(&scope, THIS_CALLER, LIKELY(!result) && {row.idle});")
    elif row.is_node:
        lines.append("scope_end(&scope, THIS_CALLER);")
    if row.success:
        lines += [f"if ({succeeded}) {{", *indented(expanded(row.success)), "}"]
    elif "comm" in found:
        lines.append(f"{succeeded};")
    return lines + expanded(row.after)


def definition(head: str, lines: list[str]) -> str:
    return "\n".join([head, "{", *indented(lines), "}", ""])
