/* Each release may lengthen a record, but leaves its fields in place. So records are read by the
 * oldest layout of CUDA 12, and only CUPTI steps from one to the next. */
#include "libpmpi/cupti/records.h"

#include "core/clock.h"
#include "core/record/recorder.h"
#include "libpmpi/cupti/devices.h"
#include "libpmpi/cupti/launches.h"
#include "libpmpi/cupti/library.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>

/* One piece of work that is not over holds back its whole buffer, which a kill then loses. So
 * buffers are small: about 600 kernels. */
enum { BUFFER_SIZE = 128 << 10, MOST_BUFFERS = 2048 };

/* The kind KERNEL would run kernels one at a time, and GRAPH_TRACE would hide a graph's. */
static const CUpti_ActivityKind kinds[] = {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                                           CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMCPY2,
                                           CUPTI_ACTIVITY_KIND_MEMSET};

static const struct device_runtime *cuda;
static atomic_uint lent;
static atomic_bool is_forcing;

struct work {
    struct device_visit visit; /* what needs no conversion */
    uint64_t start, end;       /* by CUPTI's clock */
    uint32_t ordinal, correlation, other_correlation;
};

#define WORK_OF(record, ...)                                    \
    ((struct work){{.stream = (record)->streamId, __VA_ARGS__}, \
                   (record)->start,                             \
                   (record)->end,                               \
                   (record)->deviceId,                          \
                   (record)->correlationId,                     \
                   0})

static enum copy_direction direction_of(uint8_t kind)
{
    switch (kind) {
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOA:
        return COPY_TO_DEVICE;
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOH:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOH:
        return COPY_TO_HOST;
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOA:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOA:
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOD:
        return COPY_WITHIN_DEVICE;
    case CUPTI_ACTIVITY_MEMCPY_KIND_PTOP:
        return COPY_BETWEEN_DEVICES;
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOH:
        return COPY_WITHIN_HOST;
    default:
        return COPY_UNKNOWN;
    }
}

static bool read_record(const CUpti_Activity *record, struct work *work)
{
    const CUpti_ActivityKernel9 *kernel = (const void *)record;
    const CUpti_ActivityMemcpy5 *copy = (const void *)record;
    const CUpti_ActivityMemcpyPtoP4 *peers = (const void *)record;
    const CUpti_ActivityMemset4 *fill = (const void *)record;
    switch (record->kind) {
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
    case CUPTI_ACTIVITY_KIND_KERNEL:
        *work = WORK_OF(kernel, .kind = NODE_DEVICE, .name = kernel->name);
        return true;
    case CUPTI_ACTIVITY_KIND_MEMCPY:
        *work = WORK_OF(copy, .kind = NODE_DEVICE_COPY, .bytes = copy->bytes,
                        .direction = direction_of(copy->copyKind));
        work->other_correlation = copy->runtimeCorrelationId;
        return true;
    case CUPTI_ACTIVITY_KIND_MEMCPY2:
        *work = WORK_OF(peers, .kind = NODE_DEVICE_COPY, .bytes = peers->bytes,
                        .direction = COPY_BETWEEN_DEVICES);
        return true;
    case CUPTI_ACTIVITY_KIND_MEMSET:
        *work = WORK_OF(fill, .kind = NODE_DEVICE_FILL, .bytes = fill->bytes);
        return true;
    default:
        return false;
    }
}

/* What to add to CUPTI's time to get a date. Its clock is CLOCK_REALTIME too, except under WSL or
 * if the program gave it another. Of a few comparisons the quickest counts. */
static uint64_t clock_offset(void)
{
    uint64_t offset = 0, least_error = UINT64_MAX;
    for (int i = 0; i < 3; i++) {
        uint64_t theirs = 0, before = clock_nanoseconds(CLOCK_REALTIME);
        CUptiResult result = cupti.GetTimestamp(&theirs);
        uint64_t error = clock_nanoseconds(CLOCK_REALTIME) - before;
        if (result != CUPTI_SUCCESS || theirs - before <= error)
            return 0;
        if (error < least_error) {
            least_error = error;
            offset = before + error / 2 - theirs;
        }
    }
    return offset;
}

