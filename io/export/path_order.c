#include "io/export/path_order.h"

#include "core/compiler.h"

enum { CLOSE_NANOSECONDS = 10000 };

void path_order_add(struct path_order *order, uint32_t lane, const struct timeline *timeline)
{
    if (!order->steps)
        order->steps = g_array_new(FALSE, FALSE, sizeof(struct path_step));
    for (uint32_t i = 0; i < timeline->stretch_count; i++) {
        const struct stretch *stretch = &timeline->path[i];
        struct path_step step = {stretch->start, stretch->start + stretch->duration, lane};
        if (step.end > step.start)
            g_array_append_val(order->steps, step);
    }
}

static int earliest_first(const void *left, const void *right)
{
    const struct path_step *a = left, *b = right;
    return COMPARE(a->start, b->start);
}

void path_order_sort(struct path_order *order)
{
    g_array_sort(order->steps, earliest_first);
}

bool path_order_hops(const struct path_order *order, unsigned index, bool has_all_ranks)
{
    if (index + 1 >= order->steps->len)
        return false;
    const struct path_step *from = &g_array_index(order->steps, struct path_step, index);
    const struct path_step *to = from + 1;
    return to->lane != from->lane && (has_all_ranks || to->start <= from->end + CLOSE_NANOSECONDS);
}

void path_order_clear(struct path_order *order)
{
    g_clear_pointer(&order->steps, g_array_unref);
}
