/* What a thread counts beside its tree: traffic by peer and by communicator. */
#include "core/event/call.h"

#include "core/live/store.h"
#include "core/record/recorder.h"

#include <errno.h>
#include <string.h>

enum { MOST_COMMUNICATORS = 4096 };

/* Appends a record made of `model` and then `text`, and remembers it. Null if there is no room. */
static void *add_tally(struct thread *thread, struct slot slot, const struct live_record *model,
                       const char *text)
{
    int saved_errno = errno;
    size_t text_size = strlen(text) + 1;
    struct live_record *record = NULL;
    if (thread_reserve_slot(thread) && store_lock()) {
        record = store_new_record(model->type, model->size + text_size);
        if (record) {
            memcpy(record + 1, model + 1, model->size - sizeof *model);
            memcpy((char *)record + model->size, text, text_size);
            thread_remember(thread, slot.parent, slot.key, store_publish(record));
        }
        store_unlock();
    }
    if (!record)
        recorder_warn("memory ran short, so the tables of peers and communicators lack some calls");
    errno = saved_errno;
    return record;
}

struct live_peer *call_find_peer(struct thread *thread, int32_t rank)
{
    static struct live_peer unread;
    struct slot slot = {.key = peer_key(rank), .parent = UNDER_PEERS};
    live_ref known = thread_find(thread, slot.parent, slot.key);
    if (known)
        return thread_at(thread, known);
    struct live_peer model = {.record = {sizeof model, LIVE_PEER}, .rank = rank};
    struct live_peer *peer = add_tally(thread, slot, &model.record, "");
    return peer ? peer : &unread;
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
    struct live_communicator model = {
        .record = {offsetof(struct live_communicator, name), LIVE_COMMUNICATOR},
        .thread = thread_ref(thread, thread),
        .size = size,
    };
    struct live_communicator *tally = add_tally(thread, slot, &model.record, name);
    return tally ? tally : &unread;
}
