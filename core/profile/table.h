/* Describes a table: an array of records in memory, and a group of datasets of one length in
 * profile.h5. Whatever stores, checks or exports a table goes by this description. */
#pragma once

#include "core/profile/roles.h"

#include <stddef.h>
#include <stdint.h>

/* Where a rank has no value, so that nobody takes that for zero. */
#define NOT_MEASURED UINT64_MAX

enum field_type {
    FIELD_INT32,
    FIELD_INDEX, /* a uint32_t in memory and an int32 in the file, so that NONE is -1 there */
    FIELD_UINT32,
    FIELD_INT64,
    FIELD_UINT64,
    FIELD_REAL, /* not in a rank's tables */
    FIELD_FLAG,
    FIELD_TEXT, /* a const char *; or in a rank's tables an array, which has `room` */
};

/* What a field of a rank's table refers to. Readers check it, and the reduction renumbers it. */
enum field_target {
    TO_NOTHING,
    TO_NODE,
    TO_NODE_OR_NONE,
    TO_RANK,   /* a world rank, or PEER_OUTSIDE */
    TO_PEER,   /* one of PEER_*, or a rank as the program named it, which need not exist */
    TO_EVENT,  /* one of the rank's own */
    TO_DEVICE, /* likewise */
};

/* How a field compares with that of the rank's earlier entries. Only TO_NODE can be distinct,
 * and then reduce/overflow.c must join the entries of nodes that it folds. */
enum field_order { ORDER_ANY, ORDER_DISTINCT, ORDER_NEVER_FALLS, ORDER_RISES };

/* How spools and messages keep a field short. Differences may wrap around. */
enum field_coding {
    CODE_PLAIN,
    CODE_STEP,      /* its difference from the entry before */
    CODE_RISE,      /* the same, for one that never falls */
    CODE_CHANGE,    /* the bits in which it differs from the entry before */
    CODE_EXCESS,    /* what it has above the field before it */
    CODE_WITH_FLAG, /* in one number with the next field, a flag */
};

/* A member of a record, and its column. Only the first four are needed. */
struct table_field {
    const char *name; /* of its dataset, and in JSON */
    size_t offset;
    enum field_type type;
    const char *help;

    const char *heading; /* in SQL and pandas, if that is not its name */
    enum unit unit;
    bool has_unit;
    bool inherits_unit; /* from whatever its table describes */
    bool is_optional;   /* a uint64_t that may be NOT_MEASURED */
    bool is_date;       /* it stays in nanoseconds, which seconds since 1970 could not hold */
    const struct table_field *known_if; /* it has no value where this one of its record is zero */
    enum field_target target;
    enum field_order order;
    enum field_coding coding;
    unsigned since; /* the edition that added it. See field_absent(). */
    size_t room;    /* of text that lies in the record, with its end */
};

/* The offset and type of a field, and its unit. */
#define MEMBER(record, member) \
    offsetof(struct record, member),                                                               \
        _Generic(((struct record *)0)->member, int32_t: FIELD_INT32, uint32_t: FIELD_UINT32,       \
                 int64_t: FIELD_INT64, uint64_t: FIELD_UINT64, double: FIELD_REAL,                 \
                 bool: FIELD_FLAG, const char *: FIELD_TEXT)
#define INDEX(record, member) offsetof(struct record, member), FIELD_INDEX
#define TEXT(record, member) \
    offsetof(struct record, member), FIELD_TEXT, .room = sizeof((struct record *)0)->member
#define KNOWN_IF(record, member)                    \
    .known_if = &(const struct table_field)         \
    {                                               \
#member, MEMBER(record, member), .help = "" \
    }
#define IN(name) .has_unit = true, .unit = UNIT_##name

struct table_schema {
    const char *name; /* of its group */
    size_t record_size;
    const struct table_field *fields; /* up to one with no name */
    const char *help;                 /* what one entry is */
};

/* The number of fields. */
size_t table_width(const struct table_schema *table);

/* The bytes that a field takes in a record. */
size_t field_size(enum field_type type);

static inline const char *field_heading(const struct table_field *field)
{
    return field->heading ? field->heading : field->name;
}

static inline bool field_is_signed(const struct table_field *field)
{
    return field->type == FIELD_INT32 || field->type == FIELD_INT64;
}

static inline bool field_is_node(const struct table_field *field)
{
    return field->target == TO_NODE || field->target == TO_NODE_OR_NONE;
}

/* What a field reads as in data from before it was added. */
static inline uint64_t field_absent(enum field_type type)
{
    return type == FIELD_INDEX ? UINT64_MAX : 0;
}

static inline const char *field_text(const struct table_field *field, const void *record)
{
    const char *member = (const char *)record + field->offset;
    return field->room ? member : *(const char *const *)member;
}

/* An integer or a flag, as 64 bits. NONE, like any -1, is all ones. */
static inline uint64_t field_get(const struct table_field *field, const void *record)
{
    const void *member = (const char *)record + field->offset;
    switch (field->type) {
    case FIELD_INT32:
    case FIELD_INDEX:
        return (uint64_t)(int64_t)(*(const int32_t *)member);
    case FIELD_UINT32:
        return *(const uint32_t *)member;
    case FIELD_FLAG:
        return *(const bool *)member;
    default:
        return *(const uint64_t *)member;
    }
}

static inline bool field_is_known(const struct table_field *field, const void *record)
{
    if (field->is_optional)
        return field_get(field, record) != NOT_MEASURED;
    return !field->known_if || field_get(field->known_if, record);
}

/* Returns whether the value fitted. */
static inline bool field_set(const struct table_field *field, void *record, uint64_t value)
{
    void *member = (char *)record + field->offset;
    if (field->type == FIELD_FLAG)
        *(bool *)member = value;
    else if (field->type <= FIELD_UINT32)
        *(uint32_t *)member = (uint32_t)value;
    else
        *(uint64_t *)member = value;
    return field_get(field, record) == value;
}
