/* Plays an OpenMP runtime whose GPUs work after its callbacks have returned. With ON_CUDA, they
 * are NVIDIA's, and kernels go through the pretended driver. */
#include "tests/cuda/pretend.h"

#include <mpi.h>
#include <stdint.h>
#include <time.h>

enum { TASK_CREATE = 5, TASK_SCHEDULE = 6, DEVICE = 12, TARGET = 33, DATA = 34, SUBMIT = 35 };
enum { BEGIN = 1, END = 2, HOST = 2, REGION = 1, UPDATE = 4, TO = 2, FROM = 3 };

typedef void (*function)(void);

struct tool {
    int (*initialize)(function (*look_up)(const char *), int device, uint64_t *data);
};

struct tool *ompt_start_tool(unsigned version, const char *runtime);

static function callbacks[64];

static int set_callback(int event, function callback)
{
    callbacks[event] = callback;
    return 5;
}

static function look_up(const char *name)
{
    (void)name;
    return (function)set_callback;
}

static void nap(void)
{
    struct timespec left = {.tv_nsec = 30000000};
    while (nanosleep(&left, &left) != 0)
        continue;
}

static void target(int kind, int scope, int device, uint64_t *task)
{
    ((void (*)(int, int, int, void *, void *, void *, void *))callbacks[TARGET])(
        kind, scope, device, task, NULL, NULL, NULL);
}

static void copy(int operation, int from, int to, size_t bytes, void (*inside)(void))
{
    for (int scope = BEGIN; scope <= END; scope++) {
        ((void (*)(int, void *, void *, void *, int, void *, int, void *, int, size_t,
                   void *))callbacks[DATA])(scope, NULL, NULL, NULL, operation, NULL, from, NULL,
                                            to, bytes, NULL);
        if (inside && scope == BEGIN)
            inside();
    }
}

#ifdef ON_CUDA
static const char *start_gpus(void)
{
    pretend_start();
    return "sm_90";
}

static void launch(void)
{
    uint32_t id = pretend_call("cuLaunchKernel");
    pretend_work((struct pretend_work){
        .name = "offloaded", .correlation = id, .start = pretend_date(), .length = 1000});
}
#else
static const char *start_gpus(void)
{
    return "gfx90a";
}

static void launch(void)
{
}
#endif

static void submit(void)
{
    ((void (*)(int, void *, void *, unsigned))callbacks[SUBMIT])(BEGIN, NULL, NULL, 1);
    launch();
    ((void (*)(int, void *, void *, unsigned))callbacks[SUBMIT])(END, NULL, NULL, 1);
}

int main(int argc, char **argv)
{
    uint64_t task = 0;
    ompt_start_tool(202011, "queued")->initialize(look_up, 0, NULL);
    const char *type = start_gpus();
    for (int device = 0; device < HOST; device++)
        ((void (*)(int, const char *, void *, function, const char *))callbacks[DEVICE])(
            device, type, NULL, NULL, NULL);
    MPI_Init(&argc, &argv);

    target(REGION, BEGIN, 0, &task);
    copy(TO, HOST, 0, 100, NULL);
    submit();
    copy(FROM, 0, HOST, 200, nap); /* it waits for the kernel */
    target(REGION, END, 0, &task);

    target(UPDATE, BEGIN, 0, &task);
    copy(FROM, 0, 1, 300, NULL);
    nap();
    target(UPDATE, END, 0, &task);

    ((void (*)(void *, void *, void *, int, int, void *))callbacks[TASK_CREATE])(NULL, NULL, &task,
                                                                                 8, 0, NULL);
    target(REGION, BEGIN, 1, &task);
    submit();
    target(REGION, END, 1, &task);
    nap();
    ((void (*)(void *, int, void *))callbacks[TASK_SCHEDULE])(&task, 1, NULL);
    return MPI_Finalize();
}
