"""The wrappers that C and C++ call, and through them Python."""

from .body import Part, body, definition
from .forms import CForm
from .header import Function, Parameter
from .table import row_for

# These change the arguments, and then make the call themselves.
STAND_INS = {"Comm_spawn": "spawn_one", "Comm_spawn_multiple": "spawn_several"}

# Other tools give meaning to the rest of MPI_Pcontrol's arguments. These are all in registers.
EXTRA_WORDS = [f"extra{position}" for position in range(5)]

SAVING = {Part.WHOLE: "SAVE_CALLERS_REGISTERS();", Part.COMMON: "SAVE_CALLERS_FRAME_POINTER();"}


def is_handle(parameter: Parameter) -> bool:
    """A handle arrives and leaves as a whole word, because another MPI's may be wider than ours."""
    numbers = ("MPI_Aint", "MPI_Count", "MPI_Fint", "MPI_Offset")
    base = parameter.base
    return base.startswith("MPI_") and base not in numbers and not parameter.is_indirect


def c_wrapper(row_number: str, function: Function) -> str:
    row = row_for(function)
    declared, passed, lines = [], [], []
    for parameter in function.parameters:
        name = f"{parameter.name}_word" if is_handle(parameter) else parameter.name
        declared.append(f"uintptr_t {name}" if is_handle(parameter) else parameter.declaration)
        passed.append(name)
        if is_handle(parameter):
            lines.append(
                f"__attribute__((unused)) {parameter.declaration} = ({parameter.base}){name};"
            )
    signature = ", ".join(declared + ["..."] * function.variadic) or "void"
    lines.append(f"typedef {function.result} signature({signature});")
    if function.variadic:
        declared += [f"uintptr_t {name}" for name in EXTRA_WORDS]
        passed += EXTRA_WORDS

    def call(target: str) -> str:
        return f"((signature *){target})({', '.join(passed)})"

    served = call(f"next_functions[{row_number}]")
    if function.stem in STAND_INS:
        typed = [f"(__typeof__({function.name}) *)next_functions[{row_number}]"]
        typed += [parameter.name for parameter in function.parameters]
        served = f"{STAND_INS[function.stem]}({', '.join(typed)})"
    leave = f"return {call(f'route_target({row_number}, caller.site)')};"

    def part(head: str, leave: str, which: Part) -> str:
        saving = [SAVING[which]] if row.is_node and which in SAVING else []
        made = f"{function.result} result = {served};"
        middle = body(row_number, function, CForm(), row, leave, made, which)
        return definition(head, [*saving, *lines, *middle, "return result;"])

    head = f"EXPORT {function.result} wrapper_of_{function.name}({', '.join(declared) or 'void'})"
    named = f'{head} __asm__("{function.name}");\n'
    if not row.is_hot:
        return named + part(head, leave, Part.WHOLE)
    general = f"general_{function.name}({', '.join(declared)}, struct caller caller)"
    pass_on = f"return without_tail_call(general_{function.name}({', '.join(passed)}, caller));"
    return (
        named
        + part(f"__attribute__((flatten)) static NEVER_INLINE int {general}", leave, Part.GENERAL)
        + part(f"__attribute__((flatten)) {head}", pass_on, Part.COMMON)
    )
