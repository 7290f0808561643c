#include "core/profile/packed.h"

#include "core/array.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>

enum { PAGE_ENTRIES = 64, FIELDS = 7, WORD = sizeof(uint64_t) };

struct entry {
    uint64_t fields[FIELDS];
};

struct packed_page {
    uint8_t widths[FIELDS]; /* in bytes */
    uint8_t entry_size;
    uint8_t used;         /* the entries after these are zeros */
    unsigned char data[]; /* with a word to spare, so that each field is one load */
};

/* By width. */
static const uint64_t masks[WORD + 1] = {0,          0xff,         0xffff,         0xffffff,
                                         0xffffffff, 0xffffffffff, 0xffffffffffff, 0xffffffffffffff,
                                         UINT64_MAX};

static uint64_t load(const unsigned char *at)
{
    uint64_t word;
    memcpy(&word, at, WORD);
    return le64toh(word);
}

/* Unrolled and inlined, here and below, an entry stays in registers. */
static ALWAYS_INLINE struct entry page_get(const struct packed_page *page, size_t place)
{
    struct entry entry;
    const unsigned char *at = page->data + place * page->entry_size;
#pragma GCC unroll FIELDS
    for (size_t i = 0; i < FIELDS; i++) {
        entry.fields[i] = load(at) & masks[page->widths[i]];
        at += page->widths[i];
    }
    return entry;
}

/* Each word overwrites the start of what follows it, so the next entry is put back. */
static ALWAYS_INLINE void page_put(struct packed_page *page, size_t place,
                                   const struct entry *entry)
{
    unsigned char *at = page->data + place * page->entry_size, next[WORD];
    memcpy(next, at + page->entry_size, WORD);
#pragma GCC unroll FIELDS
    for (size_t i = 0; i < FIELDS; i++) {
        memcpy(at, &(uint64_t){htole64(entry->fields[i])}, WORD);
        at += page->widths[i];
    }
    memcpy(at, next, WORD);
    if (place >= page->used)
        page->used = (uint8_t)(place + 1);
}

static ALWAYS_INLINE bool page_fits(const struct packed_page *page, const struct entry *entry)
{
#pragma GCC unroll FIELDS
    for (size_t i = 0; i < FIELDS; i++) {
        if (entry->fields[i] > masks[page->widths[i]])
            return false;
    }
    return true;
}

/* A copy of `old` in which `entry` fits too. */
static struct packed_page *page_widened(const struct packed_page *old, const struct entry *entry)
{
    struct packed_page head = {0};
    for (size_t i = 0; i < FIELDS; i++) {
        head.widths[i] = old->widths[i];
        while (entry->fields[i] > masks[head.widths[i]])
            head.widths[i]++;
        head.entry_size += head.widths[i];
    }
    struct packed_page *page =
        calloc(1, sizeof head + PAGE_ENTRIES * (size_t)head.entry_size + WORD);
    if (!page)
        return NULL;
    *page = head;
    for (size_t place = 0; place < old->used; place++) {
        struct entry moved = page_get(old, place);
        page_put(page, place, &moved);
    }
    return page;
}

static struct packed_page *page_of_node(const struct packed *table, uint32_t node)
{
    return node / PAGE_ENTRIES < table->page_count ? table->pages[node / PAGE_ENTRIES] : NULL;
}

static bool reserve_pages(struct packed *table, size_t count)
{
    size_t before = table->page_count, size = sizeof(struct packed_page *);
    struct packed_page **pages = array_reserve(table->pages, &table->page_count, count, size);
    if (!pages)
        return false;
    memset(pages + before, 0, (table->page_count - before) * size);
    table->pages = pages;
    return true;
}

static const struct packed_page no_page;

