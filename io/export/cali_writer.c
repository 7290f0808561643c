#include "io/export/cali_writer.h"

#include "io/text/safe.h"

#include <inttypes.h>

void cali_writer_open(struct cali_writer *writer, FILE *out)
{
    *writer = (struct cali_writer){
        .out = out,
        .next_id = CALI_FIRST_FREE_ID,
        .names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .references = g_string_new(NULL),
        .keys = g_string_new(NULL),
        .values = g_string_new(NULL),
    };
}

void cali_writer_close(struct cali_writer *writer)
{
    g_hash_table_unref(writer->names);
    g_string_free(writer->references, TRUE);
    g_string_free(writer->keys, TRUE);
    g_string_free(writer->values, TRUE);
}

const char *cali_unique(GHashTable *seen, const char *text)
{
    char *safe = text_safe(text), *name = g_strdup(safe);
    unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(seen, safe));
    while (g_hash_table_contains(seen, name)) {
        g_free(name);
        name = g_strdup_printf("%s (%u)", safe, ++count);
    }
    g_hash_table_insert(seen, name, GUINT_TO_POINTER(1));
    g_hash_table_insert(seen, safe, GUINT_TO_POINTER(MAX(count, 1))); /* which frees `safe` */
    return name;
}

uint64_t cali_put_node(struct cali_writer *writer, uint64_t parent, uint64_t attribute,
                       const char *data)
{
    g_autofree char *safe = text_safe(data);
    fprintf(writer->out, "__rec=node,id=%" PRIu64 ",attr=%" PRIu64 ",data=", writer->next_id,
            attribute);
    for (const char *at = safe; *at; at++) {
        if (*at == '\\' || *at == ',' || *at == '=')
            fputc('\\', writer->out);
        fputc(*at, writer->out);
    }
    if (parent != CALI_ROOT)
        fprintf(writer->out, ",parent=%" PRIu64, parent);
    fputc('\n', writer->out);
    return writer->next_id++;
}

uint64_t cali_put_attribute(struct cali_writer *writer, uint64_t parent, const char *name,
                            unsigned properties)
{
    char number[16];
    snprintf(number, sizeof number, "%u", properties);
    parent = cali_put_node(writer, parent, CALI_ID_PROPERTIES, number);
    return cali_put_node(writer, parent, CALI_ID_NAME, cali_unique(writer->names, name));
}

/* Caliper's tools show a unit and an alias, and pass over what only our own reader needs. */
uint64_t cali_put_note(struct cali_writer *writer, uint64_t parent, enum cali_note note,
                       const char *data)
{
    bool is_shown = note == NOTE_UNIT || note == NOTE_ALIAS;
    if (!writer->notes[note])
        writer->notes[note] = cali_put_attribute(writer, CALI_ID_STRING, cali_note_names[note],
                                                 CALI_NO_EVENTS | (is_shown ? 0 : CALI_HIDDEN));
    return cali_put_node(writer, parent, writer->notes[note], data);
}

uint64_t cali_put_number(struct cali_writer *writer, uint64_t parent, enum cali_note note,
                         uint64_t number)
{
    char text[24];
    snprintf(text, sizeof text, "%" PRIu64, number);
    return cali_put_note(writer, parent, note, text);
}

void cali_add_reference(struct cali_writer *writer, uint64_t node)
{
    g_string_append_printf(writer->references, "=%" PRIu64, node);
}

void cali_add_value(struct cali_writer *writer, uint64_t attribute, const char *value)
{
    g_string_append_printf(writer->keys, "=%" PRIu64, attribute);
    g_string_append(g_string_append_c(writer->values, '='), value);
}

void cali_end_record(struct cali_writer *writer, const char *kind)
{
    fprintf(writer->out, "__rec=%s", kind);
    if (writer->references->len)
        fprintf(writer->out, ",ref%s", writer->references->str);
    if (writer->keys->len)
        fprintf(writer->out, ",attr%s,data%s", writer->keys->str, writer->values->str);
    fputc('\n', writer->out);
    g_string_truncate(writer->references, 0);
    g_string_truncate(writer->keys, 0);
    g_string_truncate(writer->values, 0);
}
