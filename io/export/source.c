#include "io/export/source.h"

#include "io/gaps.h"
#include "io/rank_walk.h"

#include <string.h>

enum status source_open(struct source *source, struct profile_file *file, const char *name,
                        int32_t rank)
{
    const struct profile *profile = profile_file_profile(file);
    *source = (struct source){
        .file = file,
        .name = name,
        .profile = rank == ALL_RANKS ? profile : &source->view.profile,
        .present = g_new0(bool, profile->node_count),
        .lineage = lineage_of(profile),
    };
    enum status status = STATUS_OK;
    if (rank != ALL_RANKS)
        status = profile_file_find_rank(file, rank, &source->first_index);
    if (rank != ALL_RANKS && !status)
        status = rank_view_find(&source->view, file, rank);
    /* A rank may have no row for the path that one of its threads continued. */
    for (uint32_t node = 0; !status && node < profile->node_count; node++)
        source->present[node] = rank == ALL_RANKS || source->profile->nodes[node].ranks_present;
    profile_mark_ancestors(profile, source->present);
    return status;
}

void source_close(struct source *source)
{
    rank_view_clear(&source->view);
    g_free(source->present);
    lineage_clear(&source->lineage);
}

enum status source_export(const struct export_request *request,
                          enum status (*write)(const struct source *source,
                                               const struct export_request *request))
{
    struct source source;
    enum status status = source_open(&source, request->files[0], request->names[0], request->rank);
    if (!status)
        status = write(&source, request);
    source_close(&source);
    return status;
}

struct cell source_value(const struct source *source, const struct rank *rank, uint32_t metric,
                         uint32_t row)
{
    const struct metric *about = &source->profile->metrics[metric];
    if (about->optional && !rank->columns[metric].measured)
        return cell_null();
    return cell_amount(about->unit, row == NONE ? 0 : rank_value(rank, metric, row));
}

enum status source_each_rank(const struct source *source, unsigned parts,
                             enum status (*visit)(const struct rank *rank, void *context),
                             void *context)
{
    struct rank_walk walk = rank_walk_some(source->file, source->first_index,
                                           profile_listed_ranks(source->profile), parts);
    while (rank_walk_next(&walk))
        walk.status = visit(&walk.rank, context);
    return rank_walk_end(&walk);
}
