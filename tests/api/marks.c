/* Loops, intervals, counters, process regions, pauses and metadata. */
#include "tests/recorder/scenario.h"

#include <pthread.h>
#include <semaphore.h>

static void on_new_thread(void *(*function)(void *), void *argument)
{
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, function, argument) == 0);
    pthread_join(thread, NULL);
}

static void iterate(const char *loop, int count)
{
    OK(pmpiprof_loop_begin(loop));
    for (int i = 0; i < count; i++)
        OK(pmpiprof_iteration_begin(loop));
    OK(pmpiprof_loop_end(loop));
}

static void recurse(int depth)
{
    OK(pmpiprof_loop_begin("recursive"));
    for (int i = 0; i < 2; i++) {
        OK(pmpiprof_iteration_begin("recursive"));
        if (depth > 1)
            recurse(depth - 1);
        OK(pmpiprof_iteration_end("recursive"));
    }
    OK(pmpiprof_loop_end("recursive"));
}

static void *iterate_on_worker(void *unused)
{
    OK(pmpiprof_iteration_begin("shared"));
    OK(pmpiprof_iteration_end("shared"));
    OK(pmpiprof_iteration_begin("shared")); /* ends with the thread */
    return unused;
}

static void loops(void)
{
    double start = MPI_Wtime();
    OK(pmpiprof_loop_begin("slowing"));
    for (int i = 0; i < 64; i++) {
        OK(pmpiprof_iteration_begin("slowing"));
        if (i == 40)
            OK(pmpiprof_metadata_set_double("seconds before slowing", MPI_Wtime() - start));
        iterate("inner", 3);
        if (i >= 40)
            sleep_ms(25);
    }
    OK(pmpiprof_loop_end("slowing"));
    iterate("long", world_rank() ? 1000000 : 100);
    recurse(3);
    OK(pmpiprof_loop_begin("shared"));
    on_new_thread(iterate_on_worker, NULL);
    OK(pmpiprof_loop_end("shared"));
}

static void *end_interval(void *interval)
{
    OK(pmpiprof_interval_end(*(pmpiprof_interval *)interval));
    return NULL;
}

static void intervals(void)
{
    static pmpiprof_interval many[5000], first, second, forgotten;
    OK(pmpiprof_interval_begin("overlapping", &first));
    OK(pmpiprof_region_begin("unaffected"));
    OK(pmpiprof_interval_begin("overlapping", &second));
    OK(pmpiprof_region_end("unaffected"));
    sleep_ms(20);
    OK(pmpiprof_interval_end(first));
    sleep_ms(20);
    on_new_thread(end_interval, &second);
    for (int i = 0; i < 5000; i++)
        OK(pmpiprof_interval_begin("many", &many[i]));
    for (int i = 0; i < 5000; i++)
        OK(pmpiprof_interval_end(many[i * 7 % 5000]));
    OK(pmpiprof_interval_begin("forgotten", &forgotten));
}

static void *count_on_worker(void *unused)
{
    OK(pmpiprof_counter_add("cells", 100)); /* in no region of its own */
    PMPIPROF_SCOPE("worker");
    OK(pmpiprof_counter_add("cells", 1000));
    return unused;
}

static void counters(void)
{
    OK(pmpiprof_counter_add("cells", 1));
    PMPIPROF_FUNCTION();
    OK(pmpiprof_counter_add("cells", 10));
    on_new_thread(count_on_worker, NULL);
    OK(pmpiprof_region_beginf("%s %d", "part", 7));
    sleep_ms(10);
    if (world_rank() == 1)
        OK(pmpiprof_counter_add("flop/s \"=\xc3\xa9", INT64_MAX));
    OK(pmpiprof_region_endf("part %d", 7));
}

static sem_t go, done;

static void *serve(void *unused)
{
    for (int task = 0; task < 6; task++) {
        sem_wait(&go);
        if (task == 4)
            OK(pmpiprof_region_begin("long task"));
        visit("task");
        if (task == 5) {
            OK(pmpiprof_region_end("long task"));
            visit("task");
        }
        sem_post(&done);
    }
    return unused;
}

static void give_task(void)
{
    sem_post(&go);
    sem_wait(&done);
}

static void *visit_newborn(void *unused)
{
    visit("newborn");
    return unused;
}

static void process_regions(void)
{
    pthread_t pool;
    sem_init(&go, 0, 0);
    sem_init(&done, 0, 0);
    pthread_create(&pool, NULL, serve, NULL);
    give_task();
    visit("outer"); /* so that its name is known by address */
    OK(pmpiprof_process_region_begin("outer"));
    OK(pmpiprof_process_region_begin("inner"));
    give_task();
    OK(pmpiprof_process_region_end("inner"));
    give_task();
    OK(pmpiprof_region_begin("own"));
    on_new_thread(visit_newborn, NULL);
    OK(pmpiprof_region_end("own"));
    OK(pmpiprof_region_end("outer"));
    give_task();
    give_task();
    OK(pmpiprof_process_region_begin("late"));
    give_task();
    OK(pmpiprof_process_region_end("late"));
    pthread_join(pool, NULL);
}

static void mark_all(const char *name)
{
    pmpiprof_interval interval;
    OK(pmpiprof_interval_begin(name, &interval));
    iterate(name, 2);
    OK(pmpiprof_counter_add(name, 1));
    OK(pmpiprof_interval_end(interval));
}

