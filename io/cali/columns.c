/* Which attribute holds which metric. */
#include "io/cali/names.h"
#include "io/cali/reading.h"
#include "io/text/headings.h"

enum { MOST_NAMED = 6 };

struct choosing {
    struct reading *reading;
    struct cali_name *names; /* by attribute */
    bool *is_taken;          /* by quantity and statistic; then the same for time on a device */
    GString *left_out;
    unsigned left_out_count;
    bool has_own_times; /* of each rank, without those of children */
};

static const struct cali_attribute *attribute_at(const struct reading *reading, uint32_t index)
{
    return CALI_AT(&reading->file, attributes, cali_attribute, index);
}

static const char *note_of(const struct reading *reading, uint32_t attribute, enum cali_note note)
{
    uint32_t node = attribute_at(reading, attribute)->node;
    return CALI_AT(&reading->file, nodes, cali_node, node)->notes.of[note];
}

static size_t line_of(const struct reading *reading, uint32_t attribute)
{
    return CALI_AT(&reading->file, nodes, cali_node, attribute_at(reading, attribute)->node)->line;
}

/* Sets `*scale` to how many of the result one of the file's units is. */
static enum unit unit_named(const char *word, long double *scale)
{
    static const char *const times[] = {"nsec", "usec", "msec", "sec", NULL};
    static const long double scales[] = {1, 1e3L, 1e6L, 1e9L};
    uint32_t time = word_number(times, word);
    *scale = time == NONE ? 1 : scales[time];
    if (time != NONE)
        return UNIT_NANOSECONDS;
    return word && strcmp(word, "Byte") == 0 ? UNIT_BYTES : UNIT_COUNT;
}

/* Or 0. A variance is a square, and may be larger than any sum. */
static size_t first_bad_line(const struct cali_attribute *attribute, enum cali_statistic kind)
{
    return attribute->bad_line || kind == STATISTIC_VARIANCE ? attribute->bad_line
                                                             : attribute->vast_line;
}

static enum status set_column(struct reading *reading, uint32_t index, struct cali_column column)
{
    const struct cali_attribute *attribute = attribute_at(reading, index);
    size_t bad_line = first_bad_line(attribute, column.statistic);
    if (bad_line)
        return cali_refuse(&reading->file, bad_line,
                           "the value of %.64s is negative, too large or not finite",
                           attribute->name);
    if (column.statistic == STATISTIC_VARIANCE)
        column.scale *= column.scale;
    else if (column.statistic > STATISTIC_VARIANCE)
        column.scale = 1;
    reading->columns[index] = column;
    return STATUS_OK;
}

static enum status add_metric(struct reading *reading, struct metric model, uint32_t attribute,
                              uint32_t *index)
{
    struct profile *profile = reading->profile;
    if (profile->metric_count == MOST_METRICS && profile_find_metric(profile, model.name) == NONE)
        return cali_refuse(&reading->file, line_of(reading, attribute),
                           "the file has more than %d metrics", MOST_METRICS);
    *index = profile_add_metric(profile, model);
    return *index == NONE ? status_no_memory() : STATUS_OK;
}

/* A role or a rule that only a newer writer knows is left out, with its metric. */
static enum status add_stated_metric(struct reading *reading, uint32_t index, enum unit unit,
                                     uint32_t *metric)
{
    const char *name = note_of(reading, index, NOTE_METRIC);
    const char *role = note_of(reading, index, NOTE_ROLE);
    uint32_t rule = word_number(rule_words, note_of(reading, index, NOTE_RULE));
    uint64_t measured = CALI_MOST_RANKS;
    struct metric model = metric_of_role(role ? role_named(role) : ROLE_OTHER, name);
    if (rule == NONE)
        return STATUS_OK;
    bool is_shared = metric_roles[model.role].traits & ROLE_IS_SHARED;
    if (is_shared ? metric_is_built_in(name) : model.unit != unit || strcmp(model.name, name) != 0)
        return cali_refuse(&reading->file, line_of(reading, index),
                           "the metric '%.64s' does not have the name or unit of its role", name);
    model.unit = unit;
    model.rule = rule;
    model.optional =
        cali_whole_number(note_of(reading, index, NOTE_MEASURED), CALI_MOST_RANKS, &measured);
    if (add_metric(reading, model, index, metric))
        return STATUS_BAD_DATA;
    reading->profile->metrics[*metric].optional = model.optional;
    reading->profile->metrics[*metric].ranks = (uint32_t)measured;
    return STATUS_OK;
}

