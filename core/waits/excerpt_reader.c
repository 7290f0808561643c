#include "core/waits/excerpt_reader.h"

#include "core/array.h"
#include "core/clock.h"
#include "core/waits/log_making.h"
#include "core/waits/schedule.h"

#include <stdatomic.h>
#include <stdlib.h>

/* No excerpt has more. So a damaged one cannot have more windows than a call can name. */
enum { MOST_BLOCKS = WINDOW_BLOCKS + LONG_BLOCKS };

/* The sequence of the window that the run begins with. */
enum { FIRST_SEQUENCE = 2 };

struct found_block {
    const struct excerpt_block *block;
    uint32_t sequence, lane;
};

struct found_call {
    uint64_t start;
    uint32_t entry, link_count; /* its links are the entries that follow it */
    uint32_t node;
    uint16_t stretch; /* its index plus one, or 0 */
    bool is_long;
};

struct reader {
    const struct excerpt_source *source;
    struct call_log *log;
    struct found_block *blocks;
    struct excerpt_entry *entries;
    struct found_call *calls;
    uint64_t *starts; /* how many of the schedule's each stretch has */
    uint32_t block_count, entry_count, call_count, stretch_count;
    bool begins_run, is_cut; /* the first stretch does; and any stretch has lost calls */
};

static int compare_blocks(const void *left, const void *right)
{
    const struct found_block *a = left, *b = right;
    return a->lane != b->lane ? COMPARE(a->lane, b->lane) : COMPARE(a->sequence, b->sequence);
}

static void list_blocks(struct reader *reader)
{
    const struct excerpt_source *source = reader->source;
    for (uint32_t i = 0; i < source->block_count && reader->block_count < MOST_BLOCKS; i++) {
        const struct excerpt_block *block = source->blocks[i];
        struct found_block found = {block, __atomic_load_n(&block->sequence, __ATOMIC_ACQUIRE),
                                    block->lane};
        if (found.sequence && (found.lane == WINDOW_LANE || found.lane >= source->head.lowest_lane))
            reader->blocks[reader->block_count++] = found;
    }
    qsort(reader->blocks, reader->block_count, sizeof *reader->blocks, compare_blocks);
}

/* Adds the block's entries, unless it has been freed since it was listed. */
static bool copy_block(struct reader *reader, const struct found_block *found)
{
    const struct excerpt_block *block = found->block;
    uint32_t count = __atomic_load_n(&block->count, __ATOMIC_ACQUIRE);
    if (count > BLOCK_ENTRIES)
        return false;
    memcpy(reader->entries + reader->entry_count, block->entries, count * sizeof *block->entries);
    atomic_thread_fence(memory_order_acquire);
    if (__atomic_load_n(&block->sequence_again, __ATOMIC_RELAXED) != found->sequence)
        return false;
    reader->entry_count += count;
    return true;
}

static bool is_link(const struct excerpt_entry *entry)
{
    return entry->link.what & EXCERPT_IS_LINK;
}

/* Lists the calls among the entries from `first` on. A call whose node is unknown ends them. */
static void list_calls(struct reader *reader, uint32_t first, uint16_t stretch, bool spills)
{
    const struct excerpt_source *source = reader->source;
    uint32_t earlier = reader->call_count;
    for (uint32_t i = first; i < reader->entry_count; i++) {
        const struct excerpt_entry *entry = &reader->entries[i];
        if (is_link(entry)) {
            if (reader->call_count > earlier)
                reader->calls[reader->call_count - 1].link_count++;
            continue;
        }
        uint32_t node = entry->call.node;
        node = source->find_node ? source->find_node(source->context, node) : node;
        if (node == NONE) {
            reader->is_cut |= stretch != 0;
            return;
        }
        reader->calls[reader->call_count++] =
            (struct found_call){entry->call.start, i, 0, node, stretch, !stretch};
    }
    /* With only some of its links, a call would seem to have waited less than it did. */
    if (spills && reader->call_count > earlier) {
        reader->call_count--;
        reader->is_cut |= stretch != 0;
    }
}

/* Reads the blocks from `at` on that continue each other, and returns the index past them. */
static uint32_t read_chain(struct reader *reader, uint32_t at)
{
    const struct found_block first = reader->blocks[at];
    uint32_t first_entry = reader->entry_count, level = reader->source->head.level;
    bool is_window = first.lane == WINDOW_LANE, spills = false;
    bool has_schedule = is_window && level >= LOWEST_LEVEL && level <= HIGHEST_LEVEL;
    uint64_t starts = 0;
    for (uint32_t taken = 0; at < reader->block_count; taken++) {
        const struct found_block *found = &reader->blocks[at];
        if (found->lane != first.lane || found->sequence != first.sequence + taken ||
            reader->entry_count - first_entry != taken * BLOCK_ENTRIES)
            break;
        at++;
        if (!copy_block(reader, found))
            break;
        spills = found->block->spills;
        starts += has_schedule ? schedule_count(level, found->block->from, found->block->to) : 0;
    }
    if (is_window) {
        reader->begins_run |= first.sequence == FIRST_SEQUENCE;
        reader->starts[reader->stretch_count++] = starts;
    }
    list_calls(reader, first_entry, is_window ? (uint16_t)reader->stretch_count : 0, spills);
    return at;
}

