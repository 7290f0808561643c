/* A note moves on by each power of two in the distance to its rank. */
#include "reduce/router.h"

#include "reduce/stream.h"

#include <string.h>

enum { ROUTER_TAG = 3, PIECE_SIZE = 64 * 1024 };

/* Most steps are one message. Static, so that a rank with no memory left still plays its part. */
static struct piece {
    struct bulletin bulletin;
    uint64_t left; /* bytes of notes, with those of this piece */
    unsigned char data[PIECE_SIZE];
} outgoing, incoming;

struct step {
    MPI_Comm comm;
    int to, from;
    struct bulletin *bulletin;
};

static size_t piece_size(const struct piece *piece)
{
    return piece->left < PIECE_SIZE ? piece->left : PIECE_SIZE;
}

static int start_sending(const struct step *step, const struct bytes *bytes, size_t sent,
                         MPI_Request *request)
{
    outgoing.bulletin = *step->bulletin;
    outgoing.left = bytes->size - sent;
    if (bytes->data)
        memcpy(outgoing.data, bytes->data + sent, piece_size(&outgoing));
    return pmpi.Isend(&outgoing, (int)(offsetof(struct piece, data) + piece_size(&outgoing)),
                      MPI_BYTE, step->to, ROUTER_TAG, step->comm, request);
}

/* Returns whether more is to come. */
static bool finish_receiving(const struct step *step, int started, MPI_Request *request,
                             struct bytes *into)
{
    if (!request_finish(started, request, MPI_STATUS_IGNORE)) {
        into->failed = true;
        return false;
    }
    bulletin_join(step->bulletin, &incoming.bulletin);
    if (incoming.left)
        put_raw(into, incoming.data, piece_size(&incoming));
    return incoming.left > PIECE_SIZE;
}

static void swap(const struct step *step, const struct bytes *leaving, struct bytes *arriving)
{
    bool sends = true, receives = true;
    for (size_t sent = 0; sends || receives; sent += PIECE_SIZE) {
        MPI_Request send, receive;
        int receiving = receives ? pmpi.Irecv(&incoming, sizeof incoming, MPI_BYTE, step->from,
                                              ROUTER_TAG, step->comm, &receive)
                                 : 0;
        if (sends)
            sends = request_finish(start_sending(step, leaving, sent, &send), &send,
                                   MPI_STATUS_IGNORE) &&
                    outgoing.left > PIECE_SIZE;
        if (receives)
            receives = finish_receiving(step, receiving, &receive, arriving);
    }
}

/* Moves those that go on by `distance` to `leaving`, and closes up the others. */
static void sort_out(struct notes *held, struct notes *leaving, int id, int size, int64_t distance)
{
    size_t kept = 0;
    for (size_t at = 0, length; at < held->bytes.size; at += length) {
        const struct note *note = (const void *)(held->bytes.data + at);
        length = note->size;
        if (((int64_t)note->to - id + (note->to < id ? size : 0)) & distance) {
            notes_copy(leaving, note);
        } else {
            memmove(held->bytes.data + kept, note, length);
            kept += length;
        }
    }
    held->bytes.size = kept;
}

void router_deliver(MPI_Comm comm, struct notes *outbox, struct notes *inbox,
                    struct bulletin *bulletin)
{
    int id = 0, size = 1;
    pmpi.Comm_rank(comm, &id);
    pmpi.Comm_size(comm, &size);
    struct notes leaving = {0};
    bool lost = false;
    for (int64_t distance = 1; distance < size; distance *= 2) {
        struct step step = {comm, (int)((id + distance) % size),
                            (int)((id - distance + size) % size), bulletin};
        sort_out(outbox, &leaving, id, size, distance);
        swap(&step, &leaving.bytes, &outbox->bytes);
        lost |= leaving.bytes.failed || outbox->bytes.failed;
        notes_empty(&leaving);
        /* It may end in the middle of a note. */
        if (outbox->bytes.failed)
            notes_empty(outbox);
    }
    bytes_clear(&leaving.bytes);
    struct notes emptied = *inbox;
    *inbox = *outbox;
    *outbox = emptied;
    notes_empty(outbox);
    inbox->bytes.failed |= lost;
}
