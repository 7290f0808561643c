#include "io/cali/names.h"

#include "core/compiler.h"

#include <glib.h>
#include <string.h>

static const struct {
    const char *base;
    enum cali_subject subject;
    bool is_inclusive;
} bases[] = {
    {"time.duration", SUBJECT_TIME, false},
    {"time.duration.ns", SUBJECT_TIME, false},
    {"cupti.host.duration", SUBJECT_TIME, false},
    {"rocm.host.duration", SUBJECT_TIME, false},
    {"time.inclusive.duration", SUBJECT_TIME, true},
    {"time.inclusive.duration.ns", SUBJECT_TIME, true},
    {"cupti.activity.duration", SUBJECT_DEVICE_TIME, false},
    {"rocm.activity.duration", SUBJECT_DEVICE_TIME, false},
    {"t.gpu.c", SUBJECT_DEVICE_TIME, false},
    {"t.gpu.r", SUBJECT_DEVICE_TIME, false},
    {"region.count", SUBJECT_CALLS, false},
    {"rc.count", SUBJECT_CALLS, false},
    {"count", SUBJECT_BOOKKEEPING, false}, /* of snapshots: a child's visit makes one too */
    {"aggregate.slot", SUBJECT_BOOKKEEPING, false},
    {"o_a_v.slot", SUBJECT_BOOKKEEPING, false},
};

/* Moves past `word` and its '#', if they come next. */
static bool take(const char **name, const char *word)
{
    size_t length = strlen(word);
    bool has_it = strncmp(*name, word, length) == 0 && (*name)[length] == '#';
    *name += has_it ? length + 1 : 0;
    return has_it;
}

static bool take_sums(const char **name, struct cali_name *read)
{
    for (const char *start = *name;;) {
        if (take(name, "inclusive"))
            read->is_inclusive = true;
        else if (take(name, "iscale"))
            read->is_inclusive = read->is_scaled = true;
        else if (take(name, "scale"))
            read->is_scaled = true;
        else if (!take(name, "sum"))
            return *name != start;
    }
}

/* "min#time.duration" is the shortest snapshot, and "min#sum#time.duration" the least rank. */
static bool read_sum(const char *name, struct cali_name *read)
{
    bool is_sum = take_sums(&name, read);
    for (enum cali_statistic kind = STATISTIC_MIN; kind <= STATISTIC_VARIANCE; kind++) {
        if (take(&name, cali_statistic_words[kind])) {
            read->statistic = kind;
            is_sum = take_sums(&name, read);
            break;
        }
    }
    return is_sum && name == read->base;
}

static bool is_peak(const char *name, const char *base)
{
    bool has_max = false;
    while (take(&name, "any") || (take(&name, "max") && (has_max = true)))
        continue;
    return has_max && name == base;
}

struct cali_name cali_name_read(const char *name)
{
    const char *mark = strrchr(name, '#');
    struct cali_name read = {.base = mark ? mark + 1 : name};
    if (!mark)
        read.form = FORM_RAW;
    else if (read_sum(name, &read))
        read.form = FORM_SUM;
    else
        read = (struct cali_name){.base = read.base,
                                  .form = is_peak(name, read.base) ? FORM_PEAK : FORM_NONE};
    for (size_t i = 0; i < COUNT_OF(bases); i++) {
        if (strcmp(read.base, bases[i].base) == 0) {
            read.subject = bases[i].subject;
            read.is_inclusive |= bases[i].is_inclusive;
            read.may_repeat = bases[i].is_inclusive;
        }
    }
    return read;
}