static NEVER_INLINE bool set_wider(struct packed *table, uint32_t node, struct entry entry)
{
    struct packed_page *old = page_of_node(table, node);
    struct packed_page *page = page_widened(old ? old : &no_page, &entry);
    if (!page || !reserve_pages(table, node / PAGE_ENTRIES + 1)) {
        free(page);
        return false;
    }
    free(old);
    table->pages[node / PAGE_ENTRIES] = page;
    page_put(page, node % PAGE_ENTRIES, &entry);
    return true;
}

static ALWAYS_INLINE bool set(struct packed *table, uint32_t node, const struct entry *entry)
{
    struct packed_page *page = page_of_node(table, node);
    if (!page)
        return page_fits(&no_page, entry) || set_wider(table, node, *entry);
    if (!page_fits(page, entry))
        return set_wider(table, node, *entry);
    page_put(page, node % PAGE_ENTRIES, entry);
    return true;
}

static ALWAYS_INLINE struct entry get(const struct packed *table, uint32_t node)
{
    const struct packed_page *page = page_of_node(table, node);
    return page ? page_get(page, node % PAGE_ENTRIES) : (struct entry){0};
}

/* All but the first are zero for a single value. The last two are the owner's. */
enum { LARGEST, RANGE, REST_LOW, REST_HIGH, SQUARES, MIN_RANK, MAX_RANK, COUNT = MIN_RANK };

static struct entry entry_of(uint128 sum, uint64_t min, uint64_t max, double squares)
{
    uint64_t bits;
    memcpy(&bits, &squares, sizeof bits);
    /* With its bytes reversed, a round number is short. */
    return (struct entry){{[LARGEST] = max,
                           [RANGE] = max - min,
                           [REST_LOW] = (uint64_t)(sum - max),
                           [REST_HIGH] = (uint64_t)((sum - max) >> 64),
                           [SQUARES] = __builtin_bswap64(bits)}};
}

static uint128 sum_of(const struct entry *entry)
{
    const uint64_t *fields = entry->fields;
    return ((uint128)fields[REST_HIGH] << 64 | fields[REST_LOW]) + fields[LARGEST];
}

static double squares_of(const struct entry *entry)
{
    double squares;
    memcpy(&squares, &(uint64_t){__builtin_bswap64(entry->fields[SQUARES])}, sizeof squares);
    return squares;
}

struct spread packed_spread(const struct packed *table, uint32_t node)
{
    struct entry entry = get(table, node);
    return (struct spread){.sum = sum_of(&entry),
                           .min = entry.fields[LARGEST] - entry.fields[RANGE],
                           .max = entry.fields[LARGEST],
                           .min_rank = (int32_t)entry.fields[MIN_RANK],
                           .max_rank = (int32_t)entry.fields[MAX_RANK],
                           .squares = squares_of(&entry)};
}

bool packed_set_spread(struct packed *table, uint32_t node, struct spread spread)
{
    struct entry entry = entry_of(spread.sum, spread.min, spread.max, spread.squares);
    entry.fields[MIN_RANK] = (uint32_t)spread.min_rank;
    entry.fields[MAX_RANK] = (uint32_t)spread.max_rank;
    return spread.max ? set(table, node, &entry) : set(table, node, &(struct entry){0});
}

struct visits packed_visits(const struct packed *table, uint32_t node)
{
    struct entry entry = get(table, node);
    return (struct visits){.sum = sum_of(&entry),
                           .count = entry.fields[COUNT],
                           .min = entry.fields[LARGEST] - entry.fields[RANGE],
                           .max = entry.fields[LARGEST],
                           .squares = squares_of(&entry)};
}

bool packed_set_visits(struct packed *table, uint32_t node, struct visits visits)
{
    struct entry entry = entry_of(visits.sum, visits.min, visits.max, visits.squares);
    entry.fields[COUNT] = visits.count;
    return set(table, node, &entry);
}

void packed_clear(struct packed *table)
{
    for (size_t i = 0; i < table->page_count; i++)
        free(table->pages[i]);
    free(table->pages);
    *table = (struct packed){0};
}
