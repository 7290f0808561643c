#include "core/recent_periods.h"

#include <stdlib.h>

bool recent_periods_open(struct recent_periods *recent, uint32_t room)
{
    *recent = (struct recent_periods){.hulls = calloc(2 * (size_t)room, sizeof *recent->hulls),
                                      .numbers = calloc(room, sizeof *recent->numbers),
                                      .room = room};
    if (!recent->hulls || !recent->numbers)
        recent_periods_close(recent);
    return recent->room;
}

void recent_periods_close(struct recent_periods *recent)
{
    free(recent->hulls);
    free(recent->numbers);
    *recent = (struct recent_periods){0};
}

void recent_periods_add(struct recent_periods *recent, struct period period, uint32_t number)
{
    struct period *hulls = recent->hulls;
    size_t at = (size_t)recent->room + recent->next;
    if (hulls[at].end > recent->forgotten_until)
        recent->forgotten_until = hulls[at].end;
    recent->numbers[recent->next] = number;
    recent->next = (recent->next + 1) & (recent->room - 1);
    for (; at; at /= 2) {
        hulls[at] = period;
        if (hulls[at ^ 1].end) /* a zeroed hull has nothing below it */
            period = period_around(period, hulls[at ^ 1]);
    }
}

void recent_periods_find(const struct recent_periods *recent, struct period period,
                         overlap_listener *listener, void *context)
{
    for (size_t at = 1;;) {
        uint64_t overlap = period_length(period_shared(recent->hulls[at], period));
        if (overlap && at < recent->room) {
            at *= 2;
            continue;
        }
        if (overlap)
            listener(recent->numbers[at - recent->room], overlap, context);
        while (at & 1)
            at /= 2;
        if (!at++)
            return;
    }
}
