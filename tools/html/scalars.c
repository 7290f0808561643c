#include "tools/html/scalars.h"

#include "io/text/safe.h"
#include "io/text/units.h"

enum { WIDEST_TEXT = 1000 };

#define LARGEST_EXACT_DOUBLE (UINT64_C(1) << 53)

void html_put_whole(struct json_writer *json, const char *key, uint128 value)
{
    if (value > LARGEST_EXACT_DOUBLE)
        json_put_text(json, key, units_fixed(value, 0).text);
    else
        json_put_amount(json, key, UNIT_COUNT, value);
}

void html_put_text(struct json_writer *json, const char *key, const char *bytes)
{
    g_autofree char *shortened = text_shorten(bytes, WIDEST_TEXT);
    json_put_text(json, key, shortened);
}
