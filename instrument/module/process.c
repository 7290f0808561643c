#include "instrument/module/process.h"

#include "core/array.h"
#include "core/loaded.h"
#include "instrument/choose/choice.h"
#include "instrument/choose/misses.h"
#include "instrument/module/ledger.h"
#include "instrument/patch.h"
#include "instrument/sleepers.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* A module that has been searched, and may have been unloaded since. */
struct visited {
    uintptr_t base;
    const void *segments;
    uint64_t generation;
    bool has_patches;
};

/* A library starts under the dynamic linker's lock, so nothing under this one may call dlopen. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct pattern_set *patterns;
static const struct instrumenter_host *_Atomic host;
static struct visited *visited;
static size_t visited_count, visited_capacity;
/* Of every module that was ever loaded, with the program's first. */
static char **paths;
static size_t path_count, path_capacity;

enum occasion { BEFORE_MAIN, IN_THE_RUN, AS_IT_STARTS, TOO_LATE };

static void keep_path(const char *path)
{
    for (size_t i = 0; i < path_count; i++)
        if (strcmp(paths[i], path) == 0)
            return;
    char **grown = array_reserve(paths, &path_capacity, path_count + 1, sizeof *paths);
    if (!grown)
        return;
    paths = grown;
    paths[path_count] = strdup(path);
    path_count += paths[path_count] != NULL;
}

/* The notes hold the build id. */
static bool is_file_of(struct binary file, struct loaded module)
{
    size_t count;
    const Elf64_Phdr *segments = binary_segments(file, &count);
    if (count != module.segment_count ||
        memcmp(segments, module.segments, count * sizeof *segments) != 0)
        return false;
    for (const Elf64_Phdr *segment = segments; segment < segments + count; segment++) {
        struct phrase note = binary_range(file, segment->p_offset, segment->p_filesz);
        if (segment->p_type == PT_NOTE && note.length &&
            loaded_holds(module, module.base + segment->p_vaddr) &&
            memcmp(note.start, loaded_address(module, segment->p_vaddr), note.length) != 0)
            return false;
    }
    return true;
}

static void object_to_all(struct choice *choice, const char *objection)
{
    for (size_t i = 0; i < choice->count; i++)
        if (!choice->functions[i].objection)
            choice->functions[i].objection = objection;
}

static void patch_chosen(struct choice *choice, const struct symbol_table *table, uintptr_t base,
                         bool has_run)
{
    const char *problem = "memory ran out";
    struct patch_request *requests = array_create(choice->count, sizeof *requests);
    struct survey *survey =
        requests ? survey_make(table->file.bytes, table->file.size, &problem) : NULL;
    if (!survey) {
        object_to_all(choice, problem);
        free(requests);
        return;
    }
    struct chosen *end = choice->functions + choice->count;
    struct patch_request *request = requests;
    for (const struct chosen *chosen = choice->functions; chosen < end; chosen++)
        if (!chosen->objection)
            *request++ = (struct patch_request){.address = chosen->symbol.address,
                                                .size = chosen->symbol.size,
                                                .name = chosen->symbol.name};
    patch_module(survey, base, has_run, requests, (size_t)(request - requests));
    request = requests;
    for (struct chosen *chosen = choice->functions; chosen < end; chosen++)
        if (!chosen->objection && request++->verdict != VERDICT_SAFE)
            chosen->objection = verdict_reason(request[-1].verdict);
    survey_free(survey);
    free(requests);
}

/* Returns whether any is patched. */
static bool account_for(const struct choice *choice, const struct symbol_table *table)
{
    bool has_patches = false;
    for (size_t i = 0; i < choice->count; i++) {
        const struct chosen *chosen = &choice->functions[i];
        if (chosen->objection) {
            char *name = choice_name(table, &chosen->symbol);
            ledger_add_left_alone(name, table->path, chosen->objection);
            free(name);
        } else {
            ledger_add_patched();
            has_patches = true;
        }
    }
    return has_patches;
}

