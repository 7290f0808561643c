#include "core/record/state.h"

#include "core/record/thread.h"

#include <pthread.h>

_Atomic enum recorder_state recorder_state;
_Atomic uint32_t settings_version = 1;
struct settings_problems recorder_problems;

/* Other threads may be reading the settings, so a change fills the next place in this ring. */
enum { KEPT_SETTINGS = 16 };
static struct settings kept_settings[KEPT_SETTINGS];
static const struct settings *_Atomic settings;

static void load_settings(void)
{
    settings_load(&kept_settings[0], &recorder_problems);
    settings = &kept_settings[0];
}

const struct settings *recorder_settings(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!settings)
        pthread_once(&once, load_settings);
    return settings;
}

void recorder_change_settings(const struct settings *changed)
{
    size_t place = (size_t)(recorder_settings() - kept_settings + 1) % KEPT_SETTINGS;
    kept_settings[place] = *changed;
    settings = &kept_settings[place];
    settings_version++;
    threads_alert();
}