static int compare_calls(const void *left, const void *right)
{
    const struct found_call *a = left, *b = right;
    return a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(a->entry, b->entry);
}

/* A long call may be in a window too, which sorts first. On a coarse clock, several short calls can
 * start with a long one, and they came before it. */
static void join_copies(struct reader *reader)
{
    uint32_t count = 0;
    qsort(reader->calls, reader->call_count, sizeof *reader->calls, compare_calls);
    for (uint32_t i = 0; i < reader->call_count; i++) {
        struct found_call call = reader->calls[i], *twin = NULL;
        const struct excerpt_entry *entry = &reader->entries[call.entry];
        for (uint32_t back = 1; call.is_long && !twin && back <= count && back <= BLOCK_ENTRIES &&
                                reader->calls[count - back].start == call.start;
             back++) {
            struct found_call *other = &reader->calls[count - back];
            if (other->node == call.node &&
                reader->entries[other->entry].call.before == entry->call.before)
                twin = other;
        }
        if (!twin) {
            reader->calls[count++] = call;
            continue;
        }
        if (call.link_count > twin->link_count ||
            entry->call.end > reader->entries[twin->entry].call.end) {
            twin->entry = call.entry;
            twin->link_count = call.link_count;
        }
        twin->is_long = true;
    }
    reader->call_count = count;
}

static uint32_t final_count(const struct excerpt_source *source, const struct logged_link *link)
{
    if (!source->counts || !source->head.run_end || link->peer < 0 ||
        (uint32_t)link->peer >= source->job_size)
        return NONE;
    unsigned shift = counts_shift(source->job_size);
    const struct message_count *origin = source->counts + counts_origin(shift);
    int64_t index = counts_index(shift, link->peer, link->tag, link->communicator);
    return origin[index].of[link->kind != LINK_SEND];
}

static void add_link(struct reader *reader, const struct excerpt_entry *entry, uint32_t call)
{
    uint32_t what = entry->link.what, kind = what >> EXCERPT_KIND_SHIFT;
    if (kind >= LINK_KINDS)
        return;
    struct logged_link link = {
        .posted = clock_scale_date(&reader->source->scale, entry->link.posted),
        .call = what & EXCERPT_ONLY_STARTS ? NONE : call,
        .communicator = entry->link.communicator,
        .number = entry->link.number,
        .peer = entry->link.peer,
        .tag = entry->link.tag,
        .total = entry->link.members,
        .kind = (uint8_t)kind,
        .side = what >> EXCERPT_SIDE_SHIFT & 3,
    };
    if (link_is_message(link.kind))
        link.total = final_count(reader->source, &link);
    reader->log->links[reader->log->link_count++] = link;
}

static uint64_t between(uint64_t value, uint64_t least, uint64_t most)
{
    return value < least ? least : value > most ? most : value;
}

static struct logged_call date_call(const struct reader *reader, const struct found_call *found,
                                    uint64_t previous_end)
{
    const struct clock_scale *scale = &reader->source->scale;
    const struct excerpt_entry *entry = &reader->entries[found->entry];
    uint64_t run_end = reader->log->run_end;
    struct logged_call call = {.node = found->node, .is_long = found->is_long};
    call.start = between(clock_scale_date(scale, entry->call.start), previous_end, run_end);
    call.end = between(clock_scale_date(scale, entry->call.end), call.start, run_end);
    call.before = between(clock_scale_span(scale, entry->call.start, entry->call.before), 0,
                          call.start - previous_end);
    uint64_t outside = excerpt_unpack_outside(entry->call.what);
    call.inside = call.end - call.start;
    call.inside -= between(clock_scale_span(scale, entry->call.end, outside), 0, call.inside);
    return call;
}

/* What a stretch stands for is given once, even if damage has split it. */
static uint16_t place_in_window(struct reader *reader, const struct logged_call *call,
                                uint16_t stretch, bool goes_on)
{
    struct call_log *log = reader->log;
    if (!goes_on) {
        uint64_t starts = reader->starts[stretch - 1];
        uint64_t run = log->run_end - log->run_start;
        unsigned level = reader->source->head.level;
        reader->starts[stretch - 1] = 0;
        log->windows[log->window_count++] = (struct log_window){
            .start = call->start - call->before,
            .stands_for = !starts                 ? 0
                          : starts > run >> level ? run
                                                  : starts << level,
        };
    }
    struct log_window *window = &log->windows[log->window_count - 1];
    window->end = call->end;
    if (window->stands_for < window->end - window->start)
        window->stands_for = window->end - window->start;
    return (uint16_t)log->window_count;
}

