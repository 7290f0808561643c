/* Digits are made here and not by printf, which follows the locale and would take most of the time
 * that a job waits for its ranks' reports. */
#include "io/text/units.h"

#include <glib.h>
#include <math.h>
#include <string.h>

enum { MOST_DIGITS = 39 }; /* of a 128-bit number */

static const struct figure no_value = {"-"};

/* Also false for NaN. */
static bool is_showable(long double value)
{
    return value >= 0 && value < 1e36L;
}

/* Writes at least `least` digits backwards from `end`, and returns the first. */
static char *put_digits(char *end, uint128 value, int least)
{
    char *at = end;
    for (; value > UINT64_MAX; value /= 10)
        *--at = (char)('0' + (int)(value % 10));
    for (uint64_t small = (uint64_t)value; small || end - at < least; small /= 10)
        *--at = (char)('0' + (int)(small % 10));
    return at;
}

static struct figure spell(uint128 value, int decimals, bool grouped, const char *suffix)
{
    char digits[MOST_DIGITS];
    const char *end = digits + MOST_DIGITS;
    const char *digit = put_digits(digits + MOST_DIGITS, value, decimals + 1);
    struct figure figure;
    char *out = figure.text;
    while (digit < end) {
        *out++ = *digit++;
        ptrdiff_t before_point = end - digit - decimals;
        if (before_point == 0 && decimals > 0)
            *out++ = '.';
        else if (grouped && before_point > 0 && before_point % 3 == 0)
            *out++ = ',';
    }
    while (*suffix && out < figure.text + sizeof figure.text - 1)
        *out++ = *suffix++;
    *out = '\0';
    return figure;
}

static uint128 rounded(double value)
{
    double half_up = floor(value + 0.5);
    return half_up < 1e18 ? (uint64_t)half_up : (uint128)half_up;
}

/* The first unit is indivisible, so it gets no decimals. */
static struct figure scaled(double value, double step, const char *const *units, size_t unit_count)
{
    if (!is_showable(value))
        return no_value;
    size_t unit = 0;
    for (; value >= step - 0.5 && unit + 1 < unit_count; unit++)
        value /= step;
    if (unit == 0 || value >= 99.95)
        return spell(rounded(value), 0, false, units[unit]);
    if (value >= 9.995)
        return spell(rounded(value * 10), 1, false, units[unit]);
    return spell(rounded(value * 100), 2, false, units[unit]);
}

struct figure units_time(double nanoseconds)
{
    static const char *const units[] = {" ns", " us", " ms", " s"};
    if (nanoseconds == 0)
        return (struct figure){"0 s"};
    return scaled(nanoseconds, 1000, units, COUNT_OF(units));
}

struct figure units_bytes(double bytes)
{
    static const char *const units[] = {" B", " KiB", " MiB", " GiB", " TiB", " PiB", " EiB"};
    return scaled(bytes, 1024, units, COUNT_OF(units));
}

struct figure units_rate(double bytes, double nanoseconds)
{
    if (!(nanoseconds > 0) || isnan(bytes))
        return no_value;
    struct figure figure = units_bytes(bytes * 1e9 / nanoseconds);
    g_strlcat(figure.text, "/s", sizeof figure.text);
    return figure;
}

struct figure units_per_second(double count, double nanoseconds)
{
    static const char *const units[] = {"/s", " k/s", " M/s", " G/s", " T/s", " P/s", " E/s"};
    double rate = nanoseconds > 0 ? count * 1e9 / nanoseconds : NAN;
    if (rate >= 0 && rate < 99.95)
        return spell(rounded(rate * (rate < 1 ? 1e4 : 1e2)), rate < 1 ? 4 : 2, false, units[0]);
    return scaled(rate, 1000, units, COUNT_OF(units));
}

struct figure units_count(uint128 count)
{
    return spell(count, 0, true, "");
}

struct figure units_percent(double part, double whole)
{
    double tenths = whole > 0 ? 1000 * part / whole : NAN;
    if (!is_showable(tenths))
        return no_value;
    if (tenths > 0 && tenths < 1)
        return (struct figure){"<0.1%"};
    return spell(rounded(tenths), 1, false, "%");
}

struct figure units_value(enum unit unit, long double value)
{
    if (unit == UNIT_NANOSECONDS)
        return units_time((double)value);
    if (unit == UNIT_BYTES)
        return units_bytes((double)value);
    if (!is_showable(value))
        return no_value;
    uint128 whole = (uint128)value;
    if ((long double)whole == value)
        return units_count(whole);
    return spell(rounded((double)value * 10), 1, true, "");
}

struct figure units_counted(uint64_t count, const char *noun)
{
    struct figure figure = spell(count, 0, true, " ");
    g_strlcat(figure.text, noun, sizeof figure.text);
    if (count != 1)
        g_strlcat(figure.text, "s", sizeof figure.text);
    return figure;
}

struct figure units_size_class(int size)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB"};
    struct figure figure;
    int low = MAX(size - 1, 0), least = 1 << low % 10;
    if (size < 2)
        g_snprintf(figure.text, sizeof figure.text, "%d B", size);
    else if (size == SIZE_CLASSES - 1)
        g_snprintf(figure.text, sizeof figure.text, "%d %s or more", least, units[low / 10]);
    else if (size <= 10)
        g_snprintf(figure.text, sizeof figure.text, "%d to %d B", least, 2 * least - 1);
    else
        g_snprintf(figure.text, sizeof figure.text, "%d to <%d %s", least, 2 * least,
                   units[low / 10]);
    return figure;
}

struct figure units_fixed(uint128 value, int decimals)
{
    return spell(value, decimals, false, "");
}

struct figure units_exact(double value)
{
    struct figure figure;
    g_ascii_formatd(figure.text, sizeof figure.text, "%.15g", value);
    if (g_ascii_strtod(figure.text, NULL) != value)
        g_ascii_dtostr(figure.text, sizeof figure.text, value);
    return figure;
}
