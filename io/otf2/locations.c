#include "io/otf2/locations.h"

#include "core/clock.h"
#include "io/export/timelines.h"

#include <inttypes.h>
#include <stdlib.h>

enum { ATTRIBUTE_SITE, ATTRIBUTE_OPEN };

struct visit {
    uint64_t start, end;
    uint32_t thread, event;
    uint32_t mark; /* the next of its marks, if it has any left */
};

struct location {
    struct locations *job;
    const struct timeline *timeline;
    const GArray *marks;
    OTF2_EvtWriter *writer;
    OTF2_AttributeList *attributes; /* which each write empties */
};

void locations_define_attributes(struct archive *archive)
{
    static const struct {
        const char *name, *description;
        OTF2_Type type;
    } attributes[] = {
        [ATTRIBUTE_SITE] = {"site", "Where the call was made", OTF2_TYPE_STRING},
        [ATTRIBUTE_OPEN] = {"open", "The visit had not ended where the data ends", OTF2_TYPE_UINT8},
    };
    for (OTF2_AttributeRef i = 0; i < COUNT_OF(attributes); i++) {
        OTF2_StringRef name = archive_string(archive, attributes[i].name);
        OTF2_GlobalDefWriter_WriteAttribute(archive->definitions, i, name,
                                            archive_string(archive, attributes[i].description),
                                            attributes[i].type);
    }
}

static void write_mark(OTF2_EvtWriter *writer, uint64_t time, const struct mark *mark)
{
    uint32_t peer = mark->peer, communicator = mark->communicator, tag = mark->tag;
    switch (mark->type) {
    case MARK_SEND:
        OTF2_EvtWriter_MpiSend(writer, NULL, time, peer, communicator, tag, mark->sent);
        break;
    case MARK_ISEND:
        OTF2_EvtWriter_MpiIsend(writer, NULL, time, peer, communicator, tag, mark->sent,
                                mark->request);
        break;
    case MARK_ISEND_COMPLETE:
        OTF2_EvtWriter_MpiIsendComplete(writer, NULL, time, mark->request);
        break;
    case MARK_RECV:
        OTF2_EvtWriter_MpiRecv(writer, NULL, time, peer, communicator, tag, mark->received);
        break;
    case MARK_IRECV_REQUEST:
        OTF2_EvtWriter_MpiIrecvRequest(writer, NULL, time, mark->request);
        break;
    case MARK_IRECV:
        OTF2_EvtWriter_MpiIrecv(writer, NULL, time, peer, communicator, tag, mark->received,
                                mark->request);
        break;
    case MARK_COLLECTIVE_BEGIN:
        OTF2_EvtWriter_MpiCollectiveBegin(writer, NULL, time);
        break;
    case MARK_COLLECTIVE_END:
        OTF2_EvtWriter_MpiCollectiveEnd(writer, NULL, time, mark->operation, communicator, peer,
                                        mark->sent, mark->received);
        break;
    case MARK_COLLECTIVE_REQUEST:
        OTF2_EvtWriter_NonBlockingCollectiveRequest(writer, NULL, time, mark->request);
        break;
    case MARK_COLLECTIVE_COMPLETE:
        OTF2_EvtWriter_NonBlockingCollectiveComplete(writer, NULL, time, mark->operation,
                                                     communicator, peer, mark->sent, mark->received,
                                                     mark->request);
        break;
    }
}

static void write_marks(const struct location *location, struct visit *visit, bool at_end)
{
    for (; visit->mark < location->marks->len; visit->mark++) {
        const struct mark *mark = &g_array_index(location->marks, struct mark, visit->mark);
        if (mark->event != visit->event || mark_is_at_end(mark->type) != at_end)
            return;
        write_mark(location->writer, at_end ? visit->end : visit->start, mark);
    }
}

static const struct region *region_of(const struct location *location, const struct visit *visit)
{
    return regions_find(location->job->regions, location->job->archive,
                        location->timeline->events[visit->event].node);
}

static void enter(const struct location *location, struct visit *visit)
{
    const struct region *region = region_of(location, visit);
    if (region->site != OTF2_UNDEFINED_STRING)
        OTF2_AttributeList_AddStringRef(location->attributes, ATTRIBUTE_SITE, region->site);
    OTF2_EvtWriter_Enter(location->writer, location->attributes, visit->start, region->id);
    write_marks(location, visit, false);
}