static enum status choose_stated(struct reading *reading, uint32_t index)
{
    const char *name = note_of(reading, index, NOTE_METRIC);
    uint32_t statistic = word_number(cali_statistic_words, note_of(reading, index, NOTE_STATISTIC));
    if (!name || statistic == NONE)
        return STATUS_OK;
    struct cali_column column = {.quantity = NONE, .statistic = statistic};
    enum unit unit = unit_named(note_of(reading, index, NOTE_UNIT), &column.scale);
    bool is_total = g_strcmp0(note_of(reading, index, NOTE_ROLE), CALI_ROLE_TOTAL) == 0;
    for (enum total total = 0; is_total && total < TOTAL_COUNT; total++) {
        if (strcmp(name, total_name(total)) == 0) {
            column.quantity = FIRST_TOTAL + total;
            reading->has_total[total] = true;
        }
    }
    if (!is_total && add_stated_metric(reading, index, unit, &column.quantity))
        return STATUS_BAD_DATA;
    return set_column(reading, index, column);
}

/* Whether its values add up over records, or are statistics of values that do. */
static bool adds_up(const struct choosing *choosing, uint32_t index)
{
    const struct reading *reading = choosing->reading;
    const struct cali_name *name = &choosing->names[index];
    const struct cali_attribute *attribute = attribute_at(reading, index);
    if (!attribute->value_count || attribute->properties & CALI_HIDDEN ||
        (name->statistic != STATISTIC_SUM && !reading->is_reduced))
        return false;
    return name->form == FORM_SUM || (name->form == FORM_RAW && name->subject != SUBJECT_OTHER);
}

static bool is_time(const struct choosing *choosing, uint32_t index, bool is_inclusive)
{
    const struct cali_name *name = &choosing->names[index];
    return name->subject == SUBJECT_TIME && name->is_inclusive == is_inclusive &&
           adds_up(choosing, index);
}

/* Null if there is none. */
static const struct cali_attribute *find_time(const struct choosing *choosing, bool is_inclusive,
                                              enum cali_statistic kind)
{
    for (uint32_t i = 0; i < choosing->reading->file.attributes->len; i++)
        if (is_time(choosing, i, is_inclusive) && choosing->names[i].statistic == kind)
            return attribute_at(choosing->reading, i);
    return NULL;
}

/* Where a file has one thing twice, as in two units, the first stands. */
static enum status take_column(struct choosing *choosing, uint32_t index, struct cali_column column)
{
    size_t quantity = column.is_on_device ? QUANTITIES : column.quantity;
    bool *is_taken = &choosing->is_taken[quantity * STATISTIC_COUNT + column.statistic];
    if (*is_taken)
        return STATUS_OK;
    *is_taken = true;
    if (column.statistic == STATISTIC_SUM || column.statistic == STATISTIC_MEAN)
        choosing->reading->profile->metrics[column.quantity].ranks = CALI_MOST_RANKS;
    return set_column(choosing->reading, index, column);
}

/* Caliper's own configurations scale times to seconds, and say so only in some files. */
static enum status take_time(struct choosing *choosing, uint32_t index, uint32_t metric)
{
    struct reading *reading = choosing->reading;
    const struct cali_name *name = &choosing->names[index];
    const char *unit = note_of(reading, index, NOTE_UNIT);
    struct cali_column column = {metric, name->statistic, 1, name->subject == SUBJECT_DEVICE_TIME};
    bool is_raw = !name->is_scaled && !g_str_has_prefix(name->base, "time.");
    if (unit && unit_named(unit, &column.scale) != UNIT_NANOSECONDS)
        return cali_refuse(&reading->file, line_of(reading, index),
                           "the unit of %.64s is '%.64s', not sec, msec, usec or nsec",
                           attribute_at(reading, index)->name, unit);
    if (unit || is_raw || (!name->is_scaled && g_str_has_suffix(name->base, ".ns")))
        return take_column(choosing, index, column);
    column.scale = 1e9L;
    enum status status = take_column(choosing, index, column);
    if (status || name->statistic != STATISTIC_SUM || reading->columns[index].quantity == NONE)
        return status;
    return profile_warn(reading->profile,
                        "the file states no unit for %.64s. It was read as seconds",
                        attribute_at(reading, index)->name);
}

