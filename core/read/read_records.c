/* Checks each record of a live file, indexes it, and copies what is not part of the tree. */
#include "core/read/reading.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Each reader returns the record's index; or one of these. */
#define SHORT_OF_MEMORY NONE
#define DAMAGED (NONE - 1)
#define LEFT_OUT (NONE - 2)

static uint32_t outcome(enum status status)
{
    return status == STATUS_OK ? 0 : SHORT_OF_MEMORY;
}

static uint32_t read_module(struct reading *reading, const struct live_module *module)
{
    if (!record_text(&module->record, module->path) ||
        !memchr(module->build_id, 0, sizeof module->build_id) || module->kind >= MODULE_KIND_COUNT)
        return DAMAGED;
    uint32_t index = profile_add_module(reading->profile, module->path, module->build_id);
    if (index != NONE)
        reading->profile->modules[index].kind = module->kind;
    return index;
}

static uint32_t read_site(struct reading *reading, const struct live_site *site)
{
    struct site identity = {.module = reading_index(reading, site->module, LIVE_MODULE),
                            .caller = reading_index(reading, site->caller, LIVE_SITE),
                            .offset = site->offset};
    if (identity.module == NONE || reading->profile->modules[identity.module].kind != MODULE_SCRIPT)
        return profile_add_site(reading->profile, &identity);
    identity.function = record_text(&site->record, site->function);
    identity.file = reading->profile->modules[identity.module].path;
    identity.line = site->line;
    return identity.function ? profile_add_resolved_site(reading->profile, &identity) : DAMAGED;
}

static uint32_t add_branch(struct reading *reading, const struct live_record *record,
                           uint32_t parent)
{
    reading->branches[reading->branch_count] = (struct branch){
        .record = record, .parent = parent, .node = NONE, .whole = NONE, .path = NONE};
    return reading->branch_count++;
}

static uint32_t read_node(struct reading *reading, const struct live_node *node)
{
    const struct live_node *parent = reading_record(reading, node->parent, LIVE_NODE);
    uint32_t depth = (parent ? parent->depth : 0) + live_node_is_level(node);
    if ((node->parent && !parent) || node->depth != depth || depth > DEPTH_LIMIT ||
        node->kind >= NODE_KIND_COUNT ||
        !(parent ? kind_may_hang_from(node->kind, parent->kind)
                 : !kind_is(node->kind, KIND_PART)) ||
        node->record.size < live_node_least_size(node->kind) || node->name >= reading->size ||
        !record_text(&node->record, reading->bytes + node->name))
        return DAMAGED;
    uint32_t above = reading_index(reading, node->parent, LIVE_NODE);
    if (!kind_is(node->kind, KIND_PART))
        return add_branch(reading, &node->record, above);
    if (node->record.type != LIVE_NODE || reading->branches[above].record->type != LIVE_NODE)
        return DAMAGED;
    uint32_t branch = add_branch(reading, &node->record, reading->branches[above].parent);
    reading->branches[branch].whole = above;
    reading->has_paths = true;
    return branch;
}

static uint32_t read_frame(struct reading *reading, const struct live_frame *frame)
{
    const struct live_node *node = reading_record(reading, frame->parent, LIVE_NODE);
    const struct live_frame *outer = reading_record(reading, frame->parent, LIVE_FRAME);
    uint32_t parent = reading_index(reading, frame->parent, node ? LIVE_NODE : LIVE_FRAME);
    bool fits = node ? node_kind_in_tree(node->kind) : outer && node_kind_in_tree(outer->kind);
    uint32_t frames = outer ? reading->branches[parent].frames + 1 : 1;
    if (!record_text(&frame->record, frame->name) || (frame->parent && !fits) ||
        frames > DEPTH_LIMIT || frame->kind >= NODE_KIND_COUNT ||
        !kind_is(frame->kind, KIND_SAMPLED) || (frame->parent && !node_kind_in_tree(frame->kind)))
        return DAMAGED;
    uint32_t branch = add_branch(reading, &frame->record, parent);
    reading->branches[branch].frames = frames;
    reading->branches[branch].wanted = frame->samples > 0;
    return branch;
}

static uint32_t read_communicator(struct reading *reading, const struct live_communicator *tally)
{
    return record_text(&tally->record, tally->name) ? add_branch(reading, &tally->record, NONE)
                                                    : DAMAGED;
}

static uint32_t read_peer(struct reading *reading, const struct live_peer *peer)
{
    struct rank *rank = reading->rank;
    if (peer->rank < PEER_OUTSIDE || peer->rank >= reading->header.job_size)
        return DAMAGED;
    if (peer->count)
        rank->messages[rank->message_count++] =
            (struct message){peer->rank, peer->count, peer->bytes};
    return 0;
}

/* One that failed is left out with its values, and so has none on this rank. */
static uint32_t read_metric(struct reading *reading, const struct live_metric *metric)
{
    struct profile *profile = reading->profile;
    if (!record_text(&metric->record, metric->name) || metric->unit > UNIT_BYTES ||
        metric->rule >= RULE_COUNT || profile->metric_count >= BUILT_IN_METRICS + METRIC_LIMIT ||
        profile_find_metric(profile, metric->name) != NONE)
        return DAMAGED;
    struct metric model = {.name = metric->name,
                           .unit = metric->unit,
                           .rule = metric->rule,
                           .role = metric->role < ROLE_COUNT ? metric->role : ROLE_OTHER,
                           .optional = metric->optional};
    return metric->failed ? LEFT_OUT : profile_add_metric(profile, model);
}

