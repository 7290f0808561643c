/* HDF5 has no call that only filters. So a chunk is written to a file in memory, and read back raw.
 */
#include "io/hdf5/press.h"

#include <glib.h>

enum { GROWTH = 1 << 20 };

struct press {
    hid_t file;
    hid_t datasets[FIELD_TEXT]; /* of one chunk, by type; 0 until it is needed */
};

herr_t press_set_filters(hid_t storage, hid_t stored, hsize_t chunk, bool compact)
{
    bool is_text = H5Tget_class(stored) == H5T_STRING;
    if (H5Pset_chunk(storage, 1, &chunk) < 0 || (!is_text && H5Pset_shuffle(storage) < 0) ||
        H5Pset_deflate(storage, compact ? 6 : 1) < 0)
        return -1;
    /* HDF5 refuses a checksum on strings of variable length. */
    return H5Tis_variable_str(stored) > 0 ? 0 : H5Pset_fletcher32(storage);
}

struct press *press_create(void)
{
    hdf5_start();
    struct press *press = g_new0(struct press, 1);
    SCOPED_ID access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_fapl_core(access, GROWTH, false);
    H5Pset_cache(access, 0, 0, 0, 0);
    /* HDF5 first tries to open a file of this name, which nothing can have. */
    press->file = H5Fcreate("/dev/null/press", H5F_ACC_TRUNC, H5P_DEFAULT, access);
    return press;
}

void press_destroy(struct press *press)
{
    for (size_t i = 0; i < G_N_ELEMENTS(press->datasets); i++)
        if (press->datasets[i])
            hdf5_release(&press->datasets[i]);
    hdf5_release(&press->file);
    g_free(press);
}

static hid_t create_dataset(const struct press *press, hid_t stored)
{
    SCOPED_ID storage = H5Pcreate(H5P_DATASET_CREATE);
    SCOPED_ID space = H5Screate_simple(1, &(hsize_t){CHUNK_ENTRIES}, NULL);
    if (press_set_filters(storage, stored, CHUNK_ENTRIES, false) < 0)
        return -1;
    return H5Dcreate_anon(press->file, stored, space, storage, H5P_DEFAULT);
}

static enum status fail_to_press(void)
{
    return status_fail(STATUS_SYSTEM, "cannot compress a chunk: %s", hdf5_failure()->text);
}

enum status press_chunk(struct press *press, enum field_type type, const void *values,
                        struct bytes *bytes)
{
    SCOPED_ID stored = field_hdf5_type(type);
    if (!press->datasets[type])
        press->datasets[type] = create_dataset(press, stored);
    hid_t dataset = press->datasets[type];
    hsize_t origin = 0, size = 0;
    uint32_t skipped = 0;
    if (H5Dwrite(dataset, stored, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) < 0 ||
        H5Dget_chunk_storage_size(dataset, &origin, &size) < 0)
        return fail_to_press();
    if (!bytes_reserve(bytes, size))
        return status_no_memory();
    if (H5Dread_chunk(dataset, H5P_DEFAULT, &origin, &skipped, bytes->data + bytes->size) < 0)
        return fail_to_press();
    bytes->size += size;
    /* HDF5 passes over a filter that fails, as for lack of memory. */
    return skipped ? status_fail(STATUS_SYSTEM, "cannot compress a chunk") : STATUS_OK;
}
