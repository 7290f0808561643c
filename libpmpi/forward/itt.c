/* Passes regions on to ITT's collector, through the module beside the library. */
#include "core/loader.h"
#include "core/record/recorder.h"
#include "libpmpi/forward/itt/module.h"
#include "libpmpi/forward/tool.h"
#include "libpmpi/job/install.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FAILURE "regions are not forwarded to ITT: "
#define VARIABLE "INTEL_LIBITTNOTIFY64"

static const struct itt_module *module;

static enum status open_module(void)
{
    char path[PATH_MAX];
    const char *library = install_library(), *slash = strrchr(library, '/');
    snprintf(path, sizeof path, "%.*slibpmpiprof-itt.so", slash ? (int)(slash + 1 - library) : 0,
             library);
    return loader_open(path, (struct import[]){{ITT_MODULE_SYMBOL, &module}, {0}});
}

static bool load(void)
{
    const char *collector = getenv(VARIABLE);
    if (!HAS_ITT)
        recorder_warn(FAILURE "this pmpiprof was built without it. Configure it with ITT_DIR set");
    else if (open_module() != STATUS_OK)
        recorder_warn(FAILURE "%s. Install pmpiprof again", status_message());
    else if (module->attach())
        return true;
    else if (collector && *collector)
        recorder_warn(FAILURE "%.200s cannot be loaded, or takes no tasks. Check " VARIABLE,
                      collector);
    else
        recorder_warn(FAILURE VARIABLE " names no collector. Start the job under one, such as "
                                       "'vtune -collect hotspots'");
    return false;
}

static void push(const char *name)
{
    module->push(name);
}

static void pop(const char *name)
{
    (void)name;
    module->pop();
}

static uint64_t start(const char *name)
{
    return module->start(name);
}

static void stop(uint64_t id)
{
    module->stop(id);
}

const struct forward_tool forward_itt = {"itt", 0, load, push, pop, start, stop};
