/* A libcupti.so for a host with no GPU. It stands in for what needs a driver, and fills buffers
 * with the newest records of its headers. The real library, REAL_CUPTI, names the callbacks and
 * steps through the buffers. It notes what it is asked in cupti.log, and aborts if it is misused.
 *
 * PRETEND_TAKEN: another tool has subscribed. PRETEND_NO_FILLS: that kind cannot be turned on.
 * PRETEND_CLOCK: the seconds by which its clock is behind. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "tests/cuda/pretend.h"

#include <cupti_activity.h>
#include <cupti_callbacks.h>
#include <cupti_version.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifndef REAL_CUPTI
#define REAL_CUPTI "libcupti.so"
#endif

#if CUPTI_API_VERSION >= 130100
typedef CUpti_ActivityKernel11 kernel_record;
#elif CUPTI_API_VERSION >= 130000
typedef CUpti_ActivityKernel10 kernel_record;
#else
typedef CUpti_ActivityKernel9 kernel_record;
#endif
#if CUPTI_API_VERSION >= 26
typedef CUpti_ActivityMemcpy6 copy_record;
#else
typedef CUpti_ActivityMemcpy5 copy_record;
#endif

enum { IDS = 1024, STATE_DOMAIN = 6, FATAL_ERROR = 1 };

static __typeof__(cuptiGetCallbackName) *real_name;
static __typeof__(cuptiActivityGetNextRecord) *real_next;
static CUpti_CallbackFunc subscriber;
static CUpti_BuffersCallbackRequestFunc request;
static CUpti_BuffersCallbackCompleteFunc complete;
static bool is_on[STATE_DOMAIN + 1][IDS], kind_is_on[CUPTI_ACTIVITY_KIND_COUNT];
static pid_t process;
static uint64_t behind;
static atomic_bool is_gone, is_stuck;
static atomic_size_t dropped;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uint8_t *buffer;
static size_t buffer_size, used;
static bool has_running;

static void note(const char *text)
{
    FILE *log = fopen("cupti.log", "a");
    fprintf(log, "%s\n", text);
    fclose(log);
}

static void insist_alive(void)
{
    if (is_gone || getpid() != process)
        abort();
}

static void hand_over(void)
{
    if (buffer)
        complete(NULL, 0, buffer, buffer_size, used);
    buffer = NULL;
    has_running = false;
}

static void *new_record(CUpti_ActivityKind kind, size_t size)
{
    if (buffer && used + size > buffer_size)
        hand_over();
    if (!buffer) {
        size_t most_records;
        request(&buffer, &buffer_size, &most_records);
        used = 0;
    }
    if (!buffer || (uintptr_t)buffer % ACTIVITY_RECORD_ALIGNMENT)
        abort();
    CUpti_Activity *record = memset(buffer + used, 0, size);
    record->kind = kind;
    used += size;
    return record;
}

#define FILL_IN(record, work)                                                                     \
    ((record)->start = (work)->start ? (work)->start - behind : 0,                                \
     (record)->end = (work)->start && !(work)->is_running ? (record)->start + (work)->length : 0, \
     (record)->deviceId = (work)->device, (record)->streamId = (work)->stream,                    \
     (record)->correlationId = (work)->correlation)

static void write_record(const struct pretend_work *work, CUpti_ActivityKind kind)
{
    if (work->kind == PRETEND_KERNEL) {
        kernel_record *kernel = new_record(work->is_garbled ? 0 : kind, sizeof *kernel);
        FILL_IN(kernel, work);
        kernel->name = work->name;
    } else if (work->kind == PRETEND_COPY) {
        copy_record *copy = new_record(kind, sizeof *copy);
        FILL_IN(copy, work);
        copy->bytes = work->bytes;
        copy->copyKind = (uint8_t)work->direction;
        copy->runtimeCorrelationId = work->runtime_correlation;
    } else if (work->kind == PRETEND_PEER_COPY) {
        CUpti_ActivityMemcpyPtoP4 *copy = new_record(kind, sizeof *copy);
        FILL_IN(copy, work);
        copy->bytes = work->bytes;
    } else if (work->kind == PRETEND_FILL) {
        CUpti_ActivityMemset4 *fill = new_record(kind, sizeof *fill);
        FILL_IN(fill, work);
        fill->bytes = work->bytes;
    } else {
        new_record(kind, sizeof(CUpti_ActivityAPI));
    }
}

static void on_work(const struct pretend_work *work)
{
    static const CUpti_ActivityKind kinds[] = {
        CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY,
        CUPTI_ACTIVITY_KIND_MEMCPY2, CUPTI_ACTIVITY_KIND_MEMSET, CUPTI_ACTIVITY_KIND_RUNTIME};
    if (is_gone || (!kind_is_on[kinds[work->kind]] && work->kind != PRETEND_OTHER))
        return;
    pthread_mutex_lock(&lock);
    write_record(work, kinds[work->kind]);
    has_running |= work->is_running;
    pthread_mutex_unlock(&lock);
}

/* A name that this CUPTI lacks has no callback. */
static CUpti_CallbackId find_id(CUpti_CallbackDomain domain, const char *name)
{
    static _Thread_local const char *last_name;
    static _Thread_local CUpti_CallbackId last_id;
    if (name == last_name)
        return last_id;
    last_name = name;
    for (last_id = IDS - 1; last_id > 0; last_id--) {
        const char *known;
        if (is_on[domain][last_id] && real_name(domain, last_id, &known) == CUPTI_SUCCESS &&
            strcmp(known, name) == 0)
            break;
    }
    return last_id;
}

