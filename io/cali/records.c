#include "io/cali/records.h"

#include "core/hash.h"

#include <math.h>
#include <stdarg.h>

#define RECORD_KEY "__rec="
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum key { KEY_ID, KEY_ATTR, KEY_DATA, KEY_PARENT, KEY_REF, KEY_RECORD, KEY_COUNT };
static const char *const keys[] = {"id", "attr", "data", "parent", "ref", "__rec"};

/* Past 64 bits times the most ranks, a value is no sum of anything that a profile holds. */
static const long double vast = 0x1p96L;

struct parser {
    struct cali_file *file;
    size_t line;
    GHashTable *nodes;           /* from an id to an index plus one */
    GHashTable *attributes;      /* from a name to the same */
    GPtrArray *words[KEY_COUNT]; /* of the line at hand */
};

enum status cali_refuse(const struct cali_file *file, size_t line, const char *format, ...)
{
    char cause[256];
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return status_fail(STATUS_BAD_DATA, "%s, line %zu: %s", file->path, line, cause);
}

#define REFUSE(parser, ...) cali_refuse((parser)->file, (parser)->line, __VA_ARGS__)

bool cali_whole_number(const char *text, uint64_t most, uint64_t *number)
{
    guint64 read;
    if (!text || !g_ascii_string_to_unsigned(text, 10, 0, most, &read, NULL))
        return false;
    *number = read;
    return true;
}

