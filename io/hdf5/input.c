#include "io/hdf5/input.h"

#include "io/profile_file.h"

#include <errno.h>
#include <glib.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Deflate packs at most 1,032 bytes into one, and any long table has a column of four bytes or
 * more that is not all zeros. */
enum { MOST_ENTRIES_PER_BYTE = 1032 / 4, LARGEST_CHUNK = 64 << 20 };

struct input {
    char *path;
    uint64_t size;
    hid_t file;
    enum status status;
    GPtrArray *columns, *tables;
};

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
    const struct table *table;
    size_t column_count;
    struct input_column *columns[];
};

const char *input_path(const struct input *input)
{
    return input->path;
}

enum status input_status(const struct input *input)
{
    return input->status;
}

bool input_ok(const struct input *input)
{
    return input->status == STATUS_OK;
}

void input_note(struct input *input, enum status status)
{
    if (input_ok(input))
        input->status = status;
}

enum status input_take_status(struct input *input)
{
    enum status status = input->status;
    input->status = STATUS_OK;
    return status;
}

static void unreadable(struct input *input, const char *cause)
{
    if (input_ok(input))
        input->status = status_fail(STATUS_SYSTEM, "cannot read %s: %s", input->path, cause);
}

static void refuse(struct input *input, const char *what_it_is)
{
    input->status = status_fail(STATUS_BAD_DATA, "%s is %s", input->path, what_it_is);
}

static bool require(struct input *input, bool valid, const char *where, const char *cause)
{
    if (!valid && input_ok(input))
        input->status =
            status_fail(STATUS_BAD_DATA, "%s is damaged: %s: %s", input->path, where, cause);
    return input_ok(input);
}

bool input_require(struct input *input, bool valid, const char *group, uint64_t entry)
{
    if (valid)
        return input_ok(input);
    g_autofree char *cause = g_strdup_printf("entry %" PRIu64 " is not valid", entry);
    return require(input, false, group, cause);
}

/* Passes on what HDF5 returned. */
static hid_t check(struct input *input, hid_t result, const char *where)
{
    if (result < 0 && hdf5_failure()->kind == HDF5_SYSTEM)
        unreadable(input, hdf5_failure()->text);
    require(input, result >= 0, where, hdf5_failure()->text);
    return result;
}

static void (*watcher)(const char *path);

void profile_file_watch(void (*watch)(const char *path))
{
    watcher = watch;
}

static const char *start_watch(const char *path)
{
    if (watcher)
        watcher(path);
    return path;
}

static void end_watch(const char *const *path)
{
    (void)path;
    start_watch(NULL);
}

/* Tells the watcher that HDF5 works on the file until the end of the block. They do not nest. */
#define WATCH(input)                                                        \
    __attribute__((cleanup(end_watch), unused)) const char *const watched = \
        start_watch((input)->path)

static void open_hdf5(struct input *input)
{
    WATCH(input);
    hdf5_start();
    SCOPED_ID access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_cache(access, 0, 0, 0, 0); /* each column has its window instead */
    input->file = H5Fopen(input->path, H5F_ACC_RDONLY, access);
    if (input->file < 0 && hdf5_failure()->kind == HDF5_FOREIGN)
        refuse(input, "not a profile: it is not an HDF5 file");
    else if (input->file < 0 && hdf5_failure()->kind == HDF5_CUT)
        refuse(input, "cut short: its end is missing. If it is a copy, copy it again");
    check(input, input->file, "its header");
}

static void drop_window(struct input_column *column)
{
    g_clear_pointer(&column->window, g_free);
    g_ptr_array_set_size(column->strings, 0);
    column->count = 0;
}

static void column_free(void *data)
{
    struct input_column *column = data;
    drop_window(column);
    hdf5_release(&column->dataset);
    hdf5_release(&column->memory_type);
    g_ptr_array_unref(column->strings);
    g_free(column->path);
    g_free(column);
}

struct input *input_open(const char *path)
{
    struct input *input = g_new0(struct input, 1);
    input->path = g_strdup(path);
    input->columns = g_ptr_array_new_with_free_func(column_free);
    input->tables = g_ptr_array_new_with_free_func(g_free);
    struct stat facts;
    if (stat(path, &facts) != 0) {
        unreadable(input, strerror(errno));
    } else if (!S_ISREG(facts.st_mode)) {
        refuse(input, "not a profile: it is not a regular file");
    } else if (facts.st_size == 0) {
        refuse(input, "empty");
    } else {
        input->size = (uint64_t)facts.st_size;
        open_hdf5(input);
    }
    return input;
}

void input_close(struct input *input)
{
    g_ptr_array_unref(input->tables);
    g_ptr_array_unref(input->columns);
    hdf5_release(&input->file);
    g_free(input->path);
    g_free(input);
}

/* Any byte but 0 and 1 is undefined as a bool. */
static void mend_flags(void *flags, size_t count)
{
    unsigned char *bytes = flags;
    for (size_t i = 0; i < count; i++)
        bytes[i] = bytes[i] != 0;
}

bool input_has_attribute(struct input *input, const char *name)
{
    WATCH(input);
    return input_ok(input) && check(input, H5Aexists(input->file, name), "its attributes") > 0;
}

