#include "core/record/trails.h"

#include "core/own_stack.h"

#include <sys/mman.h>

/* Only the pages that are used take memory. */
enum { MOST_WORDS = 1 << 18, MOST_TRAILS = 1 << 15 };

const uintptr_t trail_end = 0;

/* An MPI may have hooked mmap and munmap, which makes them deep. */
static void map_words(void *context)
{
    struct trails *trails = context;
    void *words = mmap(NULL, MOST_WORDS * sizeof *trails->words, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (words == MAP_FAILED)
        return;
    madvise(words, MOST_WORDS * sizeof *trails->words, MADV_NOHUGEPAGE);
    trails->words = words;
    /* A search comes here if a signal's handler has wiped its slot, and then finds nothing. */
    static const uintptr_t unmatched = 1;
    trails->words[0].place = &unmatched;
    trails_forget(trails);
}

static void unmap_words(void *context)
{
    struct trails *trails = context;
    munmap(trails->words, MOST_WORDS * sizeof *trails->words);
    trails->words = NULL;
    trails->pass_plugins = false;
    table_empty(&trails->starts);
}

bool trails_open(struct trails *trails)
{
    if (!trails->words && table_reserve(&trails->starts))
        own_stack_run(map_words, trails);
    return trails->words;
}

void trails_close(struct trails *trails)
{
    if (trails->words)
        own_stack_run(unmap_words, trails);
}

bool trails_have_room(const struct trails *trails, unsigned count)
{
    return trails->used + count < MOST_WORDS && trails->starts.used < MOST_TRAILS;
}

void trails_forget(struct trails *trails)
{
    memset(trails->starts.slots, 0, table_length(&trails->starts) * sizeof(struct slot));
    trails->starts.used = 0;
    trails->used = 1; /* no slot's value is 0 */
    trails->pass_plugins = false;
}

/* The slot that the present stack lacks, with the number of words that lead to it as its value. Its
 * key is 0 if there can be none. */
static struct slot find_fork(const struct trails *trails, live_ref node, uintptr_t frame)
{
    struct slot slot = {.key = frame, .parent = node};
    for (uint32_t first; (first = table_find(&trails->starts, slot.parent, slot.key));) {
        const struct stack_word *word = &trails->words[first];
        for (; *word->place == word->value; word++)
            slot.value++;
        slot = (struct slot){word->place == &trail_end ? 0 : ~*word->place,
                             trails_fork_at(trails, word), slot.value + 1};
    }
    return slot;
}

static void add_at(struct trails *trails, struct slot slot, const struct stack_word *words,
                   unsigned count, live_ref ending)
{
    if (!slot.key || !trails_have_room(trails, count) || !table_reserve(&trails->starts))
        return;
    uint32_t first = trails->used;
    for (unsigned i = 0; i < count; i++)
        trails->words[trails->used++] = words[i];
    trails->words[trails->used++] = (struct stack_word){&trail_end, ending};
    slot_table_add(&trails->starts, slot.parent, slot.key, first);
}

void trails_add(struct trails *trails, live_ref node, uintptr_t frame,
                const struct stack_word *words, unsigned count, live_ref ending)
{
    struct slot slot = find_fork(trails, node, frame);
    if (slot.value <= count)
        add_at(trails, slot, words + slot.value, count - slot.value, ending);
}

void trails_add_dead_end(struct trails *trails, live_ref node, uintptr_t frame, live_ref ending)
{
    add_at(trails, find_fork(trails, node, frame), NULL, 0, ending);
}

/* No slot of a trail has both an even parent and such a key. */
live_ref trails_follow_script(const struct trails *trails, live_ref junction, uint64_t hash)
{
    return table_find(&trails->starts, junction + 1, hash | HASHED_KEY);
}

void trails_add_script(struct trails *trails, live_ref junction, uint64_t hash, live_ref ending)
{
    if (trails_have_room(trails, 0) && table_reserve(&trails->starts))
        slot_table_add(&trails->starts, junction + 1, hash | HASHED_KEY, ending);
}
