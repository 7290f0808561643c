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

static struct slot communicator_slot(const char *name, live_ref site, uint32_t size)
{
    uint64_t hash = hash_add(hash_text(name), (uint64_t)site << 32 | size);
    return (struct slot){.key = hash | HASHED_KEY, .parent = UNDER_COMMUNICATORS};
}

static struct live_communicator *find_communicator(struct thread *thread, const char *name,
                                                   live_ref site, uint32_t size)
{
    static struct live_communicator unread;
    struct slot slot = communicator_slot(name, site, size);
    live_ref known = thread_find(thread, slot.parent, slot.key);
    if (!known && thread->communicator_count >= MOST_COMMUNICATORS) {
        name = "(others)";
        site = size = 0;
        slot = communicator_slot(name, site, size);
        known = thread_find(thread, slot.parent, slot.key);
    }
    if (known)
        return thread_at(thread, known);
    thread->communicator_count++;
    struct live_communicator model = {.thread = thread_ref(thread, thread), .size = size};
    size_t head = offsetof(struct live_communicator, name);
    struct live_communicator *tally =
        thread_append(thread, slot, LIVE_COMMUNICATOR, &model, head, name);
    /* Readers pass over a tally until it has counted something. */
    if (tally && site)
        memcpy((char *)tally + LIVE_ORIGIN_OFFSET, &site, sizeof site);
    return or_unread(tally, &unread);
}

struct live_communicator *call_find_communicator(struct thread *thread, const char *name,
                                                 uint32_t size)
{
    return find_communicator(thread, name, 0, size);
}

struct live_communicator *call_find_unnamed_communicator(struct thread *thread, live_ref site,
                                                         uint32_t size)
{
    return find_communicator(thread, LIVE_UNNAMED, site, size);
}

struct live_communicator *call_adopt_communicator(struct thread *thread,
                                                  struct live_communicator *tally)
{
    bool is_unread = !tally->thread;
    live_ref site = 0;
    if (!is_unread && strcmp(tally->name, LIVE_UNNAMED) == 0)
        memcpy(&site, (const char *)tally + LIVE_ORIGIN_OFFSET, sizeof site);
    return is_unread ? tally : find_communicator(thread, tally->name, site, tally->size);
}
