#include "tools/viewer/views/listing.h"

#include "io/text/labels.h"
#include "io/text/table.h"
#include "io/text/units.h"

void listing_print_paths(const struct profile *profile, uint32_t most, const struct page *page)
{
    g_autoptr(GString) path = g_string_new(NULL);
    struct table *table = table_create();
    table_add_column(table, "Path", TABLE_TEXT);
    table_add_column(table, "Calls", TABLE_NUMBER);
    table_add_column(table, "Time", TABLE_NUMBER);
    for (uint32_t node = 0; node < profile->node_count && most > 0; node++) {
        if (!profile->nodes[node].ranks_present || !node_kind_in_tree(profile->nodes[node].kind))
            continue;
        label_path(g_string_truncate(path, 0), profile, node);
        table_add(table, path->str);
        table_add(table, units_count(profile_spread(profile, METRIC_CALLS, node).sum).text);
        table_add(table, units_time((double)profile_spread(profile, METRIC_TIME, node).sum).text);
        most--;
    }
    table_print(table, page);
    table_destroy(table);
}
