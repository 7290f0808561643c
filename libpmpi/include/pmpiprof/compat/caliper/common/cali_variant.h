/* A value of any of the types of attributes. It borrows text and other data. */
#ifndef PMPIPROF_CALIPER_VARIANT_C_H
#define PMPIPROF_CALIPER_VARIANT_C_H

#include "cali_types.h"

#include <limits.h>
#include <stdbool.h>

typedef struct {
    uint64_t type_and_size; /* the size of borrowed data is in the upper half */
    union {
        uint64_t v_uint;
        int64_t v_int;
        double v_double;
        bool v_bool;
        cali_attr_type v_type;
        void *unmanaged_ptr;
        const void *unmanaged_const_ptr;
    } value;
} cali_variant_t;

#define CALI_VARIANT_TYPE_MASK 0xFF

static __inline__ cali_attr_type cali_variant_get_type(cali_variant_t variant)
{
    return (cali_attr_type)(variant.type_and_size & CALI_VARIANT_TYPE_MASK);
}

static __inline__ bool cali_variant_is_empty(cali_variant_t variant)
{
    return variant.type_and_size == 0;
}

static __inline__ bool pmpiprof_caliper_is_borrowed_(cali_attr_type type)
{
    return type == CALI_TYPE_STRING || type == CALI_TYPE_USR;
}

static __inline__ size_t cali_variant_get_size(cali_variant_t variant)
{
    cali_attr_type type = cali_variant_get_type(variant);
    if (pmpiprof_caliper_is_borrowed_(type) || type == CALI_TYPE_INV)
        return (size_t)(variant.type_and_size >> 32);
    if (type == CALI_TYPE_BOOL)
        return sizeof(bool);
    return type == CALI_TYPE_TYPE ? sizeof type : sizeof variant.value;
}

static __inline__ const void *cali_variant_get_data(const cali_variant_t *variant)
{
    cali_attr_type type = cali_variant_get_type(*variant);
    if (pmpiprof_caliper_is_borrowed_(type) || type == CALI_TYPE_PTR || type == CALI_TYPE_INV)
        return variant->value.unmanaged_const_ptr;
    return &variant->value;
}

static __inline__ void *cali_variant_get_ptr(cali_variant_t variant)
{
    return cali_variant_get_type(variant) == CALI_TYPE_PTR ? variant.value.unmanaged_ptr : NULL;
}

static __inline__ cali_variant_t cali_make_empty_variant(void)
{
    cali_variant_t variant = {0, {0}};
    return variant;
}

/* clang-format off */
#define CALI_MAKE_(word, c_type, type, member)                                  \
    static __inline__ cali_variant_t cali_make_variant_from_##word(c_type from) \
    {                                                                           \
        cali_variant_t variant = {type, {0}};                                   \
        variant.value.member = from;                                            \
        return variant;                                                         \
    }
CALI_MAKE_(bool, bool, CALI_TYPE_BOOL, v_bool)
CALI_MAKE_(int, int, CALI_TYPE_INT, v_int)
CALI_MAKE_(int64, int64_t, CALI_TYPE_INT, v_int)
CALI_MAKE_(uint, uint64_t, CALI_TYPE_UINT, v_uint)
CALI_MAKE_(double, double, CALI_TYPE_DOUBLE, v_double)
CALI_MAKE_(type, cali_attr_type, CALI_TYPE_TYPE, v_type)
CALI_MAKE_(ptr, void *, CALI_TYPE_PTR, unmanaged_ptr)
#undef CALI_MAKE_
/* clang-format on */

/* Programs pass the address of an `int` too, so `size` says how wide an integer is. */
static __inline__ cali_variant_t cali_make_variant(cali_attr_type type, const void *data,
                                                   size_t size)
{
    cali_variant_t variant = {(uint64_t)type, {0}};
    int32_t narrow;
    if (pmpiprof_caliper_is_borrowed_(type))
        variant.type_and_size |= (uint64_t)size << 32;
    if (pmpiprof_caliper_is_borrowed_(type) || type == CALI_TYPE_PTR) {
        variant.value.unmanaged_const_ptr = data;
    } else if ((type == CALI_TYPE_INT || type == CALI_TYPE_UINT) && size == sizeof narrow) {
        memcpy(&narrow, data, sizeof narrow);
        variant.value.v_int = type == CALI_TYPE_INT ? narrow : (int64_t)(uint32_t)narrow;
    } else if (type != CALI_TYPE_INV) {
        memcpy(&variant.value, data, cali_variant_get_size(variant));
    }
    return variant;
}

static __inline__ cali_variant_t cali_make_variant_from_string(const char *text)
{
    return cali_make_variant(CALI_TYPE_STRING, text, text ? strlen(text) : 0);
}

