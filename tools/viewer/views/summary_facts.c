/* The part of the summary that says how the job was run. */
#include "io/text/labels.h"
#include "io/text/table.h"
#include "tools/viewer/views/summary_parts.h"

#include <inttypes.h>

void summary_print_facts(const struct profile *profile, const struct page *page)
{
    static const char *const headings[] = {
        [FACT_RUN] = "Run", [FACT_SETTING] = "Setting", [FACT_PROGRAM] = "Program's metadata"};
    for (enum fact_scope scope = 0; scope < COUNT_OF(headings); scope++) {
        struct table *table = table_create();
        table_add_column(table, headings[scope], TABLE_TEXT);
        table_add_column(table, "", TABLE_TEXT);
        bool any = false;
        for (uint32_t i = 0; i < profile->fact_count; i++) {
            g_autofree char *text = fact_as_text(&profile->facts[i]);
            if (profile->facts[i].scope != scope || (!*text && scope != FACT_PROGRAM))
                continue;
            table_add(table, profile->facts[i].key);
            table_add(table, text);
            any = true;
        }
        if (any) {
            page_blank(page);
            table_print(table, page);
        }
        table_destroy(table);
    }
}
