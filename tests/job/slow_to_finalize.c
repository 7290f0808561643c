/* Comes after the profiler, as an MPI whose MPI_Finalize outlasts the helper's work. With DIE set,
 * the rank is killed there instead. With REAP set, it waits there for all its children. */
#include <mpi.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_LOOKS = 3000, LOOK_MILLISECONDS = 10, MILLISECONDS_TO_EXIT = 200 };

int MPI_Finalize(void)
{
    int result = PMPI_Finalize();
    if (getenv("DIE"))
        raise(SIGKILL);
    while (getenv("REAP") && wait(NULL) > 0)
        continue;
    for (int i = 0; i < MOST_LOOKS && access("out/profile.spool", F_OK) == 0; i++)
        poll(NULL, 0, LOOK_MILLISECONDS);
    poll(NULL, 0, MILLISECONDS_TO_EXIT);
    printf("summary %s\n", access("out/summary.txt", F_OK) == 0 ? "ready" : "missing");
    return result;
}
