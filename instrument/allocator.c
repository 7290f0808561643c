#include "instrument/allocator.h"

#include "core/array.h"
#include "core/compiler.h"
#include "instrument/code.h"
#include "instrument/frame_rules.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

struct search {
    struct survey *survey;
    uint64_t *pending; /* reached, and not yet read */
    size_t count, capacity;
    bool lacks_memory;
};

static void reach(struct search *search, uint64_t address)
{
    struct survey *survey = search->survey;
    if (!address || !survey_is_code(survey, address) || allocator_reaches(survey, address))
        return;
    survey_mark(survey, survey->under_allocator, address);
    uint64_t *grown =
        array_reserve(search->pending, &search->capacity, search->count + 1, sizeof *grown);
    search->lacks_memory |= !grown;
    if (!grown)
        return;
    search->pending = grown;
    grown[search->count++] = address;
}

static void follow(struct search *search, const struct instruction *instruction,
                   const struct frame_rules *own)
{
    struct import import = code_import(search->survey, *instruction);
    reach(search, import.definition);
    if (!import.slot && (instruction->target < own->start || instruction->target >= own->end))
        reach(search, instruction->target);
    if (instruction->is_lea)
        reach(search, instruction->refers_to);
    if (search->survey->is_fixed)
        reach(search, instruction->constant);
}

/* Code with no unwind entry is read as far as it runs straight on. */
static void read_function(struct search *search, uint64_t address)
{
    struct frame_rules rules;
    bool is_known = frame_rules_find(search->survey, address, &rules);
    if (!is_known)
        rules = (struct frame_rules){.start = address, .end = address};
    struct instruction instruction = {.end = rules.start};
    while (code_decode(search->survey, instruction.end, &instruction)) {
        follow(search, &instruction, &rules);
        bool runs_on = instruction.flow <= FLOW_BRANCH || instruction.flow == FLOW_CALL;
        if (is_known ? instruction.end >= rules.end : !runs_on)
            return;
    }
}

/* No lock is held yet where the program enters the allocator, so these are not marked. */
static void read_if_entry(const char *name, uint64_t address, void *search)
{
    static const char *const entries[] = {"malloc",        "calloc",    "realloc",
                                          "reallocarray",  "free",      "free_sized",
                                          "aligned_alloc", "memalign",  "posix_memalign",
                                          "valloc",        "pvalloc",   "malloc_*",
                                          "mallinfo*",     "mallopt",   "mallctl*",
                                          "_Zn[wa]m*",     "_Zd[la]Pv*" /* new and delete */};
    for (size_t i = 0; i < COUNT_OF(entries); i++)
        if (fnmatch(entries[i], name, 0) == 0)
            read_function(search, address);
}

static void note_malloc(const char *name, uint64_t address, void *has_malloc)
{
    (void)address;
    *(bool *)has_malloc |= strcmp(name, "malloc") == 0;
}

bool allocator_trace(struct survey *survey)
{
    bool has_malloc = false;
    survey_each_export(survey, note_malloc, &has_malloc);
    if (!has_malloc)
        return true;
    survey->under_allocator = calloc(survey->size / 8 + 1, 1);
    if (!survey->under_allocator)
        return false;
    struct search search = {.survey = survey};
    survey_each_export(survey, read_if_entry, &search);
    while (search.count > 0)
        read_function(&search, search.pending[--search.count]);
    free(search.pending);
    return !search.lacks_memory;
}

bool allocator_reaches(const struct survey *survey, uint64_t function)
{
    return survey->under_allocator && survey_is_marked(survey, survey->under_allocator, function);
}
