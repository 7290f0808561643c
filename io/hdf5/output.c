#include "io/hdf5/output.h"

#include "io/draft.h"
#include "io/hdf5/press.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { UNINDEXED_LINKS = 128, INLINE_BYTES = 256 };

struct output {
    const char *path;
    char *temporary;
    int descriptor;
    hid_t file;
    hid_t link, inline_storage; /* lists of properties, which cost as much to make as a dataset */
    enum status status;
    GPtrArray *columns, *tables; /* the open ones; each frees its entries */
    GStringChunk *texts;
    GHashTable *twins; /* of a compact file: the path of a dataset, by a hash of its content */
};

struct output_column {
    struct output *output;
    char *path;
    enum field_type type;
    const char *unit;
    hid_t dataset;   /* made at the first flush, when it is known whether one chunk will do */
    hsize_t flushed; /* entries */
    GArray *pending; /* at most a chunk; but all text, whose width depends on the longest */
};

struct output_table {
    const struct table_schema *table;
    size_t column_count;
    struct output_column *columns[];
};

bool output_ok(const struct output *output)
{
    return output->status == STATUS_OK;
}

void output_note(struct output *output, enum status status)
{
    if (output_ok(output))
        output->status = status;
}

static void fail(struct output *output, const char *cause)
{
    if (output_ok(output))
        output->status = status_fail(STATUS_SYSTEM, "cannot write %s: %s", output->path, cause);
}

/* Passes on what HDF5 returned. */
static hid_t check(struct output *output, hid_t result)
{
    if (result < 0)
        fail(output, hdf5_failure()->text);
    return result;
}

static void set_attribute(struct output *output, hid_t object, const char *name,
                          enum field_type type, const void *value)
{
    if (!output_ok(output))
        return;
    SCOPED_ID stored = field_hdf5_type(type);
    SCOPED_ID space = H5Screate(H5S_SCALAR);
    SCOPED_ID attribute =
        check(output, H5Acreate2(object, name, stored, space, H5P_DEFAULT, H5P_DEFAULT));
    check(output, H5Awrite(attribute, stored, value));
}

void output_attribute(struct output *output, const char *name, enum field_type type,
                      const void *value)
{
    set_attribute(output, output->file, name, type, value);
}

/* Each column makes the groups on its path. */
static hid_t link_properties(struct output *output)
{
    hid_t link = H5Pcreate(H5P_LINK_CREATE);
    check(output, H5Pset_create_intermediate_group(link, true));
    check(output, H5Pset_char_encoding(link, H5T_CSET_UTF8));
    return link;
}

static hid_t storage_properties(struct output *output)
{
    hid_t storage = H5Pcreate(H5P_DATASET_CREATE);
    check(output, H5Pset_obj_track_times(storage, false));
    /* Then a header has no room to spare. */
    if (output->twins)
        check(output, H5Pset_dset_no_attrs_hint(storage, true));
    return storage;
}

static hid_t chunked_storage(struct output *output, hid_t type, hsize_t chunk)
{
    hid_t storage = storage_properties(output);
    check(output, press_set_filters(storage, type, chunk, output->twins));
    return storage;
}

/* `length` may be H5S_UNLIMITED: the dataset then starts empty. */
static void create_dataset(struct output_column *column, hid_t type, hsize_t length, hsize_t chunk)
{
    struct output *output = column->output;
    /* A few values fit in the dataset's header, under its own checksum. */
    bool is_inline = length <= INLINE_BYTES / H5Tget_size(type);
    SCOPED_ID chunked = is_inline ? 0 : chunked_storage(output, type, MIN(chunk, length));
    SCOPED_ID space =
        H5Screate_simple(1, &(hsize_t){length == H5S_UNLIMITED ? 0 : length}, &length);
    column->dataset =
        check(output, H5Dcreate2(output->file, column->path, type, space, output->link,
                                 is_inline ? output->inline_storage : chunked, H5P_DEFAULT));
    if (column->unit)
        set_attribute(output, column->dataset, "unit", FIELD_TEXT, &column->unit);
}

/* A chunk that is never written takes no space, and reads as zeros. */
static void write_chunk(struct output_column *column, hid_t type, const void *values, hsize_t count)
{
    struct output *output = column->output;
    hsize_t first = column->flushed;
    column->flushed += count;
    if (!output_ok(output) || bytes_are_zero(values, count * H5Tget_size(type)))
        return;
    SCOPED_ID in_memory = H5Screate_simple(1, &count, NULL);
    SCOPED_ID in_file = check(output, H5Dget_space(column->dataset));
    check(output, H5Sselect_hyperslab(in_file, H5S_SELECT_SET, &first, NULL, &count, NULL));
    check(output, H5Dwrite(column->dataset, type, in_memory, in_file, H5P_DEFAULT, values));
}