static void leave(const struct location *location, struct visit *visit)
{
    write_marks(location, visit, true);
    if (location->timeline->events[visit->event].open)
        OTF2_AttributeList_AddUint8(location->attributes, ATTRIBUTE_OPEN, 1);
    OTF2_EvtWriter_Leave(location->writer, location->attributes, visit->end,
                         region_of(location, visit)->id);
}

/* Where one ends as the next starts, only the order in which they ended tells. */
static bool starts_inside(const struct visit *visit, const struct visit *outer)
{
    return visit->start < outer->end || (visit->end == outer->end && visit->event < outer->event);
}

/* The visits that are open are kept at the start of `visits`, in the room of those that are done.
 */
static void write_nested(const struct location *location, struct visit *visits, size_t count)
{
    size_t depth = 0;
    for (size_t i = 0; i < count && !location->job->archive->error; i++) {
        struct visit visit = visits[i];
        while (depth && !starts_inside(&visit, &visits[depth - 1]))
            leave(location, &visits[--depth]);
        if (depth && visit.end > visits[depth - 1].end) {
            visit.end = visits[depth - 1].end;
            location->job->shortened++;
        }
        enter(location, &visit);
        visits[depth++] = visit;
    }
    while (depth && !location->job->archive->error)
        leave(location, &visits[--depth]);
}

static void define(struct locations *locations, uint32_t lane, uint32_t thread, uint64_t events)
{
    struct archive *archive = locations->archive;
    bool is_track = thread >= FIRST_TRACK;
    g_autofree char *name = timelines_thread_name(thread);
    OTF2_GlobalDefWriter_WriteLocation(
        archive->definitions, locations->count, archive_string(archive, name),
        is_track ? OTF2_LOCATION_TYPE_ACCELERATOR_STREAM : OTF2_LOCATION_TYPE_CPU_THREAD, events,
        lane);
    /* Readers expect a file of local definitions, though there are none. */
    OTF2_Archive_CloseDefWriter(archive->handle,
                                OTF2_Archive_GetDefWriter(archive->handle, locations->count++));
}

/* Returns how many records that made. */
static uint64_t write_events(struct location *location, struct visit *visits, size_t count)
{
    OTF2_Archive *archive = location->job->archive->handle;
    uint64_t records = 0;
    location->writer = OTF2_Archive_GetEvtWriter(archive, location->job->count);
    write_nested(location, visits, count);
    OTF2_EvtWriter_GetNumberOfEvents(location->writer, &records);
    OTF2_Archive_CloseEvtWriter(archive, location->writer);
    return records;
}

/* By thread, and there each visit before those inside it. */
static int compare_visits(const void *left, const void *right)
{
    const struct visit *a = left, *b = right;
    if (a->thread != b->thread || a->start != b->start)
        return a->thread != b->thread ? COMPARE(a->thread, b->thread) : COMPARE(a->start, b->start);
    return a->end != b->end ? COMPARE(b->end, a->end) : COMPARE(b->event, a->event);
}

static uint64_t time_of(const struct locations *locations, uint32_t lane, uint64_t date)
{
    return ticks_between(locations->origin, arrows_correct(locations->arrows, lane, date));
}

static struct visit *sorted_visits(const struct location *location, uint32_t lane)
{
    const struct timeline *timeline = location->timeline;
    const GArray *marks = location->marks;
    struct visit *visits = g_new(struct visit, timeline->event_count + 1UL);
    for (uint32_t i = 0, mark = 0; i < timeline->event_count; i++) {
        const struct event *event = &timeline->events[i];
        while (mark < marks->len && g_array_index(marks, struct mark, mark).event < i)
            mark++;
        uint64_t start = time_of(location->job, lane, event->start);
        uint64_t end = time_of(location->job, lane, event->start + event->duration);
        visits[i] = (struct visit){start, MAX(start, end), event->thread, i, mark};
    }
    qsort(visits, timeline->event_count, sizeof *visits, compare_visits);
    return visits;
}

void locations_write(struct locations *locations, uint32_t lane, const struct timeline *timeline,
                     const GArray *marks)
{
    struct location location = {locations, timeline, marks, .attributes = OTF2_AttributeList_New()};
    g_autofree struct visit *visits = sorted_visits(&location, lane);
    uint32_t thread = 0;
    for (size_t first = 0, next = 0; !locations->archive->error; first = next) {
        while (next < timeline->event_count && visits[next].thread == thread)
            next++;
        define(locations, lane, thread, write_events(&location, visits + first, next - first));
        if (next == timeline->event_count)
            break;
        thread = visits[next].thread;
    }
    OTF2_AttributeList_Delete(location.attributes);
}
