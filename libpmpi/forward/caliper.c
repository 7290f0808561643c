/* Passes regions on to a real Caliper. */
#include "core/loader.h"
#include "core/record/recorder.h"
#include "libpmpi/forward/tool.h"

#include <dlfcn.h>

static struct {
    void (*init)(void);
    void (*begin_region)(const char *name);
    void (*end_region)(const char *name);
} caliper;

/* A Caliper that the program has already is the one to use: two would each write a report. */
static const char *path_of_caliper(void)
{
    const char *path = recorder_settings()->caliper_library;
    if (dlsym(RTLD_DEFAULT, "cali_begin_region"))
        return NULL;
    return *path ? path : "libcaliper.so.2";
}

static bool load(void)
{
    const struct import imports[] = {{"cali_init", &caliper.init},
                                     {"cali_begin_region", &caliper.begin_region},
                                     {"cali_end_region", &caliper.end_region},
                                     {0}};
    if (loader_open(path_of_caliper(), imports) != STATUS_OK) {
        recorder_warn("regions are not forwarded to Caliper: %s. Name its library with "
                      "caliper_library, or put its folder on LD_LIBRARY_PATH",
                      status_message());
        return false;
    }
    caliper.init();
    return true;
}

static void push(const char *name)
{
    caliper.begin_region(name);
}

static void pop(const char *name)
{
    caliper.end_region(name);
}

/* Any range may be one that Caliper's own services made of its regions. */
const struct forward_tool forward_caliper = {.keyword = "caliper",
                                             .has_already =
                                                 1 << RANGE_OF_NVTX | 1 << RANGE_OF_ROCTX,
                                             .load = load,
                                             .push = push,
                                             .pop = pop};
