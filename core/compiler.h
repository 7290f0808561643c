/* The extensions to C11 that the project uses. GCC and Clang have them all. */
#pragma once

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define NEVER_INLINE __attribute__((noinline))
#define EXPORT __attribute__((visibility("default")))
#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* For sorting: -1, 0 or 1, as `a` is below, equal to or above `b`. Evaluates each twice. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Reached by one load, with no call into the dynamic linker. A library that is opened late gets
 * little room for such variables, so keep each to a pointer or so. */
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

__extension__ typedef unsigned __int128 uint128;
