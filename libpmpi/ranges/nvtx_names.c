#include "libpmpi/ranges/nvtx_names.h"

#include "core/hash.h"
#include "core/own_stack.h"
#include "core/record/names.h"
#include "core/record/recorder.h"
#include "core/utf8.h"
#include "libpmpi/ranges/stacks.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { DOMAIN_LISTS = 64, MOST_DOMAINS = 4096, STRING_LISTS = 1 << 14, MOST_STRINGS = 1 << 20 };
enum { LONGEST_DOMAIN = 255 };

/* Lists only grow, at their heads. */
typedef struct nvtx_name *_Atomic name_list;

struct registry {
    const char *what;
    name_list *lists;
    size_t list_count, longest;
    uint32_t most, first_stack;
    _Atomic uint32_t count;
};

static name_list domain_lists[DOMAIN_LISTS], string_lists[STRING_LISTS];
static struct registry domains = {
    "domains", domain_lists, DOMAIN_LISTS, LONGEST_DOMAIN, MOST_DOMAINS, STACK_OF_NVTX + 1, 0};
static struct registry strings = {
    "registered strings", string_lists, STRING_LISTS, NVTX_NAME_SIZE - 1, MOST_STRINGS, 0, 0};

static struct nvtx_name *find(struct nvtx_name *name, const char *text, size_t length)
{
    while (name && (name->length != length || memcmp(name->text, text, length) != 0))
        name = name->next;
    return name;
}

static struct nvtx_name *make(struct registry *registry, const char *text, size_t length)
{
    if (registry->count >= registry->most) {
        recorder_warn("NVTX was given more than %u %s; the further ones have no name",
                      registry->most, registry->what);
        return NULL;
    }
    struct nvtx_name *name = calloc(1, sizeof *name + length + 1);
    if (!name)
        return NULL;
    uint32_t number = registry->count++;
    name->stack = registry->first_stack ? registry->first_stack + number : 0;
    name->length = length;
    memcpy(name->text, text, length);
    return name;
}

static struct nvtx_name *find_or_add(struct registry *registry, const char *text)
{
    text = name_or_unnamed(text);
    size_t length = strnlen(text, registry->longest);
    name_list *list = &registry->lists[hash_bytes(text, length) % registry->list_count];
    struct nvtx_name *first = *list, *found = find(first, text, length);
    if (found)
        return found;
    int saved_errno = errno;
    struct nvtx_name *made = make(registry, text, length);
    while (made && !found) {
        made->next = first;
        found = atomic_compare_exchange_weak(list, &first, made) ? made : find(first, text, length);
    }
    if (found != made)
        free(made);
    errno = saved_errno;
    return found;
}

struct nvtx_name *nvtx_names_domain(const char *text)
{
    return find_or_add(&domains, text);
}

struct nvtx_name *nvtx_names_string(const char *text)
{
    return find_or_add(&strings, text);
}

static bool matches(struct phrase pattern, const char *name)
{
    char text[SETTING_TEXT_SIZE];
    *(char *)mempcpy(text, pattern.start, pattern.length) = '\0';
    return fnmatch(text, name, FNM_CASEFOLD) == 0;
}

/* Spaces may part patterns, or belong to one. So each run of words is tried, up to a comma. */
static bool is_listed(const char *list, const char *name)
{
    struct phrase rest = phrase_of(list);
    for (struct phrase first; phrase_next_word(&rest, &first);) {
        struct phrase more = {first.start, strcspn(first.start, ",")};
        for (struct phrase last; phrase_next_word(&more, &last);)
            if (matches((struct phrase){first.start, (size_t)(more.start - first.start)}, name))
                return true;
    }
    return false;
}

static void judge(void *context)
{
    struct nvtx_name *domain = context;
    uint32_t version = settings_version;
    domain->verdict = 2 * version + is_listed(recorder_settings()->skip_domains, domain->text);
}

bool nvtx_names_is_skipped(struct nvtx_name *domain)
{
    if (domain->verdict / 2 != settings_version)
        own_stack_run_open(judge, domain);
    return domain->verdict % 2;
}

char *nvtx_names_narrow(char *text, size_t size, const wchar_t *wide)
{
    char *next = text;
    for (; wide && *wide; wide++) {
        uint32_t code = (uint32_t)*wide;
        if (code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
            code = 0xfffd;
        if ((size_t)(next - text) + utf8_length(code) >= size)
            break;
        next = utf8_put(next, code);
    }
    *next = '\0';
    return text;
}
