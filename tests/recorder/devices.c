/* Calls to a runtime other than MPI, and work on its devices. The work takes whole seconds, which
 * no node of the host could hide. CMake builds it as tests/devices, for trying views as well:
 *
 *     mpirun -n 2 build/openmpi/tests/devices whole */
#include "tests/recorder/pretend_device.h"
#include "tests/recorder/scenario.h"

#include <pthread.h>
#include <signal.h>

#define SECOND UINT64_C(1000000000)

enum { KERNELS = 3, COPY = KERNELS, IN_PAUSE, WORKS };

static struct pretend_work works[WORKS];

static void meet(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
}

static void nap(void)
{
    sleep_ms(100);
}

static void reduce_with_call(void *in, void *out, int *count, MPI_Datatype *type)
{
    (void)in, (void)out, (void)count, (void)type;
    pretend_call("inside MPI", 0, NULL, NULL);
}

static void make_calls(void)
{
    static const char *const names[] = {"first", "second", "first"};
    for (volatile int i = 0; i < 3; i++)
        pretend_call(names[i], 0, NULL, NULL);
    pretend_call("exchange", 0, meet, NULL);
    pretend_call("synchronize", CALL_WAIT, nap, NULL);
    meet();

    MPI_Op op;
    int in = 0, out = 0;
    MPI_Op_create(reduce_with_call, 1, &op);
    MPI_Reduce_local(&in, &out, 1, MPI_INT, op);
    MPI_Op_free(&op);
}

/* Kernel i starts 10 * i seconds from now, and takes i + 1 seconds for each rank up to this one. */
static void launch_all(void)
{
    pretend_declare(0, "Idle model", NULL);
    uint32_t device = pretend_declare(3, "Model \"X\"", "GPU-0123");
    REQUIRE(pretend_declare(3, "", "") == device);
    uint64_t now = pretend_now();
    uint64_t unit = SECOND * (uint64_t)(world_rank() + 1);
    for (volatile unsigned i = 0; i < KERNELS; i++) {
        works[i] = (struct pretend_work){.name = "stencil",
                                         .device = device,
                                         .start = now + 10 * SECOND * i,
                                         .length = unit * (i + 1)};
        pretend_launch(&works[i]);
    }
    works[COPY] = (struct pretend_work){.kind = NODE_DEVICE_COPY,
                                        .direction = COPY_TO_HOST,
                                        .device = device,
                                        .stream = 7,
                                        .start = now + 5,
                                        .length = SECOND + 1,
                                        .bytes = 4096};
    pretend_launch(&works[COPY]);
    works[IN_PAUSE] =
        (struct pretend_work){.name = "in a pause", .device = device, .start = now, .length = 1};
    MPI_Pcontrol(0);
    pretend_launch(&works[IN_PAUSE]);
    MPI_Pcontrol(1);
}

static void *report_first_two(void *unused)
{
    pretend_report(&works[1]);
    pretend_report(&works[0]);
    return unused;
}

static void whole(void)
{
    OK(pmpiprof_region_begin("step"));
    launch_all();
    OK(pmpiprof_region_end("step"));
    make_calls();

    pthread_t thread;
    OK(pmpiprof_region_begin("later"));
    REQUIRE(pthread_create(&thread, NULL, report_first_two, NULL) == 0);
    errno = EDOM;
    pretend_report(&works[2]);
    pretend_report(&works[IN_PAUSE]);
    REQUIRE(errno == EDOM);
    pthread_join(thread, NULL);
    MPI_Pcontrol(0);
    pretend_report(&works[COPY]);
    MPI_Pcontrol(1);
    OK(pmpiprof_region_end("later"));
}

static void killed(void)
{
    whole();
    raise(SIGKILL);
}

/* In microseconds from `origin`. */
static void report(enum node_kind kind, uint32_t device, uint64_t stream, uint64_t origin,
                   uint64_t from, uint64_t to)
{
    pretend_report(&(struct pretend_work){.kind = kind,
                                          .device = device,
                                          .stream = stream,
                                          .start = origin + from * 1000,
                                          .length = (to - from) * 1000,
                                          .bytes = kind == NODE_DEVICE_FILL ? 64 : 0});
}

/* Each call lasts over 1,000 microseconds. Kernels cover 300 of those, and all work 650. */
static void report_during(struct pretend_span call)
{
    uint32_t first = pretend_declare(0, "A", "a"), second = pretend_declare(1, "B", "b");
    report(NODE_DEVICE_COPY, first, 2, call.start, 250, 600);
    report(NODE_DEVICE, first, 1, call.start, 200, 300);
    report(NODE_DEVICE_GRAPH, second, 1, call.start, 0, 150);
    report(NODE_DEVICE, first, 3, call.start, 100, 250);
    report(NODE_DEVICE_FILL, first, 2, call.start, 900, 950);
}

static void report_inside(void)
{
    uint64_t start = pretend_now();
    sleep_ms(1);
    report_during((struct pretend_span){.start = start});
}

