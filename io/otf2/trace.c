/* The ranks are read twice: once for their messages and communicators, and once to write their
 * events. The trace is a job of those ranks alone, which go by their lanes. */
#include "io/otf2/trace.h"

#include "core/clock.h"
#include "io/export/timelines.h"
#include "io/otf2/locations.h"
#include "io/text/units.h"

#include <inttypes.h>

enum { MACHINE = 0 };

struct trace {
    const struct profile *profile;
    struct archive archive;
    struct arrows arrows;
    struct regions regions;
    struct communicators communicators;
    struct marking marking;
    struct locations locations;
    GHashTable *hosts;    /* by name, its node of the system tree */
    GArray *ends;         /* by lane, the date at which its last event ends */
    GArray *main_threads; /* by lane, a location */
    uint64_t dropped, unfinished;
};

static enum status survey_rank(const struct rank *rank, uint32_t index, void *context)
{
    (void)index;
    struct trace *trace = context;
    const struct timeline *timeline = &rank->timeline;
    uint64_t end = 0;
    for (uint32_t i = 0; i < timeline->event_count; i++)
        end = MAX(end, timeline->events[i].start + timeline->events[i].duration);
    marks_survey(&trace->marking, trace->ends->len, rank);
    g_array_append_val(trace->ends, end);
    trace->dropped += timeline->dropped;
    trace->unfinished += !rank->finished;
    return pairing_add(&trace->arrows.pairing, rank);
}

static void define_job(struct trace *trace)
{
    struct archive *archive = &trace->archive;
    uint64_t origin = trace->locations.origin = arrows_origin(&trace->arrows), end = 0;
    for (unsigned i = 0; i < trace->ends->len; i++)
        end = MAX(end, arrows_correct(&trace->arrows, i, g_array_index(trace->ends, uint64_t, i)));
    OTF2_GlobalDefWriter_WriteClockProperties(archive->definitions, 1000000000, 0,
                                              ticks_between(origin, end),
                                              end ? origin : OTF2_UNDEFINED_TIMESTAMP);
    archive_string(archive, "");
    OTF2_GlobalDefWriter_WriteParadigm(archive->definitions, OTF2_PARADIGM_MPI,
                                       archive_string(archive, "MPI"), OTF2_PARADIGM_CLASS_PROCESS);
    OTF2_StringRef machine = archive_string(archive, "machine");
    OTF2_GlobalDefWriter_WriteSystemTreeNode(archive->definitions, MACHINE, machine, machine,
                                             OTF2_UNDEFINED_SYSTEM_TREE_NODE);
    locations_define_attributes(archive);
}

static OTF2_SystemTreeNodeRef host_node(struct trace *trace, const char *host)
{
    OTF2_SystemTreeNodeRef node = GPOINTER_TO_UINT(g_hash_table_lookup(trace->hosts, host));
    if (node != MACHINE)
        return node;
    node = g_hash_table_size(trace->hosts) + 1;
    g_hash_table_insert(trace->hosts, g_strdup(host), GUINT_TO_POINTER(node));
    OTF2_StringRef name = archive_string(&trace->archive, host);
    OTF2_GlobalDefWriter_WriteSystemTreeNode(trace->archive.definitions, node, name,
                                             archive_string(&trace->archive, "node"), MACHINE);
    return node;
}

static void define_rank(struct trace *trace, uint32_t lane, const struct rank *rank)
{
    g_autoptr(GString) name = g_string_new(NULL);
    g_string_printf(name, "MPI Rank %" PRId32, rank->id);
    if (rank->timeline.dropped)
        g_string_append_printf(name, " (%s dropped)",
                               units_counted(rank->timeline.dropped, "event").text);
    if (!rank->finished)
        g_string_append(name, " (unfinished)");
    OTF2_SystemTreeNodeRef host = host_node(trace, rank->host);
    OTF2_GlobalDefWriter_WriteLocationGroup(
        trace->archive.definitions, lane, archive_string(&trace->archive, name->str),
        OTF2_LOCATION_GROUP_TYPE_PROCESS, host, OTF2_UNDEFINED_LOCATION_GROUP);
}

