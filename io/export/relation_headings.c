/* Names the columns of a relation. */
#include "io/export/relations.h"

#include "io/text/safe.h"

GPtrArray *relation_metrics(const struct source *sources, size_t count)
{
    GPtrArray *names = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < count; i++) {
        for (uint32_t metric = 0; metric < sources[i].profile->metric_count; metric++) {
            char *name = (char *)sources[i].profile->metrics[metric].name;
            if (g_hash_table_add(seen, name))
                g_ptr_array_add(names, name);
        }
    }
    return names;
}

struct headings {
    GPtrArray *names;
    GHashTable *taken; /* in lower case, as SQL compares them */
};

static void add_heading(struct headings *headings, const char *stem, const char *ending)
{
    char *name = g_strconcat(stem, ending, NULL);
    g_ptr_array_add(headings->names, name);
    g_hash_table_add(headings->taken, g_ascii_strdown(name, -1));
}

static bool any_taken(const struct headings *headings, const char *stem, const char *const *endings)
{
    for (; *endings; endings++) {
        g_autofree char *name = g_strconcat(stem, *endings, NULL);
        g_autofree char *lower = g_ascii_strdown(name, -1);
        if (g_hash_table_contains(headings->taken, lower))
            return true;
    }
    return false;
}

/* A program may call its own metric anything, "name" and "time_max" included. */
static void add_metric(struct headings *headings, const char *metric, const char *const *endings)
{
    g_autoptr(GString) stem = g_string_new(NULL);
    text_append_safe(stem, metric);
    while (any_taken(headings, stem->str, endings))
        g_string_prepend(stem, "metric_");
    for (; *endings; endings++)
        add_heading(headings, stem->str, *endings);
}

GPtrArray *relation_headings(const struct relation *relation, const GPtrArray *metrics)
{
    static const char *const value[] = {"", NULL};
    static const char *const spread[] = {"",        "_min",      "_max",      "_mean",
                                         "_stddev", "_min_rank", "_max_rank", NULL};
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_hash_table_add(taken, g_strdup("run"));
    struct headings headings = {g_ptr_array_new_with_free_func(g_free), taken};
    g_auto(GStrv) fixed = g_strsplit(relation->columns, " ", -1);
    for (char **name = fixed; *name; name++)
        add_heading(&headings, *name, "");
    for (enum total total = 0; relation->then == THEN_TOTALS && total < TOTAL_COUNT; total++)
        add_heading(&headings, total_name(total), "");
    bool has_metrics = relation->then == THEN_METRICS || relation->then == THEN_METRIC_SPREADS;
    for (unsigned i = 0; has_metrics && i < metrics->len; i++)
        add_metric(&headings, metrics->pdata[i], relation->then == THEN_METRICS ? value : spread);
    return headings.names;
}
