#include "io/otf2/communicators.h"

#include <inttypes.h>
#include <stdlib.h>

static guint hash_communicator(const void *key)
{
    const struct communicator *communicator = key;
    return communicator->of_messages ^ communicator->of_collectives;
}

static gboolean is_same(const void *left, const void *right)
{
    const struct communicator *a = left, *b = right;
    return a->of_messages == b->of_messages && a->of_collectives == b->of_collectives;
}

static void destroy(void *pointer)
{
    struct communicator *communicator = pointer;
    g_array_unref(communicator->members);
    if (communicator->attendance)
        g_hash_table_destroy(communicator->attendance);
    g_free(communicator);
}

struct communicators communicators_new(void)
{
    return (struct communicators){g_ptr_array_new_with_free_func(destroy),
                                  g_hash_table_new(hash_communicator, is_same),
                                  g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL)};
}

void communicators_clear(struct communicators *communicators)
{
    g_hash_table_destroy(communicators->known);
    g_hash_table_destroy(communicators->by_messages);
    g_hash_table_destroy(communicators->by_collectives);
    g_ptr_array_unref(communicators->all);
}

static int compare_lanes(const void *left, const void *right)
{
    return COMPARE(((const struct member *)left)->lane, ((const struct member *)right)->lane);
}

static int compare_places(const void *left, const void *right)
{
    const struct member *a = left, *b = right;
    if (a->side != b->side)
        return COMPARE(a->side, b->side);
    return a->place != b->place ? COMPARE(a->place, b->place) : compare_lanes(a, b);
}

const struct member *communicator_member(const struct communicator *communicator, uint32_t lane)
{
    const GArray *members = communicator->members;
    const struct member wanted = {.lane = lane};
    return members->len
               ? bsearch(&wanted, members->data, members->len, sizeof wanted, compare_lanes)
               : NULL;
}

static struct communicator *find_or_add(struct communicators *communicators,
                                        const struct membership *membership)
{
    struct communicator model = {communicators->all->len, membership->of_messages,
                                 membership->of_collectives, .size = membership->members};
    struct communicator *communicator = g_hash_table_lookup(communicators->known, &model);
    if (communicator)
        return communicator;
    communicator = g_new(struct communicator, 1);
    *communicator = model;
    communicator->members = g_array_new(FALSE, FALSE, sizeof(struct member));
    g_ptr_array_add(communicators->all, communicator);
    g_hash_table_add(communicators->known, communicator);
    return communicator;
}

static void join(struct communicators *communicators, uint32_t lane,
                 const struct membership *membership)
{
    struct communicator *communicator = find_or_add(communicators, membership);
    const struct member member = {lane, membership->side, .place = membership->place};
    if (!communicator_member(communicator, lane))
        g_array_append_val(communicator->members, member);
    g_hash_table_insert(communicators->by_messages, GUINT_TO_POINTER(membership->of_messages),
                        communicator);
    if (membership->of_collectives)
        g_hash_table_insert(communicators->by_collectives,
                            GUINT_TO_POINTER(membership->of_collectives), communicator);
}

void communicators_enter(struct communicators *communicators, uint32_t lane,
                         const struct rank *rank)
{
    const struct timeline *timeline = &rank->timeline;
    g_hash_table_remove_all(communicators->by_messages);
    g_hash_table_remove_all(communicators->by_collectives);
    for (uint32_t i = 0; i < timeline->membership_count; i++)
        join(communicators, lane, &timeline->memberships[i]);
    for (uint32_t i = 0; i < timeline->transfer_count; i++)
        if (!communicators_of_transfer(communicators, &timeline->transfers[i]))
            join(communicators, lane,
                 &(struct membership){.of_messages = timeline->transfers[i].communicator});
}

struct communicator *communicators_of_transfer(const struct communicators *communicators,
                                               const struct transfer *transfer)
{
    return g_hash_table_lookup(communicators->by_messages,
                               GUINT_TO_POINTER(transfer->communicator));
}

