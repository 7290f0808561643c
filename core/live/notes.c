/* The warnings and facts of this process, kept in its live file. */
#include "core/record/recorder.h"

#include "core/live/store.h"
#include "core/own_stack.h"
#include "core/record/state.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MOST_WARNINGS = 32, MOST_FACTS = 4096, WARNING_SIZE = 1024 };

static live_ref warnings[MOST_WARNINGS + 1];
static _Atomic size_t warning_count;
static live_ref facts[MOST_FACTS];
static size_t fact_count;

static void keep_warning(const char *text)
{
    for (size_t i = 0; i < warning_count; i++)
        if (strcmp(((const struct live_warning *)store_at(warnings[i]))->text, text) == 0)
            return;
    if (warning_count > MOST_WARNINGS)
        return;
    if (warning_count == MOST_WARNINGS)
        text = "there were more warnings, which are not kept";
    size_t size = strlen(text) + 1;
    struct live_warning *warning = store_new_record(LIVE_WARNING, sizeof *warning + size);
    if (!warning)
        return;
    memcpy(warning->text, text, size);
    warnings[warning_count] = store_publish(warning);
    warning_count++;
}

struct unformatted {
    const char *format;
    va_list arguments;
};

static void format_warning(void *context)
{
    struct unformatted *message = context;
    char text[WARNING_SIZE];
    // NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized,clang-diagnostic-format-nonliteral)
    vsnprintf(text, sizeof text, message->format, message->arguments);
    if (recorder_ensure_on() && store_lock()) {
        keep_warning(text);
        store_unlock();
    }
}

void recorder_warn(const char *format, ...)
{
    if (warning_count > MOST_WARNINGS)
        return;
    struct unformatted message = {.format = format};
    va_start(message.arguments, format);
    own_stack_run(format_warning, &message);
    va_end(message.arguments);
}

static size_t find_fact(const struct fact *fact)
{
    size_t index = 0;
    for (; index < fact_count; index++) {
        const struct live_fact *known = store_at(facts[index]);
        if (known->scope == fact->scope && strcmp(known->key, fact->key) == 0)
            break;
    }
    return index;
}

/* A value is replaced in place where it fits, so that setting a key again takes no more memory. */
static bool keep_fact(const struct fact *fact)
{
    const char *text = fact->type == FACT_TEXT && fact->text ? fact->text : "";
    size_t key_size = strlen(fact->key) + 1, text_size = strlen(text) + 1;
    size_t size = sizeof(struct live_fact) + key_size + text_size;
    size_t index = find_fact(fact);
    if (index == MOST_FACTS)
        return false;
    struct live_fact *old = index < fact_count ? store_at(facts[index]) : NULL;
    struct live_fact *record =
        old && size <= old->record.size ? old : store_new_record(LIVE_FACT, old ? 2 * size : size);
    if (!record)
        return false;
    record->scope = fact->scope;
    record->type = fact->type;
    record->number = fact->number.natural;
    memcpy(mempcpy(record->key, fact->key, key_size), text, text_size);
    if (record != old)
        facts[index] = store_publish(record);
    fact_count += !old;
    return true;
}

bool recorder_set_fact(const struct fact *fact)
{
    int saved_errno = errno;
    bool kept = true;
    if (recorder_ensure_on() && store_lock()) {
        kept = keep_fact(fact);
        store_unlock();
        if (!kept)
            recorder_warn("some metadata was left out: there is room for %d keys", MOST_FACTS);
    }
    errno = saved_errno;
    return kept;
}
