/* Configuring, flushing, timers and callbacks. Arguments: the scenario, and then strings for
 * pmpiprof_configure(), among which "init", "visit" and "resume" stand for other calls. */
#include "tests/recorder/scenario.h"

#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>

static int configure(char **words)
{
    for (; *words; words++) {
        if (strcmp(*words, "init") == 0) {
            MPI_Init(NULL, NULL);
        } else if (strcmp(*words, "visit") == 0) {
            visit("visit");
        } else if (strcmp(*words, "resume") == 0) {
            MPI_Pcontrol(1);
        } else {
            int code = pmpiprof_configure(*words);
            printf("%d %s\n", code, pmpiprof_error_detail());
        }
    }
    return MPI_Finalize();
}

static void flush(void)
{
    visit("before");
    OK(pmpiprof_flush());
    visit("after");
    raise(SIGKILL);
}

static void *spin(void *unused)
{
    for (double start = cpu_seconds(); cpu_seconds() < start + 0.03;) {
    }
    return unused;
}

static void timers(void)
{
    pmpiprof_timer timers[4];
    for (int clock = 0; clock < 4; clock++) {
        OK(pmpiprof_timer_init(&timers[clock], clock));
        REQUIRE(pmpiprof_timer_read(&timers[clock]) == 0);
        OK(pmpiprof_timer_start(&timers[clock]));
    }
    pthread_t thread;
    pthread_create(&thread, NULL, spin, NULL);
    pthread_join(thread, NULL);
    sleep_ms(100);
    pmpiprof_timer *wall = &timers[PMPIPROF_CLOCK_WALL];
    REQUIRE(pmpiprof_timer_read(wall) >= 0.13);
    REQUIRE(pmpiprof_timer_read(&timers[PMPIPROF_CLOCK_CPU]) >= 0.03);
    REQUIRE(pmpiprof_timer_read(&timers[PMPIPROF_CLOCK_CPU]) < 0.1);
    REQUIRE(pmpiprof_timer_read(&timers[PMPIPROF_CLOCK_THREAD_CPU]) < 0.03);
    REQUIRE(pmpiprof_timer_read(&timers[PMPIPROF_CLOCK_CYCLES]) > 100000);

    REQUIRE(pmpiprof_timer_start(wall) == PMPIPROF_ERROR_STATE);
    OK(pmpiprof_timer_stop(wall));
    REQUIRE(pmpiprof_timer_stop(wall) == PMPIPROF_ERROR_STATE);
    double stopped = pmpiprof_timer_read(wall);
    sleep_ms(5);
    REQUIRE(pmpiprof_timer_read(wall) == stopped);
    OK(pmpiprof_timer_start(wall));
    sleep_ms(5);
    REQUIRE(pmpiprof_timer_read(wall) >= stopped + 0.005);

    REQUIRE(pmpiprof_timer_init(wall, 4) == PMPIPROF_ERROR_ARGUMENT);
    REQUIRE(pmpiprof_timer_start(NULL) == PMPIPROF_ERROR_ARGUMENT);
    REQUIRE(isnan(pmpiprof_timer_read(NULL)));
}

static int print_begin(const char *name, void *who)
{
    printf("%s+%s ", (const char *)who, name);
    errno = EIO;
    return 99;
}

static int print_end(const char *name, void *who)
{
    printf("%s-%s ", (const char *)who, name);
    return 99;
}

static pmpiprof_callbacks below;

/* Drops one name, and passes the rest on with a region of its own inside. */
static int filter_begin(const char *name, void *unused)
{
    (void)unused;
    if (strcmp(name, "dropped") == 0)
        return 42;
    int result = below.region_begin(name, below.context);
    visit("in callback");
    return result;
}

static int filter_end(const char *name, void *unused)
{
    (void)unused;
    return strcmp(name, "dropped") == 0 ? 43 : below.region_end(name, below.context);
}

static void *visit_on_thread(void *name)
{
    visit(name);
    return NULL;
}

static void callbacks(void)
{
    pmpiprof_callbacks own, with_a;
    visit("hot");
    OK(pmpiprof_callbacks_observe(&(pmpiprof_callbacks){print_begin, print_end, "a"}, &own));
    OK(pmpiprof_callbacks_observe(&(pmpiprof_callbacks){print_begin, NULL, "b"}, &with_a));
    errno = EDOM;
    visit("hot");
    REQUIRE(errno == EDOM);
    REQUIRE(pmpiprof_region_begin(NULL) == PMPIPROF_ERROR_NAME);
    OK(pmpiprof_callbacks_replace(&with_a, NULL));
    pthread_t thread;
    pthread_create(&thread, NULL, visit_on_thread, "thread");
    pthread_join(thread, NULL);

    OK(pmpiprof_callbacks_replace(&(pmpiprof_callbacks){filter_begin, filter_end, NULL}, &below));
    REQUIRE(pmpiprof_region_begin("dropped") == 42 && pmpiprof_region_end("dropped") == 43);
    visit("kept");
    OK(pmpiprof_callbacks_replace(&own, NULL));
    visit("hot");

    OK(pmpiprof_callbacks_replace(&(pmpiprof_callbacks){print_begin, print_end, "c"}, NULL));
    REQUIRE(pmpiprof_loop_begin("replaced") == 99 && pmpiprof_loop_end("replaced") == 99);
    OK(pmpiprof_callbacks_replace(NULL, NULL));
    visit("hot");
    REQUIRE(pmpiprof_callbacks_observe(NULL, NULL) == PMPIPROF_ERROR_ARGUMENT);
}

static void error_strings(void)
{
    for (int code = -1; code <= PMPIPROF_ERROR_SYSTEM + 1; code++)
        puts(pmpiprof_error_string(code));
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {{"flush", flush},
                                                {"timers", timers},
                                                {"callbacks", callbacks},
                                                {"error_strings", error_strings},
                                                {0}};
    REQUIRE(pmpiprof_configure(NULL) == PMPIPROF_ERROR_ARGUMENT);
    REQUIRE(pmpiprof_flush() == PMPIPROF_ERROR_STATE &&
            strstr(pmpiprof_error_detail(), "MPI_Init"));
    if (argc > 1 && strcmp(argv[1], "configure") == 0)
        return configure(argv + 2);
    return run_scenario(argc, argv, scenarios);
}
