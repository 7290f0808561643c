/* Caliper's ConfigManager, and its variable CALI_CONFIG. */
#include "core/own_stack.h"
#include "core/record/recorder.h"
#include "libpmpi/api/caliper_configs.h"
#include "libpmpi/api/caliper_syntax.h"
#include "libpmpi/api/configure.h"
#include "libpmpi/api/formatted.h"
#include "libpmpi/include/pmpiprof.h"
#include "libpmpi/include/pmpiprof/compat/bridge.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Each text is a well-formed list, or null. */
struct pmpiprof_caliper_manager {
    char *defaults; /* options, and configs with the options that are for them alone */
    char *configs;
    char error[256];
    bool started;
};

/* CALI_CONFIG counts as one. Recording pauses when the last one stops. */
static atomic_int started_count;
static atomic_bool has_paused;

/* If not, the status message says why. Like apply(), it needs a stack with room. */
static bool is_well_formed(const char *text)
{
    struct settings wanted;
    settings_reset(&wanted);
    return caliper_translate(text, &wanted, false) == STATUS_OK;
}

/* With `yields`, a setting that is no longer at its default stays as it is. */
static void apply(const char *text, bool yields)
{
    struct settings defaults;
    settings_reset(&defaults);
    struct settings wanted = defaults;
    if (caliper_translate(text, &wanted, true) != STATUS_OK)
        return;
    for (size_t i = 0; i < settings_count; i++) {
        const struct setting *setting = &settings_table[i];
        char number[SETTING_NUMBER_SIZE];
        if (strcmp(setting->name, "recipe") == 0 || !setting_differs(setting, &defaults, &wanted) ||
            (yields && setting_differs(setting, &defaults, recorder_settings())))
            continue;
        if (configure(setting->name, setting_format(setting, &wanted, number)))
            recorder_warn("part of a Caliper config was ignored: %s. Give it in CALI_CONFIG",
                          status_message());
    }
}

/* When regions are forwarded to it, the variable is the real Caliper's. */
static void apply_variable(void)
{
    const char *text = getenv("CALI_CONFIG");
    if (!text || !*text || strstr(recorder_settings()->forward, "caliper"))
        return;
    if (is_well_formed(text)) {
        apply(text, true);
        started_count++;
    } else {
        recorder_warn("CALI_CONFIG is ignored: %s", status_message());
    }
}

static void apply_variable_once(void *unused)
{
    (void)unused;
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, apply_variable);
}

EXPORT void pmpiprof_caliper_init(void)
{
    own_stack_run_open(apply_variable_once, NULL);
}

EXPORT pmpiprof_caliper_manager *pmpiprof_caliper_manager_new(void)
{
    return calloc(1, sizeof(pmpiprof_caliper_manager));
}

EXPORT void pmpiprof_caliper_manager_delete(pmpiprof_caliper_manager *manager)
{
    if (manager) {
        started_count -= manager->started;
        free(manager->defaults);
        free(manager->configs);
    }
    free(manager);
}

static bool append(char **list, struct phrase item)
{
    char *longer;
    if (asprintf(&longer, "%s,%.*s", *list ? *list : "", (int)item.length, item.start) < 0)
        return status_no_memory() == STATUS_OK;
    free(*list);
    *list = longer;
    return true;
}

struct addition {
    pmpiprof_caliper_manager *manager;
    char **list;
    const char *text;
};

static void add_checked(void *context)
{
    const struct addition *addition = context;
    struct phrase items = phrase_trim(phrase_of(addition->text));
    if (items.length && !(is_well_formed(addition->text) && append(addition->list, items)))
        snprintf(addition->manager->error, sizeof addition->manager->error, "%s", status_message());
}

static void add_to(pmpiprof_caliper_manager *manager, char **list, const char *text)
{
    own_stack_run(add_checked, &(struct addition){manager, list, text});
}

EXPORT void pmpiprof_caliper_manager_default(pmpiprof_caliper_manager *manager, const char *config,
                                             const char *option, const char *value)
{
    if (!manager || !option || !value)
        return;
    char *item = formatted("%s%s%s=\"%s\"%s", config ? config : "", config ? "(" : "", option,
                           value, config ? ")" : "");
    if (item)
        add_to(manager, &manager->defaults, item);
    free(item);
}

EXPORT void pmpiprof_caliper_manager_add(pmpiprof_caliper_manager *manager, const char *config)
{
    if (manager && config)
        add_to(manager, &manager->configs, config);
}

EXPORT const char *pmpiprof_caliper_manager_error(const pmpiprof_caliper_manager *manager)
{
    return manager ? manager->error : "out of memory";
}

/* Whether a default applies: one for a config does only if that config was added. */
static bool applies(const pmpiprof_caliper_manager *manager, struct caliper_item item)
{
    char name[PHRASE_SHOWN_SIZE];
    bool is_for_config = item.name.start[item.name.length] == '(';
    return !is_for_config || caliper_has_config(manager->configs, phrase_show(item.name, name));
}

static void apply_manager(void *context)
{
    const pmpiprof_caliper_manager *manager = context;
    char *text = NULL;
    struct phrase list = phrase_of(manager->defaults ? manager->defaults : "");
    struct caliper_item item;
    while (!caliper_next_item(&list, &item) && item.name.length)
        if (applies(manager, item))
            append(&text, (struct phrase){item.name.start, (size_t)(list.start - item.name.start)});
    if (append(&text, phrase_of(manager->configs)))
        apply(text, false);
    free(text);
}

EXPORT void pmpiprof_caliper_manager_start(pmpiprof_caliper_manager *manager)
{
    if (!manager || !manager->configs)
        return;
    own_stack_run_open(apply_manager, manager);
    started_count += !manager->started;
    manager->started = true;
    if (atomic_exchange(&has_paused, false))
        pmpiprof_resume();
}

EXPORT void pmpiprof_caliper_manager_stop(pmpiprof_caliper_manager *manager)
{
    if (!manager || !manager->started)
        return;
    manager->started = false;
    if (--started_count == 0 && !atomic_exchange(&has_paused, true))
        pmpiprof_pause();
}
