"""Spends known times in Python, in an extension and asleep, and then runs restless threads."""

import ctypes
import gc
import sys
import threading
import time

extension = ctypes.CDLL(sys.argv[1], ctypes.RTLD_GLOBAL)


def refine():
    end = time.thread_time() + 0.3
    while time.thread_time() < end:
        sum(range(20000))  # the hot line


def solve():
    end = time.thread_time() + 0.15
    while time.thread_time() < end:
        extension.grind(ctypes.c_long(1000000))


def rest():
    time.sleep(0.3)


def numbers(depth):
    yield from numbers(depth - 1) if depth else (1, 2)


def descend(depth):
    return sorted([1], key=lambda _: descend(depth - 1)) if depth else 0


def churn():
    end = time.thread_time() + 0.3
    while time.thread_time() < end:
        sum(numbers(20))
        descend(30)
        exec("def made(): pass\nmade()", {})
        gc.collect(0)


def linger():
    while True:
        extension.grind(ctypes.c_long(1000))


extension.start()
refine()
solve()
rest()
threads = [threading.Thread(target=churn) for _ in range(2)]
for thread in threads:
    thread.start()
for thread in threads:
    thread.join()
threading.Thread(target=linger, daemon=True).start()
extension.finish()
print("done")
