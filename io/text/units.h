/* Numbers as people read them. None depends on the locale, and NaN, for no value, reads "-". */
#pragma once

#include "core/profile/profile.h"

/* Returned by value, so that a call can be an argument: printf("%s", units_time(t).text). */
struct figure {
    char text[56];
};

/* Three significant digits: "812 ns", "1.50 ms", "4200 s"; "96 B", "1.25 MiB"; "3.10 GiB/s". */
struct figure units_time(double nanoseconds);
struct figure units_bytes(double bytes);
struct figure units_rate(double bytes, double nanoseconds);

/* "2.25/s", "812/s", "1.50 M/s". */
struct figure units_per_second(double count, double nanoseconds);

/* Exact, in groups of three digits: "1,234,567". */
struct figure units_count(uint128 count);

/* "12.5%", "<0.1%", or "-" if the whole is zero. */
struct figure units_percent(double part, double whole);

/* A value in any unit. A count that is a mean keeps one decimal. */
struct figure units_value(enum unit unit, long double value);

/* "1 rank", "1,024 ranks". */
struct figure units_counted(uint64_t count, const char *noun);

/* "1 B", "8 to 15 B", "2 to <4 KiB", "16 GiB or more". */
struct figure units_size_class(int size);

/* `value` divided by ten to the power `decimals`, exactly: 1500 and 3 give "1.500". */
struct figure units_fixed(uint128 value, int decimals);

/* In 15 digits, or in 17 if that is needed to read the same number back. NaN reads "nan". */
struct figure units_exact(double value);
