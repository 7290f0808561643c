/* A serial library's stand-ins for MPI, as sequential solvers have them. With -DOTHER_ABI it is an
 * MPI of the standard ABI instead, whose handles are as wide as pointers. */
#include <stdint.h>
#include <stdio.h>

int MPI_Init(int *argc, char ***argv);
int MPI_Barrier(uint64_t comm);
int MPI_Comm_free(uint64_t *comm);
void mpi_init_(int *error);
void mpi_wait__(int *request, int *status, int *error);
void stand_ins_run(void);

int MPI_Init(int *argc, char ***argv)
{
    (void)argc, (void)argv;
    return 0;
}

int MPI_Barrier(uint64_t comm)
{
    return printf("barrier on %llx\n", (unsigned long long)comm) < 0;
}

int MPI_Comm_free(uint64_t *comm)
{
    return comm != (uint64_t *)8;
}

void mpi_init_(int *error)
{
    *error = 0;
}

void mpi_wait__(int *request, int *status, int *error)
{
    *error = *request + *status;
}

/* Goes through the dynamic linker, as a call from another library would. */
void stand_ins_run(void)
{
    int request = -987654, status = 987650, error = 1;
    MPI_Barrier(0x1234567890abcdef);
    mpi_init_(&error);
    MPI_Init(NULL, NULL);
    mpi_wait__(&request, &status, &error);
    printf("wait %d, free %d\n", error, MPI_Comm_free((uint64_t *)8));
}

#ifdef USES_DLSYM
void *dlsym(void *scope, const char *name);
void stand_ins_start_and_run(void);

void stand_ins_start_and_run(void)
{
    if (dlsym(NULL, "puts") && MPI_Init(NULL, NULL) == 0)
        stand_ins_run();
}
#endif

#ifdef OTHER_ABI
int PMPI_Abi_get_version(int *major, int *minor);
int PMPI_Get_library_version(char *text, int *length);

int PMPI_Abi_get_version(int *major, int *minor)
{
    *major = 1;
    *minor = 0;
    return 0;
}

int PMPI_Get_library_version(char *text, int *length)
{
    *length = sprintf(text, "Some MPI 5.0");
    return 0;
}

/* One library of an MPI may bear the marks of another of its libraries. */
char MPIR_Dup_fn, ompi_mpi_comm_world;
#endif
