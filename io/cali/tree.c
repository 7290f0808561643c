/* The paths of the records, as the nodes of a profile. */
#include "core/hash.h"
#include "core/profile/first_release.h"
#include "io/cali/reading.h"
#include "io/text/headings.h"

#define UNNAMED_DEVICE_WORK "device work"

enum { UNITS_PER_NODE = 8 };

struct builder {
    struct reading *reading;
    GHashTable *known; /* from a parent and a step to their node, plus one */
    GArray *pending;   /* of uint32_t: steps, the innermost first */
    size_t line;
};

static const struct cali_node *step_at(const struct builder *builder, uint32_t step)
{
    return CALI_AT(&builder->reading->file, nodes, cali_node, step);
}

static enum node_kind kind_of_attribute(const char *name)
{
    static const char *const runtimes[] = {"cupti.runtimeAPI", "cupti.driverAPI", "rocm.api", NULL};
    if (strcmp(name, CALI_MPI_FUNCTION) == 0)
        return NODE_MPI;
    return g_strv_contains(runtimes, name) ? NODE_CALL : NODE_REGION;
}

static enum node_kind kind_named(const char *word, bool in_tree)
{
    enum node_kind kind = kind_of_word(word, in_tree);
    return kind_is(kind, KIND_PART) ? NODE_OTHER_FLAT : kind;
}

static uint64_t number_or_zero(const char *text, uint64_t most)
{
    uint64_t number = 0;
    cali_whole_number(text, most, &number);
    return number;
}

static enum status add_site(struct profile *profile, const char *const notes[], uint32_t *index)
{
    struct site site = {.module = NONE,
                        .caller = NONE,
                        .offset = number_or_zero(notes[NOTE_OFFSET], UINT64_MAX),
                        .function = notes[NOTE_FUNCTION] ? notes[NOTE_FUNCTION] : "",
                        .file = notes[NOTE_FILE] ? notes[NOTE_FILE] : "",
                        .line = (uint32_t)number_or_zero(notes[NOTE_LINE], UINT32_MAX)};
    if (notes[NOTE_MODULE] &&
        (site.module = profile_add_module(profile, notes[NOTE_MODULE], "")) == NONE)
        return status_no_memory();
    *index = profile_add_resolved_site(profile, &site);
    if (*index == NONE)
        return status_no_memory();
    profile->sites[*index].is_own = notes[NOTE_OWN_CODE];
    return STATUS_OK;
}

/* Text is copied and hashed for each node, and one line may name many nodes. */
static enum status add_node(struct builder *builder, const struct node *node, uint32_t *index)
{
    struct profile *profile = builder->reading->profile;
    if (!profile_allows_parent(profile, node))
        return cali_refuse(&builder->reading->file, builder->line,
                           "'%.64s', of kind %s, cannot lie in '%.64s'", node->name,
                           node_kind_name(node->kind), profile->nodes[node->parent].name);
    if (reading_spend(builder->reading, UNITS_PER_NODE + strlen(node->name) / 16, builder->line))
        return STATUS_BAD_DATA;
    *index = profile_add_node(profile, node);
    return *index == NONE ? status_no_memory() : STATUS_OK;
}

static enum status add_step(struct builder *builder, const struct cali_node *step, uint32_t *index)
{
    const struct reading *reading = builder->reading;
    const char *const *notes = step->notes.of;
    const char *attribute =
        CALI_AT(&reading->file, attributes, cali_attribute, step->attribute)->name;
    struct node node = {
        .name = step->data, .parent = *index, .site = NONE, .kind = kind_of_attribute(attribute)};
    if (notes[NOTE_KIND]) {
        node.kind = kind_named(notes[NOTE_KIND], !notes[NOTE_ROW]);
        node.name = notes[NOTE_NAME] ? notes[NOTE_NAME] : step->data;
        node.number = number_or_zero(notes[NOTE_NUMBER], UINT64_MAX);
        node.classes = (uint16_t)number_or_zero(notes[NOTE_CLASSES], UINT16_MAX);
    }
    if (notes[NOTE_OFFSET] && add_site(reading->profile, notes, &node.site))
        return STATUS_NO_MEMORY;
    return add_node(builder, &node, index);
}

