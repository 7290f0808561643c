#include "io/hdf5/input_column.h"

#include <string.h>

/* Deflate packs at most 1,032 bytes into one, and any long table has a column of four bytes or
 * more that is not all zeros. */
enum { MOST_ENTRIES_PER_BYTE = 1032 / 4, LARGEST_CHUNK = 64 << 20 };

struct input_column {
    struct input *input;
    char *path;
    enum field_type type;
    hid_t dataset, memory_type;
    uint64_t length;
    size_t width; /* of an entry in the window */
    bool padded;  /* the window has text itself, not pointers to it */
    char *window; /* the entries that were read last */
    uint64_t first, count;
    GPtrArray *strings;   /* what the window points to */
    uint64_t string_room; /* bytes */
};

struct input_table {
    struct input *input;
    const struct table_schema *table;
    size_t column_count;
    struct input_column *columns[];
};

static void drop_window(struct input_column *column)
{
    g_clear_pointer(&column->window, g_free);
    g_ptr_array_set_size(column->strings, 0);
    column->count = 0;
}

static void free_column(void *data)
{
    struct input_column *column = data;
    drop_window(column);
    hdf5_release(&column->dataset);
    hdf5_release(&column->memory_type);
    g_ptr_array_unref(column->strings);
    g_free(column->path);
    g_free(column);
}

static bool accept_text(struct input_column *column, hid_t stored)
{
    size_t size = H5Tget_size(stored);
    if (H5Tget_class(stored) != H5T_STRING || size == 0 || size > TEXT_CHUNK_BYTES)
        return false;
    column->padded = H5Tis_variable_str(stored) <= 0;
    column->width = column->padded ? size + 1 : sizeof(char *);
    column->memory_type = text_hdf5_type(column->padded ? column->width : H5T_VARIABLE);
    return H5Tset_cset(column->memory_type, H5Tget_cset(stored)) >= 0;
}

/* Numbers may have either byte order, but no type that would be clamped or rounded. */
static bool accept_type(struct input_column *column, hid_t stored)
{
    if (column->type == FIELD_TEXT)
        return accept_text(column, stored);
    hid_t wanted = column->memory_type = field_hdf5_type(column->type);
    column->width = field_size(column->type);
    return H5Tget_class(stored) == H5Tget_class(wanted) && H5Tget_size(stored) == column->width &&
           (H5Tget_class(stored) != H5T_INTEGER || H5Tget_sign(stored) == H5Tget_sign(wanted));
}

/* The shape comes last, since asking for that of a virtual dataset opens its sources. */
static void inspect_dataset(struct input_column *column)
{
    struct input *input = column->input;
    const char *path = column->path;
    SCOPED_ID type = input_check(input, H5Dget_type(column->dataset), path);
    SCOPED_ID storage = input_check(input, H5Dget_create_plist(column->dataset), path);
    H5D_layout_t layout = H5Pget_layout(storage);
    bool inside = layout != H5D_VIRTUAL && H5Pget_external_count(storage) == 0;
    if (!input_expect(input, inside, path, "its data is in another file") ||
        !input_expect(input, accept_type(column, type), path, "it has the wrong type"))
        return;
    SCOPED_ID space = input_check(input, H5Dget_space(column->dataset), path);
    if (!input_expect(input, H5Sget_simple_extent_ndims(space) == 1, path, "it is not one column"))
        return;
    hsize_t length = 0, chunk = 0;
    H5Sget_simple_extent_dims(space, &length, NULL);
    if (layout == H5D_CHUNKED)
        H5Pget_chunk(storage, 1, &chunk);
    input_expect(input, chunk <= LARGEST_CHUNK / column->width, path, "its chunks are too large");
    if (input_expect(input, length / MOST_ENTRIES_PER_BYTE <= input->size, path,
                     "it is longer than the file can hold"))
        column->length = length;
}

struct input_column *input_column_open(struct input *input, const char *group, const char *name,
                                       enum field_type type, uint64_t length)
{
    struct input_column *column = g_new(struct input_column, 1);
    *column = (struct input_column){
        .input = input,
        .path = g_strconcat("/", group, "/", name, NULL),
        .type = type,
        .strings = g_ptr_array_new_with_free_func(g_free),
    };
    g_ptr_array_set_free_func(input->columns, free_column);
    g_ptr_array_add(input->columns, column);
    WATCH(input);
    if (input_ok(input))
        column->dataset = input_open_dataset(input, column->path);
    if (input_ok(input))
        inspect_dataset(column);
    input_expect(input, length == ANY_LENGTH || length == column->length, column->path,
                 "it has the wrong length");
    return column;
}

/* Strings of variable length are not compressed, so together they are smaller than the file. */
static void *allocate_string(size_t size, void *data)
{
    struct input_column *column = data;
    if (!input_expect(column->input, size <= column->string_room, column->path,
                      "its text is longer than the file"))
        return NULL;
    column->string_room -= size;
    void *string = g_malloc0(size);
    g_ptr_array_add(column->strings, string);
    return string;
}

