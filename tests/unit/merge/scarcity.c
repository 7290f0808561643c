#include "tests/unit/merge/scarcity.h"

#include <stddef.h>

void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_reallocarray(void *items, size_t count, size_t size);
char *__real_strdup(const char *text);

static struct {
    bool active, lasting, failed;
    long allowed;
} scarcity;

void scarcity_begin(long allowed, bool lasting)
{
    scarcity.active = true;
    scarcity.failed = false;
    scarcity.lasting = lasting;
    scarcity.allowed = allowed;
}

bool scarcity_end(void)
{
    scarcity.active = false;
    return scarcity.failed;
}

static bool refuses(void)
{
    if (!scarcity.active || scarcity.allowed-- > 0)
        return false;
    scarcity.active = scarcity.lasting;
    scarcity.failed = true;
    return true;
}

void *__wrap_malloc(size_t size)
{
    return refuses() ? NULL : __real_malloc(size);
}

void *__wrap_calloc(size_t count, size_t size)
{
    return refuses() ? NULL : __real_calloc(count, size);
}

void *__wrap_reallocarray(void *items, size_t count, size_t size)
{
    return refuses() ? NULL : __real_reallocarray(items, count, size);
}

char *__wrap_strdup(const char *text)
{
    return refuses() ? NULL : __real_strdup(text);
}
