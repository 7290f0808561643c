/* Passes regions on to NVTX's tool, to which the profiler is then one more module. They are in a
 * domain of their own, and so never cross the program's ranges. */
#include "core/loader.h"
#include "core/record/recorder.h"
#include "libpmpi/forward/tool.h"
#include "libpmpi/job/offer.h"
#include "libpmpi/ranges/nvtx_interface.h"

#define FAILURE "regions are not forwarded to NVTX: "

enum { MOST_SLOTS = 16 };

/* By NVTX's module. A tool may insist on those that are of no use here. */
static const unsigned slot_counts[] = {0, 16, 9, 15, 7, 16, 7};
static any_function *functions[COUNT_OF(slot_counts)][MOST_SLOTS];
static any_function **addresses[COUNT_OF(slot_counts)][MOST_SLOTS + 1];

/* Null if the tool knows no domains. */
static void *domain;

#define CORE(slot, type) ((type)functions[NVTX_CORE][slot])
#define CORE2(slot, type) ((type)functions[NVTX_CORE2][slot])

static int get_slots(int module, any_function ****slots, unsigned *count)
{
    if (module < NVTX_CORE || (size_t)module >= COUNT_OF(slot_counts))
        return 0;
    for (unsigned slot = 1; slot < slot_counts[module]; slot++)
        addresses[module][slot] = &functions[module][slot];
    if (slots)
        *slots = addresses[module];
    if (count)
        *count = slot_counts[module];
    return 1;
}

static void set_version_of_tool(uint32_t version)
{
    (void)version;
}

static const void *get_table(uint32_t table)
{
    static const struct nvtx_callbacks callbacks = {sizeof callbacks, get_slots};
    static const struct nvtx_versions versions = {sizeof versions, NVTX_RELEASE, 0,
                                                  set_version_of_tool};
    if (table == NVTX_TABLE_OF_CALLBACKS)
        return &callbacks;
    return table == NVTX_TABLE_OF_VERSIONS ? &versions : NULL;
}

static bool takes_ranges(void)
{
    any_function **core = functions[NVTX_CORE], **core2 = functions[NVTX_CORE2];
    if (core2[NVTX_DOMAIN_CREATE_A] && core2[NVTX_DOMAIN_PUSH] && core2[NVTX_DOMAIN_POP])
        domain = CORE2(NVTX_DOMAIN_CREATE_A, void *(*)(const char *))("pmpiprof");
    return domain || (core[NVTX_PUSH_A] && core[NVTX_POP]);
}

static bool load(void)
{
    const char *path = offer_other_tool(NVTX_VARIABLE);
    nvtx_entry *entry = NULL;
    if (!path)
        recorder_warn(FAILURE NVTX_VARIABLE " names no tool. Start the job under one, such as "
                                            "'nsys profile --trace nvtx'");
    else if (loader_open(path, (struct import[]){{NVTX_ENTRY, &entry}, {0}}) != STATUS_OK)
        recorder_warn(FAILURE "%s. Check " NVTX_VARIABLE, status_message());
    else if (entry(get_table) && takes_ranges())
        return true;
    else
        recorder_warn(FAILURE "%.200s takes no ranges. Turn on that tool's tracing of NVTX", path);
    return false;
}

static struct nvtx_event event_named(const char *name)
{
    return (struct nvtx_event){.version = NVTX_RELEASE,
                               .size = sizeof(struct nvtx_event),
                               .message_type = NVTX_NARROW,
                               .message = name};
}

static void push(const char *name)
{
    struct nvtx_event event = event_named(name);
    if (domain)
        CORE2(NVTX_DOMAIN_PUSH, int (*)(void *, const struct nvtx_event *))(domain, &event);
    else
        CORE(NVTX_PUSH_A, int (*)(const char *))(name);
}

static void pop(const char *name)
{
    (void)name;
    if (domain)
        CORE2(NVTX_DOMAIN_POP, int (*)(void *))(domain);
    else
        CORE(NVTX_POP, int (*)(void))();
}

static uint64_t start(const char *name)
{
    struct nvtx_event event = event_named(name);
    if (domain && functions[NVTX_CORE2][NVTX_DOMAIN_START])
        return CORE2(NVTX_DOMAIN_START, uint64_t(*)(void *, const struct nvtx_event *))(domain,
                                                                                        &event);
    if (!domain && functions[NVTX_CORE][NVTX_START_A])
        return CORE(NVTX_START_A, uint64_t(*)(const char *))(name);
    return 0;
}

static void stop(uint64_t id)
{
    if (domain && functions[NVTX_CORE2][NVTX_DOMAIN_END])
        CORE2(NVTX_DOMAIN_END, void (*)(void *, uint64_t))(domain, id);
    if (!domain && functions[NVTX_CORE][NVTX_END])
        CORE(NVTX_END, void (*)(uint64_t))(id);
}

const struct forward_tool forward_nvtx = {"nvtx", 1 << RANGE_OF_NVTX, load, push, pop, start, stop};