/* Text is converted as it is read, for which HDF5 would clear 1 MiB each time. */
static hid_t text_transfer(struct input_column *column)
{
    enum { CONVERSION_BYTES = 16 * 1024 };
    hid_t transfer = H5Pcreate(H5P_DATASET_XFER);
    H5Pset_vlen_mem_manager(transfer, allocate_string, column, NULL, NULL);
    if (column->padded && column->length <= CONVERSION_BYTES / column->width)
        H5Pset_buffer(transfer, CONVERSION_BYTES, NULL, NULL);
    return transfer;
}

static void load_window(struct input_column *column, uint64_t entry)
{
    struct input *input = column->input;
    size_t text_entries = MAX(1, TEXT_CHUNK_BYTES / MAX(1, column->width - 1));
    size_t capacity = MIN(CHUNK_ENTRIES, text_entries);
    hsize_t first = entry - entry % capacity, count = MIN(capacity, column->length - first);
    drop_window(column);
    column->window = g_malloc0_n(count, column->width);
    column->string_room = input->size;

    WATCH(input);
    SCOPED_ID transfer = column->type == FIELD_TEXT ? text_transfer(column) : H5P_DEFAULT;
    SCOPED_ID in_memory = H5Screate_simple(1, &count, NULL);
    SCOPED_ID in_file = H5Dget_space(column->dataset);
    H5Sselect_hyperslab(in_file, H5S_SELECT_SET, &first, NULL, &count, NULL);
    herr_t result =
        H5Dread(column->dataset, column->memory_type, in_memory, in_file, transfer, column->window);
    if (input_check(input, result, column->path) < 0)
        return;
    column->first = first;
    column->count = count;
    if (column->type == FIELD_FLAG)
        input_mend_flags(column->window, count);
}

static const char *text_at(const struct input_column *column, const char *entry)
{
    const char *text = entry;
    if (!column->padded)
        memcpy(&text, entry, sizeof text);
    return text ? text : "";
}

static void fill_with_nothing(enum field_type type, size_t count, void *to, size_t step)
{
    const uint64_t absent = field_absent(type);
    static const char *const empty = "";
    field_copy(type, count, to, step, type == FIELD_TEXT ? (const void *)&empty : &absent, 0);
}

void input_column_read(struct input_column *column, uint64_t first, size_t count, void *to,
                       size_t step)
{
    struct input *input = column->input;
    input_expect(input, first <= column->length && count <= column->length - first, column->path,
                 "it is too short");
    size_t done = 0;
    while (done < count && input_ok(input)) {
        uint64_t entry = first + done;
        if (entry - column->first >= column->count) {
            load_window(column, entry);
            continue;
        }
        const char *from = column->window + (entry - column->first) * column->width;
        size_t here = MIN(count - done, column->first + column->count - entry);
        if (column->type == FIELD_TEXT)
            *(const char **)to = text_at(column, from);
        else
            field_copy(column->type, here, (char *)to + done * step, step, from, column->width);
        done += here;
    }
    if (done < count)
        fill_with_nothing(column->type, count, to, step);
}

struct input_table *input_table_open(struct input *input, const struct table_schema *table,
                                     const char *group, uint64_t length)
{
    size_t count = table_width(table);
    struct input_table *open = g_malloc(sizeof *open + count * sizeof(struct input_column *));
    *open = (struct input_table){.input = input, .table = table, .column_count = count};
    g_ptr_array_add(input->tables, open);
    for (size_t i = 0; i < count; i++) {
        const struct table_field *field = &table->fields[i];
        open->columns[i] = NULL;
        if (field->since && !input_has(input, group, field->name))
            continue;
        open->columns[i] = input_column_open(input, group, field->name, field->type, length);
        length = open->columns[i]->length;
    }
    return open;
}

uint64_t input_table_length(const struct input_table *table)
{
    return table->columns[0]->length;
}

/* Text that is too long for its room is cut. */
static void read_text_into(struct input_column *column, uint64_t first, size_t count, char *to,
                           size_t step, size_t room)
{
    for (size_t i = 0; i < count; i++) {
        const char *text = "";
        if (column)
            input_column_read(column, first + i, 1, &text, 0);
        g_strlcpy(to + i * step, text, room);
    }
}

bool input_table_read(struct input_table *table, uint64_t first, size_t count, void *records)
{
    const struct table_schema *layout = table->table;
    for (size_t i = 0; count > 0 && i < table->column_count; i++) {
        char *to = (char *)records + layout->fields[i].offset;
        if (layout->fields[i].room)
            read_text_into(table->columns[i], first, count, to, layout->record_size,
                           layout->fields[i].room);
        else if (table->columns[i])
            input_column_read(table->columns[i], first, count, to, layout->record_size);
        else
            fill_with_nothing(layout->fields[i].type, count, to, layout->record_size);
    }
    return input_ok(table->input);
}

bool input_table_entry(struct input_table *table, uint64_t entry, void *record)
{
    if (entry < input_table_length(table))
        return input_table_read(table, entry, 1, record);
    input_table_rest(table);
    return false;
}

void input_table_rest(struct input_table *table)
{
    for (size_t i = 0; i < table->column_count; i++)
        if (table->columns[i])
            drop_window(table->columns[i]);
}
