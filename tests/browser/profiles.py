"""Profiles in which every value is known."""

import h5py
from reading.by_layout import SECOND, SPREAD, spread, write

SEND = "MPI_Send at send a.c:19 <- app+0x10"


def set_totals(path, **totals):
    with h5py.File(path, "r+") as file:
        for name, values in totals.items():
            file["ranks/total"][name][:] = values
            row = list(file["totals/name"]).index(name.encode())
            for column, value in zip(SPREAD.split(), spread(values)):
                file["totals"][column.split(":")[0]][row] = value
    return path


def uneven(path, nodes):
    """Rank 0 waits for 3 s, and rank 1 for 0.5 s."""
    useful, mpi = [5 * SECOND, 19 * SECOND // 2], [3 * SECOND, SECOND // 2]
    return set_totals(write(path, nodes), useful_time=useful, mpi_time=mpi)
