#include "libpmpi/calls/requests.h"

#include "core/record/recorder.h"

#include <string.h>

/* Shared until MPI_Init says otherwise. */
struct requests requests = {
    .table = NO_HANDLES, .are_shared = true, .lock = PTHREAD_MUTEX_INITIALIZER};

/* Matched messages and volumes lie in the same table, under keys that no request has. */
#define MESSAGE_KEY(message) (HANDLE_KEY(message) ^ UINT64_C(1) << 62)
#define VOLUME_KEY(key) ((key) ^ UINT64_C(1) << 61)

static bool lock_if_shared(void)
{
    bool shared = requests.are_shared;
    if (shared)
        pthread_mutex_lock(&requests.lock);
    return shared;
}

static void unlock_if(bool locked)
{
    if (locked)
        pthread_mutex_unlock(&requests.lock);
}

void request_put_slowly(const struct request *request)
{
    bool locked = lock_if_shared();
    struct request *place = request_find(request->entry.key);
    if (place && place->entry.flags & REQUEST_ACTIVE)
        requests.replaced |= place->entry.flags;
    if (!place && request->entry.flags)
        place = handle_add(&requests.table, sizeof *place, request->entry.key);
    if (place)
        *place = *request;
    unlock_if(locked);
}

void request_take_safely(uint64_t key, struct request *copy)
{
    bool locked = lock_if_shared();
    request_take(key, copy);
    unlock_if(locked);
}

struct live_communicator *tally_adopt(struct thread *thread, struct live_communicator *tally)
{
    bool is_unread = !tally->thread;
    return is_unread ? tally : call_find_communicator(thread, tally->name, tally->size);
}

void follow_other(MPI_Request request)
{
    request_put(HANDLE_KEY(request), 0, NO_ENVELOPE, 0, 0);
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
        request_put(HANDLE_KEY(request), REQUEST_ACTIVE | REQUEST_DELIVERS,
                    scope_envelope(scope, rank, tag), call_posted(scope->call),
                    scope_bytes(scope, count, type));
        return;
    }
    follow_receive(scope, request, rank, tag);
}

void follow_persistent(const struct scope *scope, MPI_Request request, enum request_flag flag,
                       int rank, int tag, uint64_t bytes)
{
    request_put(HANDLE_KEY(request), rank == MPI_PROC_NULL ? 0 : REQUEST_PERSISTENT | flag,
                scope_envelope(scope, rank, tag), 0, bytes);
}

void request_set_volume(uint64_t key, struct volume volume)
{
    request_put(VOLUME_KEY(key), REQUEST_PERSISTENT, NO_ENVELOPE, volume.sent, volume.received);
}

struct volume request_volume(uint64_t key)
{
    struct request entry = {0};
    request_take_safely(VOLUME_KEY(key), &entry);
    return (struct volume){entry.posted, entry.bytes};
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
    bool locked = lock_if_shared();
    struct request *request = request_find(key);
    bool found = request && request->entry.flags & REQUEST_PERSISTENT;
    if (found) {
        if (request->entry.flags & REQUEST_ACTIVE)
            requests.replaced |= request->entry.flags;
        number_start(scope, request);
        request->entry.flags |= REQUEST_ACTIVE;
        request->posted = posted;
        *copy = *request;
    }
    unlock_if(locked);
    return found;
}

static bool is_pending_input(uint32_t flags)
{
    return flags & REQUEST_ACTIVE &&
           flags & (REQUEST_RECEIVES | REQUEST_DELIVERS | REQUEST_READS | REQUEST_MATCHED);
}

void requests_warn_of_unseen(bool all_have_ended)
{
    bool locked = lock_if_shared();
    bool found = is_pending_input(requests.replaced);
    const struct request *entries = (const void *)requests.table.entries;
    for (size_t i = 0; all_have_ended && requests.table.mask && i <= requests.table.mask; i++)
        found |= is_pending_input(entries[i].entry.flags);
    found &= !requests.some_failed;
    unlock_if(locked);
    if (found)
        recorder_warn("some receives were never seen to complete, so what arrived through them is "
                      "not counted. The program left them pending, or gave them to PMPI_Wait or to "
                      "another call that does not pass through the profiler");
}

void request_before_free(MPI_Request request)
{
    struct request freed;
    request_take_safely(HANDLE_KEY(request), &freed);
    request_put_slowly(&(struct request){.entry.key = HANDLE_KEY(request)});
    if (freed.entry.flags & REQUEST_COLLECTIVE)
        request_put_slowly(&(struct request){.entry.key = VOLUME_KEY(HANDLE_KEY(request))});
    if (is_pending_input(freed.entry.flags))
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
    request_put(MESSAGE_KEY(message), REQUEST_ACTIVE | flag, found, posted, ANY_ROOM);
}

struct request message_take(MPI_Message message)
{
    struct request taken = {.envelope = NO_ENVELOPE};
    if (message == MPI_MESSAGE_NO_PROC)
        return taken;
    request_take_safely(MESSAGE_KEY(message), &taken);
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
    envelope.tally = own_tally(scope->call.thread, envelope.tally);
    if (envelope.tally)
        envelope.tally->ticks += scope->ticks;
    unsigned numbered = message->entry.flags & REQUEST_MATCHED ? MESSAGE_NUMBERED : 0;
    message_received(scope->call, MESSAGE_RECEIVED | numbered, envelope, status_bytes(status),
                     message->posted);
}

void follow_matched(const struct request *message, MPI_Request request)
{
    request_put(HANDLE_KEY(request), message->entry.flags, message->envelope, message->posted,
                ANY_ROOM);
}
