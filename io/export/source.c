#include "io/export/source.h"

#include "io/text/progress.h"

#include <inttypes.h>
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
        .depths = g_new(uint32_t, profile->node_count),
        .heads = g_new(uint32_t, profile->node_count),
    };
    for (uint32_t node = 0; node < profile->node_count; node++) {
        uint32_t parent = node_as_row(&profile->nodes[node]).parent;
        source->depths[node] = parent == NONE ? 0 : source->depths[parent] + 1;
        source->heads[node] = source->depths[node] > PATH_DEPTH ? source->heads[parent] : parent;
    }
    enum status status = STATUS_OK;
    if (rank != ALL_RANKS)
        status = profile_file_find_rank(file, rank, &source->first_index);
    if (rank != ALL_RANKS && !status)
        status = rank_view_find(&source->view, file, rank);
    /* A rank may have no row for the path that one of its threads continued. */
    for (uint32_t node = profile->node_count; !status && node-- > 0;) {
        uint32_t parent = profile->nodes[node].parent;
        source->present[node] |= rank == ALL_RANKS || source->profile->nodes[node].ranks_present;
        if (parent != NONE)
            source->present[parent] |= source->present[node];
    }
    return status;
}

void source_close(struct source *source)
{
    rank_view_clear(&source->view);
    g_free(source->present);
    g_free(source->depths);
    g_free(source->heads);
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
    struct rank rank = {0};
    enum status status = STATUS_OK;
    for (uint32_t i = 0; !status && i < source->profile->rank_count; i++) {
        progress_show("Reading ranks", i, source->profile->rank_count);
        status = profile_file_read_rank(source->file, source->first_index + i, parts, &rank);
        if (!status)
            status = visit(&rank, context);
    }
    progress_end();
    rank_clear(&rank);
    return status;
}

void source_append_path(const struct source *source, GString *text, uint32_t node, char separator,
                        void (*label)(GString *text, const struct profile *profile, uint32_t node))
{
    uint32_t ancestors[PATH_DEPTH], count = 0;
    for (uint32_t at = source->heads[node]; at != NONE; at = source->heads[at])
        ancestors[count++] = at;
    while (count > 0) {
        label(text, source->profile, ancestors[--count]);
        g_string_append_c(text, separator);
    }
    if (source->depths[node] > PATH_DEPTH)
        g_string_append_printf(text, "(%" PRIu32 " more)%c", source->depths[node] - PATH_DEPTH,
                               separator);
    label(text, source->profile, node);
}
