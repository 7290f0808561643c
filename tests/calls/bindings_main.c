/* Starts MPI in C for bindings.F90, which ends it. */
#include "tests/calls/tally.h"

#include <string.h>

void communicate(int own_rank);

void moved(const char *name, int calls, int sent, int received)
{
    tally_add(name, "calls", calls);
    tally_add(name, "bytes_sent", sent);
    tally_add(name, "bytes_received", received);
    if (sent && (strstr(name, "end") || strstr(name, "Start")))
        tally_message(1 - rank, sent);
}

void complete_in_c(const MPI_Fint *handle)
{
    MPI_Request request = MPI_Request_f2c(*handle);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    tally_open();
    tally_add("MPI_File_write", "bytes_written", 12);
    tally_add("MPI_File_read_at", "bytes_read", 8);
    communicate(rank);
    return 0;
}
