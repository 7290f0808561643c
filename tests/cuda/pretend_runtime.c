/* A libcudart.so with what known_answers.cu calls. Work takes the time that it should, in order on
 * its stream, and moves no data. */
#include "tests/cuda/pretend.h"

#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <unistd.h>

struct CUstream_st {
    uint32_t id;
    uint64_t end, worked; /* the date when its work is over, and the sum of that */
    bool is_capturing;
};

struct CUevent_st {
    uint64_t worked;
};

static struct CUstream_st streams[3] = {{.id = 7}, {.id = 13}, {.id = 14}};
static struct pretend_work captured[8];
static int captured_count;

static uint64_t next_start(cudaStream_t stream)
{
    uint64_t now = pretend_date();
    return stream->end > now ? stream->end : now;
}

static void run(cudaStream_t stream, uint32_t correlation, struct pretend_work work)
{
    if (stream->is_capturing) {
        captured[captured_count++] = work;
        return;
    }
    work.stream = stream->id;
    work.correlation = correlation;
    work.start = next_start(stream);
    stream->end = work.start + work.length;
    stream->worked += work.length;
    pretend_work(work);
}

static cudaError_t wait_in(const char *name, uint32_t correlation, uint64_t date)
{
    while (pretend_date() < date)
        usleep(100);
    pretend_exit(name, correlation);
    return cudaSuccess;
}

static cudaError_t just_call(const char *name)
{
    pretend_call(name);
    return cudaSuccess;
}

void pretend_launch(const char *name, void *stream, uint64_t nanoseconds)
{
    run(stream, pretend_call("cudaLaunchKernel_v7000"),
        (struct pretend_work){.name = name, .length = nanoseconds + 100});
}

static struct pretend_work copy_of(size_t count, enum cudaMemcpyKind kind)
{
    return (struct pretend_work){PRETEND_COPY, .direction = kind == cudaMemcpyHostToDevice ? 1 : 2,
                                 .bytes = count, .length = count / 25};
}

/* The parameters are NVIDIA's, and most are of no use here. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

cudaError_t cudaGetDeviceCount(int *count)
{
    pretend_start();
    *count = 2;
    return cudaSuccess;
}

cudaError_t cudaGetLastError(void)
{
    return cudaSuccess;
}

cudaError_t cudaDeviceReset(void)
{
    return just_call("cudaDeviceReset_v3020");
}

cudaError_t cudaMalloc(void **devPtr, size_t size)
{
    return just_call("cudaMalloc_v3020");
}

cudaError_t cudaMallocHost(void **ptr, size_t size)
{
    return just_call("cudaMallocHost_v3020");
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *pStream, unsigned flags)
{
    static int count;
    *pStream = &streams[++count];
    return cudaSuccess;
}

cudaError_t cudaDeviceSynchronize(void)
{
    const char *name = "cudaDeviceSynchronize_v3020";
    uint64_t end = streams[1].end > streams[2].end ? streams[1].end : streams[2].end;
    return wait_in(name, pretend_enter(name), end);
}

cudaError_t cudaEventCreate(cudaEvent_t *event)
{
    *event = malloc(sizeof **event);
    return cudaSuccess;
}

/* As on an endlessly fast host, so that a slow one leaves no gap between the events. */
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream)
{
    event->worked = stream->worked;
    return cudaSuccess;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event)
{
    const char *name = "cudaEventSynchronize_v3020";
    return wait_in(name, pretend_enter(name), streams[1].end);
}

cudaError_t cudaEventElapsedTime(float *ms, cudaEvent_t start, cudaEvent_t end)
{
    *ms = (float)(end->worked - start->worked) / 1e6F;
    return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void *dst, const void *src, size_t count, enum cudaMemcpyKind kind,
                            cudaStream_t stream)
{
    run(stream, pretend_call("cudaMemcpyAsync_v3020"), copy_of(count, kind));
    return cudaSuccess;
}

cudaError_t cudaMemcpy(void *dst, const void *src, size_t count, enum cudaMemcpyKind kind)
{
    const char *name = "cudaMemcpy_v3020";
    uint32_t correlation = pretend_enter(name);
    run(streams, correlation, copy_of(count, kind));
    return wait_in(name, correlation, streams->end);
}

cudaError_t cudaMemset(void *devPtr, int value, size_t count)
{
    run(streams, pretend_call("cudaMemset_v3020"),
        (struct pretend_work){PRETEND_FILL, .bytes = count, .length = count / 1000});
    return cudaSuccess;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, enum cudaStreamCaptureMode mode)
{
    stream->is_capturing = true;
    return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *pGraph)
{
    stream->is_capturing = false;
    return cudaSuccess;
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *pGraphExec, cudaGraph_t graph,
                                          unsigned long long flags)
{
    return just_call("cudaGraphInstantiateWithFlags_v11040");
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t graphExec, cudaStream_t stream)
{
    uint32_t correlation = pretend_call("cudaGraphLaunch_v10000");
    for (int i = 0; i < captured_count; i++)
        run(stream, correlation, captured[i]);
    return cudaSuccess;
}
