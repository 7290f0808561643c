/* Intervals: visits that need not nest, and that any thread may end. The open ones are in one table
 * for the process. An id is a place in it and a serial number, so a stale id matches nothing. */
#include "core/marks/marks.h"

#include "core/array.h"
#include "core/event/threads.h"
#include "core/live/store.h"
#include "core/record/nodes.h"
#include "core/record/recorder.h"

#include <errno.h>
#include <pthread.h>

enum { PLACE_BITS = 20, MOST_OPEN = 1 << PLACE_BITS };

struct interval {
    uint64_t id; /* 0 in a free place */
    uint64_t start;
    live_ref name;
    uint32_t next_free; /* a place plus one, or 0 */
    enum range_source source;
    void *told; /* the listener's */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct interval *table;
static size_t used, capacity;
static uint32_t first_free;
static uint64_t serial;

/* A clock that all threads share, and that stands still while the process is paused. */
static uint64_t process_time(void)
{
    uint64_t now = clock_ticks();
    return now - live_paused_ticks(store_pauses(), now);
}

static struct interval *take_place(void)
{
    if (first_free) {
        struct interval *place = &table[first_free - 1];
        first_free = place->next_free;
        return place;
    }
    int saved_errno = errno;
    struct interval *larger =
        used < MOST_OPEN ? array_reserve(table, &capacity, used + 1, sizeof *table) : NULL;
    errno = saved_errno;
    if (!larger)
        return NULL;
    table = larger;
    return &table[used++];
}

static struct live_node *find_row(struct thread *thread, const char *name, enum range_source source)
{
    nodes_are_unasked = source;
    struct live_node *row = nodes_find_row(thread, NODE_INTERVAL, name, 0);
    nodes_are_unasked = false;
    return row;
}

enum region_result interval_begin_from(const char *name, enum range_source source, uint64_t *id)
{
    struct thread *thread;
    enum region_result result = mark_begin("an interval", NODE_INTERVAL, name, &thread);
    *id = 0;
    if (!thread || thread->live.frozen_at)
        return result;
    const struct live_node *row = find_row(thread, name, source);
    if (!row)
        return REGION_NO_ROOM;
    void *told = visits_tell_start(thread, store_at(row->name), source);
    pthread_mutex_lock(&lock);
    struct interval *place = take_place();
    if (place) {
        *id = ++serial << PLACE_BITS | (uint64_t)(place - table);
        *place = (struct interval){
            .id = *id, .start = process_time(), .name = row->name, .source = source, .told = told};
    }
    pthread_mutex_unlock(&lock);
    if (place)
        return REGION_OK;
    visits_tell_stop(told);
    recorder_warn("some intervals were not recorded: there is room for %d open ones. Is an "
                  "interval begun and never ended?",
                  MOST_OPEN);
    return REGION_NO_ROOM;
}

enum region_result interval_begin(const char *name, uint64_t *id)
{
    return interval_begin_from(name, NOT_A_RANGE, id);
}

/* Takes the interval at a place out of the table, if it has this id. */
static bool take_out(uint64_t id, struct interval *interval)
{
    size_t place = id % MOST_OPEN;
    pthread_mutex_lock(&lock);
    bool found = place < used && table[place].id == id;
    if (found) {
        *interval = table[place];
        table[place] = (struct interval){.next_free = first_free};
        first_free = (uint32_t)place + 1;
    }
    pthread_mutex_unlock(&lock);
    return found;
}

/* Each thread counts on a row of its own, so this needs no lock. */
static enum region_result count(struct interval interval, uint64_t now)
{
    visits_tell_stop(interval.told);
    if (now == interval.start && (store_pauses() & 1))
        return REGION_OK;
    struct thread *thread = thread_get();
    struct live_node *row =
        thread ? find_row(thread, store_at(interval.name), interval.source) : NULL;
    if (row)
        node_count_visit(row, ticks_between(interval.start, now));
    return row ? REGION_OK : REGION_NO_ROOM;
}

enum region_result interval_end(uint64_t id)
{
    if (id == 0 || recorder_state == RECORDER_OFF || recorder_state == RECORDER_STOPPED)
        return REGION_OK;
    struct interval interval;
    if (take_out(id, &interval))
        return count(interval, process_time());
    recorder_warn("an interval was ended twice, or never begun; the end was ignored");
    return REGION_NOT_OPEN;
}

static bool id_at(size_t place, uint64_t *id)
{
    pthread_mutex_lock(&lock);
    bool exists = place < used;
    *id = exists ? table[place].id : 0;
    pthread_mutex_unlock(&lock);
    return exists;
}

void intervals_end_all(void)
{
    uint64_t id, now = process_time();
    struct interval interval;
    for (size_t place = 0; id_at(place, &id); place++)
        if (id && take_out(id, &interval))
            count(interval, now);
}
