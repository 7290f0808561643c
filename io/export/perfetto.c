/* The ranks are read twice: once for their messages, and once to write their events.
 *
 * Perfetto draws an arrow to the start of a slice, which for a receive that waited would be back in
 * time. So each end of a message is a slice of no length, inside its call. */
#include "io/export/perfetto.h"

#include "core/settings.h"
#include "io/export/arrows.h"
#include "io/export/json_writer.h"
#include "io/text/labels.h"
#include "io/text/progress.h"
#include "io/text/units.h"

#include <inttypes.h>
#include <stdlib.h>

struct trace {
    const struct export_request *request;
    const struct profile *profile;
    struct json_writer json;
    struct arrows arrows;
    GArray *indexes;  /* by lane: the rank's index in the file */
    GPtrArray *sites; /* by node, each made when first needed */
    uint64_t origin;
    int64_t pid, tid; /* of the track that is being written */
    int64_t next_tid;
    uint64_t events, drawn, dropped, unmatched, largest_shift;
};

static bool is_chosen(const struct export_request *request, int32_t rank)
{
    return (request->rank == ALL_RANKS || request->rank == rank) &&
           (!request->ranks || settings_chooses_rank(request->ranks, rank));
}

static enum status gather(struct trace *trace)
{
    const struct export_request *request = trace->request;
    struct rank rank = {0};
    enum status status = STATUS_OK;
    for (uint32_t i = 0; !status && i < trace->profile->rank_count; i++) {
        progress_show("Matching messages", i, trace->profile->rank_count);
        status = profile_file_read_rank(request->files[0], i, 0, &rank);
        if (!status && is_chosen(request, rank.id))
            status = profile_file_read_rank(request->files[0], i, RANK_TIMELINE, &rank);
        if (!status && rank.timeline.traced) {
            status = pairing_add(&trace->arrows.pairing, &rank);
            g_array_append_val(trace->indexes, i);
        }
    }
    progress_end();
    rank_clear(&rank);
    if (status || trace->indexes->len)
        return status ? status : pairing_match(&trace->arrows.pairing);
    bool chose = request->ranks || request->rank != ALL_RANKS;
    return status_fail(STATUS_BAD_INPUT, "%s has no timeline%s. To record one: pmpiprof --trace",
                       request->names[0], chose ? " of the chosen ranks" : "");
}

static void open_entry(struct trace *trace, const char *phase, const char *name)
{
    struct json_writer *json = &trace->json;
    json_open_line(json, NULL, '{');
    json_put_text(json, "ph", phase);
    json_put_text(json, "name", name);
    json_put_integer(json, "pid", trace->pid);
    json_put_integer(json, "tid", trace->tid);
}

static void open_slice(struct trace *trace, const char *name, const char *category, uint64_t start,
                       uint64_t end)
{
    open_entry(trace, "X", name);
    json_put_text(&trace->json, "cat", category);
    json_put_fixed(&trace->json, "ts", start - trace->origin, 3);
    json_put_fixed(&trace->json, "dur", end - start, 3);
}

static void close_with_arguments(struct trace *trace)
{
    json_close(&trace->json, '}');
    json_close(&trace->json, '}');
}

/* `what` is process or thread. */
static void name_track(struct trace *trace, const char *what, const char *name, int64_t place)
{
    g_autofree char *naming = g_strconcat(what, "_name", NULL);
    g_autofree char *sorting = g_strconcat(what, "_sort_index", NULL);
    open_entry(trace, "M", naming);
    json_open(&trace->json, "args", '{');
    json_put_text(&trace->json, "name", name);
    close_with_arguments(trace);
    open_entry(trace, "M", sorting);
    json_open(&trace->json, "args", '{');
    json_put_integer(&trace->json, "sort_index", place);
    close_with_arguments(trace);
}

/* Viewers take these for the system's ids: no two are alike, a main thread has its process's, and 0
 * is special. `tids` has those of the rank's threads so far. */
