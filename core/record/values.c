#include "core/record/values.h"

#include "core/live/store.h"
#include "core/record/recorder.h"

#include <string.h>

enum { METRIC_NAME_LIMIT = 200 };

static live_ref metrics[METRIC_LIMIT];
static size_t metric_count;

/* With the lock held. */
static live_ref find_or_add(struct metric model)
{
    for (size_t i = 0; i < metric_count; i++) {
        const struct live_metric *known = store_at(metrics[i]);
        if (strcmp(known->name, model.name) == 0)
            return metrics[i];
    }
    if (metric_count == METRIC_LIMIT)
        return 0;
    struct live_metric metric = {
        .unit = model.unit, .rule = model.rule, .optional = model.optional, .role = model.role};
    live_ref ref = store_append(LIVE_METRIC, &metric, sizeof metric, model.name);
    return ref ? metrics[metric_count++] = ref : 0;
}

static live_ref refuse(const char *name, const char *cause)
{
    recorder_warn("the metric '%.60s' is not recorded: %s", name, cause);
    return 0;
}

live_ref values_declare_named(enum metric_role role, const char *name)
{
    if (strnlen(name, METRIC_NAME_LIMIT + 1) > METRIC_NAME_LIMIT)
        return refuse(name, "its name is longer than 200 bytes");
    if (metric_is_built_in(name))
        return refuse(name, "a built-in metric has that name");
    if (!store_lock())
        return 0;
    live_ref ref = find_or_add(metric_of_role(role, name));
    store_unlock();
    if (!ref) {
        recorder_warn("some metrics are not recorded: there is room for %d", METRIC_LIMIT);
        return 0;
    }
    const struct live_metric *metric = store_at(ref);
    return metric->role == role ? ref : refuse(name, "another metric has that name");
}

live_ref values_declare(enum metric_role role)
{
    static _Atomic live_ref by_role[ROLE_COUNT];
    if (!by_role[role])
        by_role[role] = values_declare_named(role, metric_roles[role].name);
    return by_role[role];
}

void values_fail(live_ref metric)
{
    ((struct live_metric *)store_at(metric))->failed = true;
}

uint64_t *values_find(struct thread *thread, live_ref node, live_ref metric)
{
    static uint64_t unread;
    live_ref known = thread_find(thread, metric, node);
    if (known)
        return &((struct live_value *)thread_at(thread, known))->value;
    struct live_value model = {.node = node, .metric = metric};
    struct slot slot = {.key = node, .parent = metric};
    struct live_value *value = thread_append(thread, slot, LIVE_VALUE, &model, sizeof model, "");
    if (value)
        return &value->value;
    values_fail(metric);
    refuse(((const struct live_metric *)store_at(metric))->name, "memory ran short");
    return &unread;
}

void values_add(struct thread *thread, live_ref node, live_ref metric, uint64_t amount)
{
    const struct live_metric *record = thread_at(thread, metric);
    if (metric)
        live_combine(values_find(thread, node, metric), amount, record->rule);
}
