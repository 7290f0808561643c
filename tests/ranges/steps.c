/* Takes the steps that its arguments name, such as "push:solve" or "pop", and prints what they
 * return. It finds the profiler's own functions at run time, so it need not be linked to it. */
#include <dlfcn.h>
#include <errno.h>
#include <mpi.h>
#include <nvtx3/nvToolsExt.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/ranges/roctx.h"

enum { MOST_STARTED = 8, SOME_ERRNO = 4321 };

static const char *argument;
static nvtxDomainHandle_t domain;
static uint64_t started[MOST_STARTED];
static size_t start_count, stop_count;

static bool is_step(const char *step, const char *verb)
{
    size_t length = strcspn(step, ":");
    argument = step + length + (step[length] == ':');
    return length == strlen(verb) && strncmp(step, verb, length) == 0;
}

static void *own(const char *name)
{
    void *function = dlsym(dlopen(NULL, RTLD_LAZY), name);
    if (!function)
        abort();
    return function;
}

static int call_own(const char *name, const char *text)
{
    return ((int (*)(const char *))own(name))(text);
}

static nvtxEventAttributes_t *event_named(const char *name)
{
    static nvtxEventAttributes_t event = {.version = NVTX_VERSION,
                                          .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                                          .messageType = NVTX_MESSAGE_TYPE_ASCII};
    event.message.ascii = name;
    return &event;
}

static uint64_t *next_start(void)
{
    return &started[start_count++ % MOST_STARTED];
}

/* The oldest, so that they overlap. */
static uint64_t next_stop(void)
{
    return started[stop_count++ % MOST_STARTED];
}

static bool mark_for_nvtx(const char *step)
{
    if (is_step(step, "domain"))
        domain = *argument ? nvtxDomainCreateA(argument) : NULL;
    else if (is_step(step, "push"))
        printf("%d\n", domain ? nvtxDomainRangePushEx(domain, event_named(argument))
                              : nvtxRangePushA(argument));
    else if (is_step(step, "pop"))
        printf("%d\n", domain ? nvtxDomainRangePop(domain) : nvtxRangePop());
    else if (is_step(step, "start"))
        *next_start() = nvtxDomainRangeStartEx(domain, event_named(argument));
    else if (is_step(step, "stop"))
        nvtxDomainRangeEnd(domain, next_stop());
    else
        return false;
    return true;
}

static bool mark_for_roctx(const char *step)
{
    if (is_step(step, "rpush"))
        printf("%d\n", roctxRangePushA(argument));
    else if (is_step(step, "rpop"))
        printf("%d\n", roctxRangePop());
    else if (is_step(step, "rmark"))
        roctxMarkA(argument);
    else if (is_step(step, "rstart"))
        *next_start() = roctxRangeStartA(argument);
    else if (is_step(step, "rstop"))
        roctxRangeStop(next_stop());
    else
        return false;
    return true;
}

static bool mark_for_profiler(const char *step)
{
    if (is_step(step, "begin"))
        call_own("pmpiprof_region_begin", argument);
    else if (is_step(step, "end"))
        call_own("pmpiprof_region_end", argument);
    else if (is_step(step, "configure"))
        call_own("pmpiprof_configure", argument);
    else if (is_step(step, "kokkos_push"))
        ((void (*)(const char *))own("kokkosp_push_profile_region"))(argument);
    else if (is_step(step, "kokkos_pop"))
        ((void (*)(void))own("kokkosp_pop_profile_region"))();
    else if (is_step(step, "interval"))
        ((int (*)(const char *, uint64_t *))own("pmpiprof_interval_begin"))(argument, next_start());
    else if (is_step(step, "interval_end"))
        ((int (*)(uint64_t))own("pmpiprof_interval_end"))(next_stop());
    else
        return false;
    return true;
}

static int mark_inside_mpi(MPI_Comm comm, int key, void *value, void *state)
{
    (void)comm, (void)key, (void)value, (void)state;
    nvtxRangePushA("inside MPI");
    nvtxRangePop();
    return MPI_SUCCESS;
}

static void call_back_from_mpi(void)
{
    int key;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, mark_inside_mpi, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_WORLD, key, NULL);
    MPI_Comm_delete_attr(MPI_COMM_WORLD, key);
}

static bool call_mpi(const char *step)
{
    int provided;
    if (is_step(step, "init"))
        MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    else if (is_step(step, "barrier"))
        MPI_Barrier(MPI_COMM_WORLD);
    else if (is_step(step, "control"))
        MPI_Pcontrol(*argument - '0');
    else if (is_step(step, "callback"))
        call_back_from_mpi();
    else if (is_step(step, "finalize"))
        MPI_Finalize();
    else
        return false;
    return true;
}

static void *take_steps(void *steps);

/* Another thread takes the steps up to "join". */
static char **hand_over(char **steps)
{
    pthread_t thread;
    void *last;
    pthread_create(&thread, NULL, take_steps, steps);
    pthread_join(thread, &last);
    return last;
}

static void *take_steps(void *steps)
{
    char **step = steps;
    for (; *step && !is_step(*step, "join"); step++) {
        fflush(stdout);
        errno = SOME_ERRNO;
        if (is_step(*step, "thread"))
            step = hand_over(step + 1);
        else if (is_step(*step, "errno"))
            printf("errno %d\n", nvtxRangePushA(argument) + nvtxRangePop() + errno);
        else if (is_step(*step, "sleep"))
            usleep(1000 * (unsigned)strtoul(argument, NULL, 10));
        else if (is_step(*step, "run"))
            printf("status %d\n", system(argument)); // NOLINT(cert-env33-c): a child is wanted
        else if (!mark_for_nvtx(*step) && !mark_for_roctx(*step) && !mark_for_profiler(*step) &&
                 !call_mpi(*step))
            abort();
    }
    return step;
}

int main(int argc, char **argv)
{
    (void)argc;
    take_steps(argv + 1);
    return 0;
}
