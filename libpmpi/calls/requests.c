#include "libpmpi/calls/requests.h"

#include "core/record/recorder.h"

#include <pthread.h>
#include <string.h>

void follow_other(const struct scope *scope, MPI_Request request)
{
    if (scope_follows_requests(scope))
        request_put(scope->call.thread, HANDLE_KEY(request), 0, NO_ENVELOPE, 0, 0);
}

#if defined(MPI_ABI_VERSION)
static bool is_mpich;

/* The MPIs that derive from it have many names. */
static void ask_library(void)
{
    static char version[MPI_MAX_LIBRARY_VERSION_STRING];
    int length;
    pmpi.Get_library_version(version, &length);
    is_mpich = !strstr(version, "Open MPI");
}

static bool exchange_lacks_status(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, ask_library);
    return is_mpich;
}
#elif defined(STATUS_OF_MPICH)
#define exchange_lacks_status() true
#else
#define exchange_lacks_status() false
#endif

void follow_exchange(const struct scope *scope, MPI_Request request, int rank, int tag,
                     MPI_Count count, MPI_Datatype type)
{
    if (rank != MPI_PROC_NULL && exchange_lacks_status()) {
        static atomic_flag warned = ATOMIC_FLAG_INIT;
        if (!atomic_flag_test_and_set(&warned))
            recorder_warn("MPICH does not say how much an MPI_Isendrecv received, so each counts "
                          "as a full buffer");
        request_put(scope->call.thread, HANDLE_KEY(request), REQUEST_ACTIVE | REQUEST_DELIVERS,
                    scope_envelope(scope, rank, tag), call_posted(scope->call),
                    scope_bytes(scope, count, type));
        return;
    }
    follow_receive(scope, request, rank, tag);
}

void follow_persistent(const struct scope *scope, MPI_Request request, enum request_flag flag,
                       int rank, int tag, uint64_t bytes)
{
    request_put(scope->call.thread, HANDLE_KEY(request),
                REQUEST_PERSISTENT | (rank == MPI_PROC_NULL ? 0 : flag),
                scope_envelope(scope, rank, tag), 0, bytes);
}

void request_set_volume(struct thread *thread, uint64_t key, struct volume volume)
{
    request_put(thread, VOLUME_KEY(key), REQUEST_PERSISTENT, NO_ENVELOPE, volume.sent,
                volume.received);
}

struct volume request_volume(struct thread *thread, uint64_t key)
{
    const struct request *entry = request_claim(thread, VOLUME_KEY(key));
    return entry && entry->entry.flags ? (struct volume){entry->posted, entry->bytes}
                                       : (struct volume){0};
}

/* In a pause, a Fortran wrapper finds active what the C one inside it has just started. */
static void number_start(const struct scope *scope, struct request *request)
{
    struct envelope *envelope = &request->envelope;
    uint32_t *flags = &request->entry.flags;
    if (*flags & REQUEST_COLLECTIVE && (scope_is_recorded(scope) || !(*flags & REQUEST_ACTIVE)))
        envelope->number++;
    *flags &= ~(uint32_t)(REQUEST_SENT | REQUEST_MEETS);
    if (!scope_is_recorded(scope))
        return;
    if (*flags & REQUEST_COLLECTIVE)
        *flags |= REQUEST_MEETS;
    if (*flags & REQUEST_SENDS) {
        *flags |= REQUEST_SENT;
        envelope->number = counting_add(scope->call.thread, false, envelope->peer, envelope->tag,
                                        envelope->serial, 1);
    }
}

bool request_activate(const struct scope *scope, uint64_t key, uint64_t posted,
                      struct request *copy)
{
    struct request *request = request_claim(scope->call.thread, key);
    uint32_t flags = request ? PEEK(request->entry.flags) : 0;
    if (!(flags & REQUEST_PERSISTENT) || flags == REQUEST_PERSISTENT)
        return false;
    if (scope_is_recorded(scope)) /* see number_start() */
        request_note_unseen(flags);
    *copy = *request;
    number_start(scope, copy);
    copy->entry.flags |= REQUEST_ACTIVE;
    copy->posted = posted;
    request_fill(request, copy->entry.flags, copy->envelope, posted, copy->made);
    return true;
}

void request_before_free(const struct scope *scope, MPI_Request request)
{
    uint32_t flags = request_take(scope->call.thread, HANDLE_KEY(request)).entry.flags;
    if (flags & REQUEST_COLLECTIVE)
        request_take(scope->call.thread, VOLUME_KEY(HANDLE_KEY(request)));
    if (request_awaits_input(flags))
        recorder_warn("MPI_Request_free freed a receive that was still active, so what arrived "
                      "through it is not counted");
}

void follow_message(const struct scope *scope, MPI_Message message, const loose_status *status)
{
    if (message == MPI_MESSAGE_NO_PROC || message == MPI_MESSAGE_NULL)
        return;
    struct thread *thread = scope->call.thread;
    struct envelope found = scope_envelope(scope, status->MPI_SOURCE, status->MPI_TAG);
    uint64_t posted = call_posted(scope->call);
    uint32_t flag = scope_is_recorded(scope) ? REQUEST_MATCHED : REQUEST_RECEIVES;
    /* The probe takes the message out of MPI's queue, so its order gives the number. */
    if (flag == REQUEST_MATCHED) {
        found.number = counting_add(thread, true, found.peer, found.tag, found.serial, 1);
        if (links_are_wanted(thread))
            message_link(scope->call, LINK_PROBE, &found, posted);
    }
    request_put(thread, MESSAGE_KEY(message), REQUEST_ACTIVE | flag, found, posted, 0);
}

struct request message_take(const struct scope *scope, MPI_Message message)
{
    struct request taken = {.envelope = NO_ENVELOPE};
    if (message == MPI_MESSAGE_NO_PROC)
        return taken;
    taken = request_take(scope->call.thread, MESSAGE_KEY(message));
    if (!taken.entry.flags) { /* its probe went unseen, but it arrives all the same */
        taken.envelope = NO_ENVELOPE;
        taken.entry.flags = REQUEST_ACTIVE | REQUEST_RECEIVES;
    }
    return taken;
}

void count_matched(const struct scope *scope, const struct request *message,
                   const loose_status *status)
{
    if (!message->entry.flags || !scope_is_recorded(scope))
        return;
    struct envelope envelope = message->envelope;
    if (envelope.tally)
        envelope.tally->ticks += scope->ticks;
    unsigned numbered = message->entry.flags & REQUEST_MATCHED ? MESSAGE_NUMBERED : 0;
    message_received(scope->call, MESSAGE_RECEIVED | numbered, envelope, status_bytes(status),
                     message->posted);
}

void follow_matched(const struct scope *scope, const struct request *message, MPI_Request request)
{
    request_put(scope->call.thread, HANDLE_KEY(request), message->entry.flags, message->envelope,
                message->posted, 0);
}
