/* A libcuda.so.1 with two devices. It loads a tool as NVIDIA's does. PRETEND_DRIVER is its version,
 * and with 0 it answers as the toolkit's stub. */
#include "tests/cuda/pretend.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { DEVICES = 2, NOT_INITIALIZED = 3, STUB = 34 };

const struct pretend_tool *pretend_tool;
static atomic_bool has_started, has_context;
static atomic_uint last_correlation;

static void start(void)
{
    const char *path = getenv("CUDA_INJECTION64_PATH");
    void *tool = path && *path ? dlopen(path, RTLD_NOW | RTLD_LOCAL) : NULL;
    int (*initialize)(void) = NULL;
    if (tool)
        *(void **)&initialize = dlsym(tool, "InitializeInjection");
    if (path && *path && (!initialize || initialize() != 1))
        abort();
    has_started = true;
}

void pretend_start(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
}

void pretend_make_context(void)
{
    has_context = true;
}

int cuInit(unsigned flags)
{
    pretend_start();
    return (int)flags;
}

int cuDriverGetVersion(int *version)
{
    const char *text = getenv("PRETEND_DRIVER");
    *version = text ? (int)strtol(text, NULL, 10) : 13010;
    return *version ? 0 : STUB;
}

int cuDeviceGetCount(int *count)
{
    *count = DEVICES;
    return has_started ? 0 : NOT_INITIALIZED;
}

/* A handle need not be the ordinal. */
int cuDeviceGet(int *device, int ordinal)
{
    *device = ordinal + 10;
    return 0;
}

int cuDeviceGetName(char *name, int size, int device)
{
    snprintf(name, (size_t)size, "Pretended GPU %d", device);
    return 0;
}

int cuDeviceGetUuid_v2(unsigned char *uuid, int device)
{
    for (int i = 0; i < 16; i++)
        uuid[i] = (unsigned char)(device * 16 + i);
    return 0;
}

int cuDevicePrimaryCtxGetState(int device, unsigned *flags, int *is_active)
{
    *flags = 0;
    *is_active = has_context && device == 10;
    return 0;
}

uint32_t pretend_enter(const char *name)
{
    uint32_t correlation = ++last_correlation;
    if (pretend_tool)
        pretend_tool->call(name, true, correlation);
    return correlation;
}

void pretend_exit(const char *name, uint32_t correlation)
{
    if (pretend_tool)
        pretend_tool->call(name, false, correlation);
}

uint32_t pretend_call(const char *name)
{
    uint32_t correlation = pretend_enter(name);
    pretend_exit(name, correlation);
    return correlation;
}

void pretend_work(struct pretend_work work)
{
    if (pretend_tool)
        pretend_tool->work(&work);
}

void pretend_mishap(enum pretend_mishap mishap)
{
    if (pretend_tool)
        pretend_tool->mishap(mishap);
}

uint64_t pretend_date(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}
