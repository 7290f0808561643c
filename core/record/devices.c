#include "core/record/devices.h"

#include "core/live/devices.h"
#include "core/live/store.h"
#include "core/recent_periods.h"
#include "core/record/recorder.h"
#include "core/record/values.h"

#include <pthread.h>
#include <stdlib.h>

/* Work is exact if it comes at most half as many pieces late, and so many calls. */
enum { PIECES_KEPT = 1 << 16, CALLS_KEPT = 1 << 16 };

enum { ALL_WORK, KERNELS, COPIES, UNIONS };

struct known_device {
    struct device *live;
    struct coverage unions[UNIONS]; /* each is opened when it is needed */
    struct period span;
};

struct ledger {
    struct known_device devices[DEVICE_LIMIT];
    struct stream *streams[STREAM_LIMIT + DEVICE_LIMIT];
    uint32_t device_count, stream_count;
    struct slot_table tracks; /* by device and a hash of the stream's id; one more than the track */
    struct device_loss *loss;
    uint64_t silent_since; /* a runtime has reported nothing since then; or 0 */

    /* Whichever comes second, a call or the work during it, finds the other here. */
    struct coverage waited[COPIES]; /* on all devices, and outside the run too */
    struct recent_periods calls;
};

/* Its holder may come back for it: through the program's allocator, or through exit() in a signal's
 * handler. It is then refused. */
static pthread_mutex_t lock = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
static struct ledger *_Atomic ledger;
static _Atomic uint64_t run_start, run_end = UINT64_MAX;
static bool is_forked;

static void note_fork(void)
{
    is_forked = true;
}

static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, note_fork);
}

static void warn_of_memory(void)
{
    recorder_warn("memory ran short, so the figures of devices are too low");
}

/* Returns where the record's content lies, after its head; or null. */
static void *append(enum live_type type, const void *model, size_t size)
{
    live_ref ref = 0;
    if (store_lock()) {
        ref = store_append(type, model, size, "");
        store_unlock();
    }
    if (!ref)
        warn_of_memory();
    return ref ? (struct live_record *)store_at(ref) + 1 : NULL;
}

static struct ledger *new_ledger(void)
{
    struct ledger *made = calloc(1, sizeof *made);
    if (made && table_reserve(&made->tracks))
        made->loss = append(LIVE_DEVICE_LOSS, &(struct live_device_loss){0},
                            sizeof(struct live_device_loss));
    if (made && made->loss)
        return made;
    warn_of_memory();
    free(made);
    return NULL;
}

/* Takes the lock, unless it returns false. */
static bool open_ledger(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (is_forked)
        return false;
    pthread_once(&once, watch_forks);
    if (pthread_mutex_lock(&lock) != 0)
        return false;
    if (!ledger)
        ledger = new_ledger();
    if (ledger)
        return true;
    pthread_mutex_unlock(&lock);
    return false;
}

static uint32_t find_or_add_device(const struct device *model)
{
    for (uint32_t i = 0; i < ledger->device_count; i++) {
        const struct device *known = ledger->devices[i].live;
        if (known->index == model->index && strcmp(known->runtime, model->runtime) == 0)
            return i + 1;
    }
    if (ledger->device_count == DEVICE_LIMIT) {
        recorder_warn("a rank has more than %d devices; the work of the others is in the call "
                      "tree alone",
                      DEVICE_LIMIT);
        return 0;
    }
    struct device *live =
        append(LIVE_DEVICE, &(struct live_device){.device = *model}, sizeof(struct live_device));
    if (!live)
        return 0;
    ledger->devices[ledger->device_count].live = live;
    return ++ledger->device_count;
}

uint32_t devices_add(const struct device *model)
{
    if (!open_ledger())
        return 0;
    uint32_t number = find_or_add_device(model);
    pthread_mutex_unlock(&lock);
    return number;
}

/* Leaves in `*key` where the stream is, or would be. */
static uint32_t look_up_track(uint32_t device, uint64_t id, uint64_t *key)
{
    *key = id | HASHED_KEY;
    for (uint32_t found; (found = table_find(&ledger->tracks, device, *key));
         *key = (*key + 1) | HASHED_KEY)
        if (ledger->streams[found - 1]->id == id)
            return found - 1;
    return NO_TRACK;
}

static uint32_t find_or_add_track(uint32_t device, uint64_t id)
{
    uint64_t key;
    uint32_t track = look_up_track(device, id, &key);
    if (track == NO_TRACK && ledger->stream_count >= STREAM_LIMIT)
        track = look_up_track(device, id = OTHER_STREAMS, &key);
    if (track != NO_TRACK || !table_reserve(&ledger->tracks))
        return track;
    struct live_stream model = {.stream = {.device = device - 1, .id = id}};
    struct stream *live = append(LIVE_STREAM, &model, sizeof model);
    if (!live)
        return NO_TRACK;
    ledger->streams[ledger->stream_count++] = live;
    slot_table_add(&ledger->tracks, device, key, ledger->stream_count);
    return ledger->stream_count - 1;
}

static void count_on_stream(struct stream *stream, const struct device_work *work)
{
    uint64_t length = period_length(work->period);
    if (work->kind == NODE_DEVICE_COPY) {
        stream->copies++;
        stream->copy_time += length;
        stream->bytes_copied += work->bytes;
    } else if (work->kind == NODE_DEVICE_FILL) {
        stream->fills++;
        stream->fill_time += length;
        stream->bytes_filled += work->bytes;
    } else if (work->kind == NODE_DEVICE_GRAPH) {
        stream->graphs++;
        stream->graph_time += length;
    } else {
        stream->kernels++;
        stream->kernel_time += length;
    }
}

