/* What a thread counts beside its tree: traffic by peer and by communicator. */
#include "core/event/call.h"

#include "core/record/recorder.h"

#include <string.h>

enum { MOST_COMMUNICATORS = 4096 };

static void *or_unread(void *tally, void *unread)
{
    if (!tally)
        recorder_warn("memory ran short, so the tables of peers and communicators lack some calls");
    return tally ? tally : unread;
}

struct live_peer *call_find_peer(struct thread *thread, int32_t rank)
{
    static struct live_peer unread;
    struct slot slot = {.key = peer_key(rank), .parent = UNDER_PEERS};
    live_ref known = thread_find(thread, slot.parent, slot.key);
    if (known)
        return thread_at(thread, known);
    struct live_peer model = {.rank = rank};
    return or_unread(thread_append(thread, slot, LIVE_PEER, &model, sizeof model, ""), &unread);
}

static struct slot communicator_slot(const char *name, uint32_t size)
{
    return (struct slot){.key = hash_add(hash_bytes(name, strlen(name)), size) | HASHED_KEY,
                         .parent = UNDER_COMMUNICATORS};
}

struct live_communicator *call_find_communicator(struct thread *thread, const char *name,
                                                 uint32_t size)
{
    static struct live_communicator unread;
    struct slot slot = communicator_slot(name, size);
    live_ref known = thread_find(thread, slot.parent, slot.key);
    if (!known && thread->communicator_count >= MOST_COMMUNICATORS) {
        name = "(others)";
        size = 0;
        slot = communicator_slot(name, size);
        known = thread_find(thread, slot.parent, slot.key);
    }
    if (known)
        return thread_at(thread, known);
    thread->communicator_count++;
    struct live_communicator model = {.thread = thread_ref(thread, thread), .size = size};
    size_t head = offsetof(struct live_communicator, name);
    return or_unread(thread_append(thread, slot, LIVE_COMMUNICATOR, &model, head, name), &unread);
}
