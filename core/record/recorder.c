#include "core/record/recorder.h"

#include "core/clock.h"
#include "core/live/notes.h"
#include "core/live/store.h"
#include "core/own_stack.h"
#include "core/record/forks.h"
#include "core/record/resources.h"
#include "core/record/thread.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static uint64_t first_nanoseconds;
static uint64_t job_offset; /* from CLOCK_MONOTONIC to the job's date */
static void (*_Atomic at_first_event)(void);

/* Reads both clocks at one moment: the best of a few tries, since any one may be interrupted. */
static uint64_t read_clocks(clockid_t clock, uint64_t *ticks)
{
    uint64_t nanoseconds = 0, shortest = UINT64_MAX;
    for (int i = 0; i < 3; i++) {
        uint64_t before = clock_ticks();
        uint64_t now = clock_nanoseconds(clock);
        uint64_t span = ticks_between(before, clock_ticks());
        if (span < shortest) {
            shortest = span;
            nanoseconds = now;
            *ticks = before + span / 2;
        }
    }
    return nanoseconds;
}

void recorder_measure_tick(void)
{
    struct live_header *header = store_header;
    uint64_t ticks = 0;
    uint64_t nanoseconds = read_clocks(CLOCK_MONOTONIC, &ticks) - first_nanoseconds;
    ticks = ticks_between(header->first_ticks, ticks);
    header->tick_length = clock_uses_counter && ticks ? (double)nanoseconds / (double)ticks : 1;
}

/* The ticks that recording one visit takes on this machine, with warm caches. It takes about ten
 * microseconds to find out. */
static double cost_of_visit(void)
{
    enum { ROUNDS = 6, VISITS = 32 };
    static struct thread thread;
    static struct live_call node;
    uint64_t least = UINT64_MAX;
    for (int round = 0; round < ROUNDS; round++) {
        uint64_t start = clock_ticks();
        for (int visit = 0; visit < VISITS; visit++) {
            thread_enter_call(&thread, 1, 0, GATE_DETOUR);
            atomic_signal_fence(memory_order_seq_cst); /* so that the compiler keeps every store */
            thread_leave_call(&thread, &node, thread_now(&thread));
        }
        uint64_t ticks = ticks_between(start, clock_ticks());
        least = ticks < least ? ticks : least;
    }
    return (double)least / VISITS;
}

static bool open_store(void)
{
    uint64_t ticks = 0;
    const struct settings *settings = recorder_settings();
    if (settings->cycle_counter)
        clock_choose();
    first_nanoseconds = read_clocks(CLOCK_MONOTONIC, &ticks);
    uint64_t date_ticks = 0, date = read_clocks(CLOCK_REALTIME, &date_ticks);
    if (!store_open(settings->live_dir))
        return false;
    forks_watch();
    store_header->first_ticks = ticks;
    store_header->visit_ticks = cost_of_visit();
    store_header->pid = getpid();
    store_header->job_size = 1;
    gethostname(store_header->host, sizeof store_header->host - 1);
    recorder_measure_tick();
    store_header->first_date =
        date - (uint64_t)((double)ticks_between(ticks, date_ticks) * store_header->tick_length);
    job_offset = store_header->first_date - first_nanoseconds;
    memcpy(store_header->magic, LIVE_MAGIC, sizeof LIVE_MAGIC);
    return true;
}

static void turn_on(void *unused)
{
    (void)unused;
    if (!store_lock())
        return;
    bool first = recorder_state == RECORDER_IDLE;
    if (first)
        recorder_state = open_store() ? RECORDER_ON : RECORDER_OFF;
    store_unlock();
    for (int i = 0; first && i < recorder_problems.count; i++)
        recorder_warn("%s", recorder_problems.text[i]);
    if (first && at_first_event)
        at_first_event();
}

void recorder_at_first_event(void (*call)(void))
{
    at_first_event = call;
}

bool recorder_ensure_on(void)
{
    if (recorder_state == RECORDER_IDLE && recorder_settings()->enable)
        own_stack_run(turn_on, NULL);
    return recorder_state == RECORDER_ON;
}

void recorder_align_clock(bool after_run, uint64_t offset, uint64_t error)
{
    if (!recorder_started())
        return;
    if (!after_run)
        job_offset = offset;
    struct clock_fix *fix = &store_header->fixes[after_run];
    fix->error = error;
    fix->date = read_clocks(CLOCK_MONOTONIC, &fix->ticks) + offset;
}

struct clock_fix recorder_job_time(void)
{
    struct clock_fix now = {0};
    now.date = read_clocks(CLOCK_MONOTONIC, &now.ticks) + job_offset;
    return now;
}

bool recorder_started(void)
{
    return recorder_state == RECORDER_ON || recorder_state == RECORDER_STOPPED;
}

int recorder_process(void)
{
    return store_header->pid;
}

bool recorder_stopped(void)
{
    return recorder_state == RECORDER_STOPPED;
}

static bool write_all(int descriptor, const char *bytes, size_t size)
{
    while (size > 0) {
        ssize_t written = write(descriptor, bytes, size);
        if (written < 0 && errno == EINTR)
            continue;
        if (written <= 0)
            return false;
        bytes += written;
        size -= (size_t)written;
    }
    return true;
}

bool recorder_write_copy(int descriptor, bool last)
{
    if (!recorder_started())
        return false;
    recorder_measure_tick();
    resources_note_peak();
    store_header->seen_date = clock_nanoseconds(CLOCK_REALTIME);
    struct live_header header = *store_header;
    header.used = __atomic_load_n(&store_header->used, __ATOMIC_ACQUIRE);
    header.ended = last;
    return write_all(descriptor, (const char *)&header, sizeof header) &&
           write_all(descriptor, store_at(sizeof header), header.used - sizeof header);
}

struct unformatted {
    const char *format;
    va_list arguments;
};

static void format_warning(void *context)
{
    struct unformatted *message = context;
    char text[WARNING_SIZE];
    // NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized,clang-diagnostic-format-nonliteral)
    vsnprintf(text, sizeof text, message->format, message->arguments);
    if (recorder_ensure_on() && store_lock()) {
        notes_keep_warning(text);
        store_unlock();
    }
}

void recorder_warn(const char *format, ...)
{
    if (notes_have_all_warnings())
        return;
    struct unformatted message = {.format = format};
    va_start(message.arguments, format);
    own_stack_run(format_warning, &message);
    va_end(message.arguments);
}

bool recorder_set_fact(const struct fact *fact)
{
    bool kept = true;
    if (recorder_ensure_on() && store_lock()) {
        kept = notes_keep_fact(fact);
        store_unlock();
        if (!kept)
            recorder_warn("some metadata was left out: there is room for %d keys", MOST_FACTS);
    }
    return kept;
}

void recorder_note(const char *key, const char *text)
{
    recorder_set_fact(&(struct fact){.scope = FACT_RUN, .key = key, .text = text});
}