static void choose_track(struct trace *trace, GHashTable *tids, uint32_t thread)
{
    trace->tid = (int64_t)GPOINTER_TO_SIZE(g_hash_table_lookup(tids, GUINT_TO_POINTER(thread)));
    if (trace->tid)
        return;
    trace->tid = thread ? trace->next_tid++ : trace->pid;
    g_hash_table_insert(tids, GUINT_TO_POINTER(thread), GSIZE_TO_POINTER(trace->tid));
    g_autofree char *name = thread < FIRST_TRACK
                                ? g_strdup_printf("Thread %" PRIu32, thread)
                                : g_strdup_printf("Device track %" PRIu32, thread - FIRST_TRACK);
    name_track(trace, "thread", thread ? name : "Main thread", thread);
}

static const char *site_of(struct trace *trace, uint32_t node)
{
    if (!trace->sites->pdata[node]) {
        GString *label = g_string_new(NULL);
        label_site(label, trace->profile, trace->profile->nodes[node].site);
        trace->sites->pdata[node] = g_string_free(label, FALSE);
    }
    return trace->sites->pdata[node];
}

static bool is_shown(const struct trace *trace, uint64_t start, uint64_t end)
{
    return end - trace->origin >= trace->request->from &&
           start - trace->origin <= trace->request->to;
}

static bool end_is_shown(const struct trace *trace, const struct message_end *end)
{
    uint64_t time = arrows_time(&trace->arrows, end);
    return is_shown(trace, time, time);
}

static void put_event(struct trace *trace, const struct event *event, uint64_t start, uint64_t end)
{
    const struct node *node = &trace->profile->nodes[event->node];
    const char *site = site_of(trace, event->node);
    open_slice(trace, *node->name ? node->name : site, node_kind_name(node->kind), start, end);
    if (*site || event->open) {
        json_open(&trace->json, "args", '{');
        if (*site)
            json_put_text(&trace->json, "site", site);
        if (event->open)
            json_put_bool(&trace->json, "open", true);
        json_close(&trace->json, '}');
    }
    json_close(&trace->json, '}');
    trace->events++;
}

static int compare_lane(const void *rank, const void *lane)
{
    return COMPARE(*(const int32_t *)rank, ((const struct lane *)lane)->rank);
}

static bool has_lane(const struct trace *trace, int32_t rank)
{
    const struct pairing *pairing = &trace->arrows.pairing;
    return bsearch(&rank, pairing->lanes, pairing->lane_count, sizeof(struct lane), compare_lane) !=
           NULL;
}

static void put_message(struct trace *trace, const struct transfer *transfer,
                        const struct message_end *end)
{
    struct json_writer *json = &trace->json;
    uint64_t time = arrows_time(&trace->arrows, end);
    open_slice(trace, end->is_receive ? "receive" : "send", "message", time, time);
    if (end->partner && end_is_shown(trace, end->partner)) {
        const struct message_end *send = end->is_receive ? end->partner : end;
        char id[24];
        snprintf(id, sizeof id, "0x%zx", (size_t)(send - trace->arrows.pairing.ends) + 1);
        json_put_text(json, "bind_id", id);
        json_put_bool(json, end->is_receive ? "flow_in" : "flow_out", true);
        trace->drawn += end->is_receive;
    }
    trace->unmatched +=
        !end->partner && (transfer->peer < PEER_OUTSIDE || has_lane(trace, transfer->peer));
    json_open(json, "args", '{');
    json_put_integer(json, end->is_receive ? "from" : "to", transfer->peer);
    json_put_integer(json, "tag", transfer->tag);
    json_put_amount(json, "bytes", UNIT_BYTES, transfer->bytes);
    close_with_arguments(trace);
}

static void put_rank(struct trace *trace, size_t lane, const struct rank *rank)
{
    const struct pairing *pairing = &trace->arrows.pairing;
    const struct message_end *ends = pairing->ends + pairing->lanes[lane].first;
    const struct timeline *timeline = &rank->timeline;
    g_autoptr(GHashTable) tids = g_hash_table_new(NULL, NULL);
    g_autoptr(GString) name = g_string_new(NULL);
    g_string_printf(name, "Rank %" PRId32 " (%s)", rank->id, rank->host);
    if (timeline->dropped)
        g_string_append_printf(name, " (%s dropped)",
                               units_counted(timeline->dropped, "event").text);
    trace->pid = trace->tid = (int64_t)rank->id + 1;
    name_track(trace, "process", name->str, rank->id);
    trace->dropped += timeline->dropped;
    size_t next = 0, count = MIN(pairing->lanes[lane].count, timeline->transfer_count);
    for (uint32_t i = 0; i < timeline->event_count; i++) {
        const struct event *event = &timeline->events[i];
        uint64_t start = arrows_correct(&trace->arrows, lane, event->start);
        uint64_t end = arrows_correct(&trace->arrows, lane, event->start + event->duration);
        if (is_shown(trace, start, end)) {
            choose_track(trace, tids, event->thread);
            put_event(trace, event, start, end);
        }
        for (; next < count && timeline->transfers[next].event == i; next++)
            if (end_is_shown(trace, &ends[next]))
                put_message(trace, &timeline->transfers[next], &ends[next]);
    }
}

