/* Plays calls and work through the pretended driver. The first argument names the scene. */
#include "tests/cuda/pretend.h"

#include <mpi.h>
#include <pmpiprof.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define LAUNCH "cudaLaunchKernel_v7000"
#define MILLISECOND UINT64_C(1000000)
#define WORK(...) pretend_work((struct pretend_work){__VA_ARGS__})
#define IN_REGION(name)                                         \
    for (int inside = (pmpiprof_region_begin(name), 1); inside; \
         inside = pmpiprof_region_end(name) & 0)

int cuInit(unsigned flags);

static int rank;
static _Atomic uint64_t origin; /* several threads may start CUDA */

static void start_cuda(void)
{
#ifdef HIDES_CUDA
    pretend_start();
#else
    cuInit(0);
#endif
    origin = pretend_date();
}

static void kernel(uint32_t correlation, const char *name, uint64_t milliseconds)
{
    WORK(.name = name, .stream = 7, .correlation = correlation, .start = origin,
         .length = milliseconds * MILLISECOND);
}

static void one_kernel(void)
{
    kernel(pretend_call(LAUNCH), "plain", 1);
}

/* The work of each form of launch, which may bear the runtime's id or the driver's. */
static void launches(void)
{
    IN_REGION("nested")
    {
        uint32_t outer = pretend_enter(LAUNCH), inner = pretend_call("cuLaunchKernel");
        pretend_exit(LAUNCH, outer);
        kernel(outer, "_Z7stencilPdi", rank + 1);
        kernel(inner, "_Z7stencilPdi", 4);
    }
    IN_REGION("per_thread")
    {
        kernel(pretend_call("cudaLaunchKernel_ptsz_v7000"), "a", 1);
        kernel(pretend_call("cudaLaunchKernelExC_ptsz_v11060"), "b", 2);
        kernel(pretend_call("cuLaunchKernel_ptsz"), NULL, 3);
    }
    IN_REGION("newest")
    {
        uint32_t outer = pretend_enter("__cudaLaunchKernel_v13000");
        kernel(pretend_call(LAUNCH), "c", 1);
        pretend_exit("__cudaLaunchKernel_v13000", outer);
    }
    kernel(0, "unseen", 5);
}

static void copies(void)
{
    for (int direction = 0; direction <= 10; direction++)
        WORK(PRETEND_COPY, .direction = direction, .stream = 7, .bytes = UINT64_C(8) << direction,
             .correlation = pretend_call("cudaMemcpy_ptds_v7000"), .start = origin, .length = 1000);
    WORK(.kind = PRETEND_OTHER);
    WORK(PRETEND_COPY, .direction = 1, .stream = 8, .bytes = UINT64_C(5) << 32, .correlation = ~0U,
         .runtime_correlation = pretend_call("cudaMemcpyAsync_v3020"), .start = origin,
         .length = 1);
    WORK(PRETEND_PEER_COPY, .device = 1, .stream = 7, .bytes = 300,
         .correlation = pretend_call("cuMemcpyPeerAsync"), .start = origin, .length = 30);
    WORK(PRETEND_FILL, .device = 1, .stream = 7, .bytes = 77,
         .correlation = pretend_call("cuMemsetD8_v2"), .start = origin + 100, .length = 7);
}

/* The work comes after the regions have ended. */
static void graphs(void)
{
    uint32_t replays[2];
    IN_REGION("capture")
    pretend_call(LAUNCH);
    IN_REGION("replay")
    for (int i = 0; i < 2; i++)
        replays[i] = pretend_call("cudaGraphLaunch_v10000");
    for (int i = 0; i < 6; i++)
        kernel(replays[i % 2], "node", 2);
}

static void calls(void)
{
    pretend_exit("cudaFree_v3020", 0);
    pretend_call("cudaGetLastError_v3020");
    pretend_call("cudaMalloc_v3020");
    pretend_call("cudaStreamQuery_v3020");
    pretend_call("cuCtxSynchronize");
    pretend_call("cudaInitDevice_v12000");
    pretend_call("cuModuleLoadDataEx");
    pretend_call("cuLibraryLoadData");
    pretend_call("cuMemSetAccess");
    uint32_t outer = pretend_enter("cudaStreamSynchronize_ptsz_v7000");
    pretend_call("cuStreamSynchronize_ptsz");
    pretend_exit("cudaStreamSynchronize_ptsz_v7000", outer);
}

static void whole(void)
{
    launches();
    IN_REGION("copies")
    copies();
    graphs();
    IN_REGION("calls")
    calls();
    pmpiprof_pause();
    uint32_t paused = pretend_call(LAUNCH);
    pmpiprof_resume();
    kernel(paused, "paused", 1);
}

static void *launch_many(void *name)
{
    start_cuda();
    IN_REGION(name)
    for (int i = 0; i < 2000; i++)
        WORK(.name = "k", .stream = *(char *)name, .correlation = pretend_call(LAUNCH),
             .start = pretend_date(), .length = 1000);
    return NULL;
}

static void threads(void)
{
    static char names[][2] = {"a", "b", "c"};
    pthread_t started[3];
    for (int i = 0; i < 3; i++)
        pthread_create(&started[i], NULL, launch_many, names[i]);
    for (int i = 0; i < 3; i++)
        pthread_join(started[i], NULL);
}

