#include "core/live/notes.h"

#include "core/live/store.h"

#include <string.h>

enum { MOST_WARNINGS = 32 };

static live_ref warnings[MOST_WARNINGS + 1];
static _Atomic size_t warning_count;
static live_ref facts[MOST_FACTS];
static size_t fact_count;

bool notes_have_all_warnings(void)
{
    return warning_count > MOST_WARNINGS;
}

void notes_keep_warning(const char *text)
{
    for (size_t i = 0; i < warning_count; i++)
        if (strcmp(((const struct live_warning *)store_at(warnings[i]))->text, text) == 0)
            return;
    if (notes_have_all_warnings())
        return;
    if (warning_count == MOST_WARNINGS)
        text = "there were more warnings, which are not kept";
    struct live_warning warning = {0};
    warnings[warning_count] = store_append(LIVE_WARNING, &warning, sizeof warning, text);
    warning_count += warnings[warning_count] != 0;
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
bool notes_keep_fact(const struct fact *fact)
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
