#include "instrument/choose/choice.h"

#include "core/array.h"
#include "core/compiler.h"
#include "core/mpi_library.h"
#include "core/prefix.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A pattern matches the function at an address. */
struct hit {
    uint64_t address;
    size_t pattern;
    enum match match;
};

struct search {
    struct pattern_set *set;
    const struct symbol_table *table;
    size_t covering[PATTERNS_MOST], covering_count; /* the patterns for this module */
    enum match best[PATTERNS_MOST];                 /* by pattern */
    struct hit *hits;
    size_t hit_count, capacity;
};

static bool add_hit(struct search *search, struct hit hit)
{
    if (hit.match == MATCH_NONE)
        return true;
    struct hit *hits =
        array_reserve(search->hits, &search->capacity, search->hit_count + 1, sizeof *hits);
    if (!hits)
        return false;
    search->hits = hits;
    hits[search->hit_count++] = hit;
    search->set->patterns[hit.pattern].has_matched = true;
    if (hit.match > search->best[hit.pattern])
        search->best[hit.pattern] = hit.match;
    return true;
}

/* No wildcard means what the linker adds to every program. Most of that has no size. */
static bool is_start_up_code(const struct symbol *symbol)
{
    return !symbol->size || strcmp(symbol->name, "_start") == 0;
}

static bool try_symbol(struct search *search, const struct symbol *symbol)
{
    struct name name = {0};
    bool done = true;
    for (size_t i = 0; done && i < search->covering_count; i++) {
        struct pattern *pattern = &search->set->patterns[search->covering[i]];
        if (!pattern_may_match(pattern, symbol->name))
            continue;
        if (!name.shown && name_role(symbol->name) == SYMBOL_HELPER)
            break;
        done = name.shown || name_make(&name, symbol->name);
        enum match match = done ? pattern_match(pattern, symbol->name, &name) : MATCH_NONE;
        if (match != MATCH_NONE && !pattern_names_class_of(pattern, &name))
            pattern->has_matched_more = true;
        if (match == MATCH_EXACT || !is_start_up_code(symbol))
            done =
                done && add_hit(search, (struct hit){symbol->address, search->covering[i], match});
    }
    name_free(&name);
    return done;
}

static bool find_hits(struct search *search)
{
    const struct symbol_table *table = search->table;
    bool done = true;
    for (size_t i = 0; done && i < search->set->count; i++) {
        const struct pattern *pattern = &search->set->patterns[i];
        if (!pattern_covers_module(pattern, table->path, table->is_program))
            continue;
        if (pattern->address)
            done = add_hit(search, (struct hit){pattern->address, i, MATCH_EXACT});
        else
            search->covering[search->covering_count++] = i;
    }
    for (size_t i = 0; done && i < table->count; i++)
        done = try_symbol(search, &table->symbols[i]);
    return done;
}

static int compare_hits(const void *left, const void *right)
{
    return COMPARE(((const struct hit *)left)->address, ((const struct hit *)right)->address);
}

/* A pattern that is a function's very name, such as `scale(double*)`, has no wildcards. */
static void take_addresses(const struct search *search, struct choice *choice)
{
    const struct hit *hit = search->hits, *end = hit + search->hit_count;
    while (hit < end) {
        uint64_t address = hit->address;
        bool is_wanted = false, is_excluded = false;
        for (; hit < end && hit->address == address; hit++)
            if (hit->match == search->best[hit->pattern])
                *(search->set->patterns[hit->pattern].excludes ? &is_excluded : &is_wanted) = true;
        if (is_wanted && !is_excluded)
            choice->functions[choice->count++].symbol =
                (struct symbol){.name = "", .address = address};
    }
}

static int compare_chosen(const void *left, const void *right)
{
    const struct chosen *a = left, *b = right;
    return COMPARE(a->symbol.address, b->symbol.address);
}

