"""The wrappers that C and C++ call, and through them Python."""

from .body import Forwarding, body, definition
from .forms import CForm
from .header import Function
from .table import row_for

# These change the arguments, and then call MPI themselves.
STAND_INS = {"Comm_spawn": "spawn_one", "Comm_spawn_multiple": "spawn_several"}


def c_wrapper(number: int, function: Function) -> str:
    row = row_for(function)
    declared = [parameter.declaration for parameter in function.parameters]
    declared += ["..."] if function.variadic else []
    target = STAND_INS.get(function.stem, f"P{function.name}")
    call = f"{target}({', '.join(parameter.name for parameter in function.parameters)})"
    forwarding = Forwarding(f"return {call};", f"{function.result} result = {call};")
    # The brackets keep a macro of the same name away.
    head = f"EXPORT {function.result} ({function.name})({', '.join(declared) or 'void'})"
    lines = body(number, function, CForm(), row, forwarding) + ["return result;"]
    return definition(f"__attribute__((flatten)) {head}" if row.is_hot else head, lines)
