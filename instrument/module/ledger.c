#include "instrument/module/ledger.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A process has room for 4,096 facts, which the program may need too. */
enum { MOST_KEPT = 1000, MOST_IN_WARNING = 2, NAME_IN_WARNING = 200, WARNING_SIZE = 1024 };

#define KEY_START "left_alone:"

static struct entry {
    char *key; /* KEY_START, and then a pattern that chooses the function */
    const char *reason;
} entries[MOST_KEPT];
static size_t kept, kept_before, patched, left_alone, left_alone_before;

void ledger_add_patched(void)
{
    patched++;
}

static bool is_kept(const char *key)
{
    for (size_t i = 0; i < kept; i++)
        if (strcmp(entries[i].key, key) == 0)
            return true;
    return false;
}

/* A plugin may be opened many times. */
void ledger_add_left_alone(const char *name, const char *path, const char *reason)
{
    char *key;
    if (!name || kept == MOST_KEPT || asprintf(&key, KEY_START "%s@%s", name, basename(path)) < 0) {
        left_alone++;
    } else if (is_kept(key)) {
        free(key);
    } else {
        entries[kept++] = (struct entry){key, reason};
        left_alone++;
    }
}

static void warn(const struct instrumenter_host *host)
{
    char text[WARNING_SIZE];
    size_t count = left_alone - left_alone_before, named = 0;
    int length = snprintf(text, sizeof text, "%zu function%s not instrumented.", count,
                          count == 1 ? " is" : "s are");
    for (; named < MOST_IN_WARNING && kept_before + named < kept; named++) {
        const struct entry *entry = &entries[kept_before + named];
        const char *name = entry->key + strlen(KEY_START);
        int name_length = (int)(strrchr(name, '@') - name);
        length += snprintf(text + length, sizeof text - (size_t)length,
                           " %.*s%s is left alone, because %.200s.",
                           name_length < NAME_IN_WARNING ? name_length : NAME_IN_WARNING, name,
                           name_length > NAME_IN_WARNING ? "..." : "", entry->reason);
    }
    if (named < count)
        snprintf(text + length, sizeof text - (size_t)length,
                 " For the others, see h5-report --all");
    host->warn(text);
}

void ledger_report(const struct instrumenter_host *host)
{
    host->note_count("functions_instrumented", patched);
    host->note_count("functions_left_alone", left_alone);
    for (size_t i = kept_before; i < kept; i++)
        host->note(entries[i].key, entries[i].reason);
    if (left_alone > left_alone_before)
        warn(host);
    kept_before = kept;
    left_alone_before = left_alone;
}
