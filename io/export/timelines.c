#include "io/export/timelines.h"

#include "core/settings.h"
#include "io/text/progress.h"

#include <glib.h>
#include <inttypes.h>

static bool is_chosen(const struct export_request *request, int32_t rank)
{
    return (request->rank == ALL_RANKS || request->rank == rank) &&
           (!request->ranks || settings_chooses_rank(request->ranks, rank));
}

enum status timelines_each(const struct export_request *request, const char *task,
                           enum status (*visit)(const struct rank *rank, uint32_t index,
                                                void *context),
                           void *context)
{
    uint32_t count = profile_file_profile(request->files[0])->rank_count;
    struct rank rank = {0};
    enum status status = STATUS_OK;
    bool found = false;
    for (uint32_t i = 0; !status && i < count; i++) {
        progress_show(task, i, count);
        status = profile_file_read_rank(request->files[0], i, 0, &rank);
        if (!status && is_chosen(request, rank.id))
            status = profile_file_read_rank(request->files[0], i, RANK_TIMELINE, &rank);
        if (!status && rank.timeline.traced) {
            found = true;
            status = visit(&rank, i, context);
        }
    }
    progress_end();
    rank_clear(&rank);
    if (status || found)
        return status;
    bool chose = request->ranks || request->rank != ALL_RANKS;
    return status_fail(STATUS_BAD_INPUT, "%s has no timeline%s. To record one: pmpiprof --trace",
                       request->names[0], chose ? " of the chosen ranks" : "");
}

char *timelines_thread_name(uint32_t thread)
{
    if (thread >= FIRST_TRACK)
        return g_strdup_printf("Device track %" PRIu32, thread - FIRST_TRACK);
    return thread ? g_strdup_printf("Thread %" PRIu32, thread) : g_strdup("Main thread");
}
