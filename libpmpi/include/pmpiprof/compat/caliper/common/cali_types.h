/* The types and properties of attributes, with Caliper's own numbers. */
#ifndef PMPIPROF_CALIPER_TYPES_H
#define PMPIPROF_CALIPER_TYPES_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef uint64_t cali_id_t;
#define CALI_INV_ID 0xFFFFFFFFFFFFFFFF

typedef enum {
    CALI_TYPE_INV,
    CALI_TYPE_USR,
    CALI_TYPE_INT,
    CALI_TYPE_UINT,
    CALI_TYPE_STRING,
    CALI_TYPE_ADDR,
    CALI_TYPE_DOUBLE,
    CALI_TYPE_BOOL,
    CALI_TYPE_TYPE,
    CALI_TYPE_PTR
} cali_attr_type;

#define CALI_MAXTYPE CALI_TYPE_PTR

typedef enum {
    CALI_ATTR_DEFAULT = 0,
    CALI_ATTR_ASVALUE = 1,
    CALI_ATTR_NOMERGE = 2,
    CALI_ATTR_SCOPE_PROCESS = 12,
    CALI_ATTR_SCOPE_THREAD = 20,
    CALI_ATTR_SCOPE_TASK = 24,
    CALI_ATTR_SKIP_EVENTS = 64,
    CALI_ATTR_HIDDEN = 128,
    CALI_ATTR_NESTED = 256,
    CALI_ATTR_GLOBAL = 512,
    CALI_ATTR_UNALIGNED = 1024,
    CALI_ATTR_AGGREGATABLE = 2048,
    CALI_ATTR_LEVEL_1 = 0x10000,
    CALI_ATTR_LEVEL_2 = 0x20000,
    CALI_ATTR_LEVEL_3 = 0x30000,
    CALI_ATTR_LEVEL_4 = 0x40000,
    CALI_ATTR_LEVEL_5 = 0x50000,
    CALI_ATTR_LEVEL_6 = 0x60000,
    CALI_ATTR_LEVEL_7 = 0x70000
} cali_attr_properties;

#define CALI_ATTR_SCOPE_MASK 60
#define CALI_ATTR_LEVEL_0 0
#define CALI_ATTR_LEVEL_MASK 0x70000

static __inline__ const char *cali_type2string(cali_attr_type type)
{
    static const char *const words[] = {"inv",  "usr",    "int",  "uint", "string",
                                        "addr", "double", "bool", "type", "ptr"};
    return words[(unsigned)type <= CALI_MAXTYPE ? type : CALI_TYPE_INV];
}

static __inline__ cali_attr_type cali_string2type(const char *word)
{
    int type = CALI_MAXTYPE;
    while (type > CALI_TYPE_INV && strcmp(cali_type2string((cali_attr_type)type), word) != 0)
        type--;
    return (cali_attr_type)type;
}

/* Programs declare Caliper's classes ahead, so those are in `cali` itself. This goes on each of
 * their functions, the implicit ones too, and keeps its symbol apart from a real Caliper's. */
#define CALI_OWN_ __attribute__((abi_tag("pmpiprof")))

#endif
