/* Gives a GPU work whose counts and bytes are known, and prints its times by CUDA's events.
 * Without nvcc it builds as C++, for the pretended runtime. See answers.py. */
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cuda_runtime_api.h>
#include <mpi.h>
#include <pmpiprof.h>
#include <unistd.h>

#define CHECK(call) check(call, #call)

enum { MILLISECOND = 1000000, BYTES = 64 << 20 };

#ifdef __CUDACC__
#define LAUNCH(kernel, stream, nanoseconds) kernel<<<1, 1, 0, stream>>>(nanoseconds)
#define AWAIT_FLUSH() sleep(2)

__device__ static unsigned long long device_time()
{
    unsigned long long now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}

__device__ static void spin(unsigned long long nanoseconds)
{
    for (unsigned long long start = device_time(); device_time() - start < nanoseconds;)
        continue;
}

extern "C" __global__ void busy(unsigned long long nanoseconds)
{
    spin(nanoseconds);
}

extern "C" __global__ void other(unsigned long long nanoseconds)
{
    spin(nanoseconds);
}
#else
#include "tests/cuda/pretend.h"
#define LAUNCH(kernel, stream, nanoseconds) pretend_launch(#kernel, stream, nanoseconds)
#define AWAIT_FLUSH() pretend_mishap(PRETEND_EMPTY_NOW)
#endif

static cudaStream_t streams[2];
static char *host, *device;

static void check(cudaError_t error, const char *call)
{
    if (error == cudaSuccess)
        return;
    fprintf(stderr, "%s failed with the error %d\n", call, (int)error);
    exit(1);
}

/* A region whose work on the first stream is timed by events. A kernel before it keeps the device
 * busy while the host launches, so that the events see no gaps. */
static void timed(const char *name, void (*work)())
{
    cudaEvent_t start, end;
    CHECK(cudaEventCreate(&start));
    CHECK(cudaEventCreate(&end));
    pmpiprof_region_begin("lead");
    LAUNCH(other, streams[0], 20 * MILLISECOND);
    pmpiprof_region_end("lead");
    pmpiprof_region_begin(name);
    CHECK(cudaEventRecord(start, streams[0]));
    work();
    CHECK(cudaEventRecord(end, streams[0]));
    CHECK(cudaEventSynchronize(end));
    pmpiprof_region_end(name);
    float milliseconds;
    CHECK(cudaEventElapsedTime(&milliseconds, start, end));
    printf("%s %.9f\n", name, milliseconds / 1e3);
}

static void kernels()
{
    for (int i = 0; i < 10; i++)
        LAUNCH(busy, streams[0], 5 * MILLISECOND);
}

static void copies()
{
    for (int i = 0; i < 3; i++)
        CHECK(cudaMemcpyAsync(device, host, BYTES, cudaMemcpyHostToDevice, streams[0]));
    for (int i = 0; i < 2; i++)
        CHECK(cudaMemcpyAsync(host, device, BYTES / 2, cudaMemcpyDeviceToHost, streams[0]));
}

static cudaGraphExec_t graph;

static void capture()
{
    cudaGraph_t captured;
    pmpiprof_region_begin("capture");
    CHECK(cudaStreamBeginCapture(streams[0], cudaStreamCaptureModeGlobal));
    LAUNCH(busy, streams[0], 4 * MILLISECOND);
    usleep(600000); /* a flush comes meanwhile, and must not spoil the capture */
    LAUNCH(other, streams[0], 2 * MILLISECOND);
    LAUNCH(busy, streams[0], 4 * MILLISECOND);
    CHECK(cudaStreamEndCapture(streams[0], &captured));
    CHECK(cudaGraphInstantiateWithFlags(&graph, captured, 0));
    pmpiprof_region_end("capture");
}

static void replay()
{
    for (int i = 0; i < 4; i++)
        CHECK(cudaGraphLaunch(graph, streams[0]));
}

static void blocking()
{
    pmpiprof_region_begin("blocking");
    CHECK(cudaMemset(device, 1, BYTES));
    CHECK(cudaMemcpy(host, device, BYTES / 4, cudaMemcpyDeviceToHost));
    pmpiprof_region_end("blocking");
}

/* The launches return at once, and the kernels run side by side. */
static void overlap()
{
    pmpiprof_region_begin("overlap");
    for (cudaStream_t stream : streams)
        LAUNCH(busy, stream, 100 * MILLISECOND);
    CHECK(cudaDeviceSynchronize());
    pmpiprof_region_end("overlap");
}

static void known()
{
    timed("kernels", kernels);
    timed("copies", copies);
    capture();
    timed("replay", replay);
    blocking();
    overlap();
}

static void killed()
{
    timed("kernels", kernels);
    fflush(stdout);
    AWAIT_FLUSH();
    raise(SIGKILL);
}

/* Batches are too short to fill the device's queue, so the host never waits in a launch. */
static void cost()
{
    enum { BATCHES = 100, LAUNCHES = 200 };
    double launching = 0, start = MPI_Wtime();
    pmpiprof_region_begin("cost");
    for (int batch = 0; batch < BATCHES; batch++) {
        launching -= MPI_Wtime();
        for (int i = 0; i < LAUNCHES; i++)
            LAUNCH(other, streams[0], 0);
        launching += MPI_Wtime();
        CHECK(cudaDeviceSynchronize());
    }
    pmpiprof_region_end("cost");
    printf("launch %.12f\nlaunch_and_run %.12f\n", launching / (BATCHES * LAUNCHES),
           (MPI_Wtime() - start) / (BATCHES * LAUNCHES));
}

/* The first launch of a kernel loads it, which may wait for the device. */
static void prepare()
{
    pmpiprof_region_begin("prepare");
    for (cudaStream_t &stream : streams)
        CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    CHECK(cudaMallocHost((void **)&host, BYTES));
    CHECK(cudaMalloc((void **)&device, BYTES));
    LAUNCH(busy, streams[0], 0);
    LAUNCH(other, streams[1], 0);
    CHECK(cudaGetLastError());
    CHECK(cudaDeviceSynchronize());
    pmpiprof_region_end("prepare");
}

int main(int count, char **arguments)
{
    const char *scene = count > 1 ? arguments[1] : "known";
    MPI_Init(NULL, NULL);
    int devices = 0;
    cudaError_t error = cudaGetDeviceCount(&devices);
    if (error == cudaSuccess && devices > 0) {
        prepare();
        if (strcmp(scene, "known") == 0)
            known();
        if (strcmp(scene, "killed") == 0)
            killed();
        if (strcmp(scene, "cost") == 0)
            cost();
        CHECK(cudaDeviceReset());
    }
    printf("devices %d\nerror %d\n", devices, (int)error);
    MPI_Finalize();
    return 0;
}