/* Each conversion gives 0 where it cannot convert, and says which in `ok` unless that is null. */
static __inline__ bool pmpiprof_caliper_tell_(bool *ok, bool converts)
{
    if (ok)
        *ok = converts;
    return converts;
}

static __inline__ double cali_variant_to_double(cali_variant_t variant, bool *ok)
{
    pmpiprof_caliper_tell_(ok, true);
    switch (variant.type_and_size & CALI_VARIANT_TYPE_MASK) {
    case CALI_TYPE_DOUBLE:
        return variant.value.v_double;
    case CALI_TYPE_INT:
        return (double)variant.value.v_int;
    case CALI_TYPE_UINT:
    case CALI_TYPE_ADDR:
        return (double)variant.value.v_uint;
    case CALI_TYPE_BOOL:
        return variant.value.v_bool;
    case CALI_TYPE_TYPE:
        return variant.value.v_type;
    default:
        return pmpiprof_caliper_tell_(ok, false);
    }
}

static __inline__ bool pmpiprof_caliper_is_integer_(cali_variant_t variant)
{
    cali_attr_type type = cali_variant_get_type(variant);
    return type == CALI_TYPE_INT || type == CALI_TYPE_UINT || type == CALI_TYPE_ADDR;
}

static __inline__ int64_t cali_variant_to_int64(cali_variant_t variant, bool *ok)
{
    bool fits = cali_variant_get_type(variant) == CALI_TYPE_INT || variant.value.v_int >= 0;
    if (!pmpiprof_caliper_is_integer_(variant))
        return (int64_t)cali_variant_to_double(variant, ok);
    return pmpiprof_caliper_tell_(ok, fits) ? variant.value.v_int : 0;
}

static __inline__ uint64_t cali_variant_to_uint(cali_variant_t variant, bool *ok)
{
    bool fits = cali_variant_get_type(variant) != CALI_TYPE_INT || variant.value.v_int >= 0;
    if (!pmpiprof_caliper_is_integer_(variant))
        return (uint64_t)cali_variant_to_double(variant, ok);
    return pmpiprof_caliper_tell_(ok, fits) ? variant.value.v_uint : 0;
}

static __inline__ int cali_variant_to_int(cali_variant_t variant, bool *ok)
{
    bool converts;
    int64_t wide = cali_variant_to_int64(variant, &converts);
    converts = converts && wide >= INT_MIN && wide <= INT_MAX;
    return pmpiprof_caliper_tell_(ok, converts) ? (int)wide : 0;
}

static __inline__ bool cali_variant_to_bool(cali_variant_t variant, bool *ok)
{
    bool converts =
        pmpiprof_caliper_is_integer_(variant) || cali_variant_get_type(variant) == CALI_TYPE_BOOL;
    return pmpiprof_caliper_tell_(ok, converts) && variant.value.v_uint != 0;
}

static __inline__ cali_attr_type cali_variant_to_type(cali_variant_t variant, bool *ok)
{
    bool converts = cali_variant_get_type(variant) == CALI_TYPE_TYPE;
    return pmpiprof_caliper_tell_(ok, converts) ? variant.value.v_type : CALI_TYPE_INV;
}

/* By type, and within one by value. */
static __inline__ int cali_variant_compare(cali_variant_t a, cali_variant_t b)
{
    cali_attr_type type = cali_variant_get_type(a);
    size_t a_size = cali_variant_get_size(a), b_size = cali_variant_get_size(b);
    size_t shared = a_size < b_size ? a_size : b_size;
    int order;
    if (type != cali_variant_get_type(b))
        return (int)type - (int)cali_variant_get_type(b);
    if (type == CALI_TYPE_DOUBLE)
        return (a.value.v_double > b.value.v_double) - (a.value.v_double < b.value.v_double);
    if (type == CALI_TYPE_INT)
        return (a.value.v_int > b.value.v_int) - (a.value.v_int < b.value.v_int);
    if (!pmpiprof_caliper_is_borrowed_(type))
        return (a.value.v_uint > b.value.v_uint) - (a.value.v_uint < b.value.v_uint);
    order = shared ? memcmp(a.value.unmanaged_const_ptr, b.value.unmanaged_const_ptr, shared) : 0;
    return order ? order : (a_size > b_size) - (a_size < b_size);
}

static __inline__ bool cali_variant_eq(cali_variant_t a, cali_variant_t b)
{
    return a.type_and_size == b.type_and_size &&
           (pmpiprof_caliper_is_borrowed_(cali_variant_get_type(a))
                ? cali_variant_compare(a, b) == 0
                : a.value.v_uint == b.value.v_uint);
}

#endif
