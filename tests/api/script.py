"""The annotations of the Python package, which must act alike with and without the profiler."""

import asyncio
import sys
import threading

import pmpiprof


@pmpiprof.region
def factorial(number):
    """Its own words."""
    return number * factorial(number - 1) if number > 1 else 1


@pmpiprof.region("fetch")
async def fetch(value):
    await asyncio.sleep(0.001)
    return value


@pmpiprof.region("produce")
def produce():
    yield from range(5)


async def gather():
    return await asyncio.gather(fetch(1), fetch(2))


def refusal(function, *arguments):
    try:
        function(*arguments)
    except Exception as error:
        return type(error).__name__


assert factorial(2) == 2 and factorial.__doc__ == "Its own words."
assert asyncio.run(gather()) == [1, 2]
for item in pmpiprof.loop("items", produce()):
    if item == 2:
        break
try:
    with pmpiprof.region("raises"):
        raise KeyError
except KeyError:
    pmpiprof.region_begin("nul\0é\udc80")
    pmpiprof.region_end("nul\0é\udc80")

task = pmpiprof.Interval("task")
with pmpiprof.region("phase", process=True):
    thread = threading.Thread(target=lambda: (task.end(), pmpiprof.counter_add("done", 7)))
    thread.start()
    thread.join()
task.end()
for alone in False, True:
    with pmpiprof.paused(thread=alone), pmpiprof.region("paused"):
        pass
for key, value in {"int": -1, "big": 2**63, "huge": 2**64, "real": 1.0, "text": "a"}.items():
    pmpiprof.metadata_set(key, value)

assert (
    refusal(pmpiprof.region_begin, None) == refusal(pmpiprof.counter_add, "a", 0.5) == "TypeError"
)
assert not {"pandas", "numpy", "h5py", "mpi4py"} & set(sys.modules)
print(pmpiprof.is_active(), refusal(pmpiprof.configure, "cpuu"), refusal(pmpiprof.flush))