static void *start_paused(void *unused)
{
    mark_all("paused");
    OK(pmpiprof_thread_resume());
    visit("resumed child");
    return unused;
}

static void pauses(void)
{
    pmpiprof_interval interval;
    pmpiprof_timer timer = {0};
    OK(pmpiprof_timer_start(&timer));
    OK(pmpiprof_interval_begin("around a pause", &interval));
    OK(pmpiprof_pause());
    mark_all("paused");
    sleep_ms(50);
    OK(pmpiprof_resume());
    OK(pmpiprof_interval_end(interval));
    OK(pmpiprof_metadata_set_double("seconds with the pause", pmpiprof_timer_read(&timer)));
    OK(pmpiprof_thread_pause());
    mark_all("paused");
    on_new_thread(start_paused, NULL);
    OK(pmpiprof_thread_resume());
    mark_all("resumed");
}

static void metadata(void)
{
    OK(pmpiprof_metadata_set_string("text", "replaced"));
    OK(pmpiprof_metadata_set_string("text", "a \"b\"\n"));
    OK(pmpiprof_metadata_set_int("int", INT64_MIN));
    OK(pmpiprof_metadata_set_uint("uint", UINT64_MAX));
    OK(pmpiprof_metadata_set_double("double", 2.0));
    OK(pmpiprof_metadata_set_int("rank", world_rank()));
}

static void all(void)
{
    loops();
    intervals();
    counters();
    process_regions();
    pauses();
    metadata();
}

static void bad_names(void)
{
    pmpiprof_interval interval = 1;
    const char *const names[] = {NULL, ""};
    for (int i = 0; i < 2; i++) {
        REFUSED(NAME, pmpiprof_process_region_begin(names[i]));
        REFUSED(NAME, pmpiprof_loop_begin(names[i]));
        REFUSED(NAME, pmpiprof_loop_end(names[i]));
        REFUSED(NAME, pmpiprof_iteration_begin(names[i]));
        REFUSED(NAME, pmpiprof_iteration_end(names[i]));
        REFUSED(NAME, pmpiprof_interval_begin(names[i], &interval));
        REFUSED(NAME, pmpiprof_counter_add(names[i], 1));
        REFUSED(NAME, pmpiprof_metadata_set_int(names[i], 1));
    }
    REQUIRE(interval == 0);
    REFUSED(NAME, pmpiprof_region_beginf("%s", ""));
    REFUSED(NAME, pmpiprof_counter_add("time", 1));

    static char huge[1 << 20];
    memset(huge, 'x', sizeof huge - 1);
    OK(pmpiprof_region_beginf("%s", huge));
    OK(pmpiprof_region_end(huge));
    iterate(huge, 2);
    REFUSED(NAME, pmpiprof_counter_add(huge, 1));
    REFUSED(NAME, pmpiprof_metadata_set_int(huge, 1));
    REFUSED(LIMIT, pmpiprof_metadata_set_string("huge", huge));
    mark_all("caf\xe9");
    visit("\xed\xa0\x80");
}

static void misuse(void)
{
    bad_names();
    pmpiprof_interval first, second;
    OK(pmpiprof_interval_begin("once", &first));
    OK(pmpiprof_interval_end(first));
    OK(pmpiprof_interval_begin("reused place", &second));
    REFUSED(NOT_OPEN, pmpiprof_interval_end(first));
    REFUSED(NOT_OPEN, pmpiprof_interval_end(UINT64_MAX));
    OK(pmpiprof_interval_end(second));
    REFUSED(ARGUMENT, pmpiprof_interval_begin("no handle", NULL));
    REFUSED(NOT_OPEN, pmpiprof_iteration_end("no such loop"));
    REFUSED(NOT_OPEN, pmpiprof_loop_end("no such loop"));
    REFUSED(ARGUMENT, pmpiprof_counter_add("full", -1));
    OK(pmpiprof_counter_add("full", INT64_MAX));
    OK(pmpiprof_counter_add("full", INT64_MAX));
    REFUSED(LIMIT, pmpiprof_counter_add("full", 2));
    REFUSED(ARGUMENT, pmpiprof_metadata_set_string("null", NULL));
    mark_all("afterwards");
}

static void too_late(void)
{
    pmpiprof_interval interval;
    REFUSED(FINALIZED, pmpiprof_region_begin("late"));
    REFUSED(FINALIZED, pmpiprof_process_region_begin("late"));
    REFUSED(FINALIZED, pmpiprof_iteration_begin("late"));
    REFUSED(FINALIZED, pmpiprof_interval_begin("late", &interval));
    REFUSED(FINALIZED, pmpiprof_counter_add("late", 1));
    REFUSED(FINALIZED, pmpiprof_metadata_set_int("late", 1));
    REFUSED(FINALIZED, pmpiprof_pause());
    REFUSED(FINALIZED, pmpiprof_configure("quiet"));
    REFUSED(FINALIZED, pmpiprof_flush());
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {{"all", all}, {"misuse", misuse}, {0}};
    int result = run_scenario(argc, argv, scenarios);
    if (strcmp(argv[1], "misuse") == 0)
        too_late();
    return result;
}
