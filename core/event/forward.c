#include "core/event/forward.h"

#include "core/event/call.h"
#include "core/own_stack.h"
#include "core/record/recorder.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

static struct {
    void (*init)(void);
    void (*begin_region)(const char *name);
    void (*end_region)(const char *name);
} caliper;
static bool loaded;

/* A Caliper that the program has already is the one to use: two would each write a report. */
static void *open_caliper(void)
{
    const char *path = recorder_settings()->caliper_library;
    if (dlsym(RTLD_DEFAULT, "cali_begin_region"))
        return dlopen(NULL, RTLD_LAZY);
    return dlopen(*path ? path : "libcaliper.so.2", RTLD_NOW | RTLD_LOCAL);
}

static bool find(void *library, const char *name, void *function)
{
    void *address = dlsym(library, name);
    memcpy(function, &address, sizeof address);
    return address != NULL;
}

static void load_caliper(void)
{
    void *library = open_caliper();
    loaded = library && find(library, "cali_init", &caliper.init) &&
             find(library, "cali_begin_region", &caliper.begin_region) &&
             find(library, "cali_end_region", &caliper.end_region);
    if (!loaded) {
        recorder_warn("regions are not forwarded to Caliper: %s. Name its library with "
                      "caliper_library, or put its folder on LD_LIBRARY_PATH",
                      dlerror());
        return;
    }
    call_mute();
    caliper.init();
    call_unmute();
}

struct forwarded {
    struct thread *thread;
    const char *name;
    bool begins;
};

static void pass_on(void *context)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    const struct forwarded *event = context;
    pthread_once(&once, load_caliper);
    if (loaded) {
        event->thread->forwarded += event->begins ? 1 : -1;
        (event->begins ? caliper.begin_region : caliper.end_region)(event->name);
    }
}

void forward_to_caliper(struct thread *thread, const char *name, bool begins)
{
    own_stack_run_open(pass_on, &(struct forwarded){thread, name, begins});
}