/* A profile holds whole numbers, so it has no place for a rate or a share. */
static bool is_usable(const struct choosing *choosing, uint32_t index, enum unit unit)
{
    const struct cali_attribute *attribute = attribute_at(choosing->reading, index);
    const struct cali_name *name = &choosing->names[index];
    bool may_have_fractions = unit == UNIT_NANOSECONDS || name->statistic >= STATISTIC_MEAN;
    return !first_bad_line(attribute, name->statistic) &&
           (may_have_fractions || !attribute->has_fractions) &&
           (adds_up(choosing, index) ||
            (name->form == FORM_PEAK && !choosing->reading->is_reduced));
}

static void leave_out(struct choosing *choosing, const char *name)
{
    if (choosing->left_out_count++ < MOST_NAMED)
        g_string_append_printf(choosing->left_out, "%s%.64s", choosing->left_out->len ? ", " : "",
                               name);
}

/* The sums come first, since only a metric that has one can use its other statistics. */
static enum status take_other(struct choosing *choosing, uint32_t index, bool with_sums)
{
    struct reading *reading = choosing->reading;
    const struct cali_attribute *attribute = attribute_at(reading, index);
    const struct cali_name *name = &choosing->names[index];
    if (name->subject != SUBJECT_OTHER || !attribute->value_count ||
        attribute->properties & CALI_HIDDEN || (name->statistic == STATISTIC_SUM) != with_sums)
        return STATUS_OK;
    struct cali_column column = {.statistic = name->statistic};
    const char *alias = reading->is_reduced ? NULL : note_of(reading, index, NOTE_ALIAS);
    const char *word = alias ? alias : name->base;
    bool is_ours = role_named(word) != ROLE_OTHER;
    g_autofree char *label = g_strconcat(is_ours ? "cali." : "", word,
                                         name->is_inclusive && !alias ? " (inc)" : "", NULL);
    struct metric model = metric_of_role(ROLE_OTHER, label);
    model.unit = unit_named(note_of(reading, index, NOTE_UNIT), &column.scale);
    model.rule = name->is_inclusive ? RULE_WITH_CHILDREN : RULE_OWN;
    model.rule = name->form == FORM_PEAK ? RULE_PEAK : model.rule;
    if (!is_usable(choosing, index, model.unit) ||
        (!with_sums && profile_find_metric(reading->profile, label) == NONE)) {
        leave_out(choosing, attribute->name);
        return STATUS_OK;
    }
    enum status status = add_metric(reading, model, index, &column.quantity);
    return status ? status : take_column(choosing, index, column);
}

static bool is_better_derived(const struct choosing *choosing, uint32_t index)
{
    return choosing->names[index].may_repeat && choosing->has_own_times;
}

static enum status take_known(struct choosing *choosing, uint32_t index)
{
    const struct cali_name *name = &choosing->names[index];
    if (!adds_up(choosing, index) || is_better_derived(choosing, index))
        return STATUS_OK;
    if (name->subject == SUBJECT_TIME)
        return take_time(choosing, index, name->is_inclusive ? METRIC_TIME : METRIC_SELF_TIME);
    if (name->subject == SUBJECT_DEVICE_TIME && !name->is_inclusive)
        return take_time(choosing, index, METRIC_TIME);
    if (name->subject == SUBJECT_CALLS && !name->is_inclusive)
        return take_column(choosing, index,
                           (struct cali_column){METRIC_CALLS, name->statistic, 1, false});
    return STATUS_OK;
}