static char *hash_content(const struct output_column *column)
{
    g_autofree char *bytes =
        g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)column->pending->data,
                                    column->pending->len * field_size(column->type));
    return g_strdup_printf("%d %s %s", column->type, column->unit ? column->unit : "", bytes);
}

/* A dataset costs some 300 bytes, and in a small profile half of the columns repeat another. */
static bool link_to_twin(struct output_column *column)
{
    struct output *output = column->output;
    g_autofree char *content = hash_content(column);
    const char *twin = g_hash_table_lookup(output->twins, content);
    if (!twin) {
        g_hash_table_insert(output->twins, g_steal_pointer(&content), g_strdup(column->path));
        return false;
    }
    check(output, H5Lcreate_hard(output->file, twin, output->file, column->path, output->link,
                                 H5P_DEFAULT));
    return true;
}

static void flush_numbers(struct output_column *column, bool last)
{
    if (last && !column->dataset && column->output->twins && link_to_twin(column))
        return;
    hsize_t count = column->pending->len;
    SCOPED_ID type = field_hdf5_type(column->type);
    if (!column->dataset)
        create_dataset(column, type, last ? count : H5S_UNLIMITED, CHUNK_ENTRIES);
    if (!last || column->flushed > 0)
        check(column->output, H5Dset_extent(column->dataset, &(hsize_t){column->flushed + count}));
    write_chunk(column, type, column->pending->data, count);
}

static void flush_padded_text(struct output_column *column, size_t width)
{
    size_t count = column->pending->len, chunk = MIN(CHUNK_ENTRIES, TEXT_CHUNK_BYTES / width);
    SCOPED_ID type = text_hdf5_type(width);
    check(column->output, H5Tset_strpad(type, H5T_STR_NULLPAD));
    create_dataset(column, type, count, chunk);
    char *padded = g_malloc(MIN(chunk, count) * width);
    for (size_t first = 0; first < count; first += chunk) {
        size_t here = MIN(chunk, count - first);
        for (size_t i = 0; i < here; i++)
            strncpy(padded + i * width, g_array_index(column->pending, char *, first + i), width);
        write_chunk(column, type, padded, here);
    }
    g_free(padded);
}

/* Only text of a fixed width is compressed and has a checksum. But one huge name must not
 * multiply the cost of a million short ones: then the column has strings of variable length. */
static void flush_text(struct output_column *column)
{
    enum { PADDING_FACTOR = 32, PADDING_ALLOWANCE = 16 << 20 };
    size_t count = column->pending->len, width = 1, total = 0;
    for (size_t i = 0; i < count; i++) {
        size_t length = strlen(g_array_index(column->pending, char *, i));
        width = MAX(width, length);
        total += length + 1;
    }
    if (width <= TEXT_CHUNK_BYTES && width * count <= PADDING_FACTOR * total + PADDING_ALLOWANCE) {
        flush_padded_text(column, width);
        return;
    }
    SCOPED_ID type = field_hdf5_type(FIELD_TEXT);
    create_dataset(column, type, count, CHUNK_ENTRIES);
    write_chunk(column, type, column->pending->data, count);
}

static void flush(struct output_column *column, bool last)
{
    if (output_ok(column->output) && column->type == FIELD_TEXT)
        flush_text(column);
    else if (output_ok(column->output))
        flush_numbers(column, last);
    g_array_set_size(column->pending, 0);
}

struct output_column *output_column_open(struct output *output, const char *group, const char *name,
                                         enum field_type type, const char *unit)
{
    struct output_column *column = g_new(struct output_column, 1);
    *column = (struct output_column){
        .output = output,
        .path = g_strconcat(group, "/", name, NULL),
        .type = type,
        .unit = unit,
        .pending = g_array_new(FALSE, FALSE, field_size(type)),
    };
    g_ptr_array_add(output->columns, column);
    return column;
}

void output_column_append(struct output_column *column, const void *first, size_t step,
                          size_t count)
{
    GArray *pending = column->pending;
    size_t size = field_size(column->type);
    size_t capacity = column->type == FIELD_TEXT ? SIZE_MAX : CHUNK_ENTRIES;
    for (size_t done = 0; done < count;) {
        if (pending->len == capacity)
            flush(column, false);
        size_t held = pending->len, here = MIN(count - done, capacity - held);
        g_array_set_size(pending, held + here);
        field_copy(column->type, here, pending->data + held * size, size,
                   (const char *)first + done * step, step);
        done += here;
    }
}