static bool computes(const struct device_work *work)
{
    return work->kind != NODE_DEVICE_COPY && work->kind != NODE_DEVICE_FILL;
}

static uint64_t cover(struct coverage *coverage, struct period period, coverage_listener *listener,
                      void *context)
{
    if (coverage->pieces || coverage_open(coverage, PIECES_KEPT))
        return coverage_add(coverage, period, listener, context);
    warn_of_memory();
    return period_length(period);
}

static void publish_busy_times(const struct known_device *device)
{
    struct device *live = device->live;
    live->span = period_length(device->span);
    live->busy_time = device->unions[ALL_WORK].total;
    live->kernel_time = device->unions[KERNELS].total;
    live->copy_time = device->unions[COPIES].total;
    uint64_t error = 0;
    for (int i = 0; i < UNIONS; i++)
        error = device->unions[i].error > error ? device->unions[i].error : error;
    live->busy_error = error;
}

static void count_as_busy(struct known_device *device, const struct device_work *work)
{
    struct period period = period_shared(work->period, (struct period){run_start, run_end});
    if (!period_length(period))
        return;
    device->span = device->span.end ? period_around(device->span, period) : period;
    cover(&device->unions[ALL_WORK], period, NULL, NULL);
    cover(&device->unions[computes(work) ? KERNELS : COPIES], period, NULL, NULL);
    publish_busy_times(device);
}

/* Where the waiting for one union goes. */
struct credit {
    struct thread *thread;
    enum metric_role role;
    uint64_t unmatched;
};

static const enum metric_role wait_roles[COPIES] = {ROLE_DEVICE_WAIT, ROLE_KERNEL_WAIT};

static void credit_call(uint32_t node, uint64_t overlap, void *context)
{
    const struct credit *credit = context;
    values_add(credit->thread, node, values_declare(credit->role), overlap);
}

static void credit_calls(struct period gained, void *context)
{
    struct credit *credit = context;
    if (!ledger->calls.room)
        return;
    struct period forgotten = {0, ledger->calls.forgotten_until};
    credit->unmatched += period_length(period_shared(gained, forgotten));
    recent_periods_find(&ledger->calls, gained, credit_call, credit);
}

static void match_with_calls(struct thread *thread, const struct device_work *work)
{
    uint64_t most = 0;
    for (int i = ALL_WORK; i <= (computes(work) ? KERNELS : ALL_WORK); i++) {
        struct credit credit = {thread, wait_roles[i], 0};
        uint64_t untold = cover(&ledger->waited[i], work->period, credit_calls, &credit);
        most = untold + credit.unmatched > most ? untold + credit.unmatched : most;
    }
    ledger->loss->unmatched_time += most;
}

uint16_t devices_add_work(struct thread *thread, const struct device_work *work)
{
    if (!open_ledger())
        return NO_TRACK;
    uint32_t track = NO_TRACK;
    if (work->device && work->device <= ledger->device_count) {
        track = find_or_add_track(work->device, work->stream);
        count_as_busy(&ledger->devices[work->device - 1], work);
    }
    if (track != NO_TRACK)
        count_on_stream(ledger->streams[track], work);
    match_with_calls(thread, work);
    pthread_mutex_unlock(&lock);
    return (uint16_t)track;
}

void devices_add_call(struct thread *thread, live_ref node, struct period period)
{
    if (!period_length(period) || !open_ledger())
        return;
    uint64_t most = 0;
    for (int i = ALL_WORK; i <= KERNELS; i++) {
        struct credit credit = {thread, wait_roles[i], 0};
        uint64_t overlap = coverage_within(&ledger->waited[i], period, &credit.unmatched);
        if (overlap)
            credit_call(node, overlap, &credit);
        most = credit.unmatched > most ? credit.unmatched : most;
    }
    if (ledger->calls.room || recent_periods_open(&ledger->calls, CALLS_KEPT))
        recent_periods_add(&ledger->calls, period, node);
    else
        most = period_length(period);
    ledger->loss->unmatched_time += most;
    pthread_mutex_unlock(&lock);
}

void devices_add_dropped(uint64_t count)
{
    if (!open_ledger())
        return;
    ledger->loss->dropped += count;
    pthread_mutex_unlock(&lock);
}

/* Any call may have waited for that long, and any device worked. */
static void count_silence(void)
{
    if (!ledger->silent_since || run_end == UINT64_MAX)
        return;
    struct period silence = {ledger->silent_since, run_end}, run = {run_start, run_end};
    ledger->loss->unmatched_time += period_length(period_shared(silence, run));
    ledger->silent_since = period_length(silence) ? silence.end : silence.start;
}

void devices_add_silence(uint64_t since)
{
    if (!open_ledger())
        return;
    if (!ledger->silent_since)
        ledger->silent_since = since;
    count_silence();
    pthread_mutex_unlock(&lock);
}

void devices_start_run(uint64_t date)
{
    run_start = date;
    if (!ledger || !open_ledger())
        return;
    for (uint32_t i = 0; i < ledger->device_count; i++) {
        struct known_device *device = &ledger->devices[i];
        for (int k = 0; k < UNIONS; k++)
            coverage_close(&device->unions[k]);
        device->span = (struct period){0};
        publish_busy_times(device);
    }
    pthread_mutex_unlock(&lock);
}

void devices_end_run(uint64_t date)
{
    run_end = date;
    if (!ledger || !open_ledger())
        return;
    count_silence();
    pthread_mutex_unlock(&lock);
}