/* Statistics over one rank are that rank's values. A program without MPI states no size. */
static bool is_of_one_rank(const struct reading *reading, const struct cali_attribute *sum,
                           const struct cali_attribute *mean)
{
    if (reading->stated_size)
        return sum && reading->stated_size == 1;
    return sum && mean && sum->total == mean->total;
}

static enum status choose_time(struct choosing *choosing)
{
    struct reading *reading = choosing->reading;
    bool has_statistics = false;
    for (enum cali_statistic kind = STATISTIC_MIN; kind <= STATISTIC_MEAN; kind++)
        has_statistics |= find_time(choosing, false, kind) || find_time(choosing, true, kind);
    for (int is_inclusive = 1; is_inclusive >= 0; is_inclusive--) {
        const struct cali_attribute *sum = find_time(choosing, is_inclusive, STATISTIC_SUM);
        const struct cali_attribute *mean = find_time(choosing, is_inclusive, STATISTIC_MEAN);
        if (sum || mean) {
            reading->is_reduced = has_statistics && !is_of_one_rank(reading, sum, mean);
            return STATUS_OK;
        }
    }
    return status_fail(STATUS_BAD_DATA,
                       "%s holds no times: no record has a sum or mean of time.duration. Caliper's "
                       "configurations spot and runtime-profile write them",
                       reading->file.path);
}

/* The analyzer does not see that g_autofree frees. NOLINTBEGIN(clang-analyzer-unix.Malloc) */
static enum status choose_by_names(struct reading *reading)
{
    uint32_t count = reading->file.attributes->len;
    g_autofree struct cali_name *names = g_new(struct cali_name, count);
    g_autofree bool *is_taken = g_new0(bool, (QUANTITIES + 1UL) * STATISTIC_COUNT);
    g_autoptr(GString) left_out = g_string_new(NULL);
    struct choosing choosing = {reading, names, is_taken, left_out, 0, false};
    for (uint32_t i = 0; i < count; i++)
        names[i] = cali_name_read(attribute_at(reading, i)->name);
    enum status status = choose_time(&choosing);
    choosing.has_own_times = !reading->is_reduced && find_time(&choosing, false, STATISTIC_SUM);
    for (uint32_t i = 0; !status && i < count; i++)
        status = take_known(&choosing, i);
    for (uint32_t i = 0; !status && i < 2 * count; i++)
        status = take_other(&choosing, i % count, i < count);
    for (uint32_t metric = METRIC_TIME; metric <= METRIC_SELF_TIME; metric++)
        reading->profile->metrics[metric].ranks = CALI_MOST_RANKS;
    if (status || !left_out->len)
        return status;
    return profile_warn(reading->profile,
                        "values that do not add up, or are not whole, were left out: %s%s",
                        left_out->str, choosing.left_out_count > MOST_NAMED ? ", and more" : "");
}
/* NOLINTEND(clang-analyzer-unix.Malloc) */

/* Until the ranks are known, a metric's `ranks` is a bound, and 0 if the file lacks the metric. */
enum status cali_choose_columns(struct reading *reading)
{
    struct profile *profile = reading->profile;
    uint32_t count = reading->file.attributes->len;
    reading->columns = g_new(struct cali_column, count);
    for (uint32_t i = 0; i < count; i++) {
        reading->columns[i] = (struct cali_column){.quantity = NONE};
        reading->is_own |=
            note_of(reading, i, NOTE_METRIC) && attribute_at(reading, i)->value_count;
    }
    reading->is_reduced = !reading->has_ranks;
    enum status status = reading->is_own ? STATUS_OK : choose_by_names(reading);
    for (uint32_t i = 0; !status && reading->is_own && i < count; i++)
        status = choose_stated(reading, i);
    if (!status && !profile->metrics[METRIC_TIME].ranks)
        return status_fail(STATUS_BAD_DATA, "%s holds no times: none of its metrics is time",
                           reading->file.path);
    for (uint32_t i = 0; i < profile->metric_count; i++)
        profile->metrics[i].optional |= !profile->metrics[i].ranks;
    return status;
}