void output_column_reserve(struct output_column *column, uint64_t length)
{
    if (!output_ok(column->output))
        return;
    SCOPED_ID type = field_hdf5_type(column->type);
    create_dataset(column, type, H5S_UNLIMITED, CHUNK_ENTRIES);
    column->flushed = length;
    check(column->output, H5Dset_extent(column->dataset, &column->flushed));
}

void output_column_place(struct output_column *column, uint64_t index, const void *bytes,
                         size_t size)
{
    if (output_ok(column->output))
        check(column->output, H5Dwrite_chunk(column->dataset, H5P_DEFAULT, 0,
                                             &(hsize_t){index * CHUNK_ENTRIES}, size, bytes));
}

struct output_table *output_table_open(struct output *output, const struct table_schema *table,
                                       const char *group, const char *unit)
{
    size_t count = table_width(table);
    struct output_table *open = g_malloc(sizeof *open + count * sizeof(struct output_column *));
    *open = (struct output_table){.table = table, .column_count = count};
    g_ptr_array_add(output->tables, open);
    for (size_t i = 0; i < count; i++) {
        const struct table_field *field = &table->fields[i];
        open->columns[i] = output_column_open(output, group, field->name, field->type,
                                              field->has_unit        ? unit_words[field->unit]
                                              : field->inherits_unit ? unit
                                                                     : NULL);
    }
    return open;
}

/* The records do not last until the column is closed. */
static void append_copies(struct output_column *column, const char *first, size_t step,
                          size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const char *copy = g_string_chunk_insert_const(column->output->texts, first + i * step);
        output_column_append(column, &copy, 0, 1);
    }
}

void output_table_append(struct output_table *table, const void *records, size_t count)
{
    const struct table_schema *layout = table->table;
    for (size_t i = 0; count > 0 && i < table->column_count; i++) {
        const char *first = (const char *)records + layout->fields[i].offset;
        if (layout->fields[i].room)
            append_copies(table->columns[i], first, layout->record_size, count);
        else
            output_column_append(table->columns[i], first, layout->record_size, count);
    }
}

struct output_column *output_table_column(const struct output_table *table, size_t field)
{
    return table->columns[field];
}

static void close_column(void *data)
{
    struct output_column *column = data;
    flush(column, true);
    if (column->dataset > 0)
        check(column->output, H5Dclose(column->dataset));
    g_array_unref(column->pending);
    g_free(column->path);
    g_free(column);
}

void output_close_columns(struct output *output)
{
    g_ptr_array_set_size(output->tables, 0);
    g_ptr_array_set_size(output->columns, 0);
}

struct output *output_create(const char *path, bool compact)
{
    hdf5_start();
    struct output *output = g_new0(struct output, 1);
    output->path = path;
    output->columns = g_ptr_array_new_with_free_func(close_column);
    output->tables = g_ptr_array_new_with_free_func(g_free);
    output->texts = g_string_chunk_new(1024);
    if (compact)
        output->twins = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    output->link = link_properties(output);
    output->inline_storage = storage_properties(output);
    check(output, H5Pset_layout(output->inline_storage, H5D_COMPACT));
    output->descriptor = draft_create(path, &output->temporary);
    if (output->descriptor < 0) {
        fail(output, strerror(errno));
        return output;
    }
    SCOPED_ID access = H5Pcreate(H5P_FILE_ACCESS);
    /* This format has checksums on its own structures, and no index for a single chunk. */
    check(output, H5Pset_libver_bounds(access, H5F_LIBVER_V110, H5F_LIBVER_V110));
    /* Chunks are written whole and once, so a cache would only take memory. */
    check(output, H5Pset_cache(access, 0, 0, 0, 0));
    SCOPED_ID creation = H5Pcreate(H5P_FILE_CREATE);
    /* Groups inherit this. An index of their names takes more room than the names. */
    if (compact)
        check(output, H5Pset_link_phase_change(creation, UNINDEXED_LINKS, UNINDEXED_LINKS));
    output->file = check(output, H5Fcreate(output->temporary, H5F_ACC_TRUNC, creation, access));
    return output;
}

enum status output_commit(struct output *output)
{
    g_ptr_array_unref(output->tables);
    g_ptr_array_unref(output->columns);
    g_string_chunk_free(output->texts);
    g_clear_pointer(&output->twins, g_hash_table_unref);
    hdf5_release(&output->link);
    hdf5_release(&output->inline_storage);
    if (output->file > 0)
        check(output, H5Fclose(output->file));
    if (output_ok(output) && (fsync(output->descriptor) || rename(output->temporary, output->path)))
        fail(output, strerror(errno));
    if (output->descriptor >= 0) {
        if (!output_ok(output))
            unlink(output->temporary);
        close(output->descriptor);
    }
    enum status status = output->status;
    g_free(output->temporary);
    g_free(output);
    return status;
}
