/* The profiler as NVTX's tool. The slots that it leaves alone do nothing. */
#include "core/marks/marks.h"
#include "core/own_stack.h"
#include "core/record/names.h"
#include "libpmpi/job/guest.h"
#include "libpmpi/ranges/attach.h"
#include "libpmpi/ranges/nvtx_names.h"
#include "libpmpi/ranges/nvtx_static.h"
#include "libpmpi/ranges/stacks.h"

#include <string.h>

/* No interval's id has this bit. */
#define UNRECORDED (UINT64_C(1) << 63)

enum action { PUSH, MARK, START };

static uint32_t stack_of(const struct nvtx_name *domain)
{
    return domain ? domain->stack : STACK_OF_NVTX;
}

/* Returns the level of a push, or the id of a start. */
static ALWAYS_INLINE uint64_t act(enum action action, uint32_t stack, const char *name)
{
    static _Atomic uint64_t unrecorded;
    if (action == PUSH)
        return (uint64_t)stacks_push(stack, name);
    if (action == MARK) {
        stacks_mark(stack, name);
        return 0;
    }
    uint64_t id = stacks_start(stack, name);
    return id ? id : UNRECORDED | ++unrecorded;
}

/* For a name that must be written out: a wide one, or "domain:name". */
static NEVER_INLINE uint64_t act_on_copy(enum action action, const struct nvtx_name *domain,
                                         const char *narrow, const wchar_t *wide)
{
    char name[NVTX_NAME_SIZE];
    char *end = domain ? stpcpy(mempcpy(name, domain->text, domain->length), ":") : name;
    size_t room = sizeof name - (size_t)(end - name);
    if (!*nvtx_names_narrow(end, room, wide)) {
        narrow = name_or_unnamed(narrow);
        *(char *)mempcpy(end, narrow, strnlen(narrow, room - 1)) = '\0';
    }
    return act(action, stack_of(domain), name);
}

static uint64_t act_on_event(enum action action, struct nvtx_name *domain,
                             const struct nvtx_event *event)
{
    if (domain && nvtx_names_is_skipped(domain))
        return act(action, domain->stack, NULL);
    int type = event && event->size >= sizeof *event && event->message ? event->message_type : 0;
    const char *narrow = type == NVTX_NARROW ? event->message : NULL;
    if (type == NVTX_REGISTERED)
        narrow = ((const struct nvtx_name *)event->message)->text;
    if (domain || type == NVTX_WIDE)
        return act_on_copy(action, domain, narrow, type == NVTX_WIDE ? event->message : NULL);
    return act(action, STACK_OF_NVTX, name_or_unnamed(narrow));
}

/* The four forms of an action. */
#define FORMS(name, action, type, result)                                                  \
    static type name##_narrow(const char *text)                                            \
    {                                                                                      \
        result act(action, STACK_OF_NVTX, name_or_unnamed(text));                          \
    }                                                                                      \
    static type name##_wide(const wchar_t *text)                                           \
    {                                                                                      \
        result act_on_copy(action, NULL, NULL, text);                                      \
    }                                                                                      \
    static type name##_event(const struct nvtx_event *event)                               \
    {                                                                                      \
        result act_on_event(action, NULL, event);                                          \
    }                                                                                      \
    static type name##_in_domain(struct nvtx_name *domain, const struct nvtx_event *event) \
    {                                                                                      \
        result act_on_event(action, domain, event);                                        \
    }

FORMS(push, PUSH, int, return (int))
FORMS(start, START, uint64_t, return )
FORMS(mark, MARK, void, (void))

static int pop(void)
{
    return stacks_pop(STACK_OF_NVTX);
}

static int pop_in_domain(const struct nvtx_name *domain)
{
    return stacks_pop(stack_of(domain));
}

static void end(uint64_t id)
{
    if (!(id & UNRECORDED))
        interval_end(id);
}

static void end_in_domain(const struct nvtx_name *domain, uint64_t id)
{
    (void)domain;
    end(id);
}

static struct nvtx_name *register_narrow(const struct nvtx_name *domain, const char *text)
{
    (void)domain;
    return nvtx_names_string(text);
}

static struct nvtx_name *register_wide(const struct nvtx_name *domain, const wchar_t *wide)
{
    char text[NVTX_NAME_SIZE];
    return register_narrow(domain, nvtx_names_narrow(text, sizeof text, wide));
}

static struct nvtx_name *create_wide(const wchar_t *wide)
{
    char text[NVTX_NAME_SIZE];
    return nvtx_names_domain(nvtx_names_narrow(text, sizeof text, wide));
}

#define SLOT(slot, function) [slot] = (any_function *)(function)

static any_function *const core[] = {SLOT(NVTX_MARK_EX, mark_event),
                                     SLOT(NVTX_MARK_A, mark_narrow),
                                     SLOT(NVTX_MARK_W, mark_wide),
                                     SLOT(NVTX_START_EX, start_event),
                                     SLOT(NVTX_START_A, start_narrow),
                                     SLOT(NVTX_START_W, start_wide),
                                     SLOT(NVTX_END, end),
                                     SLOT(NVTX_PUSH_EX, push_event),
                                     SLOT(NVTX_PUSH_A, push_narrow),
                                     SLOT(NVTX_PUSH_W, push_wide),
                                     SLOT(NVTX_POP, pop)};

static any_function *const core2[] = {
    SLOT(NVTX_DOMAIN_MARK, mark_in_domain), SLOT(NVTX_DOMAIN_START, start_in_domain),
    SLOT(NVTX_DOMAIN_END, end_in_domain),   SLOT(NVTX_DOMAIN_PUSH, push_in_domain),
    SLOT(NVTX_DOMAIN_POP, pop_in_domain),   SLOT(NVTX_REGISTER_A, register_narrow),
    SLOT(NVTX_REGISTER_W, register_wide),   SLOT(NVTX_DOMAIN_CREATE_A, nvtx_names_domain),
    SLOT(NVTX_DOMAIN_CREATE_W, create_wide)};

static void fill(const struct nvtx_callbacks *callbacks, int module, any_function *const *functions,
                 size_t function_count)
{
    any_function ***slots = NULL;
    unsigned count = 0;
    if (!callbacks->get_slots(module, &slots, &count))
        return;
    for (size_t i = 0; i < count && i < function_count; i++)
        if (functions[i] && slots[i])
            *slots[i] = functions[i];
}

struct meeting {
    nvtx_get_table *get_table;
    nvtx_entry *other_tool;
    bool is_wanted;
};

static void decide(void *context)
{
    struct meeting *meeting = context;
    struct guest guest;
    guest_enter(&guest);
    meeting->other_tool = nvtx_static_tool(meeting->get_table);
    meeting->is_wanted = ranges_are_wanted();
    guest_leave(&guest);
}

/* It runs once for each module that uses NVTX, and maybe before the profiler's constructor. */
EXPORT int InitializeInjectionNvtx2(nvtx_get_table *get_table)
{
    struct meeting meeting = {.get_table = get_table};
    own_stack_run_open(decide, &meeting);
    if (meeting.other_tool)
        return meeting.other_tool(get_table);
    const struct nvtx_callbacks *callbacks = get_table(NVTX_TABLE_OF_CALLBACKS);
    if (!meeting.is_wanted || !callbacks)
        return 0;
    fill(callbacks, NVTX_CORE, core, COUNT_OF(core));
    fill(callbacks, NVTX_CORE2, core2, COUNT_OF(core2));
    return 1;
}