struct communicator *communicators_of_link(const struct communicators *communicators,
                                           const struct link *link)
{
    return g_hash_table_lookup(communicators->by_collectives, GUINT_TO_POINTER(link->communicator));
}

static uint32_t attendance(const struct communicator *communicator, uint32_t number)
{
    GHashTable *table = communicator->attendance;
    return table ? GPOINTER_TO_UINT(g_hash_table_lookup(table, GUINT_TO_POINTER(number))) : 0;
}

void communicator_attend(struct communicator *communicator, uint32_t number)
{
    if (!communicator->attendance)
        communicator->attendance = g_hash_table_new(NULL, NULL);
    g_hash_table_insert(communicator->attendance, GUINT_TO_POINTER(number),
                        GUINT_TO_POINTER(attendance(communicator, number) + 1));
}

bool communicator_is_attended(const struct communicator *communicator, uint32_t number)
{
    return attendance(communicator, number) == communicator->members->len;
}

void communicators_number(struct communicators *communicators)
{
    for (unsigned i = 0; i < communicators->all->len; i++) {
        GArray *members = ((struct communicator *)communicators->all->pdata[i])->members;
        g_array_sort(members, compare_places);
        struct member *member = (struct member *)(void *)members->data;
        for (unsigned at = 0; at < members->len; at++)
            member[at].rank =
                at && member[at].side == member[at - 1].side ? member[at - 1].rank + 1 : 0;
        g_array_sort(members, compare_lanes);
    }
}

static OTF2_StringRef name_of(const struct communicator *communicator, struct archive *archive)
{
    g_autoptr(GString) name = g_string_new(NULL);
    if (communicator->of_messages == SERIAL_OF_WORLD)
        g_string_append(name, "MPI_COMM_WORLD");
    else if (communicator->of_messages == SERIAL_OF_SELF)
        g_string_append(name, "MPI_COMM_SELF");
    else
        g_string_printf(name, "Communicator %" PRIu32, communicator->id);
    if (!communicator->of_collectives)
        g_string_append(name, " (the ranks with messages in it)");
    else if (communicator->members->len < communicator->size)
        g_string_append_printf(name, " (%u of %" PRIu32 " ranks)", communicator->members->len,
                               communicator->size);
    return archive_string(archive, name->str);
}

static void define_group(const struct communicator *communicator, struct archive *archive,
                         uint32_t side, OTF2_GroupRef group)
{
    uint64_t *lanes = g_new0(uint64_t, communicator->members->len);
    uint32_t count = 0;
    for (unsigned i = 0; i < communicator->members->len; i++) {
        const struct member *member = &g_array_index(communicator->members, struct member, i);
        if (member->side == side) {
            lanes[member->rank] = member->lane;
            count++;
        }
    }
    OTF2_GlobalDefWriter_WriteGroup(archive->definitions, group, archive_string(archive, ""),
                                    OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_MPI,
                                    OTF2_GROUP_FLAG_NONE, count, lanes);
    g_free(lanes);
}

void communicators_define(const struct communicators *communicators, struct archive *archive,
                          const GArray *locations)
{
    OTF2_GroupRef group = 0;
    OTF2_GlobalDefWriter_WriteGroup(archive->definitions, group++, archive_string(archive, ""),
                                    OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_MPI,
                                    OTF2_GROUP_FLAG_NONE, locations->len,
                                    (const uint64_t *)(const void *)locations->data);
    for (unsigned i = 0; i < communicators->all->len; i++) {
        const struct communicator *communicator = communicators->all->pdata[i];
        OTF2_StringRef name = name_of(communicator, archive);
        OTF2_GroupRef first = group;
        if (g_array_index(communicator->members, struct member, 0).side) {
            define_group(communicator, archive, 1, group++);
            define_group(communicator, archive, 2, group++);
            OTF2_GlobalDefWriter_WriteInterComm(archive->definitions, i, name, first, first + 1,
                                                OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE);
        } else {
            define_group(communicator, archive, 0, group++);
            OTF2_GlobalDefWriter_WriteComm(archive->definitions, i, name, first,
                                           OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE);
        }
    }
}
