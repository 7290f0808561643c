/* MPI, as the profiler uses it for itself. Include this in place of mpi.h.
 *
 * The profiler is not linked to MPI, so it calls `pmpi.Bcast(...)` where a program would call
 * PMPI_Bcast. Neither these nor handles such as MPI_COMM_WORLD may be used before pmpi_bind(). */
#pragma once

#include <mpi.h>
#include <stdbool.h>

// clang-format off
#define PMPI_COMMON_FUNCTIONS(EACH)                                                             \
    EACH(Allreduce) EACH(Bcast) EACH(Cart_shift) EACH(Cartdim_get) EACH(Comm_create_keyval)     \
    EACH(Comm_free) EACH(Comm_free_keyval) EACH(Comm_get_name) EACH(Comm_get_parent)            \
    EACH(Comm_group) EACH(Comm_idup) EACH(Comm_rank) EACH(Comm_remote_group)                    \
    EACH(Comm_remote_size) EACH(Comm_set_attr) EACH(Comm_set_errhandler) EACH(Comm_size)        \
    EACH(Comm_test_inter) EACH(Dist_graph_neighbors) EACH(Dist_graph_neighbors_count)           \
    EACH(Error_class) EACH(Finalized) EACH(Gather) EACH(Get_count) EACH(Get_elements_x)         \
    EACH(Get_library_version) EACH(Graph_neighbors) EACH(Graph_neighbors_count)                 \
    EACH(Grequest_complete) EACH(Grequest_start) EACH(Group_free) EACH(Group_size)              \
    EACH(Group_translate_ranks) EACH(Ibarrier) EACH(Ibcast) EACH(Info_get_nkeys)                \
    EACH(Info_get_nthkey) EACH(Initialized) EACH(Irecv) EACH(Isend) EACH(Issend)                \
    EACH(Request_get_status) EACH(Test) EACH(Test_cancelled) EACH(Topo_test) EACH(Type_size_x)

/* The standard ABI leaves Fortran's types out, and has integers for handles in their place. */
#ifdef MPI_ABI_VERSION
typedef int MPI_Fint;
#define PMPI_CONVERSIONS(EACH) EACH(Request_fromint) EACH(Request_toint) EACH(Type_fromint)
#define FROM_FORTRAN(kind, handle) pmpi.kind##_fromint(handle)
#define TO_FORTRAN(kind, handle) pmpi.kind##_toint(handle)
#elif defined(PMPI_Comm_f2c) /* In MPICH these are casts. */
#define PMPI_CONVERSIONS(EACH)
#define FROM_FORTRAN(kind, handle) PMPI_##kind##_f2c(handle)
#define TO_FORTRAN(kind, handle) PMPI_##kind##_c2f(handle)
#else
#define PMPI_CONVERSIONS(EACH)                                                                  \
    EACH(Comm_f2c) EACH(Message_f2c) EACH(Op_f2c) EACH(Request_c2f) EACH(Request_f2c)           \
    EACH(Type_f2c) EACH(Win_f2c)
#define FROM_FORTRAN(kind, handle) pmpi.kind##_f2c(handle)
#define TO_FORTRAN(kind, handle) pmpi.kind##_c2f(handle)
#endif

/* Null if the MPI at run time is older. Then the program has no session to use them on. */
#if !defined(MPI_SESSION_NULL)
#define PMPI_SESSION_FUNCTIONS(EACH)
#elif defined(PMPI_Comm_f2c) || defined(MPI_ABI_VERSION)
#define PMPI_SESSION_FUNCTIONS(EACH) EACH(Group_from_session_pset)
#else
#define PMPI_SESSION_FUNCTIONS(EACH) EACH(Group_from_session_pset) EACH(Session_f2c)
#endif

/* Open MPI's handles are the addresses of its variables. */
#ifdef OMPI_PREDEFINED_GLOBAL
#undef OMPI_PREDEFINED_GLOBAL
#define OMPI_PREDEFINED_GLOBAL(type, global) ((type)pmpi.global)
#define PMPI_HANDLES(EACH)                                                                      \
    EACH(ompi_message_no_proc) EACH(ompi_message_null) EACH(ompi_mpi_byte)                      \
    EACH(ompi_mpi_comm_null) EACH(ompi_mpi_comm_self) EACH(ompi_mpi_comm_world)                 \
    EACH(ompi_mpi_datatype_null) EACH(ompi_mpi_errors_return) EACH(ompi_mpi_info_null)          \
    EACH(ompi_mpi_instance_null) EACH(ompi_mpi_int) EACH(ompi_mpi_op_no_op)                     \
    EACH(ompi_mpi_2int) EACH(ompi_mpi_op_maxloc) EACH(ompi_request_null)
#else
#define PMPI_HANDLES(EACH)
#endif
// clang-format on

// NOLINTBEGIN(bugprone-macro-parentheses): declarations
#define PMPI_FUNCTION_FIELD(name) __typeof__(PMPI_##name) *name;
#define PMPI_HANDLE_FIELD(name) void *name;
// NOLINTEND(bugprone-macro-parentheses)

extern __attribute__((visibility("hidden"))) struct pmpi {
    PMPI_COMMON_FUNCTIONS(PMPI_FUNCTION_FIELD)
    PMPI_CONVERSIONS(PMPI_FUNCTION_FIELD)
    PMPI_SESSION_FUNCTIONS(PMPI_FUNCTION_FIELD)
    PMPI_HANDLES(PMPI_HANDLE_FIELD)
    MPI_File (*File_f2c)(MPI_Fint file); /* null in an MPI without MPI-IO */
} pmpi;

#define FILE_FROM_FORTRAN(handle) (pmpi.File_f2c ? pmpi.File_f2c(handle) : 0)

/* `library` is a handle of dlopen's. False if it lacks a function that MPI has had since 3.0. */
bool pmpi_bind(void *library);