static void *report_on_thread(void *call)
{
    report_during(*(struct pretend_span *)call);
    return NULL;
}

static void waits(void)
{
    struct pretend_span calls[2];
    for (volatile int i = 0; i < 2; i++)
        calls[i] = pretend_block("reported after", CALL_COPY, 1000000, NULL);
    pretend_call("reported inside", CALL_WAIT, report_inside, NULL);
    pretend_block("idle", CALL_ALLOCATE, 1000000, NULL);
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, report_on_thread, &calls[1]) == 0);
    report_during(calls[0]);
    pthread_join(thread, NULL);
}

static void many_streams(void)
{
    uint32_t device = pretend_declare(0, "A", "a");
    for (uint64_t stream = 0; stream < STREAM_LIMIT + 10; stream++)
        report(NODE_DEVICE, device, stream << 53, pretend_now(), 0, 1);
    for (int index = 1; index <= DEVICE_LIMIT; index++)
        device = pretend_declare(index, "A", "");
    report(NODE_DEVICE, device, 0, pretend_now(), 0, 1);
    pretend_drop(2);
    pretend_drop(3);
}

/* As a runtime's collector, it makes no call. A copy takes two entries of the timeline, and the
 * kernel decides at which of them the room ends. */
static void *report_many_copies(void *kernels)
{
    uint32_t device = pretend_declare(0, "A", "a");
    if (*(int *)kernels)
        report(NODE_DEVICE, device, 0, pretend_now(), 0, 1);
    for (uint64_t bytes = 1; bytes <= 30000; bytes++)
        pretend_report(&(struct pretend_work){.kind = NODE_DEVICE_COPY,
                                              .device = device,
                                              .start = pretend_now(),
                                              .length = bytes,
                                              .bytes = bytes});
    return NULL;
}

static void many_copies(void)
{
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, report_many_copies, &(int){world_rank()}) == 0);
    pthread_join(thread, NULL);
}

/* It began before the run, and ends after it. */
static void left_to_flush(void)
{
    static struct pretend_work work = {.name = "last", .length = 2000 * SECOND};
    work.device = pretend_declare(0, "A", "a");
    work.start = pretend_now() - 1000 * SECOND;
    pretend_launch(&work);
    pretend_report_at_flush(&work);
    sleep_ms(10);
}

static void exits(void)
{
    left_to_flush();
    exit(3);
}

static void flushes_and_dies(void)
{
    left_to_flush();
    OK(pmpiprof_flush());
    raise(SIGKILL);
}

#define APART __attribute__((noinline))

static APART void step(uint64_t seconds)
{
    struct pretend_work work = {.name = "_Z5saxpyPf", .length = seconds * SECOND};
    pretend_launch(&work); /* the launch of a step */
    pretend_report(&work);
}

static APART void solve(void)
{
    for (volatile int i = 0; i < 3; i++)
        step(1);
    step(2);
    meet();
    sleep_ms(0);
}

static APART void recurse(int depth) /* NOLINT(misc-no-recursion) */
{
    step(1);
    if (depth > 1)
        recurse(depth - 1);
    sleep_ms(0);
}

static void paths(void)
{
    solve();
    step(7);
    sleep_ms(0);
}

/* As nvcc builds a launch, with the runtime linked into the program. */
static APART void libcudart_static_0(struct pretend_work *work)
{
    pretend_call("cudaLaunchKernel", CALL_LAUNCH, NULL, work);
    pretend_report(work);
}

static APART void cudaLaunchKernel(struct pretend_work *work) /* NOLINT(*-identifier-naming) */
{
    libcudart_static_0(work);
    sleep_ms(0);
}

static inline __attribute__((always_inline)) void x__device_stub__scale(void) /* NOLINT */
{
    cudaLaunchKernel(&(struct pretend_work){.name = "scale", .length = SECOND});
}

static APART void scale(void)
{
    x__device_stub__scale();
    sleep_ms(0);
}

static void stubs(void)
{
    scale();                 /* through the stub */
    x__device_stub__scale(); /* inlined */
    sleep_ms(0);
}

static void recursion(void)
{
    recurse(30);
}

/* No rank has too many nodes, but two together have. */
static void unlike(void)
{
    int rank = world_rank();
    for (int i = 0; i < 7; i++) {
        char name[32];
        snprintf(name, sizeof name, "%d of %d", i, rank);
        pretend_report(&(struct pretend_work){.name = name, .length = SECOND});
        pretend_report(
            &(struct pretend_work){.name = name, .kind = NODE_DEVICE_COPY, .length = 2 * SECOND});
    }
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {{"whole", whole},
                                                {"killed", killed},
                                                {"waits", waits},
                                                {"many_streams", many_streams},
                                                {"many_copies", many_copies},
                                                {"left_to_flush", left_to_flush},
                                                {"exits", exits},
                                                {"flushes_and_dies", flushes_and_dies},
                                                {"paths", paths},
                                                {"stubs", stubs},
                                                {"recursion", recursion},
                                                {"unlike", unlike},
                                                {0}};
    return run_scenario(argc, argv, scenarios);
}
