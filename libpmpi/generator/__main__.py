"""The command line, which CMake runs."""

import argparse
from pathlib import Path

from .header import Function, read_functions
from .libraries import find_c_library, symbols
from .unwrapped import is_unwrapped

INIT = ("job_before_init();", "", "if (result == MPI_SUCCESS) job_after_init();")
HOOKS = {
    "Init": INIT,
    "Init_thread": INIT,
    "Abort": ("", "job_before_abort();", ""),
    "Session_init": (
        "job_before_session_init();",
        "",
        "if (result == MPI_SUCCESS) job_after_session_init();",
    ),
    "Session_finalize": ("", "", "if (result == MPI_SUCCESS) job_after_session_finalize();"),
}
FINALIZE = """
EXPORT int MPI_Finalize(void)
{
    job_before_finalize();
    int result = PMPI_Finalize();
    job_after_finalize();
    return result;
}
"""


def wrapper(number: int, function: Function) -> str:
    if function.stem == "Finalize":
        return FINALIZE
    first, before, last = HOOKS.get(function.stem, ("", "", ""))
    declared = ", ".join(parameter.declaration for parameter in function.parameters) or "void"
    passed = ", ".join(parameter.name for parameter in function.parameters)
    return f"""
EXPORT {function.result} ({function.name})({declared})
{{
    {first}
    struct call call = call_begin({number}, "{function.name}", THIS_CALLER);
    {before}
    {function.result} result = P{function.name}({passed});
    if (call.node)
        call_end(call, THIS_CALLER);
    {last}
    return result;
}}
"""


def main() -> None:
    parser = argparse.ArgumentParser(prog="generator")
    parser.add_argument("--header", type=Path, required=True, help="mpi.h, preprocessed")
    parser.add_argument("--probe", type=Path, required=True, help="a library linked to MPI")
    parser.add_argument("--nm", required=True, help="the program that lists symbols")
    parser.add_argument("--output", type=Path, required=True, help="the folder to write to")
    arguments = parser.parse_args()

    defined = symbols(arguments.nm, find_c_library(arguments.nm, arguments.probe))
    functions = [
        function
        for name, function in read_functions(arguments.header.read_text()).items()
        if f"P{name}" in defined and not is_unwrapped(function.stem) and not function.variadic
    ]
    text = '#include "core/live/call.h"\n#include "libpmpi/job/job.h"\n#include <mpi.h>\n'
    text += '#pragma GCC diagnostic ignored "-Wdeprecated-declarations"\n'
    text += "".join(wrapper(number, function) for number, function in enumerate(functions))
    arguments.output.mkdir(exist_ok=True)
    (arguments.output / "wrappers.c").write_text(text)


main()
