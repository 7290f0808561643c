#include "io/hdf5/input.h"

#include "io/profile_file.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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

bool input_expect(struct input *input, bool valid, const char *where, const char *cause)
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
    return input_expect(input, false, group, cause);
}

hid_t input_check(struct input *input, hid_t result, const char *where)
{
    if (result < 0 && hdf5_failure()->kind == HDF5_SYSTEM)
        unreadable(input, hdf5_failure()->text);
    input_expect(input, result >= 0, where, hdf5_failure()->text);
    return result;
}

static void (*watcher)(const char *path);

void profile_file_watch(void (*watch)(const char *path))
{
    watcher = watch;
}

const char *input_start_watch(const char *path)
{
    if (watcher)
        watcher(path);
    return path;
}

void input_end_watch(const char *const *path)
{
    (void)path;
    input_start_watch(NULL);
}

/* The signature is HDF5's. NOLINTNEXTLINE(readability-non-const-parameter) */
static herr_t refuse_link(const char *file, const char *group, const char *target_file,
                          const char *target, unsigned *flags, hid_t access, void *context)
{
    (void)file, (void)group, (void)target_file, (void)target, (void)flags, (void)access;
    struct input *input = context;
    input_expect(input, false, input->opening, "it is a link to another file");
    return -1;
}

hid_t input_open_dataset(struct input *input, const char *path)
{
    input->opening = path;
    return input_check(input, H5Dopen2(input->file, path, input->dataset_access), path);
}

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
    input_check(input, input->file, "its header");
    input->dataset_access = H5Pcreate(H5P_DATASET_ACCESS);
    input_check(input, H5Pset_elink_cb(input->dataset_access, refuse_link, input), "its links");
}

struct input *input_create(const char *path)
{
    struct input *input = g_new0(struct input, 1);
    input->path = g_strdup(path);
    input->columns = g_ptr_array_new();
    input->tables = g_ptr_array_new_with_free_func(g_free);
    return input;
}

struct input *input_open(const char *path)
{
    struct input *input = input_create(path);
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
    hdf5_release(&input->dataset_access);
    hdf5_release(&input->file);
    g_free(input->path);
    g_free(input);
}

void input_mend_flags(void *flags, size_t count)
{
    unsigned char *bytes = flags;
    for (size_t i = 0; i < count; i++)
        bytes[i] = bytes[i] != 0;
}

bool input_has(struct input *input, const char *group, const char *name)
{
    WATCH(input);
    H5L_info_t link;
    /* A link to another file must not be followed. */
    if (!input_ok(input) ||
        input_check(input, H5Lget_info(input->file, group, &link, H5P_DEFAULT), group) < 0 ||
        !input_expect(input, link.type == H5L_TYPE_HARD, group, "it is a link"))
        return false;
    g_autofree char *path = g_strconcat(group, "/", name, NULL);
    return input_check(input, H5Lexists(input->file, path, H5P_DEFAULT), path) > 0;
}

bool input_has_attribute(struct input *input, const char *name)
{
    WATCH(input);
    return input_ok(input) &&
           input_check(input, H5Aexists(input->file, name), "its attributes") > 0;
}

void input_attribute(struct input *input, const char *name, enum field_type type, void *value)
{
    memset(value, 0, field_size(type));
    if (!input_expect(input, input_has_attribute(input, name), name, "it is missing"))
        return;
    WATCH(input);
    SCOPED_ID attribute = input_check(input, H5Aopen(input->file, name, H5P_DEFAULT), name);
    SCOPED_ID space = H5Aget_space(attribute);
    SCOPED_ID memory_type = field_hdf5_type(type);
    if (input_expect(input, H5Sget_simple_extent_npoints(space) == 1, name, "it is not one value"))
        input_check(input, H5Aread(attribute, memory_type, value), name);
    if (type == FIELD_FLAG)
        input_mend_flags(value, 1);
}
