#include "core/profile/table.h"

size_t table_width(const struct table_schema *table)
{
    size_t width = 0;
    while (table->fields[width].name)
        width++;
    return width;
}

size_t field_size(enum field_type type)
{
    static const size_t sizes[] = {
        [FIELD_INT32] = sizeof(int32_t),   [FIELD_INDEX] = sizeof(uint32_t),
        [FIELD_UINT32] = sizeof(uint32_t), [FIELD_INT64] = sizeof(int64_t),
        [FIELD_UINT64] = sizeof(uint64_t), [FIELD_REAL] = sizeof(double),
        [FIELD_FLAG] = sizeof(bool),       [FIELD_TEXT] = sizeof(char *),
    };
    return sizes[type];
}