static void take_symbols(const struct symbol_table *table, struct choice *choice)
{
    for (const struct symbol *symbol = table->symbols; symbol < table->symbols + table->count;
         symbol++) {
        struct chosen *chosen = bsearch(&(struct chosen){.symbol = *symbol}, choice->functions,
                                        choice->count, sizeof *chosen, compare_chosen);
        if (!chosen)
            continue;
        if (symbol->is_indirect)
            chosen->objection = "it is an indirect function, which only picks the version to run";
        if (!chosen->symbol.size || (chosen->symbol.is_local && !symbol->is_local && symbol->size))
            chosen->symbol = *symbol;
    }
}

static int compare_stems(const void *left, const void *right)
{
    const char *a = ((const struct chosen *)left)->symbol.name;
    const char *b = ((const struct chosen *)right)->symbol.name;
    size_t a_length = name_stem_length(a), b_length = name_stem_length(b);
    return a_length != b_length ? COMPARE(a_length, b_length) : memcmp(a, b, a_length);
}

/* Among the symbols of one function, which are `count` from `first` on. */
static size_t settle_kin(struct chosen *first, size_t count, struct chosen *kept)
{
    bool has_whole = false;
    for (size_t i = 0; i < count; i++)
        has_whole |= !first[i].objection && name_role(first[i].symbol.name) == SYMBOL_WHOLE;
    size_t kept_count = 0;
    for (size_t i = 0; i < count; i++) {
        struct chosen chosen = first[i];
        /* The versions that an indirect function picks from are patched in its stead. */
        if (has_whole && chosen.objection)
            continue;
        if (has_whole && name_role(chosen.symbol.name) == SYMBOL_SPLIT_PART)
            chosen.objection = "it is a part that the compiler split off, and would count calls "
                               "twice. Calls where the first part was inlined are missed";
        kept[kept_count++] = chosen;
    }
    return kept_count;
}

static void settle_clones(struct choice *choice)
{
    struct chosen *all = choice->functions;
    qsort(all, choice->count, sizeof *all, compare_stems);
    size_t kept = 0;
    for (size_t first = 0, end = 0; first < choice->count; first = end) {
        while (end < choice->count && compare_stems(&all[first], &all[end]) == 0)
            end++;
        kept += settle_kin(all + first, end - first, all + kept);
    }
    choice->count = kept;
    qsort(all, choice->count, sizeof *all, compare_chosen);
}

bool choice_make(struct choice *choice, struct pattern_set *set, const struct symbol_table *table)
{
    struct search search = {.set = set, .table = table};
    *choice = (struct choice){0};
    if (find_hits(&search))
        choice->functions = array_create(search.hit_count, sizeof *choice->functions);
    if (choice->functions && search.hit_count) {
        qsort(search.hits, search.hit_count, sizeof *search.hits, compare_hits);
        take_addresses(&search, choice);
        take_symbols(table, choice);
        settle_clones(choice);
    }
    free(search.hits);
    return choice->functions;
}

void choice_free(struct choice *choice)
{
    free(choice->functions);
    *choice = (struct choice){0};
}

char *choice_name(const struct symbol_table *table, const struct symbol *symbol)
{
    struct name name = {0};
    char *text = NULL;
    int length = -1;
    if (!*symbol->name)
        length = asprintf(&text, "%s+0x%" PRIx64, basename(table->path), symbol->address);
    else if (name_make(&name, symbol->name))
        length = asprintf(&text, "%s", name.shown);
    name_free(&name);
    return length < 0 ? NULL : text;
}

const char *choice_library_objection(const char *path)
{
    static const char *const needed[] = {
        "ld-linux",     "ld-2.",    "linux-vdso",  "libc.so",     "libc-2.",     "libpthread",
        "libdl.so",     "libdl-2.", "librt.so",    "librt-2.",    "libgcc_s",    "libunwind",
        "libpapi",      "libpfm",   "libZydis",    "libZycore",   "libpmpiprof", "libasan",
        "libtsan",      "libubsan", "libclang_rt", "libjemalloc", "libtcmalloc", "libmimalloc",
        "libtbbmalloc", NULL};
    const char *name = basename(path);
    if (has_any_prefix(name, needed))
        return "the profiler itself runs that library's code";
    return library_is_mpi(name) ? "that library is part of MPI, whose calls are timed already"
                                : NULL;
}