void input_attribute(struct input *input, const char *name, enum field_type type, void *value)
{
    memset(value, 0, field_size(type));
    if (!require(input, input_has_attribute(input, name), name, "it is missing"))
        return;
    WATCH(input);
    SCOPED_ID attribute = check(input, H5Aopen(input->file, name, H5P_DEFAULT), name);
    SCOPED_ID space = H5Aget_space(attribute);
    SCOPED_ID memory_type = field_hdf5_type(type);
    if (require(input, H5Sget_simple_extent_npoints(space) == 1, name, "it is not one value"))
        check(input, H5Aread(attribute, memory_type, value), name);
    if (type == FIELD_FLAG)
        mend_flags(value, 1);
}

/* The signature is HDF5's. NOLINTNEXTLINE(readability-non-const-parameter) */
static herr_t refuse_link(const char *file, const char *group, const char *target_file,
                          const char *target, unsigned *flags, hid_t access, void *column)
{
    (void)file, (void)group, (void)target_file, (void)target, (void)flags, (void)access;
    const struct input_column *linked = column;
    require(linked->input, false, linked->path, "it is a link to another file");
    return -1;
}

static bool open_dataset(struct input_column *column)
{
    SCOPED_ID access = H5Pcreate(H5P_DATASET_ACCESS);
    check(column->input, H5Pset_elink_cb(access, refuse_link, column), column->path);
    if (input_ok(column->input))
        column->dataset =
            check(column->input, H5Dopen2(column->input->file, column->path, access), column->path);
    return input_ok(column->input);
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
    SCOPED_ID type = check(input, H5Dget_type(column->dataset), path);
    SCOPED_ID storage = check(input, H5Dget_create_plist(column->dataset), path);
    H5D_layout_t layout = H5Pget_layout(storage);
    bool inside = layout != H5D_VIRTUAL && H5Pget_external_count(storage) == 0;
    if (!require(input, inside, path, "its data is in another file") ||
        !require(input, accept_type(column, type), path, "it has the wrong type"))
        return;
    SCOPED_ID space = check(input, H5Dget_space(column->dataset), path);
    if (!require(input, H5Sget_simple_extent_ndims(space) == 1, path, "it is not one column"))
        return;
    hsize_t length = 0, chunk = 0;
    H5Sget_simple_extent_dims(space, &length, NULL);
    if (layout == H5D_CHUNKED)
        H5Pget_chunk(storage, 1, &chunk);
    require(input, chunk <= LARGEST_CHUNK / column->width, path, "its chunks are too large");
    if (require(input, length / MOST_ENTRIES_PER_BYTE <= input->size, path,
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
    g_ptr_array_add(input->columns, column);
    WATCH(input);
    if (input_ok(input) && open_dataset(column))
        inspect_dataset(column);
    require(input, length == ANY_LENGTH || length == column->length, column->path,
            "it has the wrong length");
    return column;
}

/* Strings of variable length are not compressed, so together they are smaller than the file. */
static void *allocate_string(size_t size, void *data)
{
    struct input_column *column = data;
    if (!require(column->input, size <= column->string_room, column->path,
                 "its text is longer than the file"))
        return NULL;
    column->string_room -= size;
    void *string = g_malloc0(size);
    g_ptr_array_add(column->strings, string);
    return string;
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
    SCOPED_ID transfer = H5Pcreate(H5P_DATASET_XFER);
    H5Pset_vlen_mem_manager(transfer, allocate_string, column, NULL, NULL);
    SCOPED_ID in_memory = H5Screate_simple(1, &count, NULL);
    SCOPED_ID in_file = H5Dget_space(column->dataset);
    H5Sselect_hyperslab(in_file, H5S_SELECT_SET, &first, NULL, &count, NULL);
    herr_t result =
        H5Dread(column->dataset, column->memory_type, in_memory, in_file, transfer, column->window);
    if (check(input, result, column->path) < 0)
        return;
    column->first = first;
    column->count = count;
    if (column->type == FIELD_FLAG)
        mend_flags(column->window, count);
}

static const char *text_at(const struct input_column *column, const char *entry)
{
    const char *text = entry;
    if (!column->padded)
        memcpy(&text, entry, sizeof text);
    return text ? text : "";
}

void input_column_read(struct input_column *column, uint64_t first, size_t count, void *to,
                       size_t step)
{
    struct input *input = column->input;
    require(input, first <= column->length && count <= column->length - first, column->path,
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
    static const uint64_t zero = 0;
    static const char *const empty = "";
    if (done < count)
        field_copy(column->type, count, to, step,
                   column->type == FIELD_TEXT ? (const void *)&empty : &zero, 0);
}

struct input_table *input_table_open(struct input *input, const struct table *table,
                                     const char *group, uint64_t length)
{
    size_t count = table_width(table);
    struct input_table *open = g_malloc(sizeof *open + count * sizeof(struct input_column *));
    *open = (struct input_table){.input = input, .table = table, .column_count = count};
    g_ptr_array_add(input->tables, open);
    for (size_t i = 0; i < count; i++) {
        const struct field *field = &table->fields[i];
        open->columns[i] = input_column_open(input, group, field->name, field->type, length);
        length = open->columns[i]->length;
    }
    return open;
}

uint64_t input_table_length(const struct input_table *table)
{
    return table->columns[0]->length;
}

bool input_table_read(struct input_table *table, uint64_t first, size_t count, void *records)
{
    const struct table *layout = table->table;
    for (size_t i = 0; count > 0 && i < table->column_count; i++)
        input_column_read(table->columns[i], first, count,
                          (char *)records + layout->fields[i].offset, layout->record_size);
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
        drop_window(table->columns[i]);
}