static void *key_of(uint32_t base, uint32_t step)
{
    return GSIZE_TO_POINTER((uint64_t)base << 32 | step);
}

/* Leads `*node` on along the steps that end in `step`. Each is looked at once for each start. */
static enum status follow(struct builder *builder, uint32_t step, uint32_t *node)
{
    uint32_t base = *node, found = 0;
    g_array_set_size(builder->pending, 0);
    while (step != NONE &&
           !(found = GPOINTER_TO_UINT(g_hash_table_lookup(builder->known, key_of(base, step))))) {
        g_array_append_val(builder->pending, step);
        uint32_t parent = step_at(builder, step)->parent;
        step = parent == NONE ? NONE : step_at(builder, parent)->step;
    }
    *node = found ? found - 1 : base;
    for (unsigned i = builder->pending->len; i-- > 0;) {
        step = g_array_index(builder->pending, uint32_t, i);
        enum status status = add_step(builder, step_at(builder, step), node);
        if (status)
            return status;
        g_hash_table_insert(builder->known, key_of(base, step), GUINT_TO_POINTER(*node + 1));
    }
    return STATUS_OK;
}

static bool has_device_time(const struct reading *reading, const struct cali_record *record)
{
    for (uint32_t i = 0; i < record->value_count; i++) {
        const struct cali_value *value =
            CALI_AT(&reading->file, values, cali_value, record->first_value + i);
        if (reading->columns[value->attribute].is_on_device && value->number > 0)
            return true;
    }
    return false;
}

/* A record refers to its thread's regions first, and then to those of the process around them. */
static enum status place_record(struct builder *builder, uint32_t index)
{
    struct reading *reading = builder->reading;
    struct cali_record *record = CALI_AT(&reading->file, records, cali_record, index);
    enum status status = STATUS_OK;
    builder->line = record->line;
    record->node = reading->device_nodes[index] = NONE;
    for (uint32_t i = record->step_count; !status && i-- > 0;)
        status =
            follow(builder, g_array_index(reading->file.steps, uint32_t, record->first_step + i),
                   &record->node);
    if (status || !has_device_time(reading, record))
        return status;
    struct node work = {.name = record->device_work ? record->device_work : UNNAMED_DEVICE_WORK,
                        .parent = record->node,
                        .site = NONE,
                        .kind = NODE_DEVICE};
    return add_node(builder, &work, &reading->device_nodes[index]);
}

/* Caliper names only the function, as our first release did. Its run does not start at MPI_Init. */
static void classify_calls(struct profile *profile)
{
    uint32_t metric_count = profile->metric_count;
    profile->metric_count = BUILT_IN_METRICS; /* the others keep their roles */
    profile_supply_meaning(profile);
    profile->metric_count = metric_count;
    for (uint32_t i = 0; i < profile->node_count; i++)
        profile->nodes[i].classes &= (uint16_t)~CALL_STARTS;
}

static unsigned hash_key(const void *key)
{
    return (unsigned)hash_bytes(&key, sizeof key);
}

enum status cali_build_tree(struct reading *reading)
{
    struct profile *profile = reading->profile;
    g_autoptr(GHashTable) known = g_hash_table_new(hash_key, NULL);
    g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    struct builder builder = {reading, known, pending, 0};
    reading->device_nodes = g_new(uint32_t, reading->file.records->len);
    for (uint32_t i = 0; i < reading->file.records->len; i++) {
        enum status status = place_record(&builder, i);
        if (status)
            return status;
    }
    if (!reading->file.steps->len && !reading->is_own)
        return status_fail(STATUS_BAD_DATA,
                           "%s holds no regions: no record has an attribute that is nested",
                           reading->file.path);
    if (!reading->is_own)
        classify_calls(profile);
    reading->is_in_mpi = g_new(bool, profile->node_count);
    for (uint32_t i = 0; i < profile->node_count; i++) {
        const struct node *node = &profile->nodes[i];
        reading->is_in_mpi[i] =
            node->kind == NODE_MPI || (node->parent != NONE && reading->is_in_mpi[node->parent]);
    }
    return STATUS_OK;
}
