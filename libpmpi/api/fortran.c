/* The procedures that the module `pmpiprof` declares. They follow the convention of Fortran
 * compilers on Linux: a trailing underscore, all arguments by address, null for an absent one, and
 * the length of each string after the others. So the module itself has no code, and any compiler
 * can compile it. */
#include "core/compiler.h"
#include "core/live/format.h"
#include "libpmpi/include/pmpiprof.h"

#include <alloca.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

static size_t unpadded(const char *text, size_t length)
{
    while (length > 0 && text[length - 1] == ' ')
        length--;
    return length;
}

/* One byte more than is kept, so that a cut is noticed. */
static size_t name_length(const char *text, size_t length)
{
    length = unpadded(text, length);
    return length > NAME_LIMIT ? NAME_LIMIT + 1 : length;
}

static const char *to_name(char *name, const char *text, size_t length)
{
    *(char *)mempcpy(name, text, length) = '\0';
    return name;
}

/* The caller's stack may be small, so a name takes only as much of it as it is long. */
#define NAME_OF(text, length) \
    ((length) = name_length(text, length), to_name(alloca((length) + 1), text, length))

/* Null if memory is short, which the C function then refuses. */
static char *to_text(const char *text, size_t length)
{
    int saved_errno = errno;
    char *copy = strndup(text, unpadded(text, length));
    errno = saved_errno;
    return copy;
}

static void from_text(const char *text, char *padded, size_t length)
{
    memcpy(memset(padded, ' ', length), text, strnlen(text, length));
}

static void give(int32_t *error, int code)
{
    if (error)
        *error = code;
}

#define PLAIN(function)                                \
    EXPORT void pmpiprof_##function##_(int32_t *error) \
    {                                                  \
        give(error, pmpiprof_##function());            \
    }

#define NAMED(function)                                                                 \
    EXPORT void pmpiprof_##function##_(const char *text, int32_t *error, size_t length) \
    {                                                                                   \
        give(error, pmpiprof_##function(NAME_OF(text, length)));                        \
    }

#define NAMED_WITH_NUMBER(procedure, function, type)                                          \
    EXPORT void pmpiprof_##procedure##_(const char *text, const type *number, int32_t *error, \
                                        size_t length)                                        \
    {                                                                                         \
        give(error, pmpiprof_##function(NAME_OF(text, length), *number));                     \
    }

PLAIN(pause)
PLAIN(resume)
PLAIN(thread_pause)
PLAIN(thread_resume)
PLAIN(flush)

NAMED(region_begin)
NAMED(region_end)
NAMED(process_region_begin)
NAMED(process_region_end)
NAMED(loop_begin)
NAMED(loop_end)
NAMED(iteration_begin)
NAMED(iteration_end)

NAMED_WITH_NUMBER(counter_add_int32, counter_add, int32_t)
NAMED_WITH_NUMBER(counter_add_int64, counter_add, int64_t)
NAMED_WITH_NUMBER(metadata_set_int32, metadata_set_int, int32_t)
NAMED_WITH_NUMBER(metadata_set_int64, metadata_set_int, int64_t)
NAMED_WITH_NUMBER(metadata_set_real32, metadata_set_double, float)
NAMED_WITH_NUMBER(metadata_set_real64, metadata_set_double, double)

EXPORT void pmpiprof_metadata_set_string_(const char *key, const char *text, int32_t *error,
                                          size_t key_length, size_t length)
{
    char *value = to_text(text, length);
    give(error, pmpiprof_metadata_set_string(NAME_OF(key, key_length), value));
    free(value);
}

EXPORT void pmpiprof_configure_(const char *text, int32_t *error, size_t length)
{
    char *settings = to_text(text, length);
    give(error, pmpiprof_configure(settings));
    free(settings);
}

EXPORT void pmpiprof_interval_begin_(const char *text, pmpiprof_interval *interval, int32_t *error,
                                     size_t length)
{
    give(error, pmpiprof_interval_begin(NAME_OF(text, length), interval));
}

EXPORT void pmpiprof_interval_end_(const pmpiprof_interval *interval, int32_t *error)
{
    give(error, pmpiprof_interval_end(*interval));
}

EXPORT void pmpiprof_error_string_(const int32_t *code, char *text, size_t length)
{
    from_text(pmpiprof_error_string(*code), text, length);
}

EXPORT void pmpiprof_error_detail_(char *text, size_t length)
{
    from_text(pmpiprof_error_detail(), text, length);
}

EXPORT void pmpiprof_timer_init_(pmpiprof_timer *timer, const int32_t *clock_id, int32_t *error)
{
    give(error, pmpiprof_timer_init(timer, *clock_id));
}

EXPORT void pmpiprof_timer_start_(pmpiprof_timer *timer, int32_t *error)
{
    give(error, pmpiprof_timer_start(timer));
}

EXPORT void pmpiprof_timer_stop_(pmpiprof_timer *timer, int32_t *error)
{
    give(error, pmpiprof_timer_stop(timer));
}

EXPORT double pmpiprof_timer_read_(const pmpiprof_timer *timer)
{
    return pmpiprof_timer_read(timer);
}