static enum status put_ranks(struct trace *trace)
{
    struct rank rank = {0};
    enum status status = STATUS_OK;
    for (size_t i = 0; !status && !ferror(trace->json.out) && i < trace->indexes->len; i++) {
        progress_show("Writing the timeline", i, trace->indexes->len);
        status = profile_file_read_rank(trace->request->files[0],
                                        g_array_index(trace->indexes, uint32_t, i), RANK_TIMELINE,
                                        &rank);
        if (!status)
            put_rank(trace, i, &rank);
    }
    progress_end();
    rank_clear(&rank);
    return status;
}

static void put_totals(struct trace *trace)
{
    struct json_writer *json = &trace->json;
    json_open_line(json, "otherData", '{');
    json_put_amount(json, "events", UNIT_COUNT, trace->events);
    json_put_amount(json, "arrows", UNIT_COUNT, trace->drawn);
    json_put_amount(json, "dropped_events", UNIT_COUNT, trace->dropped);
    json_put_amount(json, "unmatched", UNIT_COUNT, trace->unmatched);
    json_put_amount(json, "largest_correction", UNIT_NANOSECONDS, trace->largest_shift);
    json_close(json, '}');
}

static void say_what_is_amiss(const struct trace *trace)
{
    enum { NOTABLE_SHIFT = 100000 };
    if (trace->dropped)
        fprintf(stderr, "h5-report: the timeline lacks %s that did not fit in trace_memory\n",
                units_counted(trace->dropped, "event").text);
    if (trace->unmatched)
        fprintf(stderr, "h5-report: no arrow for %s whose other end was not recorded\n",
                units_counted(trace->unmatched, "message").text);
    if (trace->largest_shift >= NOTABLE_SHIFT)
        fprintf(stderr, "h5-report: the ranks' clocks disagree, so times were moved by up to %s\n",
                units_time((double)trace->largest_shift).text);
}

static void settle_times(struct trace *trace)
{
    arrows_point_forward(&trace->arrows);
    trace->origin = UINT64_MAX;
    for (size_t i = 0; i < trace->indexes->len; i++) {
        uint64_t start = trace->arrows.pairing.lanes[i].start + trace->arrows.lane_shifts[i];
        uint64_t shift = arrows_correct(&trace->arrows, i, INT64_MAX) - INT64_MAX;
        trace->origin = MIN(trace->origin, start);
        trace->largest_shift = MAX(trace->largest_shift, shift);
    }
}

static enum status put_trace(struct trace *trace)
{
    struct json_writer *json = &trace->json;
    settle_times(trace);
    json_open(json, NULL, '{');
    json_put_text(json, "displayTimeUnit", "ns");
    json_open(json, "traceEvents", '[');
    enum status status = put_ranks(trace);
    if (status)
        return status;
    json_close(json, ']');
    put_totals(trace);
    json_close(json, '}');
    fputc('\n', json->out);
    say_what_is_amiss(trace);
    return STATUS_OK;
}

enum status export_perfetto(const struct export_request *request)
{
    const struct profile *profile = profile_file_profile(request->files[0]);
    g_autoptr(GArray) indexes = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(GPtrArray) sites = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_set_size(sites, (int)profile->node_count);
    struct trace trace = {.request = request,
                          .profile = profile,
                          .json.out = request->out,
                          .indexes = indexes,
                          .sites = sites,
                          .next_tid = (int64_t)profile->job_size + 1};
    enum status status = gather(&trace);
    if (!status)
        status = put_trace(&trace);
    arrows_clear(&trace.arrows);
    return status;
}
