"""Marks a script for its profile. Run without `pmpiprof`, all of this does nothing.

As in C, misuse puts a warning in the profile and the script goes on. Only `configure` and `flush`
raise when they fail, and an argument of the wrong type is a TypeError.
"""

from __future__ import annotations

import functools
import inspect
import numbers
import operator
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from ctypes import POINTER, byref, c_char_p, c_double, c_int64, c_uint64
from typing import Any, TypeVar, cast, overload

from .library import ERROR_SETTING, LOADED, encode, error_detail, function

_Function = TypeVar("_Function", bound=Callable[..., Any])
_Item = TypeVar("_Item")

_region_begin = function("region_begin", c_char_p)
_region_end = function("region_end", c_char_p)
_process_region_begin = function("process_region_begin", c_char_p)
_loop_begin = function("loop_begin", c_char_p)
_loop_end = function("loop_end", c_char_p)
_iteration_begin = function("iteration_begin", c_char_p)
_iteration_end = function("iteration_end", c_char_p)
_interval_begin = function("interval_begin", c_char_p, POINTER(c_uint64))
_interval_end = function("interval_end", c_uint64)
_counter_add = function("counter_add", c_char_p, c_int64)
_set_string = function("metadata_set_string", c_char_p, c_char_p)
_set_int = function("metadata_set_int", c_char_p, c_int64)
_set_uint = function("metadata_set_uint", c_char_p, c_uint64)
_set_double = function("metadata_set_double", c_char_p, c_double)


def is_active() -> bool:
    """Whether this process has the profiler loaded."""
    return LOADED


class Region:
    """What `region` returns. It keeps no state, so threads and recursion may share one."""

    __slots__ = ("_name", "_bytes", "_begin")

    def __init__(self, name: str, process: bool) -> None:
        self._name, self._bytes = name, encode(name)
        self._begin = _process_region_begin if process else _region_begin

    def __enter__(self) -> None:
        self._begin(self._bytes)

    def __exit__(self, *exception: object) -> None:
        _region_end(self._bytes)

    def __call__(self, wrapped: _Function) -> _Function:
        """Coroutines and generators take turns and do not nest, so they become intervals."""
        if inspect.isasyncgenfunction(wrapped):
            raise TypeError("cannot time an asynchronous generator: use Interval inside it")

        def call(*arguments: Any, **keywords: Any) -> Any:
            with self:
                return wrapped(*arguments, **keywords)

        async def await_(*arguments: Any, **keywords: Any) -> Any:
            with Interval(self._name):
                return await wrapped(*arguments, **keywords)

        def generate(*arguments: Any, **keywords: Any) -> Any:
            with Interval(self._name):
                return (yield from wrapped(*arguments, **keywords))

        if not LOADED:
            return wrapped
        wrapper: Callable[..., Any] = call
        if inspect.iscoroutinefunction(wrapped):
            wrapper = await_
        elif inspect.isgeneratorfunction(wrapped):
            wrapper = generate
        return cast(_Function, functools.wraps(wrapped)(wrapper))


@overload
def region(name: str, /, *, process: bool = False) -> Region:
    """For `with region("solve"):` and `@region("solve")`."""


@overload
def region(wrapped: _Function, /) -> _Function:
    """For a bare `@region`."""


def region(subject: str | _Function, /, *, process: bool = False) -> Region | _Function:
    """A region, as a context manager or a decorator. A bare decorator uses the function's name.

    With `process`, the other threads record under it too.
    """
    if isinstance(subject, str):
        return Region(subject, process)
    if not callable(subject):
        raise TypeError(f"expected a name or a function, not {type(subject).__name__}")
    return Region(getattr(subject, "__qualname__", repr(subject)), process)(subject)


def region_begin(name: str) -> None:
    _region_begin(encode(name))


def region_end(name: str) -> None:
    _region_end(encode(name))


def loop(name: str, items: Iterable[_Item]) -> Iterator[_Item]:
    """For `for step in loop("steps", range(100)):`. A region, with an iteration for each item."""
    encoded = encode(name)
    _loop_begin(encoded)
    try:
        for item in items:
            _iteration_begin(encoded)
            yield item
            _iteration_end(encoded)
    finally:
        _loop_end(encoded)


class Interval:
    """Times a task from now until `end`, or the end of a `with`, on any thread."""

    __slots__ = ("_id",)

    def __init__(self, name: str) -> None:
        self._id = c_uint64()
        _interval_begin(encode(name), byref(self._id))

    def end(self) -> None:
        begun, self._id = self._id, c_uint64()
        _interval_end(begun)

    def __enter__(self) -> Interval:
        return self

    def __exit__(self, *exception: object) -> None:
        self.end()


def counter_add(name: str, amount: int = 1) -> None:
    """Adds to a counter at the innermost open region."""
    amount = operator.index(amount)
    if amount >= 2**63:
        raise OverflowError(f"the amount for {name!r} does not fit in 63 bits")
    _counter_add(encode(name), max(amount, -1))


def metadata_set(key: str, value: str | int | float) -> None:
    """Describes the run. The value keeps its type; an integer past 64 bits is kept as text."""
    if isinstance(value, numbers.Integral):
        whole = int(value)
        if -(2**63) <= whole < 2**64:
            (_set_int if whole < 2**63 else _set_uint)(encode(key), whole)
        else:
            _set_string(encode(key), encode(str(whole)))
    elif isinstance(value, numbers.Real):
        _set_double(encode(key), float(value))
    else:
        _set_string(encode(key), encode(cast(str, value)))


def pause(*, thread: bool = False) -> None:
    """Pauses the process, or the calling thread alone. Pauses do not nest."""
    function("thread_pause" if thread else "pause")()


def resume(*, thread: bool = False) -> None:
    function("thread_resume" if thread else "resume")()


@contextmanager
def paused(*, thread: bool = False) -> Iterator[None]:
    pause(thread=thread)
    try:
        yield
    finally:
        resume(thread=thread)


def configure(settings: str) -> None:
    """Applies a string as in PMPIPROF_CONFIG: ValueError if it is bad, RuntimeError if too late."""
    code = function("configure", c_char_p)(encode(settings))
    if code:
        raise (ValueError if code == ERROR_SETTING else RuntimeError)(error_detail())


def flush() -> None:
    """Copies this process's data so far to the output folder. Raises RuntimeError if it cannot."""
    if function("flush")():
        raise RuntimeError(error_detail())
