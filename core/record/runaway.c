#include "core/record/runaway.h"

#include "core/live/store.h"
#include "core/phrase.h"
#include "core/record/recorder.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { FIRST_ALARM = 100000, SUSPECTS = 8, SPEAKING_RANKS = 4, LINE_SIZE = 512 };

static void (*speak)(const char *line);

/* The latest named child of one parent, and a lower bound on how many it gained. */
struct suspect {
    const struct live_node *latest;
    uint32_t count;
};

void runaway_speak_through(void (*say)(const char *line))
{
    speak = say;
}

static const char *name_of(const struct live_node *node)
{
    return store_at(node->name);
}

/* The frequent items of Misra and Gries. */
static void count_child(struct suspect suspects[SUSPECTS], const struct live_node *node)
{
    struct suspect *place = NULL;
    for (struct suspect *suspect = suspects; suspect < suspects + SUSPECTS; suspect++) {
        if (suspect->count && suspect->latest->parent == node->parent &&
            suspect->latest->kind == node->kind) {
            *suspect = (struct suspect){node, suspect->count + 1};
            return;
        }
        place = suspect->count ? place : suspect;
    }
    if (place)
        *place = (struct suspect){node, 1};
    for (int i = 0; !place && i < SUSPECTS; i++)
        suspects[i].count--;
}

/* What lies inside a new step is new too, but hangs from a new parent. The steps themselves hang
 * from one that was there at `first`. Null if no such parent has gained several names. */
static const struct live_node *find_culprit(live_ref first, live_ref last)
{
    struct suspect suspects[SUSPECTS] = {0}, worst = {NULL, 1};
    const struct live_node *node;
    for (live_ref ref = first; ref <= last; ref += node->record.size) {
        node = store_at(ref);
        if (node->record.type == LIVE_NODE && node->parent < first && !node->site && *name_of(node))
            count_child(suspects, node);
    }
    for (int i = 0; i < SUSPECTS; i++)
        worst = suspects[i].count > worst.count ? suspects[i] : worst;
    return worst.latest;
}

/* With # for each number, the text is the same on all ranks. */
static const char *pattern_of(const char *name, char shown[PHRASE_SHOWN_SIZE])
{
    char pattern[PHRASE_SHOWN_SIZE];
    size_t length = 0;
    while (*name && length < sizeof pattern) {
        size_t digits = strspn(name, "0123456789");
        pattern[length++] = (char)(digits ? '#' : *name);
        name += digits ? digits : 1;
    }
    return phrase_show((struct phrase){pattern, length}, shown);
}

static void describe(const struct live_node *culprit, char cause[LINE_SIZE])
{
    if (!culprit) {
        snprintf(cause, LINE_SIZE,
                 "the call tree keeps growing, and each path takes memory, up to max_nodes. "
                 "Look for recursion, or for many callers or instrumented functions");
        return;
    }
    char name[PHRASE_SHOWN_SIZE], outer[PHRASE_SHOWN_SIZE];
    pattern_of(culprit->parent ? name_of(store_at(culprit->parent)) : "", outer);
    snprintf(
        cause, LINE_SIZE,
        "%s names such as '%s'%s%s%s are running away: each adds paths, which take memory, "
        "up to max_nodes. Leave the number out of the name; a loop's iterations time each step",
        node_kind_name(culprit->kind), pattern_of(name_of(culprit), name), *outer ? " in '" : "",
        outer, *outer ? "'" : "");
}

/* Ranks cannot agree on a speaker, and a large job must not print a line for each. */
static bool may_speak(int32_t rank)
{
    return rank < SPEAKING_RANKS || !(rank & (rank - 1));
}

static NEVER_INLINE void raise_alarm(uint64_t count, live_ref first, live_ref last)
{
    /* Not on the stack, which may be small. Alarms are too far apart to meet. */
    static char cause[LINE_SIZE], line[2 * LINE_SIZE];
    describe(find_culprit(first, last), cause);
    recorder_warn("%s", cause);
    snprintf(line, sizeof line,
             "pmpiprof: rank %" PRId32 " has %" PRIu64 " paths (%" PRIu32
             " MiB of live data, plus lookup tables): %s\n",
             store_header->rank, count, last >> 20, cause);
    if (speak && may_speak(store_header->rank))
        speak(line);
}

void runaway_watch(uint64_t count, live_ref node)
{
    static _Atomic uint64_t alarm = FIRST_ALARM;
    static _Atomic live_ref half_way;
    if (count == alarm / 2)
        half_way = node;
    if (count != alarm || !half_way)
        return;
    alarm = 10 * count;
    int saved_errno = errno;
    raise_alarm(count, half_way, node);
    errno = saved_errno;
}
