/* A profile's warnings. */
#include "core/profile/storage.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

/* Warnings are alike if this many bytes at their start are the same. */
enum { ALIKE_LENGTH = 12 };

static const char left_out[] = "Some warnings were left out: the ranks gave too many different "
                               "ones. Fix those that are shown, and run again to see the rest.";

static uint32_t listed_ranks(const struct warning *warning)
{
    return warning->rank_count < WARNING_RANKS ? warning->rank_count : WARNING_RANKS;
}

/* A rank that both list counts once. */
static void join_ranks(struct warning *into, const struct warning *from)
{
    const struct warning old = *into;
    uint32_t old_end = listed_ranks(&old), from_end = listed_ranks(from);
    uint32_t a = 0, b = 0, listed = 0;
    while (listed < WARNING_RANKS && (a < old_end || b < from_end)) {
        bool take_a = b == from_end || (a < old_end && old.ranks[a] <= from->ranks[b]);
        bool take_b = a == old_end || (b < from_end && from->ranks[b] <= old.ranks[a]);
        into->ranks[listed++] = take_a ? old.ranks[a] : from->ranks[b];
        a += take_a;
        b += take_b;
    }
    uint64_t count = (uint64_t)listed + (old.rank_count - a) + (from->rank_count - b);
    into->rank_count = count < INT32_MAX ? (uint32_t)count : INT32_MAX;
}

enum status profile_add_warning(struct profile *profile, const struct warning *warning)
{
    struct catalog *catalog = &profile->storage->warnings;
    uint64_t hash = hash_text(warning->text);
    struct index_search search = index_search(&catalog->index, hash);
    while (index_next(&search)) {
        if (strcmp(profile->warnings[search.position].text, warning->text) == 0) {
            join_ranks(&profile->warnings[search.position], warning);
            return STATUS_OK;
        }
    }

    struct warning copy = *warning;
    copy.text = strdup(warning->text);
    if (copy.text && catalog_add(catalog, &profile->warnings, &profile->warning_count, &copy,
                                 sizeof copy, hash) != NONE)
        return STATUS_OK;
    free((char *)copy.text);
    return status_no_memory();
}

enum status profile_warn(struct profile *profile, const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        return status_no_memory();
    enum status status = profile_add_warning(profile, &(struct warning){.text = text});
    free(text);
    return status;
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(((const struct warning *)a)->text, ((const struct warning *)b)->text);
}

/* Keeps the first in the order of their text. One that is among the first of a whole job is among
 * the first of any part of it, so it never loses a rank. */
enum status profile_limit_warnings(struct profile *profile)
{
    uint32_t count = profile->warning_count;
    if (count <= ALIKE_WARNING_LIMIT)
        return STATUS_OK;
    struct warning *warnings = profile->warnings;
    qsort(warnings, count, sizeof *warnings, compare_texts);

    struct index *index = &profile->storage->warnings.index;
    index_empty(index);
    uint32_t kept = 0, alike = 0;
    for (uint32_t i = 0; i < count; i++) {
        const char *text = warnings[i].text;
        alike = kept && strncmp(text, warnings[kept - 1].text, ALIKE_LENGTH) == 0 ? alike : 0;
        if (strcmp(text, left_out) == 0 || kept == WARNING_LIMIT || alike == ALIKE_WARNING_LIMIT) {
            free((char *)text);
            continue;
        }
        (void)index_add(index, hash_text(text), kept);
        warnings[kept++] = warnings[i];
        alike++;
    }
    profile->warning_count = kept;
    return kept < count ? profile_add_warning(profile, &(struct warning){.text = left_out})
                        : STATUS_OK;
}