static enum status write_rank(const struct rank *rank, uint32_t index, void *context)
{
    (void)index;
    struct trace *trace = context;
    uint32_t lane = trace->main_threads->len;
    if (lane == trace->ends->len)
        return status_fail(STATUS_BAD_DATA, "the profile changed during the export");
    define_rank(trace, lane, rank);
    g_array_append_val(trace->main_threads, trace->locations.count);
    g_autoptr(GArray) marks = marks_of(&trace->marking, lane, rank);
    locations_write(&trace->locations, lane, &rank->timeline, marks);
    return archive_status(&trace->archive);
}

/* A null-ended list of sentences. */
static char **list_gaps(const struct trace *trace)
{
    uint32_t ranks = trace->ends->len, job_size = trace->profile->job_size;
    const struct {
        uint64_t count;
        const char *before, *noun, *after;
    } gaps[] = {
        {job_size > ranks ? job_size - ranks : 0, "the trace lacks", "rank", "of the job"},
        {trace->unfinished, "the trace ends early on", "rank", "that did not reach MPI_Finalize"},
        {trace->dropped, "the trace lacks", "event", "that did not fit in trace_memory"},
        {trace->marking.unmatched, "the trace leaves out", "message",
         "whose other end it does not have"},
        {trace->marking.incomplete, "the trace has", "collective call",
         "without a record of the operation, which another member lacks"},
        {trace->locations.shortened, "the trace shortens", "visit",
         "to fit inside another, since OTF2 requires nesting"},
    };
    GPtrArray *list = g_ptr_array_new();
    for (size_t i = 0; i < COUNT_OF(gaps); i++)
        if (gaps[i].count)
            g_ptr_array_add(list, g_strjoin(" ", gaps[i].before,
                                            units_counted(gaps[i].count, gaps[i].noun).text,
                                            gaps[i].after, NULL));
    uint64_t shift = arrows_largest_shift(&trace->arrows);
    if (shift >= NOTABLE_SHIFT)
        g_ptr_array_add(list,
                        g_strconcat("the ranks' clocks disagree, so times were moved by up to ",
                                    units_time((double)shift).text, NULL));
    g_ptr_array_add(list, NULL);
    return (char **)g_ptr_array_free(list, FALSE);
}

static enum status write_trace(struct trace *trace, const struct export_request *request)
{
    g_auto(GStrv) gaps = NULL;
    enum status status = archive_open(&trace->archive, request->folder, trace->ends->len);
    if (!status) {
        define_job(trace);
        status = timelines_each(request, "Writing the trace", write_rank, trace);
    }
    if (!status) {
        communicators_define(&trace->communicators, &trace->archive, trace->main_threads);
        gaps = list_gaps(trace);
        g_autofree char *description = g_strjoinv("; ", gaps);
        OTF2_Archive_SetDescription(trace->archive.handle, description);
    }
    status = archive_close(&trace->archive, status);
    for (char **gap = gaps; !status && gap && *gap; gap++)
        fprintf(stderr, "h5-report: %s\n", *gap);
    return status;
}

enum status export_otf2(const struct export_request *request)
{
    const struct profile *profile = profile_file_profile(request->files[0]);
    g_autoptr(GHashTable) hosts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GArray) ends = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    g_autoptr(GArray) main_threads = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    struct trace trace = {
        .profile = profile,
        .regions = regions_of(profile),
        .communicators = communicators_new(),
        .marking = {&trace.regions, &trace.arrows.pairing, .communicators = &trace.communicators},
        .locations = {&trace.archive, &trace.regions, .arrows = &trace.arrows},
        .hosts = hosts,
        .ends = ends,
        .main_threads = main_threads,
    };
    enum status status = archive_check_place(request->folder);
    if (!status)
        status = timelines_each(request, "Matching messages", survey_rank, &trace);
    if (!status)
        status = pairing_match(&trace.arrows.pairing);
    if (!status) {
        arrows_point_forward(&trace.arrows);
        communicators_number(&trace.communicators);
        status = write_trace(&trace, request);
    }
    arrows_clear(&trace.arrows);
    communicators_clear(&trace.communicators);
    regions_clear(&trace.regions);
    return status;
}
