#include "tools/viewer/views/leaders.h"

#include "io/text/units.h"

#include <inttypes.h>

static const double some = 0.25, most = 0.8, nearly_all = 0.97;

void leaders_add(struct leaders *leaders, int32_t rank, double value)
{
    if (!(value > 0))
        return;
    leaders->sum += value;
    uint32_t place = leaders_kept(leaders);
    leaders->count++;
    for (; place > 0 && leaders->top[place - 1].value < value; place--)
        if (place < LEADERS_KEPT)
            leaders->top[place] = leaders->top[place - 1];
    if (place < LEADERS_KEPT) {
        leaders->top[place].value = value;
        leaders->top[place].rank = rank;
    }
}

/* How many of the kept ranks it takes to hold `share` of the sum; one more if they do not. */
static uint32_t needed_for(const struct leaders *leaders, double share)
{
    double held = 0;
    uint32_t count = 0;
    while (count < leaders_kept(leaders) && held < share * leaders->sum)
        held += leaders->top[count++].value;
    return count + (held < share * leaders->sum);
}

static bool is_spread_thin(const struct leaders *leaders)
{
    return leaders->count > LEADERS_KEPT && needed_for(leaders, some) > LEADERS_KEPT;
}

void leaders_label_brief(GString *label, const struct leaders *leaders)
{
    uint32_t needed = needed_for(leaders, most);
    uint32_t kept = is_spread_thin(leaders) ? 1 : leaders_kept(leaders);
    for (uint32_t i = 0; i < MIN(needed, kept); i++)
        g_string_append_printf(label, "%s%" PRId32, i ? "," : "", leaders->top[i].rank);
    if (needed > kept)
        g_string_append(label, kept ? ",..." : "-");
}

void leaders_label(GString *label, const struct leaders *leaders)
{
    uint32_t needed = needed_for(leaders, nearly_all), named = MIN(needed, leaders_kept(leaders));
    if (needed <= 1) {
        g_string_append_printf(label, "rank %" PRId32, leaders->top[0].rank);
        return;
    }
    if (is_spread_thin(leaders)) {
        g_string_append_printf(label, "%s, led by rank %" PRId32 " (%s)",
                               units_counted(leaders->count, "rank").text, leaders->top[0].rank,
                               units_percent(leaders->top[0].value, leaders->sum).text);
        return;
    }
    uint32_t others = needed > named ? leaders->count - named : 0;
    g_string_append(label, "ranks ");
    for (uint32_t i = 0; i < named; i++) {
        if (i)
            g_string_append(label, i + 1 == named && !others ? " and " : ", ");
        g_string_append_printf(label, "%" PRId32 " (%s)", leaders->top[i].rank,
                               units_percent(leaders->top[i].value, leaders->sum).text);
    }
    if (others)
        g_string_append_printf(label, " and %s more", units_count(others).text);
}
