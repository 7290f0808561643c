#include "libpmpi/calls/collective_links.h"

#include "core/live/store.h"

/* Further ones are given as one unknown peer. */
enum { MOST_NEIGHBOURS = 64 };

uint32_t collective_offspring(uint32_t parent, uint32_t number)
{
    return parent ? circle_identity((uint64_t)parent << 32 | number) : 0;
}

static struct logged_link link_in(struct circle circle, enum link_kind kind, uint32_t number,
                                  uint64_t posted)
{
    return (struct logged_link){.posted = posted,
                                .communicator = circle.identity,
                                .number = number,
                                .peer = PEER_UNKNOWN,
                                .tag = circle.place,
                                .total = circle.members,
                                .kind = (uint8_t)kind,
                                .side = circle.side};
}

static void link_neighbours(struct thread *thread, struct communicator *communicator,
                            struct logged_link link)
{
    link.kind = LINK_NEIGHBOUR;
    for (int i = 0, count = 0; i < communicator->sources.count && count <= MOST_NEIGHBOURS; i++) {
        int rank = communicator->sources.ranks[i];
        if (rank == MPI_PROC_NULL)
            continue;
        link.peer =
            count++ < MOST_NEIGHBOURS ? communicator_world_rank(communicator, rank) : PEER_UNKNOWN;
        links_note(thread, &link, true);
    }
}

static void note(struct thread *thread, struct communicator *communicator, struct logged_link link,
                 int root, bool completes)
{
    if (root == MPI_ROOT)
        link.peer = store_header->rank;
    else if (root != NO_ROOT)
        link.peer = communicator_world_rank(communicator, root);
    links_note(thread, &link, completes);
    if (link.kind == LINK_NEIGHBOURS && completes)
        link_neighbours(thread, communicator, link);
}

void collective_link_slowly(struct call call, struct communicator *communicator,
                            enum link_kind kind, int root, uint32_t number)
{
    if (call.node)
        note(call.thread, communicator,
             link_in(communicator_circle(communicator), kind, number, call_posted(call)), root,
             true);
}

void collective_link_request(struct call call, const struct request *request, bool completes)
{
    struct communicator *communicator = envelope_communicator(call.thread, &request->envelope);
    if (!communicator)
        return;
    uint32_t flags = request->entry.flags;
    struct circle circle = communicator_circle(communicator);
    if (flags & REQUEST_PERSISTENT)
        circle.identity = collective_offspring(circle.identity, request->collective.made_as);
    note(call.thread, communicator,
         link_in(circle, flags >> REQUEST_KIND_SHIFT, request->envelope.number, request->posted),
         request->collective.root, completes);
}

void collective_link_all(struct call call, struct circle circle, uint32_t number)
{
    struct logged_link link = link_in(circle, LINK_ALL, number, call_posted(call));
    links_note(call.thread, &link, true);
}

struct making making_begin(MPI_Comm parent)
{
    struct communicator *known = communicators_need_serials() ? communicator_find(parent) : NULL;
    return known ? (struct making){known, known->collectives, known->children} : (struct making){0};
}

void link_making(const struct scope *scope, const struct making *making)
{
    if (!making->parent)
        return;
    making->parent->collectives = making->number + 1;
    if (scope_is_recorded(scope) && links_are_wanted(scope->call.thread))
        collective_link_slowly(scope->call, making->parent, LINK_ALL, NO_ROOT, making->number);
}
