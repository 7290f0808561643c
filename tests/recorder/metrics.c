/* Regions whose CPU time and page faults are known. */
#include "tests/recorder/scenario.h"

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PAGES = 8000 };

static void spin(double seconds)
{
    double end = cpu_seconds() + seconds;
    while (cpu_seconds() < end)
        for (volatile int i = 0; i < 100000; i++) {
        }
}

/* On a virtual machine the clock can jump past the goal, so the thread says how far it got. */
static void note_spun(double start)
{
    pmpiprof_counter_add("spun", (int64_t)((cpu_seconds() - start) * 1e6));
}

static void *spin_in_region(void *unused)
{
    pmpiprof_region_begin("spin");
    double start = cpu_seconds();
    spin(0.1);
    note_spun(start);
    pmpiprof_region_end("spin");
    return unused;
}

static char *map_pages(void)
{
    size_t size = PAGES * (size_t)sysconf(_SC_PAGESIZE);
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(memory != MAP_FAILED);
    madvise(memory, size, MADV_NOHUGEPAGE);
    return memory;
}

static void touch_pages(void)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    volatile char *memory = map_pages();
    pmpiprof_region_begin("touch");
    for (size_t i = 0; i < PAGES; i++)
        memory[i * page] = 1;
    pmpiprof_region_end("touch");
    munmap((void *)memory, PAGES * page);
}

static void known(void)
{
    pmpiprof_region_begin("open at the end");
    pmpiprof_region_begin("sleep");
    sleep_ms(200);
    pmpiprof_region_end("sleep");
    spin_in_region(NULL);
    touch_pages();

    pthread_t thread;
    pmpiprof_region_begin("join");
    REQUIRE(pthread_create(&thread, NULL, spin_in_region, NULL) == 0);
    pthread_join(thread, NULL);
    pmpiprof_region_end("join");

    pmpiprof_region_begin("paused");
    MPI_Pcontrol(0);
    spin(0.1);
    MPI_Pcontrol(1);
    pmpiprof_region_end("paused");
    MPI_Barrier(MPI_COMM_SELF);
    double start = cpu_seconds();
    spin(0.05);
    pmpiprof_counter_add("last stretch", (int64_t)((cpu_seconds() - start) * 1e6));
}

/* Visits that are too short for the kernel to be asked, among some that take one fault each. */
static void brief(void)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    volatile char *memory = map_pages();
    pmpiprof_region_begin("all");
    double start = cpu_seconds();
    for (size_t i = 0; i < PAGES; i++) {
        for (int empty = 0; empty < 20; empty++)
            visit("empty");
        pmpiprof_region_begin("one page");
        memory[i * page] = 1;
        pmpiprof_region_end("one page");
    }
    pmpiprof_counter_add("spun", (int64_t)((cpu_seconds() - start) * 1e6));
    pmpiprof_region_end("all");
}

/* Counters with names that the profiler has for metrics of its own, or that look like them. */
static void borrowed(void)
{
    static const char *const names[] = {"cpu_time",  "samples",       "sample_time",
                                        "team_time", "untimed_calls", "peak_searches"};
    for (int depth = 0; depth < 2; depth++) {
        pmpiprof_region_begin("level");
        double start = cpu_seconds();
        spin(0.05);
        for (size_t i = 0; i < sizeof names / sizeof *names; i++)
            pmpiprof_counter_add(names[i], INT64_C(1) << 40);
        note_spun(start);
    }
    pmpiprof_region_end("level");
    pmpiprof_region_end("level");
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"known", known}, {"brief", brief}, {"borrowed", borrowed}, {0}};
    return run_scenario(argc, argv, scenarios);
}
