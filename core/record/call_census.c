#include "core/record/call_census.h"

#include "core/live/store.h"
#include "core/own_stack.h"

#include <sys/mman.h>

enum { FIRST_CAPACITY = 512 };

/* A node, as it was when it was last counted. */
struct census_entry {
    const struct live_call *call;
    uint64_t calls, ticks_before;
};

void census_restart(struct call_census *census, const struct thread *thread)
{
    *census = (struct call_census){.thread = thread_ref(thread, thread),
                                   .unseen = thread_ref(thread, thread),
                                   .entries = census->entries,
                                   .capacity = census->capacity};
}

/* An MPI may have hooked mmap and munmap, which makes them deep. */
static void grow(void *context)
{
    struct call_census *census = context;
    size_t capacity = census->capacity ? 2 * census->capacity : FIRST_CAPACITY;
    struct census_entry *entries = mmap(NULL, capacity * sizeof *entries, PROT_READ | PROT_WRITE,
                                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (entries == MAP_FAILED)
        return;
    if (census->entries) {
        memcpy(entries, census->entries, census->count * sizeof *entries);
        munmap(census->entries, census->capacity * sizeof *entries);
    }
    census->entries = entries;
    census->capacity = capacity;
}

static bool find_new_nodes(struct call_census *census)
{
    uint32_t used = __atomic_load_n(&store_header->used, __ATOMIC_ACQUIRE);
    while (census->unseen < used) {
        const struct live_record *record = store_at(census->unseen);
        const struct live_call *call = live_call_of(record, census->thread);
        if (call && census->count == census->capacity)
            own_stack_run(grow, census);
        if (call && census->count == census->capacity)
            return false;
        if (call)
            census->entries[census->count++] = (struct census_entry){.call = call};
        census->unseen += record->size;
    }
    return true;
}

void live_bin_add_code(struct live_bin *bin, struct live_code code)
{
    int place = 0;
    while (place < LIVE_CODE_PER_BIN - 1 && bin->code[place].node != code.node)
        place++;
    if (bin->code[place].node == code.node) {
        code.calls += bin->code[place].calls;
        code.ticks_before += bin->code[place].ticks_before;
    }
    if (code.ticks_before <= bin->code[place].ticks_before)
        return;
    for (; place > 0 && bin->code[place - 1].ticks_before < code.ticks_before; place--)
        bin->code[place] = bin->code[place - 1];
    bin->code[place] = code;
}

bool census_take_calls(struct call_census *census, struct live_bin *bin)
{
    if (!find_new_nodes(census))
        return false;
    struct mixture mixture = {0};
    census->file_ticks = 0;
    for (size_t i = 0; i < census->count; i++) {
        struct census_entry *entry = &census->entries[i];
        const struct live_call *call = entry->call;
        struct live_code code = {live_call_count(call) - entry->calls,
                                 call->ticks_before - entry->ticks_before,
                                 (live_ref)((const char *)call - (const char *)store_header)};
        census->file_ticks += call->node.classes & CALL_FILE ? call->node.ticks : 0;
        if (!code.calls)
            continue;
        *entry = (struct census_entry){call, live_call_count(call), call->ticks_before};
        live_bin_add_code(bin, code);
        bin->bin.calls += code.calls;
        if (live_call_polls(call)) {
            bin->bin.polls += code.calls;
            bin->bin.before_polls += code.ticks_before;
        } else {
            bin->bin.paths |= UINT64_C(1) << i % PATH_BITS;
            mixture_add(&mixture, mix_of_path(i), code.calls);
        }
    }
    bin->bin.mix = mixture_mix(&mixture);
    return true;
}

void census_take_bytes(struct call_census *census, struct bin *bin)
{
    uint64_t bytes[BYTES_KINDS] = {0};
    for (size_t i = 0; i < census->count; i++)
        for (int kind = 0; kind < BYTES_KINDS; kind++)
            bytes[kind] += census->entries[i].call->bytes[kind];
    for (int kind = 0; kind < BYTES_KINDS; kind++) {
        *bin_bytes(bin, kind) += bytes[kind] - census->bytes[kind];
        census->bytes[kind] = bytes[kind];
    }
}
