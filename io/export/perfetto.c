/* The ranks are read twice: once for their messages, and once to write their events.
 *
 * Perfetto draws an arrow to the start of a slice, which for a receive that waited would be back in
 * time. So each end of a message is a slice of no length, inside its call.
 *
 * The critical path has a track of its own on each rank, since its stretches cut across visits. Its
 * arrows are flow events, which leaves the keys flow_in and flow_out to messages. */
#include "io/export/perfetto.h"

#include "io/export/arrows.h"
#include "io/export/json_writer.h"
#include "io/export/path_order.h"
#include "io/export/timelines.h"
#include "io/text/labels.h"
#include "io/text/progress.h"
#include "io/text/units.h"

#include <inttypes.h>
#include <stdlib.h>

struct lane_of_rank {
    uint32_t index; /* in the file */
    int64_t path_tid;
};

struct trace {
    const struct export_request *request;
    const struct profile *profile;
    struct json_writer json;
    struct arrows arrows;
    struct path_order path;
    GArray *lanes;    /* of struct lane_of_rank */
    GPtrArray *sites; /* by node, each made when first needed */
    uint64_t origin;
    int64_t pid, tid; /* of the track that is being written */
    int64_t next_tid;
    uint64_t waits, stretches, events, drawn, dropped, unmatched, largest_shift;
};

static enum status gather_rank(const struct rank *rank, uint32_t index, void *context)
{
    struct trace *trace = context;
    path_order_add(&trace->path, trace->lanes->len, &rank->timeline);
    g_array_append_vals(trace->lanes, &(struct lane_of_rank){.index = index}, 1);
    return pairing_add(&trace->arrows.pairing, rank);
}

