/* Spins briefly. It can take SIGURG for itself, "before" or "after" MPI_Init, or be "serial". */
#include "tests/sampling/spin.h"

#include <signal.h>

static volatile sig_atomic_t signals;

static void count_signal(int number)
{
    (void)number;
    signals++;
}

static void take_signal(const char *when, const char *now)
{
    if (strcmp(when, now) == 0)
        sigaction(SIGURG, &(struct sigaction){.sa_handler = count_signal}, NULL);
}

OWN_FRAME static void work(void)
{
    spin(0.2);
}

int main(int argc, char **argv)
{
    const char *when = argc > 1 ? argv[1] : "never";
    if (strcmp(when, "serial") == 0) {
        work();
        return 0;
    }
    take_signal(when, "before");
    MPI_Init(&argc, &argv);
    take_signal(when, "after");
    work();
    printf("%d\n", (int)signals);
    return MPI_Finalize();
}
