"""Jacobi's iteration on strips of a square, with mpi4py and NumPy."""

import numpy as np
from mpi4py import MPI

SIDE, STEPS = 128, 30000

world = MPI.COMM_WORLD
above = world.rank - 1 if world.rank > 0 else MPI.PROC_NULL
below = world.rank + 1 if world.rank < world.size - 1 else MPI.PROC_NULL
grid = np.zeros((SIDE // world.size + 2, SIDE))
grid[:, 0] = 1
change = np.zeros(1)

for step in range(STEPS):
    world.Sendrecv(grid[1], above, recvbuf=grid[-1], source=below)
    world.Sendrecv(grid[-2], below, recvbuf=grid[0], source=above)
    inner = (grid[:-2, 1:-1] + grid[2:, 1:-1] + grid[1:-1, :-2] + grid[1:-1, 2:]) / 4
    change[0] = np.abs(inner - grid[1:-1, 1:-1]).max()
    grid[1:-1, 1:-1] = inner
    world.Allreduce(MPI.IN_PLACE, change, MPI.MAX)
