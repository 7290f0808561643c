#include "io/hdf5/types.h"

#include "core/compiler.h"

#include <stdint.h>
#include <string.h>

/* The enumeration that h5py takes for a Boolean. */
static hid_t flag_type(void)
{
    hid_t type = H5Tenum_create(H5T_NATIVE_INT8);
    H5Tenum_insert(type, "FALSE", &(int8_t){0});
    H5Tenum_insert(type, "TRUE", &(int8_t){1});
    return type;
}

hid_t text_hdf5_type(size_t width)
{
    hid_t type = H5Tcopy(H5T_C_S1);
    H5Tset_size(type, width);
    H5Tset_cset(type, H5T_CSET_UTF8);
    return type;
}

hid_t field_hdf5_type(enum field_type type)
{
    if (type == FIELD_FLAG)
        return flag_type();
    if (type == FIELD_TEXT)
        return text_hdf5_type(H5T_VARIABLE);
    const hid_t numbers[] = {
        [FIELD_INT32] = H5T_NATIVE_INT32,   [FIELD_INDEX] = H5T_NATIVE_INT32,
        [FIELD_UINT32] = H5T_NATIVE_UINT32, [FIELD_INT64] = H5T_NATIVE_INT64,
        [FIELD_UINT64] = H5T_NATIVE_UINT64, [FIELD_REAL] = H5T_NATIVE_DOUBLE,
    };
    return H5Tcopy(numbers[type]);
}

static ALWAYS_INLINE void copy_spaced(size_t size, size_t count, char *to, size_t to_step,
                                      const char *from, size_t from_step)
{
    for (size_t i = 0; i < count; i++)
        memcpy(to + i * to_step, from + i * from_step, size);
}

void field_copy(enum field_type type, size_t count, void *to, size_t to_step, const void *from,
                size_t from_step)
{
    /* With a constant size, each copy is one move. */
    size_t size = field_size(type);
    if (size == sizeof(uint64_t))
        copy_spaced(sizeof(uint64_t), count, to, to_step, from, from_step);
    else if (size == sizeof(uint32_t))
        copy_spaced(sizeof(uint32_t), count, to, to_step, from, from_step);
    else
        copy_spaced(size, count, to, to_step, from, from_step);
}

bool bytes_are_zero(const void *bytes, size_t size)
{
    const char *first = bytes;
    return size == 0 || (*first == 0 && memcmp(first, first + 1, size - 1) == 0);
}
