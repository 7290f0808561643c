/* A child maps memory and forks again, as a daemon does. Its own child must still have it. */
#include <mpi.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* Enough to fill the small gaps between libraries, and reach any large one. */
enum { BLOCKS = 64, BLOCK_BYTES = 16 << 20 };

static char *blocks[BLOCKS];

static bool in_child(bool (*work)(void))
{
    pid_t child = fork();
    if (child == 0)
        _exit(!work());
    int status;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

static bool read_blocks(void)
{
    int sum = 0;
    for (int i = 0; i < BLOCKS; i++)
        sum += *blocks[i];
    return sum == BLOCKS;
}

static bool map_and_fork(void)
{
    for (int i = 0; i < BLOCKS; i++) {
        blocks[i] =
            mmap(NULL, BLOCK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (blocks[i] == MAP_FAILED)
            return false;
        *blocks[i] = 1;
    }
    return in_child(read_blocks);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    bool kept = in_child(map_and_fork);
    MPI_Finalize();
    return !kept;
}
