#include "io/text/headings.h"

#include "io/text/safe.h"

const char *const value_endings[] = {"", NULL};
const char *const spread_endings[] = {"",        "_min",      "_max",      "_mean",
                                      "_stddev", "_min_rank", "_max_rank", NULL};

const char *table_columns(const char *first, const struct table_schema *table)
{
    g_autoptr(GString) columns = g_string_new(first);
    for (const struct table_field *field = table->fields; field->name; field++)
        g_string_append_printf(columns, "%s%s", columns->len ? " " : "", field_heading(field));
    return g_intern_string(columns->str);
}

const char *rank_table_columns(const struct rank_table *table)
{
    g_autofree char *first = g_strjoin(" ", field_heading(table_owner(table)),
                                       table->is_numbered ? table->entry : NULL, NULL);
    return table_columns(first, &table->table);
}

/* In lower case, as SQL compares names. */
static char *key_of(const char *stem, const char *ending)
{
    g_autofree char *name = g_strconcat(stem, ending, NULL);
    return g_ascii_strdown(name, -1);
}

static bool any_taken(GHashTable *taken, const char *stem, const char *const *endings)
{
    for (; *endings; endings++) {
        g_autofree char *key = key_of(stem, *endings);
        if (g_hash_table_contains(taken, key))
            return true;
    }
    return false;
}

GStrv metric_stems(const GPtrArray *metrics, const char *columns, const char *const *endings)
{
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_hash_table_add(taken, g_strdup("run"));
    g_auto(GStrv) fixed = g_strsplit(columns, " ", -1);
    for (char **name = fixed; *name; name++)
        g_hash_table_add(taken, key_of(*name, ""));

    GStrv stems = g_new0(char *, metrics->len + 1);
    for (unsigned i = 0; i < metrics->len; i++) {
        /* A program may call its own metric anything, "name" and "time_max" included. */
        GString *stem = g_string_new(NULL);
        text_append_safe(stem, metrics->pdata[i]);
        while (any_taken(taken, stem->str, endings))
            g_string_prepend(stem, "metric_");
        for (const char *const *ending = endings; *ending; ending++)
            g_hash_table_add(taken, key_of(stem->str, *ending));
        stems[i] = g_string_free(stem, FALSE);
    }
    return stems;
}

GStrv metric_stems_in_nodes(const GPtrArray *metrics)
{
    return metric_stems(metrics, NODE_COLUMNS, spread_endings);
}

GStrv metric_stems_in_rows(const GPtrArray *metrics)
{
    return metric_stems(metrics, rank_table_columns(&rank_tables[TABLE_ROWS]), value_endings);
}

const char *words_of_classes(unsigned classes)
{
    if (!classes)
        return "";
    g_autoptr(GString) words = g_string_new(NULL);
    for (unsigned bit = 0; call_class_words[bit]; bit++)
        if (classes & 1U << bit)
            g_string_append_printf(words, "%s%s", words->len ? " " : "", call_class_words[bit]);
    return g_intern_string(words->str);
}

unsigned classes_of_words(const char *words)
{
    if (!*words)
        return 0;
    g_auto(GStrv) list = g_strsplit(words, " ", -1);
    unsigned classes = 0;
    for (unsigned bit = 0; call_class_words[bit]; bit++)
        classes |= (unsigned)g_strv_contains((const char *const *)list, call_class_words[bit])
                   << bit;
    return classes;
}

uint32_t word_number(const char *const *words, const char *word)
{
    for (uint32_t i = 0; word && words[i]; i++)
        if (strcmp(words[i], word) == 0)
            return i;
    return NONE;
}

enum node_kind kind_of_word(const char *word, bool in_tree)
{
    for (enum node_kind kind = 0; kind < NODE_KIND_COUNT; kind++)
        if (node_kind_in_tree(kind) == in_tree && !kind_is(kind, KIND_DERIVED) &&
            strcmp(node_kind_name(kind), word) == 0)
            return kind;
    return in_tree ? NODE_OTHER : NODE_OTHER_FLAT;
}
