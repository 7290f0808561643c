/* A library with OpenMP inside, as a Python module has. */
#include <pmpiprof.h>

static int members_at_load;

static int count_members(void)
{
    int members = 0;
#pragma omp parallel num_threads(2) reduction(+ : members)
    members++;
    return members;
}

/* The dynamic linker's lock is held here, while a worker starts a region of its own. */
__attribute__((constructor)) static void on_load(void)
{
#pragma omp parallel num_threads(2) reduction(+ : members_at_load)
    members_at_load += count_members() > 0;
}

int plugin_sum(void)
{
    int sum = 0;
#pragma omp parallel for num_threads(2) schedule(static) reduction(+ : sum)
    for (int i = 1; i <= 100; i++) {
        PMPIPROF_SCOPE("term");
        sum += i;
    }
    return sum + members_at_load;
}
