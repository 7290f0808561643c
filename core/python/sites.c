#include "core/python/sites.h"

#include "core/live/store.h"
#include "core/live/table.h"
#include "core/python/code.h"

#include <limits.h>

/* A program can make code without end. */
enum { MOST_RECORDS = 1 << 17, FUNCTION_SIZE = 512 };
enum { UNDER_SCRIPTS = 1, UNDER_CODE };

/* With the store's lock. */
static struct slot_table table;
static char file[PATH_MAX], function[FUNCTION_SIZE];

static bool has_room(void)
{
    return table.used < MOST_RECORDS && table_reserve(&table);
}

static live_ref remember(live_ref under, uint64_t key, live_ref ref)
{
    if (ref && has_room())
        slot_table_add(&table, under, key, ref);
    return ref;
}

static live_ref find_script(void)
{
    uint64_t key = hash_text(file) | HASHED_KEY;
    live_ref known = table_find(&table, UNDER_SCRIPTS, key);
    if (known || !has_room())
        return known;
    static const struct live_module model = {.kind = MODULE_SCRIPT};
    return remember(UNDER_SCRIPTS, key, store_append(LIVE_MODULE, &model, sizeof model, file));
}

/* A line can hold several functions, so the name is part of what identifies the site. */
static live_ref find_named(live_ref script, uint32_t line, live_ref caller)
{
    enum { NAME_BITS = 20 }; /* the whole is then exact in JSON */
    uint64_t name = hash_text(function) >> (64 - NAME_BITS);
    struct live_site site = {
        .module = script, .caller = caller, .offset = name << 32 | line, .line = line};
    uint64_t key = hash_add(hash_add(0, site.offset), caller) | HASHED_KEY;
    live_ref known = table_find(&table, script, key);
    if (known || !has_room())
        return known;
    size_t size = offsetof(struct live_site, function);
    return remember(script, key, store_append(LIVE_SITE, &site, size, function));
}

/* Names and lines are read once for each instruction that is met. */
live_ref python_line_site(struct python_memory *memory, struct python_frame frame, live_ref caller)
{
    uint64_t key = hash_add(python_code_hash(memory, frame.code), (uint32_t)frame.offset);
    key = hash_add(key, caller) | HASHED_KEY;
    live_ref known = memory->failed ? 0 : table_find(&table, UNDER_CODE, key);
    if (known)
        return known;
    uint32_t line = python_code_line(memory, frame.code, frame.offset);
    python_code_file(memory, frame.code, file, sizeof file);
    python_code_name(memory, frame.code, function, sizeof function);
    live_ref script = memory->failed ? 0 : find_script();
    return script ? remember(UNDER_CODE, key, find_named(script, line, caller)) : 0;
}

live_ref python_function_site(struct python_memory *memory, struct python_frame frame)
{
    return python_line_site(memory, (struct python_frame){.code = frame.code, .offset = -1}, 0);
}
