"""Calls MPI from many kinds of stack, and prints what Python itself says those were."""

import asyncio
import ctypes
import gc
import json
import random
import sys
import threading
from collections import Counter

extension = ctypes.CDLL(sys.argv[1], ctypes.RTLD_GLOBAL)
seen = []


def note():
    frame, stack = sys._getframe(1), []
    while frame:
        code = frame.f_code
        stack.append((getattr(code, "co_qualname", code.co_name), code.co_filename, frame.f_lineno))
        frame = frame.f_back
    seen.append(tuple(stack))


def probe():
    return note() or extension.probe()


def numbers(count):
    for number in range(count):
        yield number + probe()


def delegate(count):
    yield from numbers(count)


async def task():
    await asyncio.sleep(0)
    probe()


async def tasks():
    await asyncio.gather(task(), task())


class Circle:
    def __init__(self):
        self.self = self
        probe()

    def __del__(self):
        probe()


def descend(depth):
    return descend(depth - 1) if depth else probe()


def größe_π():
    try:
        raise ValueError
    except ValueError:
        probe()
    finally:
        probe()


def generated(chance):
    """Code that is freed at once, so that the next takes its address."""
    gap = "\n" * chance.choice([1, 2, 3, 200, 5000])
    source = f"def made():{gap}    for _ in 1, 2:{gap}        probe()\nmade()"
    name = chance.choice(["one.py", "two.py", "ré\U0001f40d.py"])
    exec(compile(source, name, "exec"), {"probe": probe})


def work(seed):
    chance = random.Random(seed)
    choices = [
        lambda: sum(delegate(3)),
        lambda: [probe() for _ in range(2)],
        lambda: descend(chance.randrange(6)),
        lambda: generated(chance),
        lambda: extension.call_back(ctypes.CFUNCTYPE(ctypes.c_int)(probe)),
        größe_π,
        Circle,
        lambda: gc.collect(0),
    ]
    for _ in range(300):
        chance.choice(choices)()


gc.disable()  # it could start at an instruction that has no line
extension.start()
threads = [threading.Thread(target=work, args=(seed,)) for seed in (1, 2)]
for thread in threads:
    thread.start()
work(0)
asyncio.run(tasks())
for thread in threads:
    thread.join()
gc.collect()
extension.finish()
print(json.dumps(list(Counter(seen).items())))
