"""The C API, if this process has the profiler loaded. Otherwise every call does nothing."""

from __future__ import annotations

import ctypes
from typing import Any, Callable

# With PyDLL a call keeps the interpreter's lock, so no other thread's turn is timed as part of it.
_process = ctypes.PyDLL(None)

LOADED = hasattr(_process, "pmpiprof_region_begin")
ERROR_SETTING = 6


def function(name: str, *arguments: Any) -> Callable[..., int]:
    """The C function pmpiprof_NAME, which takes these ctypes and returns an error code."""
    if not LOADED:
        return lambda *_: 0
    found = _process[f"pmpiprof_{name}"]
    found.argtypes = arguments
    return found


def error_detail() -> str:
    found = _process["pmpiprof_error_detail"]
    found.restype = ctypes.c_char_p
    return bytes(found()).decode(errors="replace")


def encode(text: str) -> bytes:
    """Any str as C text, whole: a NUL or a lone surrogate is written as its escape."""
    if not isinstance(text, str):
        raise TypeError(f"expected a str, not {type(text).__name__}")
    return text.replace("\0", "\\x00").encode(errors="backslashreplace")
