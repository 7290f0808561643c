"""What shared libraries define, and the generator's modules."""

import functools
import re
import subprocess
import sys
from importlib import import_module
from pathlib import Path

from harness import ROOT


@functools.cache
def exported(library):
    listing = subprocess.check_output(["nm", "-D", "--defined-only", library], text=True)
    return set(re.findall(r" [TW] (\w+)", listing))


def dependencies(program):
    listing = subprocess.check_output(["ldd", program], text=True)
    return [Path(path) for path in re.findall(r"=> (/.*) \(0x", listing)]


def generator(module):
    sys.path.append(str(ROOT / "libpmpi"))
    return import_module(f"generator.{module}")