static void on_call(const char *name, bool enters, uint32_t correlation)
{
    CUpti_CallbackDomain domain =
        strstr(name, "cuda") ? CUPTI_CB_DOMAIN_RUNTIME_API : CUPTI_CB_DOMAIN_DRIVER_API;
    CUpti_CallbackId id = is_gone ? 0 : find_id(domain, name);
    CUpti_CallbackData data = {.callbackSite = enters ? CUPTI_API_ENTER : CUPTI_API_EXIT,
                               .functionName = name,
                               .correlationId = correlation};
    if (id)
        subscriber(NULL, domain, id, &data);
    /* Whatever was not flushed before a reset is lost. */
    if (enters && strstr(name, "DeviceReset")) {
        pthread_mutex_lock(&lock);
        used = 0;
        pthread_mutex_unlock(&lock);
    }
}

static bool is_empty(void)
{
    pthread_mutex_lock(&lock);
    bool has_none = !buffer;
    pthread_mutex_unlock(&lock);
    return has_none;
}

static void on_mishap(enum pretend_mishap mishap)
{
    if (mishap == PRETEND_DROP)
        dropped += 7;
    if (mishap == PRETEND_STUCK)
        is_stuck = true;
    if (mishap == PRETEND_FATAL && is_on[STATE_DOMAIN][FATAL_ERROR]) {
        subscriber(NULL, (CUpti_CallbackDomain)STATE_DOMAIN, FATAL_ERROR, NULL);
        usleep(100000); /* a flush may have begun */
        is_gone = true;
    }
    while (mishap == PRETEND_EMPTY_NOW && !is_empty())
        usleep(1000);
}

static void take_apart(void)
{
    is_gone = true;
}

__attribute__((constructor)) static void on_load(void)
{
    void *real = dlopen(REAL_CUPTI, RTLD_NOW | RTLD_LOCAL);
    *(void **)&real_name = dlsym(real, "cuptiGetCallbackName");
    *(void **)&real_next = dlsym(real, "cuptiActivityGetNextRecord");
    if (!real)
        abort();
    const char *seconds = getenv("PRETEND_CLOCK");
    behind = seconds ? strtoull(seconds, NULL, 10) * 1000000000 : 0;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): some of NVIDIA's would shadow
CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *handle, CUpti_CallbackFunc callback,
                           void *userdata)
{
    static const struct pretend_tool tool = {on_call, on_work, on_mishap};
    Dl_info self;
    dladdr(&tool, &self);
    note(self.dli_fname);
    if (getenv("PRETEND_TAKEN"))
        return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
    *handle = userdata;
    subscriber = callback;
    pretend_tool = &tool;
    process = getpid();
    atexit(take_apart);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle handle)
{
    (void)handle;
    pretend_tool = NULL;
    note(memchr(kind_is_on, true, sizeof kind_is_on) ? "left kinds on" : "unsubscribed");
    return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(uint32_t enable, CUpti_SubscriberHandle handle,
                                CUpti_CallbackDomain domain, CUpti_CallbackId cbid)
{
    (void)handle;
    insist_alive();
    is_on[domain][cbid] = enable;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc funcBufferRequested,
                                           CUpti_BuffersCallbackCompleteFunc funcBufferCompleted)
{
    insist_alive();
    request = funcBufferRequested;
    complete = funcBufferCompleted;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind)
{
    insist_alive();
    if (kind == CUPTI_ACTIVITY_KIND_MEMSET && getenv("PRETEND_NO_FILLS"))
        return CUPTI_ERROR_NOT_COMPATIBLE;
    kind_is_on[kind] = true;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind)
{
    kind_is_on[kind] = false;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityFlushAll(uint32_t flag)
{
    insist_alive();
    while (is_stuck)
        pause();
    pthread_mutex_lock(&lock);
    if (!has_running || flag == CUPTI_ACTIVITY_FLAG_FLUSH_FORCED)
        hand_over();
    pthread_mutex_unlock(&lock);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext context, uint32_t streamId, size_t *count)
{
    (void)context, (void)streamId;
    *count = atomic_exchange(&dropped, 0);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetTimestamp(uint64_t *timestamp)
{
    *timestamp = pretend_date() - behind;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetResultString(CUptiResult result, const char **str)
{
    *str = result == CUPTI_ERROR_NOT_COMPATIBLE ? "CUPTI_ERROR_NOT_COMPATIBLE" : "?";
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, uint32_t cbid, const char **name)
{
    return real_name(domain, cbid, name);
}

CUptiResult cuptiActivityGetNextRecord(uint8_t *bytes, size_t validBufferSizeBytes,
                                       CUpti_Activity **record)
{
    return real_next(bytes, validBufferSizeBytes, record);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
