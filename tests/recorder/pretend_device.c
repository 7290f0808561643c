/* An adapter, as one for CUDA would be. It is linked into a copy of the library. */
#include "tests/recorder/pretend_device.h"

#include "core/event/device.h"

#include <pthread.h>
#include <stdlib.h>

static const struct pretend_work *waiting[64];
static size_t waiting_count;

static void flush(bool is_last)
{
    (void)is_last;
    while (waiting_count)
        pretend_report(waiting[--waiting_count]);
}

static const struct device_runtime runtime = {.name = "Pretend", .flush = flush};

static void add_runtime(void)
{
    device_add_runtime(&runtime);
}

EXPORT uint64_t pretend_now(void)
{
    return clock_nanoseconds(CLOCK_REALTIME);
}

EXPORT uint32_t pretend_declare(int index, const char *name, const char *identity)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, add_runtime);
    return device_declare(&runtime, index, name, identity);
}

static ALWAYS_INLINE struct device_call begin(const char *name, unsigned classes,
                                              struct pretend_work *work)
{
    uintptr_t site = (uintptr_t)__builtin_return_address(0);
    struct device_call call = device_call_begin(&runtime, name, classes, site);
    if (work) {
        struct heritage launch = device_launch();
        work->path = launch.path;
        work->paused = launch.paused;
    }
    return call;
}

static struct pretend_span end(struct device_call call, uint64_t start)
{
    struct pretend_span span = {start, pretend_now()};
    device_call_end(call);
    return span;
}

EXPORT struct pretend_span pretend_call(const char *name, unsigned classes, void (*inside)(void),
                                        struct pretend_work *work)
{
    struct device_call call = begin(name, classes, work);
    uint64_t start = pretend_now();
    if (inside)
        inside();
    return end(call, start);
}

EXPORT struct pretend_span pretend_block(const char *name, unsigned classes, uint64_t length,
                                         struct pretend_work *work)
{
    enum { SECOND = 1000000000 };
    struct device_call call = begin(name, classes, work);
    uint64_t start = pretend_now();
    struct timespec left = {(time_t)(length / SECOND), (long)(length % SECOND)};
    while (nanosleep(&left, &left) != 0)
        continue;
    return end(call, start);
}

EXPORT void pretend_launch(struct pretend_work *work)
{
    device_call_end(begin("launch", CALL_LAUNCH | CALL_NONBLOCKING, work));
}

EXPORT void pretend_report(const struct pretend_work *work)
{
    device_record(&(struct device_visit){
        .launch = {work->path, work->paused},
        .kind = kind_is(work->kind, KIND_OWN_CLOCK) ? work->kind : NODE_DEVICE,
        .direction = work->direction,
        .name = work->name,
        .device = work->device,
        .stream = work->stream,
        .start = work->start,
        .length = work->length,
        .bytes = work->bytes,
    });
}

EXPORT void pretend_report_at_flush(const struct pretend_work *work)
{
    if (waiting_count == COUNT_OF(waiting))
        abort();
    waiting[waiting_count++] = work;
}

EXPORT void pretend_drop(uint64_t count)
{
    device_note_dropped(count);
}