/* Work is reported after 100,000 later launches, and again after 400,000. */
static void late(void)
{
    uint32_t first = 0;
    IN_REGION("first")
    first = pretend_call(LAUNCH);
    for (int i = 1; i <= 400000; i++) {
        pretend_call(LAUNCH);
        if (i % 300000 == 100000) {
            kernel(first, "slow", 1);
            pmpiprof_flush();
        }
    }
}

static void losses(void)
{
    one_kernel();
    WORK(.name = "timeless", .correlation = pretend_call(LAUNCH));
    WORK(.name = "backward", .start = origin, .length = -MILLISECOND);
    pretend_mishap(PRETEND_DROP);
    WORK(.name = "garbled", .start = origin, .length = 1, .is_garbled = true);
}

static void running(void)
{
    WORK(.name = "running", .correlation = pretend_call(LAUNCH), .start = origin,
         .is_running = true);
    one_kernel();
}

static void reset(void)
{
    one_kernel();
    pretend_call("cudaDeviceReset_v3020");
    one_kernel();
}

static void forks(void)
{
    one_kernel();
    pid_t child = fork();
    if (child == 0) {
        pretend_call("cudaDeviceReset_v3020");
        pmpiprof_flush();
        exit(0);
    }
    int status;
    if (waitpid(child, &status, 0) != child || status != 0)
        abort();
}

static void killed(void)
{
    one_kernel();
    pretend_mishap(PRETEND_EMPTY_NOW);
    raise(SIGKILL);
}

static void exits(void)
{
    one_kernel();
    exit(0);
}

static void fatal(void)
{
    one_kernel();
    pmpiprof_flush();
    pretend_enter("cudaMalloc_v3020");
    pretend_mishap(PRETEND_FATAL);
}

static void stuck(void)
{
    one_kernel();
    pmpiprof_flush();
    pretend_mishap(PRETEND_STUCK);
}

#ifdef MANAGES_MEMORY
void *__libc_malloc(size_t size); /* NOLINT(*-reserved-identifier,*-identifier-naming,cert-*) */

static _Atomic bool manages_memory;

/* As a port does that gives its large arrays to the GPU. The profiler has some as well. */
void *malloc(size_t size)
{
    if (manages_memory && size >= 1 << 20)
        pretend_call("cudaMallocManaged_v6000");
    return __libc_malloc(size);
}
#endif

static void managed(void)
{
#ifdef MANAGES_MEMORY
    manages_memory = true;
    pretend_call("cudaMallocManaged_v6000");
    one_kernel();
    pmpiprof_flush();
    one_kernel();
    pmpiprof_flush();
    manages_memory = false;
#endif
}

static void add_on_device(void *in, void *out, int *count, MPI_Datatype *type)
{
    (void)in, (void)out, (void)count, (void)type;
    pretend_call("cuMemHostRegister_v2");
}

/* As an MPI that knows CUDA does. */
static void inside_mpi(void)
{
    int in = 0, out = 0;
    MPI_Op operation;
    MPI_Op_create(add_on_device, 1, &operation);
    MPI_Reduce_local(&in, &out, 1, MPI_INT, operation);
}

static void context(void)
{
    pretend_make_context();
}

/* The child inherits the environment, but has no profiler of its own. */
static void spawns(void)
{
    char *arguments[] = {"./child", NULL};
    pid_t child = fork();
    if (child == 0)
        _exit(execv(arguments[0], arguments));
    int status;
    if (waitpid(child, &status, 0) != child || status != 0)
        abort();
}

static void finalize(void)
{
    MPI_Finalize();
}

#define SCENE(name) \
    {               \
#name, name \
    }
static const struct {
    const char *name;
    void (*play)(void);
} scenes[] = {SCENE(one_kernel), SCENE(whole),   SCENE(threads), SCENE(late),
              SCENE(losses),     SCENE(running), SCENE(reset),   SCENE(forks),
              SCENE(killed),     SCENE(exits),   SCENE(fatal),   SCENE(stuck),
              SCENE(inside_mpi), SCENE(context), SCENE(spawns),  SCENE(managed)};

/* The second argument may be "early", to use CUDA before MPI_Init; "lazy", to leave its start to
 * the scene; or "at_exit", to finalize after CUPTI's own exit handler. */
int main(int count, char **arguments)
{
    const char *mode = count > 2 ? arguments[2] : "";
    if (strcmp(mode, "early") == 0) {
        start_cuda();
        one_kernel();
    }
    int provided;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (strcmp(mode, "at_exit") == 0)
        atexit(finalize);
    if (strcmp(mode, "lazy") != 0)
        start_cuda();
    for (size_t i = 0; i < sizeof scenes / sizeof *scenes; i++)
        if (strcmp(arguments[1], scenes[i].name) == 0)
            scenes[i].play();
    MPI_Barrier(MPI_COMM_WORLD);
    if (strcmp(mode, "at_exit") != 0)
        MPI_Finalize();
    pretend_call("cudaFree_v3020");
    return 0;
}
