/* The part of the summary that says how the job was run. */
#include "io/text/table.h"
#include "tools/viewer/views/summary_parts.h"

#include <inttypes.h>

char *summary_fact_text(const struct fact *fact)
{
    switch (fact->type) {
    case FACT_INTEGER:
        return g_strdup_printf("%" PRId64, fact->number.integer);
    case FACT_UNSIGNED:
        return g_strdup_printf("%" PRIu64, fact->number.natural);
    case FACT_REAL:
        return g_strdup_printf("%.15g", fact->number.real);
    default:
        return g_strdup(fact->text);
    }
}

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
            g_autofree char *text = summary_fact_text(&profile->facts[i]);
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