/* False if it has no times: it is not over, or the device had no room for them. */
static bool report(struct work *work, uint64_t offset)
{
    struct device_visit *visit = &work->visit;
    if (!launches_find(work->correlation, &visit->launch))
        launches_find(work->other_correlation, &visit->launch);
    if (visit->launch.paused)
        return true;
    if (!work->start || work->end < work->start)
        return false;
    visit->device = cupti_device(cuda, work->ordinal);
    visit->start = work->start + offset;
    visit->length = work->end - work->start;
    device_record(visit);
    return true;
}

/* Returns how many records were of no use. An unreadable one hides the rest, and counts as one. */
static uint64_t report_all(uint8_t *buffer, size_t size)
{
    uint64_t offset = clock_offset(), lost = 0;
    CUpti_Activity *record = NULL;
    CUptiResult result;
    while ((result = cupti.ActivityGetNextRecord(buffer, size, &record)) == CUPTI_SUCCESS) {
        struct work work;
        if (read_record(record, &work) && !report(&work, offset))
            lost++;
    }
    return lost + (result != CUPTI_ERROR_MAX_LIMIT_REACHED);
}

static void note_dropped(void)
{
    size_t dropped = 0;
    if (cupti.ActivityGetNumDroppedRecords(NULL, 0, &dropped) == CUPTI_SUCCESS && dropped)
        device_note_dropped(dropped);
}

/* CUPTI counts the records for which it gets no buffer. */
static void lend(uint8_t **buffer, size_t *size, size_t *most_records)
{
    int saved_errno = errno;
    *buffer = lent < MOST_BUFFERS ? malloc(BUFFER_SIZE) : NULL;
    *size = *buffer ? BUFFER_SIZE : 0;
    *most_records = 0;
    lent += *buffer != NULL;
    errno = saved_errno;
}

static void take_back(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size, size_t used)
{
    (void)context, (void)stream, (void)size;
    if (!buffer)
        return;
    int saved_errno = errno;
    uint64_t lost = used ? report_all(buffer, used) : 0;
    if (lost)
        device_note_dropped(lost);
    bool is_unfinished = lost && is_forcing;
    if (is_unfinished)
        recorder_warn("some work on a GPU was not over when the profile was made, and is left "
                      "out. Call cudaDeviceSynchronize before MPI_Finalize");
    /* CUPTI might yet complete a record in it. */
    if (!is_unfinished)
        free(buffer);
    lent--;
    errno = saved_errno;
}

enum status cupti_records_start(const struct device_runtime *runtime)
{
    cuda = runtime;
    CUptiResult result = cupti.ActivityRegisterCallbacks(lend, take_back);
    size_t tried = 0;
    while (result == CUPTI_SUCCESS && tried < COUNT_OF(kinds))
        result = cupti.ActivityEnable(kinds[tried++]);
    if (result == CUPTI_SUCCESS)
        return STATUS_OK;
    while (tried > 0)
        cupti.ActivityDisable(kinds[--tried]);
    return status_fail(STATUS_SYSTEM, "CUPTI cannot trace the GPU (%s)", cupti_result_name(result));
}

void cupti_records_flush(bool is_forced)
{
    is_forcing = is_forced;
    CUptiResult result = cupti.ActivityFlushAll(is_forced ? CUPTI_ACTIVITY_FLAG_FLUSH_FORCED : 0);
    is_forcing = false;
    note_dropped();
    if (result != CUPTI_SUCCESS && is_forced) {
        device_note_dropped(1);
        recorder_warn("CUPTI did not hand over the last work on a GPU (%s)",
                      cupti_result_name(result));
    }
}
