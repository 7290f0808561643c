/* Writes a profile as bytes. parts.c reads them, function for function. */
#include "core/profile/encoding.h"

/* Most spreads are all zero or of one rank, and then one number says it all. */
static void put_spread(struct bytes *bytes, const struct spread *spread, uint32_t ranks)
{
    put_number(bytes, spread->max);
    if (!spread->max || ranks == 1)
        return;
    put_number(bytes, spread->min);
    put_wide(bytes, spread->sum);
    put_number(bytes, (uint32_t)spread->min_rank);
    put_number(bytes, (uint32_t)spread->max_rank);
    put_real(bytes, spread->squares);
}

static void put_totals(struct bytes *bytes, const struct profile *profile)
{
    put_number(bytes, (uint64_t)(TOTAL_COUNT - FIRST_RELEASE_TOTALS) << 32 | profile->job_size);
    put_number(bytes, profile->rank_count);
    put_number(bytes, profile->finished_count);
    put_number(bytes, (uint32_t)profile->first_rank);
    for (size_t i = 0; i < TOTAL_COUNT; i++)
        put_spread(bytes, &profile->totals[i], profile->rank_count);
}

static void put_module(struct bytes *bytes, const struct module *module)
{
    put_text(bytes, module->path);
    put_text(bytes, module->build_id);
    put_signed(bytes, (int64_t)module->kind << 32 | (uint32_t)module->rank);
}

static void put_site(struct bytes *bytes, const struct site *site)
{
    put_index(bytes, site->module);
    put_index(bytes, site->caller);
    put_number(bytes, site->offset);
    put_text(bytes, site->function);
    put_text(bytes, site->file);
    put_number(bytes, site->line);
}

static void put_visits(struct bytes *bytes, const struct visits *visits)
{
    put_number(bytes, visits->count);
    if (!visits->count)
        return;
    put_wide(bytes, visits->sum);
    put_number(bytes, visits->min);
    put_number(bytes, visits->max);
    put_real(bytes, visits->squares);
}

static void put_node(struct bytes *bytes, const struct node *node, struct visits visits)
{
    put_index(bytes, node->parent);
    put_index(bytes, node->site);
    put_number(bytes, node->kind);
    put_number(bytes, node->number);
    put_text(bytes, node->name);
    put_number(bytes, node->ranks_present);
    put_visits(bytes, &visits);
    put_number(bytes, (uint64_t)node->classes << 1 | (node->sizes != NULL));
    for (size_t i = 0; node->sizes && i < SIZE_CLASSES; i++)
        put_number(bytes, node->sizes[i]);
}

static void put_metric(struct bytes *bytes, const struct metric *metric)
{
    put_text(bytes, metric->name);
    put_number(bytes, metric->unit);
    put_number(bytes, (metric->role * RULE_COUNT + metric->rule) << 1 | metric->optional);
    put_number(bytes, metric->ranks);
    put_number(bytes, (uint32_t)metric->first_rank);
    put_number(bytes, packed_has_values(&metric->spreads));
}

static void put_fact(struct bytes *bytes, const struct fact *fact)
{
    put_number(bytes, fact->scope);
    put_text(bytes, fact->key);
    put_number(bytes, fact->type);
    put_text(bytes, fact->text);
    put_number(bytes, fact->number.natural);
    put_signed(bytes, fact->rank);
}

static void put_warning(struct bytes *bytes, const struct warning *warning)
{
    put_text(bytes, warning->text);
    put_number(bytes, warning->rank_count);
    for (uint32_t i = 0; i < warning->rank_count && i < WARNING_RANKS; i++)
        put_signed(bytes, warning->ranks[i]);
}

struct pieces {
    struct bytes bytes;
    enum status (*put)(void *context, const void *data, size_t size);
    void *context;
    enum status status;
};

static void end_piece(struct pieces *pieces)
{
    if (!pieces->status && pieces->bytes.failed)
        pieces->status = status_no_memory();
    if (!pieces->status)
        pieces->status = pieces->put(pieces->context, pieces->bytes.data, pieces->bytes.size);
    bytes_empty(&pieces->bytes);
}

/* Where the next part goes. */
static struct bytes *next_part(struct pieces *pieces)
{
    if (pieces->bytes.size >= PIECE_SIZE)
        end_piece(pieces);
    return &pieces->bytes;
}

static void put_spreads(struct pieces *pieces, const struct metric *metric, uint32_t node_count)
{
    for (uint32_t node = 0; packed_has_values(&metric->spreads) && node < node_count; node++) {
        struct spread spread = metric_spread(metric, node);
        put_spread(next_part(pieces), &spread, metric->ranks);
    }
}

static enum status put_profile(struct pieces *pieces, const struct profile *profile)
{
    put_totals(next_part(pieces), profile);
    put_number(next_part(pieces), profile->module_count);
    for (uint32_t i = 0; i < profile->module_count; i++)
        put_module(next_part(pieces), &profile->modules[i]);
    put_number(next_part(pieces), profile->site_count);
    for (uint32_t i = 0; i < profile->site_count; i++)
        put_site(next_part(pieces), &profile->sites[i]);
    put_number(next_part(pieces), profile->node_count);
    for (uint32_t i = 0; i < profile->node_count; i++)
        put_node(next_part(pieces), &profile->nodes[i], profile_visits(profile, i));
    put_number(next_part(pieces), profile->metric_count);
    for (uint32_t i = 0; i < profile->metric_count; i++) {
        put_metric(next_part(pieces), &profile->metrics[i]);
        put_spreads(pieces, &profile->metrics[i], profile->node_count);
    }
    put_number(next_part(pieces), profile->fact_count);
    for (uint32_t i = 0; i < profile->fact_count; i++)
        put_fact(next_part(pieces), &profile->facts[i]);
    put_number(next_part(pieces), profile->warning_count);
    for (uint32_t i = 0; i < profile->warning_count; i++)
        put_warning(next_part(pieces), &profile->warnings[i]);
    end_piece(pieces);
    return pieces->status;
}

enum status profile_encode_pieces(const struct profile *profile,
                                  enum status (*put)(void *context, const void *data, size_t size),
                                  void *context)
{
    struct pieces pieces = {.put = put, .context = context};
    /* If memory is short, it is better known before the first piece has gone. */
    enum status status = bytes_reserve(&pieces.bytes, 2 * (size_t)PIECE_SIZE)
                             ? put_profile(&pieces, profile)
                             : status_no_memory();
    bytes_clear(&pieces.bytes);
    return status;
}
