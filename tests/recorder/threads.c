/* Threads that record at once, start others, leave regions open, and come and go. */
#include "tests/recorder/scenario.h"

#include <glob.h>
#include <pthread.h>
#include <sys/stat.h>

enum { TEAM = 4, VISITS = 50000, SHORT_THREADS = 12000 };

static void run_thread(void *(*function)(void *))
{
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, function, NULL) == 0);
    pthread_join(thread, NULL);
}

static void *grandchild(void *unused)
{
    visit("grandchild");
    return unused;
}

static void *silent(void *unused)
{
    run_thread(grandchild);
    return unused;
}

static void *worker(void *unused)
{
    for (int i = 0; i < VISITS; i++)
        visit("work");
    REQUIRE(pmpiprof_region_end("team") == PMPIPROF_ERROR_NOT_OPEN);
    pmpiprof_region_begin("left open");
    run_thread(silent);
    MPI_Send(NULL, 0, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
    return unused;
}

static void team(void)
{
    pthread_t threads[TEAM];
    pmpiprof_region_begin("team");
    for (int i = 0; i < TEAM; i++)
        REQUIRE(pthread_create(&threads[i], NULL, worker, NULL) == 0);
    pmpiprof_region_end("team");
    for (int i = 0; i < TEAM; i++)
        pthread_join(threads[i], NULL);
}

static long live_bytes(void)
{
    char pattern[4096];
    glob_t found;
    struct stat facts;
    snprintf(pattern, sizeof pattern, "%s/*/*.live", getenv("TMPDIR"));
    REQUIRE(glob(pattern, 0, NULL, &found) == 0 && found.gl_pathc == 1);
    REQUIRE(stat(found.gl_pathv[0], &facts) == 0);
    globfree(&found);
    return facts.st_size;
}

static void churn(void)
{
    pmpiprof_region_begin("churn");
    run_thread(grandchild);
    long at_first = live_bytes();
    for (int i = 1; i < SHORT_THREADS; i++)
        run_thread(grandchild);
    REQUIRE(live_bytes() == at_first);
    pmpiprof_region_end("churn");
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {{"team", team}, {"churn", churn}, {0}};
    return run_scenario(argc, argv, scenarios);
}