static uint32_t read_value(struct reading *reading, const struct live_value *value)
{
    uint32_t branch = reading_index(reading, value->node, LIVE_NODE);
    if (branch == NONE)
        return DAMAGED;
    if (!value->value || !reading_record(reading, value->metric, LIVE_METRIC))
        return LEFT_OUT;
    reading->branches[branch].wanted = reading->branches[branch].has_own_calls = true;
    reading->values[reading->value_count] =
        (struct branch_value){value->value, branch, value->metric};
    return reading->value_count++;
}

static uint32_t read_fact(struct reading *reading, const struct live_fact *record)
{
    const char *key = record_text(&record->record, record->key);
    const char *text = key ? record_text(&record->record, key + strlen(key) + 1) : NULL;
    if (!text || record->scope > FACT_PROGRAM || record->type > FACT_REAL)
        return DAMAGED;
    if (record->scope == FACT_RUN && strcmp(key, LIVE_EXECUTABLE_KEY) == 0) {
        snprintf(reading->rank->executable, EXECUTABLE_SIZE, "%s", text);
        return 0;
    }
    struct fact fact = {.scope = record->scope,
                        .key = key,
                        .type = record->type,
                        .text = text,
                        .number.natural = record->number,
                        .rank = reading->header.rank};
    return outcome(profile_set_fact(reading->profile, &fact));
}

static uint32_t read_warning(struct reading *reading, const struct live_warning *warning)
{
    const char *text = record_text(&warning->record, warning->text);
    return text ? outcome(reading_warn(reading, text)) : DAMAGED;
}

static uint32_t read_record(struct reading *reading, const void *record)
{
    switch (((const struct live_record *)record)->type) {
    case LIVE_THREAD:
        reading->thread_count++;
        return 0;
    case LIVE_PATH_LIMIT:
        reading->paths_ran_out = true;
        return 0;
    case LIVE_DEVICE:
        reading->device_count++;
        return 0;
    case LIVE_STREAM:
        reading->stream_count++;
        return 0;
    case LIVE_DEVICE_LOSS:
        reading->device_loss = record;
        return 0;
    case LIVE_CHUNK:
    case LIVE_EXCERPT:
    case LIVE_EXCERPT_BLOCK:
    case LIVE_WRITER:
    case LIVE_PLAN:
    case LIVE_HISTORY:
    case LIVE_RESOURCES:
    case LIVE_CPU_SET:
    case LIVE_PLACEMENT:
        return 0;
    case LIVE_NODE:
    case LIVE_ANCHOR:
        return read_node(reading, record);
    case LIVE_MODULE:
        return read_module(reading, record);
    case LIVE_SITE:
        return read_site(reading, record);
    case LIVE_PEER:
        return read_peer(reading, record);
    case LIVE_COMMUNICATOR:
        return read_communicator(reading, record);
    case LIVE_FACT:
        return read_fact(reading, record);
    case LIVE_WARNING:
        return read_warning(reading, record);
    case LIVE_FRAME:
        return read_frame(reading, record);
    case LIVE_METRIC:
        return read_metric(reading, record);
    case LIVE_VALUE:
        return read_value(reading, record);
    default:
        return DAMAGED;
    }
}

static int compare_peers(const void *left, const void *right)
{
    const struct message *a = left, *b = right;
    return COMPARE(a->to, b->to);
}

/* Each thread has its own record for a peer. */
static void join_messages(struct rank *rank)
{
    qsort(rank->messages, rank->message_count, sizeof *rank->messages, compare_peers);
    uint32_t count = 0;
    for (uint32_t i = 0; i < rank->message_count; i++) {
        struct message message = rank->messages[i];
        if (count > 0 && rank->messages[count - 1].to == message.to) {
            rank->messages[count - 1].count += message.count;
            rank->messages[count - 1].bytes += message.bytes;
        } else {
            rank->messages[count++] = message;
        }
    }
    rank->message_count = count;
}

static bool make_room(struct reading *reading)
{
    size_t peers = 0, others = 0, end = live_aligned(sizeof(struct live_header));
    for (const struct live_record *record = NULL; (record = reading_next(reading, record));) {
        ++*(record->type == LIVE_PEER ? &peers : &others);
        end += record->size;
    }
    reading->damaged = end != reading->header.used;
    reading->branches = malloc((others + 1) * sizeof *reading->branches);
    reading->rank->messages = malloc((peers + 1) * sizeof *reading->rank->messages);
    reading->values = malloc((others + 1) * sizeof *reading->values);
    return reading->branches && reading->values && reading->rank->messages;
}

enum status read_records(struct reading *reading)
{
    if (!make_room(reading))
        return status_no_memory();
    for (const struct live_record *record = NULL; (record = reading_next(reading, record));) {
        uint32_t index = read_record(reading, record);
        if (index == SHORT_OF_MEMORY)
            return status_no_memory();
        if (index == DAMAGED)
            reading->damaged = true;
        else if (index != LEFT_OUT)
            reading->indexes[reading_ref(reading, record) / LIVE_ALIGNMENT] = index + 1;
    }
    join_messages(reading->rank);
    return STATUS_OK;
}