static bool instrument_file(struct loaded module, const char *path, enum occasion occasion)
{
    bool is_program = module.number == 0;
    struct symbol_table table;
    struct choice choice = {0};
    if (symbol_table_read(&table, path, is_program))
        ledger_add_left_alone("*", path, "its file cannot be read");
    else if (!is_file_of(table.file, module))
        ledger_add_left_alone("*", path, "its file is not the one that was loaded");
    else if (!choice_make(&choice, patterns, &table))
        ledger_add_left_alone("*", path, "memory ran out");
    /* Before main, only the libraries' constructors have run. */
    bool has_run = occasion == IN_THE_RUN || (occasion == BEFORE_MAIN && !is_program);
    if (occasion == TOO_LATE)
        object_to_all(&choice, "its library gave no sign when it was opened, as happens with "
                               "-nostartfiles or -pg");
    else if (choice.count)
        patch_chosen(&choice, &table, module.base, has_run);
    bool has_patches = account_for(&choice, &table);
    choice_free(&choice);
    symbol_table_free(&table);
    return has_patches;
}

static void instrument(struct loaded module, enum occasion occasion)
{
    struct visited *grown =
        array_reserve(visited, &visited_capacity, visited_count + 1, sizeof *visited);
    if (!grown)
        return;
    visited = grown;
    struct visited *visit = &visited[visited_count++];
    *visit = (struct visited){module.base, module.segments, loaded_generation(), false};

    bool is_program = module.number == 0;
    char real[PATH_MAX];
    const char *path = is_program ? "/proc/self/exe" : module.path;
    /* The program may change its folder before the paths are read again. */
    if ((is_program || *path != '/') && realpath(path, real))
        path = real;
    keep_path(path);
    if ((is_program || !choice_library_objection(path)) &&
        pattern_set_covers_module(patterns, path, is_program))
        visit->has_patches = instrument_file(module, path, occasion);
}

static struct visited *find_visit(struct loaded module)
{
    for (size_t i = 0; i < visited_count; i++)
        if (visited[i].base == module.base && visited[i].segments == module.segments)
            return &visited[i];
    return NULL;
}

static bool instrument_if_new(struct loaded module, void *occasion)
{
    if (!find_visit(module))
        instrument(module, *(enum occasion *)occasion);
    return false;
}

static bool is_visited_one(struct loaded module, void *visit)
{
    return module.base == ((struct visited *)visit)->base;
}

/* Whatever was at the base of a library that starts has been unloaded. */
static void forget_unloaded(struct loaded starting)
{
    size_t kept = 0;
    for (size_t i = 0; i < visited_count; i++) {
        struct visited *visit = &visited[i];
        if (visit->base != starting.base &&
            (!visit->has_patches || loaded_find(is_visited_one, visit).path))
            visited[kept++] = *visit;
        else if (visit->has_patches)
            patch_forget(visit->base);
    }
    visited_count = kept;
}

static void unlock_in_child(void)
{
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}

void process_start(struct pattern_set *set, const struct instrumenter_host *given, bool before_main)
{
    pthread_atfork(NULL, NULL, unlock_in_child);
    pthread_mutex_lock(&lock);
    patterns = set;
    host = given;
    patch_start(given->events);
    sleepers_start(given->is_thread_of_mpi);
    loaded_find(instrument_if_new, &(enum occasion){before_main ? BEFORE_MAIN : IN_THE_RUN});
    pthread_mutex_unlock(&lock);
}

void process_add_library(uintptr_t address)
{
    pthread_mutex_lock(&lock);
    struct loaded module = loaded_at(address);
    const struct visited *visit = find_visit(module);
    /* It may have been mapped already, but not started, when all modules were searched. */
    if (module.path && module.number && !(visit && visit->generation == loaded_generation())) {
        forget_unloaded(module);
        instrument(module, AS_IT_STARTS);
    }
    pthread_mutex_unlock(&lock);
}

void process_report(bool is_the_end)
{
    pthread_mutex_lock(&lock);
    if (is_the_end)
        loaded_find(instrument_if_new, &(enum occasion){TOO_LATE});
    ledger_report(host);
    if (is_the_end)
        misses_explain(patterns, paths, path_count, host->warn);
    pthread_mutex_unlock(&lock);
}

/* The start-up code of every library calls this function if anyone defines it: after relocation,
 * and before its constructors. So dlopen need not be wrapped, which would change where it searches.
 */
// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's name
EXPORT void __gmon_start__(void)
{
    if (host)
        host->library_starts((uintptr_t)__builtin_return_address(0));
}