const char *cali_skip_preamble(const char *text)
{
    text += g_str_has_prefix(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    return text + strspn(text, " \t");
}

/* Ends the word at `*at`, without its escapes, and moves on. Returns the character that ended it,
 * which is a backslash only if the line ends in one. */
static char cut_word(char **at)
{
    char *from = *at, *to = from;
    for (; *from && *from != ',' && *from != '='; from++) {
        if (*from == '\\' && !from[1])
            break;
        bool is_escaped = *from == '\\';
        from += is_escaped;
        *to++ = (char)(is_escaped && *from == 'n' ? '\n' : *from);
    }
    char end = *from;
    *to = '\0';
    *at = from + 1;
    return end;
}

static enum status split_line(struct parser *parser, char *at)
{
    for (enum key key = 0; key < KEY_COUNT; key++)
        g_ptr_array_set_size(parser->words[key], 0);
    for (char end = ','; end == ',';) {
        const char *name = at;
        end = cut_word(&at);
        enum key key = 0;
        while (key < KEY_COUNT && strcmp(name, keys[key]) != 0)
            key++;
        if (key == KEY_COUNT)
            return REFUSE(parser, "a record has no field '%.64s'", name);
        if (parser->words[key]->len || end != '=')
            return REFUSE(parser, "the field %s %s", name,
                          end == '=' ? "is given twice" : "has no value");
        while (end == '=') {
            g_ptr_array_add(parser->words[key], at);
            end = cut_word(&at);
        }
        if (end == '\\')
            return REFUSE(parser, "it ends in a backslash that escapes nothing");
    }
    return STATUS_OK;
}

static struct cali_node *node_at(const struct parser *parser, uint32_t index)
{
    return CALI_AT(parser->file, nodes, cali_node, index);
}

static struct cali_attribute *attribute_at(const struct parser *parser, uint32_t index)
{
    return CALI_AT(parser->file, attributes, cali_attribute, index);
}

static enum status read_id(const struct parser *parser, const char *word, uint64_t *id)
{
    return cali_whole_number(word, UINT64_MAX, id)
               ? STATUS_OK
               : REFUSE(parser, "'%.64s' is not the id of a node", word);
}

static enum status find_node(const struct parser *parser, const char *word, uint32_t *index)
{
    uint64_t id = 0;
    if (read_id(parser, word, &id))
        return STATUS_BAD_DATA;
    *index = GPOINTER_TO_UINT(g_hash_table_lookup(parser->nodes, GSIZE_TO_POINTER(id))) - 1;
    return *index == NONE ? REFUSE(parser, "no earlier line defines node %s", word) : STATUS_OK;
}

static enum status find_attribute(const struct parser *parser, const char *word, uint32_t *index)
{
    if (find_node(parser, word, index))
        return STATUS_BAD_DATA;
    *index = node_at(parser, *index)->defines;
    return *index == NONE ? REFUSE(parser, "node %s is not an attribute", word) : STATUS_OK;
}

static enum cali_note note_named(const char *name)
{
    static const struct {
        const char *name;
        enum cali_note note;
    } others[] = {{"time.unit", NOTE_UNIT},
                  {"rocm.kernel.name", NOTE_KERNEL},
                  {"rocm.activity", NOTE_ACTIVITY}};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (strcmp(name, others[i].name) == 0)
            return others[i].note;
    enum cali_note note = 0;
    while (note < NOTE_COUNT && strcmp(name, cali_note_names[note]) != 0)
        note++;
    return note;
}

static uint32_t add_attribute(struct parser *parser, const char *name, const char *type,
                              unsigned properties)
{
    GArray *attributes = parser->file->attributes;
    uint32_t known = GPOINTER_TO_UINT(g_hash_table_lookup(parser->attributes, name));
    if (known)
        return known - 1;
    bool is_real = strcmp(type, "double") == 0;
    struct cali_attribute attribute = {.name = name,
                                       .node = parser->file->nodes->len,
                                       .note = note_named(name),
                                       .properties = properties,
                                       .is_real = is_real,
                                       .is_number = is_real || strcmp(type, "int") == 0 ||
                                                    strcmp(type, "uint") == 0};
    g_array_append_val(attributes, attribute);
    g_hash_table_insert(parser->attributes, (void *)name, GUINT_TO_POINTER(attributes->len));
    return attributes->len - 1;
}

static void add_node(struct parser *parser, uint64_t id, const struct cali_node *node)
{
    GArray *nodes = parser->file->nodes;
    g_array_append_vals(nodes, node, 1);
    bool is_new =
        g_hash_table_insert(parser->nodes, GSIZE_TO_POINTER(id), GUINT_TO_POINTER(nodes->len));
    parser->file->is_joined |= !is_new && id >= CALI_FIRST_FREE_ID;
}

enum { ATTRIBUTE_OF_NAMES, ATTRIBUTE_OF_TYPES };

static void add_built_in_nodes(struct parser *parser)
{
    static const char *const words[CALI_FIRST_FREE_ID] = {"usr",
                                                          "int",
                                                          "uint",
                                                          "string",
                                                          "addr",
                                                          "double",
                                                          "bool",
                                                          "type",
                                                          "cali.attribute.name",
                                                          "cali.attribute.type",
                                                          "cali.attribute.prop",
                                                          "ptr"};
    for (uint64_t id = 0; id < CALI_FIRST_FREE_ID; id++) {
        bool is_attribute = id >= CALI_ID_NAME && id <= CALI_ID_PROPERTIES;
        add_node(parser, id,
                 &(struct cali_node){
                     .attribute = is_attribute ? ATTRIBUTE_OF_NAMES : ATTRIBUTE_OF_TYPES,
                     .parent = NONE,
                     .step = NONE,
                     .data = words[id],
                     .defines = is_attribute ? add_attribute(parser, words[id], "", 0) : NONE,
                     .notes.of[NOTE_TYPE] = is_attribute ? NULL : words[id]});
    }
}

static void inherit(const struct parser *parser, struct cali_node *node)
{
    const struct cali_node *parent = node_at(parser, node->parent);
    node->notes = parent->notes;
    node->step = parent->step;
    for (enum cali_note note = NOTE_KIND; parent->step == node->parent && note < NOTE_COUNT; note++)
        node->notes.of[note] = NULL;
}

static enum status define_attribute(struct parser *parser, struct cali_node *node)
{
    const char *type = node->notes.of[NOTE_TYPE], *stated = node->notes.of[NOTE_PROPERTIES];
    uint64_t properties = 0;
    if (!type)
        return REFUSE(parser, "the attribute '%.64s' has no type", node->data);
    if (stated && !cali_whole_number(stated, INT32_MAX, &properties))
        return REFUSE(parser, "the properties of '%.64s' are '%.64s', which is no number",
                      node->data, stated);
    node->defines = add_attribute(parser, node->data, type, (unsigned)properties);
    return STATUS_OK;
}

static enum status read_node(struct parser *parser)
{
    GPtrArray *const *words = parser->words;
    if (words[KEY_ID]->len != 1 || words[KEY_ATTR]->len != 1 || words[KEY_DATA]->len > 1 ||
        words[KEY_PARENT]->len > 1 || words[KEY_REF]->len)
        return REFUSE(parser, "a node needs one id and one attr, and has at most one data and one "
                              "parent");
    struct cali_node node = {.parent = NONE,
                             .defines = NONE,
                             .step = NONE,
                             .line = parser->line,
                             .data = words[KEY_DATA]->len ? words[KEY_DATA]->pdata[0] : ""};
    uint64_t id = 0;
    if (read_id(parser, words[KEY_ID]->pdata[0], &id))
        return STATUS_BAD_DATA;
    if (id <= CALI_ID_PROPERTIES) /* old files spell these out, and use the next id freely */
        return STATUS_OK;
    if (find_attribute(parser, words[KEY_ATTR]->pdata[0], &node.attribute) ||
        (words[KEY_PARENT]->len && find_node(parser, words[KEY_PARENT]->pdata[0], &node.parent)))
        return STATUS_BAD_DATA;
    if (node.parent != NONE)
        inherit(parser, &node);
    const struct cali_attribute *attribute = attribute_at(parser, node.attribute);
    if (attribute->note != NOTE_COUNT)
        node.notes.of[attribute->note] = node.data;
    if (attribute->note == NOTE_ROW ||
        (attribute->properties & (CALI_NESTED | CALI_HIDDEN)) == CALI_NESTED)
        node.step = parser->file->nodes->len;
    if (node.attribute == ATTRIBUTE_OF_NAMES && define_attribute(parser, &node))
        return STATUS_BAD_DATA;
    add_node(parser, id, &node);
    return STATUS_OK;
}

static enum status add_value(struct parser *parser, uint32_t index, const char *word)
{
    struct cali_attribute *attribute = attribute_at(parser, index);
    struct cali_value value = {.attribute = index};
    uint64_t whole = 0;
    char *end = NULL;
    bool is_whole = !attribute->is_real && cali_whole_number(word, UINT64_MAX, &whole);
    value.number = is_whole ? (long double)whole : g_ascii_strtod(word, &end);
    if (!is_whole && (end == word || *end))
        return REFUSE(parser, "the value of %.64s is '%.64s', which is no number", attribute->name,
                      word);
    attribute->value_count++;
    attribute->total += value.number;
    attribute->has_fractions |= value.number != floorl(value.number);
    if (!(value.number >= 0 && isfinite(value.number)) && !attribute->bad_line)
        attribute->bad_line = parser->line;
    if (value.number >= vast && !attribute->vast_line)
        attribute->vast_line = parser->line;
    g_array_append_val(parser->file->values, value);
    return STATUS_OK;
}

static enum status read_references(struct parser *parser, struct cali_record *record,
                                   struct cali_notes *notes)
{
    const GPtrArray *references = parser->words[KEY_REF];
    for (unsigned i = 0; i < references->len; i++) {
        uint32_t index = 0;
        if (find_node(parser, references->pdata[i], &index))
            return STATUS_BAD_DATA;
        const struct cali_node *node = node_at(parser, index);
        for (enum cali_note note = NOTE_RANK; note < NOTE_KIND; note++)
            notes->of[note] = node->notes.of[note] ? node->notes.of[note] : notes->of[note];
        if (node->notes.of[NOTE_FINISHED])
            record->context = index;
        if (node->step != NONE)
            g_array_append_val(parser->file->steps, node->step);
    }
    record->step_count = parser->file->steps->len - record->first_step;
    return STATUS_OK;
}

/* The first pass is for the notes, which say whether the record is wanted. */
static enum status read_values(struct parser *parser, struct cali_notes *notes)
{
    GPtrArray *const *words = parser->words;
    for (unsigned i = 0; i < words[KEY_ATTR]->len; i++) {
        uint32_t index = 0;
        if (find_attribute(parser, words[KEY_ATTR]->pdata[i], &index))
            return STATUS_BAD_DATA;
        const struct cali_attribute *attribute = attribute_at(parser, index);
        if (notes && attribute->note != NOTE_COUNT)
            notes->of[attribute->note] = words[KEY_DATA]->pdata[i];
        if (!notes && attribute->note == NOTE_COUNT && attribute->is_number &&
            add_value(parser, index, words[KEY_DATA]->pdata[i]))
            return STATUS_BAD_DATA;
    }
    return STATUS_OK;
}

static enum status read_row(struct parser *parser)
{
    struct cali_file *file = parser->file;
    struct cali_record record = {.line = parser->line,
                                 .first_step = file->steps->len,
                                 .first_value = file->values->len,
                                 .context = NONE};
    struct cali_notes notes = {0};
    if (read_references(parser, &record, &notes) || read_values(parser, &notes))
        return STATUS_BAD_DATA;
    if (notes.of[NOTE_CHANNEL] && strcmp(notes.of[NOTE_CHANNEL], "regionprofile") != 0) {
        file->other_channels++;
        return STATUS_OK;
    }
    uint64_t rank = 0, present = NONE;
    if (notes.of[NOTE_RANK] && !cali_whole_number(notes.of[NOTE_RANK], INT32_MAX, &rank))
        return REFUSE(parser, "mpi.rank is '%.64s', which is no rank", notes.of[NOTE_RANK]);
    if (notes.of[NOTE_PRESENT] && !cali_whole_number(notes.of[NOTE_PRESENT], INT32_MAX, &present))
        return REFUSE(parser, "'%.64s' is no number of ranks", notes.of[NOTE_PRESENT]);
    if (read_values(parser, NULL))
        return STATUS_BAD_DATA;
    record.rank = notes.of[NOTE_RANK] ? (int32_t)rank : -1;
    record.ranks_present = (uint32_t)present;
    record.device_work = notes.of[NOTE_KERNEL] ? notes.of[NOTE_KERNEL] : notes.of[NOTE_ACTIVITY];
    record.value_count = file->values->len - record.first_value;
    g_array_append_val(file->records, record);
    return STATUS_OK;
}

static void add_global(const struct parser *parser, uint32_t attribute, const char *data)
{
    g_array_append_vals(parser->file->globals, &(struct cali_global){attribute, data}, 1);
}

static enum status read_globals(struct parser *parser)
{
    GPtrArray *const *words = parser->words;
    uint32_t index = 0;
    parser->file->has_globals = true;
    for (unsigned i = 0; i < words[KEY_ATTR]->len; i++) {
        if (find_attribute(parser, words[KEY_ATTR]->pdata[i], &index))
            return STATUS_BAD_DATA;
        add_global(parser, index, words[KEY_DATA]->pdata[i]);
    }
    for (unsigned i = 0; i < words[KEY_REF]->len; i++) {
        if (find_node(parser, words[KEY_REF]->pdata[i], &index))
            return STATUS_BAD_DATA;
        for (struct cali_node *node; index != NONE && !(node = node_at(parser, index))->is_global;
             index = node->parent) {
            node->is_global = true;
            add_global(parser, node->attribute, node->data);
        }
    }
    return STATUS_OK;
}

/* `is_cut`: no line end follows it. Caliper writes the globals last, and they end in no data. */
static enum status read_line(struct parser *parser, char *line, bool is_cut)
{
    line = g_strchomp((char *)cali_skip_preamble(line));
    if (!*line)
        return STATUS_OK;
    if (!g_str_has_prefix(line, RECORD_KEY))
        return REFUSE(parser, "a record of a .cali file starts with " RECORD_KEY ", not '%.24s'",
                      line);
    if (is_cut && !g_str_has_prefix(line, RECORD_KEY "globals"))
        return REFUSE(parser, "the file is cut short: its last line has no end");
    if (split_line(parser, line))
        return STATUS_BAD_DATA;
    GPtrArray *const *words = parser->words;
    const char *kind = words[KEY_RECORD]->pdata[0];
    if (strcmp(kind, "node") == 0)
        return read_node(parser);
    if (strcmp(kind, "ctx") != 0 && strcmp(kind, "globals") != 0)
        return REFUSE(parser, "a record is a node, a ctx or the globals, not '%.64s'", kind);
    if (words[KEY_ATTR]->len != words[KEY_DATA]->len)
        return REFUSE(parser, "attr has %u entries, but data has %u", words[KEY_ATTR]->len,
                      words[KEY_DATA]->len);
    return strcmp(kind, "ctx") == 0 ? read_row(parser) : read_globals(parser);
}

static enum status read_lines(struct parser *parser, char *text, const char *end)
{
    for (parser->line = 1; text < end; parser->line++) {
        char *stop = text + strcspn(text, "\r\n");
        if (!*stop && stop < end)
            return REFUSE(parser, "it has a null byte. A .cali file is text, in UTF-8");
        char *next = stop + 1 + (stop[0] == '\r' && stop[1] == '\n');
        *stop = '\0';
        if (read_line(parser, text, stop == end))
            return STATUS_BAD_DATA;
        text = next;
    }
    return STATUS_OK;
}

static unsigned hash_id(const void *id)
{
    return (unsigned)hash_bytes(&id, sizeof id);
}

static unsigned hash_name(const void *name)
{
    return (unsigned)hash_bytes(name, strlen(name));
}

enum status cali_parse(struct cali_file *file, const char *path, char *text, size_t size)
{
    *file = (struct cali_file){
        .path = path,
        .size = size,
        .attributes = g_array_new(FALSE, FALSE, sizeof(struct cali_attribute)),
        .nodes = g_array_new(FALSE, FALSE, sizeof(struct cali_node)),
        .records = g_array_new(FALSE, FALSE, sizeof(struct cali_record)),
        .values = g_array_new(FALSE, FALSE, sizeof(struct cali_value)),
        .globals = g_array_new(FALSE, FALSE, sizeof(struct cali_global)),
        .steps = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
    };
    struct parser parser = {.file = file,
                            .nodes = g_hash_table_new(hash_id, NULL),
                            .attributes = g_hash_table_new(hash_name, g_str_equal)};
    for (enum key key = 0; key < KEY_COUNT; key++)
        parser.words[key] = g_ptr_array_new();
    add_built_in_nodes(&parser);
    enum status status = read_lines(&parser, text, text + size);
    for (enum key key = 0; key < KEY_COUNT; key++)
        g_ptr_array_unref(parser.words[key]);
    g_hash_table_unref(parser.nodes);
    g_hash_table_unref(parser.attributes);
    return status;
}

void cali_file_clear(struct cali_file *file)
{
    GArray *arrays[] = {file->attributes, file->nodes,   file->records,
                        file->values,     file->globals, file->steps};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        g_array_unref(arrays[i]);
}
