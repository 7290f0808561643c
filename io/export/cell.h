/* One value of a flat table. */
#pragma once

#include "core/profile/profile.h"
#include "core/profile/table.h"

struct cell {
    enum { CELL_NULL, CELL_INTEGER, CELL_REAL, CELL_TEXT } type;
    union {
        int64_t integer;
        double real;
        const char *text; /* the user's bytes; not owned */
    };
};

static inline struct cell cell_null(void)
{
    return (struct cell){.type = CELL_NULL};
}

static inline struct cell cell_integer(int64_t value)
{
    return (struct cell){.type = CELL_INTEGER, .integer = value};
}

static inline struct cell cell_real(double value)
{
    return (struct cell){.type = CELL_REAL, .real = value};
}

static inline struct cell cell_text(const char *text)
{
    return (struct cell){.type = CELL_TEXT, .text = text};
}

/* A mean or a deviation. Nanoseconds become seconds. */
static inline struct cell cell_measure(enum unit unit, double value)
{
    return cell_real(unit == UNIT_NANOSECONDS ? value / 1e9 : value);
}

/* The same, but a count is an integer as long as it fits in one. */
static inline struct cell cell_amount(enum unit unit, uint128 value)
{
    if (unit != UNIT_NANOSECONDS && value <= INT64_MAX)
        return cell_integer((int64_t)value);
    return cell_measure(unit, (double)value);
}

/* Null for NONE. */
static inline struct cell cell_index(uint32_t index)
{
    return index == NONE ? cell_null() : cell_integer(index);
}

static inline struct cell cell_if(bool is_known, struct cell cell)
{
    return is_known ? cell : cell_null();
}

/* Null for a rank that is not known. */
static inline struct cell cell_rank(int32_t rank)
{
    return cell_if(rank >= 0, cell_integer(rank));
}

/* Null for empty text. */
static inline struct cell cell_known_text(const char *text)
{
    return *text ? cell_text(text) : cell_null();
}

/* A field of a record. Null is a missing reference, an unknown value, or text that older data
 * lacks. */
static inline struct cell cell_of_field(const struct table_field *field, const void *record)
{
    if (!field_is_known(field, record))
        return cell_null();
    if (field->type == FIELD_TEXT) {
        const char *text = field_text(field, record);
        return field->since || field->room ? cell_known_text(text) : cell_text(text);
    }
    uint64_t value = field_get(field, record);
    if (field->type == FIELD_INDEX)
        return cell_index((uint32_t)value);
    if (field_is_signed(field))
        return cell_integer((int64_t)value);
    return cell_amount(field->is_date ? UNIT_COUNT : field->unit, value);
}

static inline struct cell cell_of_fact(const struct fact *fact)
{
    if (fact->type == FACT_INTEGER)
        return cell_integer(fact->number.integer);
    if (fact->type == FACT_UNSIGNED)
        return cell_amount(UNIT_COUNT, fact->number.natural);
    return fact->type == FACT_REAL ? cell_real(fact->number.real) : cell_text(fact->text);
}
