/* Passes regions on to a real Caliper, which is loaded at the first of them. */
#include "core/event/call.h"
#include "core/event/visits.h"
#include "core/loader.h"
#include "core/own_stack.h"
#include "core/record/recorder.h"

#include <dlfcn.h>
#include <pthread.h>

static struct {
    void (*init)(void);
    void (*begin_region)(const char *name);
    void (*end_region)(const char *name);
} caliper;
static bool loaded;

/* How many of the thread's open regions were passed on. They are always its innermost ones. */
static THREAD_LOCAL uint32_t forwarded;

/* A Caliper that the program has already is the one to use: two would each write a report. */
static const char *path_of_caliper(void)
{
    const char *path = recorder_settings()->caliper_library;
    if (dlsym(RTLD_DEFAULT, "cali_begin_region"))
        return NULL;
    return *path ? path : "libcaliper.so.2";
}

static void load_caliper(void)
{
    const struct import imports[] = {{"cali_init", &caliper.init},
                                     {"cali_begin_region", &caliper.begin_region},
                                     {"cali_end_region", &caliper.end_region},
                                     {0}};
    loaded = loader_open(path_of_caliper(), imports) == STATUS_OK;
    if (!loaded) {
        recorder_warn("regions are not forwarded to Caliper: %s. Name its library with "
                      "caliper_library, or put its folder on LD_LIBRARY_PATH",
                      status_message());
        return;
    }
    call_mute();
    caliper.init();
    call_unmute();
}

struct region_event {
    const char *name;
    bool begins;
};

static void pass_on(void *context)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    const struct region_event *event = context;
    pthread_once(&once, load_caliper);
    if (loaded) {
        forwarded += event->begins ? 1 : -1;
        (event->begins ? caliper.begin_region : caliper.end_region)(event->name);
    }
}

static bool wants_thread(void)
{
    return forwarded || *recorder_settings()->forward;
}

static void hear(const char *name, bool begins)
{
    if (begins ? wants_thread() : forwarded)
        own_stack_run_open(pass_on, &(struct region_event){name, begins});
}

VISIT_LISTENER static const struct visit_listener listener = {wants_thread, hear};
