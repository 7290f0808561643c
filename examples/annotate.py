"""Regions, a loop and a counter beside mpi4py.

PYTHONPATH=PREFIX/lib/python mpirun -n 2 pmpiprof --output run1 python3 annotate.py
h5-report tree --all run1
"""

import random

import pmpiprof
from mpi4py import MPI

ROUNDS, DARTS = 10, 2000


@pmpiprof.region
def throw(darts: int) -> int:
    pmpiprof.counter_add("darts", darts)
    return sum(random.random() ** 2 + random.random() ** 2 < 1 for _ in range(darts))


def main() -> None:
    world = MPI.COMM_WORLD
    pmpiprof.metadata_set("rounds", ROUNDS)
    hits = 0
    for _ in pmpiprof.loop("rounds", range(ROUNDS)):
        own = throw(DARTS)
        with pmpiprof.region("share"):
            hits += world.allreduce(own)
    if world.rank == 0:
        print(f"pi is about {4 * hits / (ROUNDS * DARTS * world.size):.2f}")


if __name__ == "__main__":
    main()
