"""Calls MPI from two stacks that differ only further out than a call path reaches."""

import ctypes
import sys

extension = ctypes.CDLL(sys.argv[1], ctypes.RTLD_GLOBAL)


def descend(depth):
    return descend(depth - 1) if depth else extension.probe()


extension.start()
descend(300)
descend(400)
extension.finish()
