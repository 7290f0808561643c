"""The local queries that are left unwrapped: timing one would cost more than the call itself.

docs/mpi.md has the same list, and a test holds the library to it.
"""

from fnmatch import fnmatchcase

UNWRAPPED = """
    MPI_Wtime MPI_Wtick
    MPI_Initialized MPI_Finalized MPI_Query_thread MPI_Is_thread_main
    MPI_Get_version MPI_Get_library_version MPI_Abi_*
    MPI_Comm_rank MPI_Comm_size MPI_Comm_remote_size MPI_Comm_test_inter
    MPI_Group_rank MPI_Group_size
    MPI_Type_size MPI_Type_size_x MPI_Type_get_extent MPI_Type_get_extent_x
    MPI_Type_get_true_extent MPI_Type_get_true_extent_x
    MPI_Get_count MPI_Get_elements MPI_Get_elements_x MPI_Test_cancelled
    MPI_Status_get_* MPI_Status_set_*
    MPI_Get_address MPI_Address MPI_Aint_add MPI_Aint_diff
    MPI_*_c2f MPI_*_f2c MPI_*_c2f08 MPI_*_f082c MPI_*_f2f08 MPI_*_f082f MPI_*_toint MPI_*_fromint
    MPI_T_*
""".split()


def is_unwrapped(stem: str) -> bool:
    return any(fnmatchcase(f"MPI_{stem}", pattern) for pattern in UNWRAPPED)
