#include "io/otf2/requests.h"

struct starter {
    uint64_t start;
    uint32_t event;
};

struct completion {
    uint32_t starter, communicator;
    int32_t peer, tag;
    uint64_t posted;
    uint32_t event;
    uint32_t taken; /* in the first of those that are alike: how many of them have their send */
};

static int compare_starters(const void *left, const void *right)
{
    return COMPARE(((const struct starter *)left)->start, ((const struct starter *)right)->start);
}

static int compare_sends(const void *left, const void *right)
{
    const struct completion *a = left, *b = right;
    if (a->starter != b->starter || a->peer != b->peer)
        return a->starter != b->starter ? COMPARE(a->starter, b->starter)
                                        : COMPARE(a->peer, b->peer);
    return a->tag != b->tag ? COMPARE(a->tag, b->tag) : COMPARE(a->communicator, b->communicator);
}

static int compare_completions(const void *left, const void *right)
{
    const struct completion *a = left, *b = right;
    int order = compare_sends(a, b);
    return order ? order : COMPARE(a->posted, b->posted);
}

/* How many elements of a sorted array are below `key`. */
static unsigned count_below(GArray *array, const void *key, GCompareFunc compare)
{
    size_t size = g_array_get_element_size(array);
    unsigned low = 0, high = array->len;
    while (low < high) {
        unsigned middle = low + (high - low) / 2;
        if (compare(array->data + middle * size, key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

uint32_t requests_starter(const struct requests *requests, uint64_t time)
{
    const struct starter after = {.start = time + 1};
    unsigned count = count_below(requests->starters, &after, compare_starters);
    if (!count)
        return NONE;
    uint32_t event = g_array_index(requests->starters, struct starter, count - 1).event;
    const struct event *call = &requests->timeline->events[event];
    return time - call->start <= call->duration ? event : NONE;
}

struct requests requests_of(const struct profile *profile, const struct timeline *timeline)
{
    struct requests requests = {timeline, g_array_new(FALSE, FALSE, sizeof(struct starter)),
                                g_array_new(FALSE, FALSE, sizeof(struct completion))};
    for (uint32_t i = 0; i < timeline->event_count; i++) {
        const struct node *node = &profile->nodes[timeline->events[i].node];
        const struct starter starter = {timeline->events[i].start, i};
        /* A matching probe posts a receive too. */
        if (node->kind == NODE_MPI && node->classes & (CALL_NONBLOCKING | CALL_RECEIVE))
            g_array_append_val(requests.starters, starter);
    }
    g_array_sort(requests.starters, compare_starters);
    for (uint32_t i = 0; i < timeline->link_count; i++) {
        const struct link *link = &timeline->links[i];
        if (link->kind != LINK_SEND)
            continue;
        const struct completion completion = {requests_starter(&requests, link->posted),
                                              link->communicator,
                                              link->peer,
                                              link->tag,
                                              link->posted,
                                              .event = link->event};
        g_array_append_val(requests.completions, completion);
    }
    g_array_sort(requests.completions, compare_completions);
    return requests;
}

void requests_clear(struct requests *requests)
{
    g_array_unref(requests->starters);
    g_array_unref(requests->completions);
}

uint32_t requests_take_completion(struct requests *requests, const struct transfer *send)
{
    GArray *all = requests->completions;
    const struct completion wanted = {send->event, send->communicator, send->peer,
                                      .tag = send->tag};
    unsigned first = count_below(all, &wanted, compare_sends);
    if (first == all->len)
        return NONE;
    struct completion *alike = &g_array_index(all, struct completion, first);
    if (alike->taken >= all->len - first || compare_sends(&alike[alike->taken], &wanted) != 0)
        return NONE;
    return alike[alike->taken++].event;
}
