#include "core/live/table.h"

#include "core/own_stack.h"

#include <sys/mman.h>

enum { FIRST_SLOTS = 512, SPARSE_SLOTS = 1 << 14 };

static struct slot *probe(const struct slot_table *table, live_ref parent, uint64_t key)
{
    struct slot *slot = table_slot(table, parent, key);
    while (slot->key && (slot->key != key || slot->parent != parent))
        slot = table_next_slot(table, slot);
    return slot;
}

live_ref table_find(const struct slot_table *table, live_ref parent, uint64_t key)
{
    return table->slots ? probe(table, parent, key)->value : 0;
}

static bool has_room(const struct slot_table *table)
{
    size_t count = table_length(table);
    return table->used < count / (count < SPARSE_SLOTS ? 8 : 2);
}

/* An MPI may have hooked mmap and madvise, which makes them deep. The old slots stay mapped, since
 * this may be a signal's handler that has interrupted a search of them. */
static void grow(void *context)
{
    struct slot_table *table = context;
    struct slot *old = table->slots;
    size_t old_count = table_length(table);
    size_t count = old ? 2 * old_count : FIRST_SLOTS;
    struct slot *slots = mmap(NULL, count * sizeof *slots, PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (slots == MAP_FAILED)
        return;
    table->slots = slots;
    table->mask = (count - 1) * sizeof *slots;
    for (size_t i = 0; i < old_count; i++)
        if (old[i].key)
            *probe(table, old[i].parent, old[i].key) = old[i];
    if (old_count >= SPARSE_SLOTS)
        madvise(old, old_count * sizeof *old, MADV_DONTNEED);
}

bool table_reserve(struct slot_table *table)
{
    if (!has_room(table))
        own_stack_run(grow, table);
    return has_room(table);
}

/* Later slots move up into the hole, unless that would put them before their first. */
void table_remove(struct slot_table *table, live_ref parent, uint64_t key)
{
    struct slot *slots = table->slots;
    uint32_t mask = (uint32_t)table_length(table) - 1;
    uint32_t hole = (uint32_t)(probe(table, parent, key) - slots);
    if (!slots[hole].key)
        return;
    for (uint32_t at = (hole + 1) & mask; slots[at].key; at = (at + 1) & mask) {
        uint32_t first = (uint32_t)(table_slot(table, slots[at].parent, slots[at].key) - slots);
        if (((at - first) & mask) >= ((at - hole) & mask)) {
            slots[hole] = slots[at];
            hole = at;
        }
    }
    slots[hole] = (struct slot){0};
    table->used--;
}

void table_empty(struct slot_table *table)
{
    size_t size = table_length(table) * sizeof *table->slots;
    if (table->used && madvise(table->slots, size, MADV_DONTNEED) == 0)
        table->used = 0;
}

void slot_table_add(struct slot_table *table, live_ref parent, uint64_t key, live_ref value)
{
    *probe(table, parent, key) = (struct slot){key, parent, value};
    table->used++;
}