static enum status gather(struct trace *trace)
{
    enum status status = timelines_each(trace->request, "Matching messages", gather_rank, trace);
    return status ? status : pairing_match(&trace->arrows.pairing);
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

static char *track_name(const struct rank *rank, uint32_t thread)
{
    if (thread < FIRST_TRACK || thread - FIRST_TRACK >= rank->stream_count)
        return timelines_thread_name(thread);
    const struct stream *stream = &rank->streams[thread - FIRST_TRACK];
    const struct device *device = &rank->devices[stream->device];
    g_autofree char *which = stream->id == OTHER_STREAMS
                                 ? g_strdup("other streams")
                                 : g_strdup_printf("stream %" PRIu64, stream->id);
    return g_strdup_printf("%s device %" PRId32 ", %s", device->runtime, device->index, which);
}

/* Viewers take these for the system's ids: no two are alike, a main thread has its process's, and 0
 * is special. `tids` has those of the rank's threads so far. */
static void choose_track(struct trace *trace, GHashTable *tids, const struct rank *rank,
                         uint32_t thread)
{
    trace->tid = (int64_t)GPOINTER_TO_SIZE(g_hash_table_lookup(tids, GUINT_TO_POINTER(thread)));
    if (trace->tid)
        return;
    trace->tid = thread ? trace->next_tid++ : trace->pid;
    g_hash_table_insert(tids, GUINT_TO_POINTER(thread), GSIZE_TO_POINTER(trace->tid));
    g_autofree char *name = track_name(rank, thread);
    name_track(trace, "thread", name, thread);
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

/* The first collective that an event completed, or null. Events must be asked for in order. */
static const struct link *next_collective(const struct timeline *timeline, uint32_t event,
                                          uint32_t *next)
{
    const struct link *found = NULL;
    for (; *next < timeline->link_count && timeline->links[*next].event <= event; ++*next) {
        const struct link *link = &timeline->links[*next];
        if (!found && link->event == event && !link_is_message(link->kind) &&
            link->kind != LINK_NEIGHBOUR)
            found = link;
    }
    return found;
}

static void put_collective(struct json_writer *json, const struct link *link)
{
    if (link->communicator)
        json_put_integer(json, "communicator", link->communicator);
    json_put_integer(json, "number", link->number);
    json_put_integer(json, "members", link->members);
    if (link->peer >= 0 && (link->kind == LINK_FROM_ROOT || link->kind == LINK_TO_ROOT))
        json_put_integer(json, "root", link->peer);
}

/* What a device's copy or fill moved, or 0. Events must be asked for in order. */
static uint64_t next_bytes(const struct timeline *timeline, uint32_t event, uint32_t *next)
{
    while (*next < timeline->payload_count && timeline->payloads[*next].event < event)
        ++*next;
    bool has_bytes = *next < timeline->payload_count && timeline->payloads[*next].event == event &&
                     timeline->events[event].thread >= FIRST_TRACK;
    return has_bytes ? timeline->payloads[*next].sent : 0;
}

static void put_event(struct trace *trace, const struct event *event, const struct link *collective,
                      uint64_t bytes, uint64_t start, uint64_t end)
{
    const struct node *node = &trace->profile->nodes[event->node];
    bool is_launched = kind_is(node->kind, KIND_OWN_CLOCK) && node->parent != NONE;
    const char *site = site_of(trace, is_launched ? node->parent : event->node);
    open_slice(trace, *node->name ? node->name : site, node_kind_name(node->kind), start, end);
    if (*site || event->open || collective || bytes) {
        json_open(&trace->json, "args", '{');
        if (*site)
            json_put_text(&trace->json, "site", site);
        if (event->open)
            json_put_bool(&trace->json, "open", true);
        if (bytes)
            json_put_amount(&trace->json, "bytes", UNIT_BYTES, bytes);
        if (collective)
            put_collective(&trace->json, collective);
        json_close(&trace->json, '}');
    }
    json_close(&trace->json, '}');
    trace->events++;
}

/* Where the slice of a call's waiting ends: before any visit inside the call that it would cut,
 * such as a callback's. A call with very many of those gets no slice. */
static uint64_t end_of_waiting(const struct timeline *timeline, const struct event *call)
{
    enum { MOST_INSIDE = 1000 };
    uint64_t end = call->start + MIN(call->wait, call->duration);
    unsigned inside = 0;
    for (const struct event *event = call; event-- > timeline->events;) {
        if (event->thread != call->thread)
            continue;
        if (event->start < call->start)
            break;
        if (++inside > MOST_INSIDE)
            return call->start;
        if (event->start < end && end < event->start + event->duration)
            end = event->start;
    }
    return end;
}

static void put_waiting(struct trace *trace, size_t lane, const struct timeline *timeline,
                        const struct event *call)
{
    uint64_t start = arrows_correct(&trace->arrows, lane, call->start);
    uint64_t end = arrows_correct(&trace->arrows, lane, end_of_waiting(timeline, call));
    if (end <= start || !is_shown(trace, start, end))
        return;
    open_slice(trace, "waiting", "wait", start, end);
    json_open(&trace->json, "args", '{');
    if (call->waits_for >= 0)
        json_put_integer(&trace->json, "for", call->waits_for);
    json_put_amount(&trace->json, "seconds", UNIT_NANOSECONDS, call->wait);
    close_with_arguments(trace);
    trace->waits++;
}

static bool has_lane(const struct trace *trace, int32_t rank)
{
    return pairing_lane(&trace->arrows.pairing, rank) != NONE;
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
    for (uint32_t i = 0, next_link = 0, next_payload = 0; i < timeline->event_count; i++) {
        const struct event *event = &timeline->events[i];
        uint64_t start = arrows_correct(&trace->arrows, lane, event->start);
        uint64_t end = arrows_correct(&trace->arrows, lane, event->start + event->duration);
        if (is_shown(trace, start, end)) {
            choose_track(trace, tids, rank, event->thread);
            put_event(trace, event, next_collective(timeline, i, &next_link),
                      next_bytes(timeline, i, &next_payload), start, end);
            if (event->wait && event->thread == 0)
                put_waiting(trace, lane, timeline, event);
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
    for (size_t i = 0; !status && !ferror(trace->json.out) && i < trace->lanes->len; i++) {
        progress_show("Writing the timeline", i, trace->lanes->len);
        status = profile_file_read_rank(trace->request->files[0],
                                        g_array_index(trace->lanes, struct lane_of_rank, i).index,
                                        RANK_TIMELINE | RANK_DEVICES, &rank);
        if (!status)
            put_rank(trace, i, &rank);
    }
    progress_end();
    rank_clear(&rank);
    return status;
}

static struct path_step corrected_step(const struct trace *trace, unsigned index)
{
    struct path_step step = g_array_index(trace->path.steps, struct path_step, index);
    step.start = MAX(arrows_correct(&trace->arrows, step.lane, step.start), trace->origin);
    step.end = MAX(arrows_correct(&trace->arrows, step.lane, step.end), step.start);
    return step;
}

static void choose_path_track(struct trace *trace, uint32_t lane)
{
    int64_t *tid = &g_array_index(trace->lanes, struct lane_of_rank, lane).path_tid;
    bool is_new = !*tid;
    if (is_new)
        *tid = trace->next_tid++;
    trace->pid = (int64_t)trace->arrows.pairing.lanes[lane].rank + 1;
    trace->tid = *tid;
    if (is_new)
        name_track(trace, "thread", "Critical path", -1);
}

/* `phase` is s where the arrow starts and f where it ends. It belongs to the slice at `time`. */
static void put_hop_end(struct trace *trace, const char *phase, unsigned id, uint32_t lane,
                        uint64_t time)
{
    choose_path_track(trace, lane);
    open_entry(trace, phase, "critical path");
    json_put_text(&trace->json, "cat", "critical_path");
    json_put_integer(&trace->json, "id", id);
    json_put_text(&trace->json, "bp", "e");
    json_put_fixed(&trace->json, "ts", time - trace->origin, 3);
    json_close(&trace->json, '}');
}

static void put_hop(struct trace *trace, unsigned id, struct path_step from, struct path_step to)
{
    if (to.start < from.start || from.end == from.start || !is_shown(trace, from.start, from.end))
        return;
    put_hop_end(trace, "s", id, from.lane, MIN(from.end - 1, to.start));
    put_hop_end(trace, "f", id, to.lane, to.start + (to.end - to.start > 1));
}

static void put_path(struct trace *trace)
{
    bool has_all_ranks = trace->lanes->len == trace->profile->job_size;
    path_order_sort(&trace->path);
    for (unsigned i = 0; i < trace->path.steps->len && !ferror(trace->json.out); i++) {
        struct path_step step = corrected_step(trace, i);
        if (step.end == step.start || !is_shown(trace, step.start, step.end))
            continue;
        choose_path_track(trace, step.lane);
        open_slice(trace, "critical path", "critical_path", step.start, step.end);
        json_close(&trace->json, '}');
        trace->stretches++;
        if (i && path_order_hops(&trace->path, i - 1, has_all_ranks))
            put_hop(trace, i, corrected_step(trace, i - 1), step);
    }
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
    json_put_amount(json, "waits", UNIT_COUNT, trace->waits);
    json_put_amount(json, "critical_stretches", UNIT_COUNT, trace->stretches);
    json_close(json, '}');
}

static void say_what_is_amiss(const struct trace *trace)
{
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
    trace->origin = arrows_origin(&trace->arrows);
    trace->largest_shift = arrows_largest_shift(&trace->arrows);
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
    put_path(trace);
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
    g_autoptr(GArray) lanes = g_array_new(FALSE, FALSE, sizeof(struct lane_of_rank));
    g_autoptr(GPtrArray) sites = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_set_size(sites, (int)profile->node_count);
    struct trace trace = {.request = request,
                          .profile = profile,
                          .json.out = request->out,
                          .lanes = lanes,
                          .sites = sites,
                          .next_tid = (int64_t)profile->job_size + 1};
    enum status status = gather(&trace);
    if (!status)
        status = put_trace(&trace);
    arrows_clear(&trace.arrows);
    path_order_clear(&trace.path);
    return status;
}
