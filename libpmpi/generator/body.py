"""The statements of a wrapper, which are the same in every language. See calls/scope.h."""

from dataclasses import dataclass

from .forms import Form, values
from .header import Function
from .row import Row, When


@dataclass(frozen=True)
class Forwarding:
    """How one language reaches MPI."""

    leave: str  # makes the call and returns, with nothing changed
    call: str  # makes the call and sets `result`


def statements(template: str) -> list[str]:
    return [f"{statement.strip()};" for statement in template.split(";") if statement.strip()]


def indented(lines: list[str]) -> list[str]:
    return [f"    {line}" for line in lines]


def opening(number: int, function: Function, row: Row, forwarding: Forwarding) -> list[str]:
    if not row.is_node:
        return []
    lines = [f'struct scope scope = scope_begin({number}, "{function.name}", THIS_CALLER);']
    if row.when != When.ALWAYS:
        test = "scope_follows_requests" if row.when == When.FOLLOWED else "scope_is_recorded"
        lines += [f"if (!{test}(&scope)) {{", *indented(statements(forwarding.leave)), "}"]
    return lines


def body(
    number: int, function: Function, form: Form, row: Row, forwarding: Forwarding
) -> list[str]:
    """`number` stands for the function's name."""
    found = values(form, function, row)

    def expanded(template: str) -> list[str]:
        return statements(template.format_map(found))

    lines = expanded(row.first) + opening(number, function, row, forwarding)
    succeeded = "result == MPI_SUCCESS"
    if "comm" in found:
        lines += expanded("MPI_Comm comm = {comm}; scope_use(&scope, comm);")
        succeeded = "scope_settle(&scope, comm, result)"
    if "status" in found:
        lines += expanded("MPI_Status status = {{0}}; if ({status_ignored}) {status} = &status;")
    lines += expanded(row.before) + statements(forwarding.call)
    if row.is_node:
        lines.append("scope_end(&scope, THIS_CALLER);")
    if row.success:
        lines += [f"if ({succeeded}) {{", *indented(expanded(row.success)), "}"]
    elif "comm" in found:
        lines.append(f"{succeeded};")
    return lines + expanded(row.after)


def definition(head: str, lines: list[str]) -> str:
    return "\n".join([head, "{", *indented(lines), "}", ""])