static void add_calls(struct reader *reader)
{
    struct call_log *log = reader->log;
    uint64_t previous_tick = reader->source->head.run_start, previous_end = log->run_start;
    uint16_t previous_stretch = 0;
    for (uint32_t i = 0; i < reader->call_count; i++) {
        const struct found_call *found = &reader->calls[i];
        const struct excerpt_entry *entry = &reader->entries[found->entry];
        struct logged_call call = date_call(reader, found, previous_end);
        bool goes_on = found->stretch && found->stretch == previous_stretch;
        call.follows = goes_on || entry->call.start - entry->call.before == previous_tick ||
                       (i == 0 && found->stretch == 1 && reader->begins_run);
        if (found->stretch)
            call.window = place_in_window(reader, &call, found->stretch, goes_on);
        log->calls[log->call_count++] = call;
        for (uint32_t link = 1; link <= found->link_count; link++)
            add_link(reader, entry + link, i);
        previous_tick = entry->call.end;
        previous_end = call.end;
        previous_stretch = found->stretch;
    }
}

/* A rank that is running may have made more calls since its blocks were copied. */
static bool is_whole(const struct reader *reader)
{
    const struct excerpt_head *head = &reader->source->head;
    for (uint32_t i = 0; i < reader->call_count; i++)
        if (reader->calls[i].stretch != 1)
            return false;
    return !head->level && (!reader->stretch_count || reader->begins_run) &&
           !(head->run_end && (reader->is_cut || reader->stretch_count > 1));
}

static void bound_run(const struct reader *reader)
{
    const struct excerpt_source *source = reader->source;
    struct call_log *log = reader->log;
    uint64_t end = source->head.run_start;
    if (reader->call_count)
        end = reader->entries[reader->calls[reader->call_count - 1].entry].call.end;
    if (!log->is_whole && source->last_call_end > end)
        end = source->last_call_end;
    log->finished = source->head.run_end != 0;
    end = log->finished ? source->head.run_end : end;
    log->run_start = clock_scale_date(&source->scale, source->head.run_start);
    log->run_end =
        log->run_start + ticks_between(log->run_start, clock_scale_date(&source->scale, end));
    log->run_end = log->run_end < log->run_start ? log->run_start : log->run_end;
}

static void fill_log(struct reader *reader)
{
    const struct excerpt_source *source = reader->source;
    struct call_log *log = reader->log;
    log->is_whole = is_whole(reader);
    log->has_all_messages = log->is_whole && !source->has_strays;
    log->paused = source->paused;
    log->clock_error = source->scale.error;
    bound_run(reader);
    add_calls(reader);
    if (log->finished)
        log_set_last_before(
            log, clock_scale_span(&source->scale, source->head.run_end, source->head.last_before));
    if (log->is_whole)
        log_make_one_window(log);
    log_settle_links(log, source->job_size, true);
}

static bool make_log(struct reader *reader)
{
    struct call_log *log = reader->log;
    size_t links = 0, windows = 1;
    for (uint32_t i = 0; i < reader->call_count; i++) {
        links += reader->calls[i].link_count;
        windows += reader->calls[i].stretch != (i ? reader->calls[i - 1].stretch : 0);
    }
    log->calls = array_create(reader->call_count, sizeof *log->calls);
    log->links = array_create(links, sizeof *log->links);
    log->windows = array_create(windows, sizeof *log->windows);
    if (!log->calls || !log->links || !log->windows)
        return false;
    fill_log(reader);
    return true;
}

enum status excerpt_read(const struct excerpt_source *source, struct call_log *log)
{
    size_t blocks = source->block_count < MOST_BLOCKS ? source->block_count : MOST_BLOCKS;
    struct reader reader = {
        .source = source,
        .log = log,
        .blocks = array_create(blocks, sizeof *reader.blocks),
        .entries = array_create(blocks * BLOCK_ENTRIES, sizeof *reader.entries),
        .calls = array_create(blocks * BLOCK_ENTRIES, sizeof *reader.calls),
        .starts = array_create(blocks, sizeof *reader.starts),
    };
    *log = (struct call_log){0};
    bool has_room = reader.blocks && reader.entries && reader.calls && reader.starts;
    if (has_room) {
        list_blocks(&reader);
        for (uint32_t at = 0; at < reader.block_count;)
            at = read_chain(&reader, at);
        join_copies(&reader);
        has_room = make_log(&reader);
    }
    free(reader.blocks);
    free(reader.entries);
    free(reader.calls);
    free(reader.starts);
    if (has_room)
        return STATUS_OK;
    log_clear(log);
    return status_no_memory();
}
