#include "libpmpi/calls/starts.h"

#include "libpmpi/calls/collectives.h"

static void count_start(struct call call, const struct request *request)
{
    if (request->entry.flags & REQUEST_SENDS)
        message_sent(call, MESSAGE_GOES_ON | MESSAGE_NUMBERED, request->envelope, request->bytes,
                     request->posted);
    if (request->entry.flags & REQUEST_COLLECTIVE) {
        volume_count(call, request->envelope.tally,
                     request_volume(call.thread, request->entry.key));
        if (links_are_wanted(call.thread))
            collective_link_request(call, request, false);
    }
}

void count_starts(const struct scope *scope, int count, struct request_handles handles)
{
    uint64_t ticks = scope->ticks;
    for (int i = 0; handles.array && i < count; i++) {
        struct request request;
        uint64_t posted = call_posted(scope->call) + (uint64_t)i;
        if (!request_activate(scope, HANDLE_KEY(request_at(handles, i)), posted, &request) ||
            !scope_is_recorded(scope))
            continue;
        request.envelope.tally->ticks += ticks;
        ticks = 0;
        count_start(scope->call, &request);
    }
}
