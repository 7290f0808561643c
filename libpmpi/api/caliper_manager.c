/* Caliper's ConfigManager, and its variable CALI_CONFIG. */
#include "core/array.h"
#include "core/own_stack.h"
#include "core/record/recorder.h"
#include "libpmpi/api/caliper_configs.h"
#include "libpmpi/api/caliper_syntax.h"
#include "libpmpi/api/configure.h"
#include "libpmpi/api/formatted.h"
#include "libpmpi/include/pmpiprof.h"
#include "libpmpi/include/pmpiprof/compat/bridge.h"
#include "libpmpi/job/answer.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct channel {
    const char *name;
    bool active;
};

/* Each text is a well-formed list, or null. */
struct pmpiprof_caliper_manager {
    char *defaults; /* options, and configs with the options that are for them alone */
    char *configs;
    struct channel *channels; /* one for each config among those */
    size_t channel_count, channel_room;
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

/* With `yields`, a setting that is no longer at the site's default stays as it is. */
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
            (yields && setting_differs(setting, settings_of_site(), recorder_settings())))
            continue;
        if (configure(setting->name, setting_format(setting, &wanted, number)))
            answer_warn("part of a Caliper config was ignored: %s. Give it in CALI_CONFIG",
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
        answer_warn("CALI_CONFIG is ignored: %s", status_message());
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
        free(manager->channels);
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
    char **list; /* null: only check the text */
    const char *text;
    bool is_sound;
};

static void add_checked(void *context)
{
    struct addition *addition = context;
    addition->is_sound = is_well_formed(addition->text) &&
                         (!addition->list || append(addition->list, phrase_of(addition->text)));
    if (!addition->is_sound)
        snprintf(addition->manager->error, sizeof addition->manager->error, "%s", status_message());
}

static bool add_to(pmpiprof_caliper_manager *manager, char **list, const char *text)
{
    struct addition addition = {manager, list, text, false};
    own_stack_run(add_checked, &addition);
    return addition.is_sound;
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

/* Takes the next item off a well-formed list. `whole` is all of its text, for append(). */
static bool take_item(struct phrase *list, struct caliper_item *item, struct phrase *whole)
{
    const char *start = list->start;
    if (caliper_next_item(list, item) || !item->name.length)
        return false;
    *whole = (struct phrase){start, (size_t)(list->start - start)};
    return true;
}

static void add_channel(pmpiprof_caliper_manager *manager, const char *name)
{
    struct channel *channels = array_reserve(manager->channels, &manager->channel_room,
                                             manager->channel_count + 1, sizeof *channels);
    if (!channels)
        return;
    manager->channels = channels;
    channels[manager->channel_count++] = (struct channel){name, false};
}

EXPORT void pmpiprof_caliper_manager_add_some(pmpiprof_caliper_manager *manager, const char *config,
                                              pmpiprof_caliper_taker *take, void *context)
{
    if (!manager || !config || !add_to(manager, NULL, config))
        return;
    struct phrase list = phrase_of(config), whole;
    struct caliper_item item;
    while (take_item(&list, &item, &whole)) {
        const char *name = caliper_config_named(item.name);
        if (take && !caliper_knows(item.name))
            take(context, item.name.start, item.name.length, item.value.start, item.value.length);
        else if (append(&manager->configs, whole) && name)
            add_channel(manager, name);
    }
}

EXPORT void pmpiprof_caliper_manager_add(pmpiprof_caliper_manager *manager, const char *config)
{
    pmpiprof_caliper_manager_add_some(manager, config, NULL, NULL);
}

EXPORT const char *pmpiprof_caliper_manager_error(const pmpiprof_caliper_manager *manager)
{
    return manager ? manager->error : "out of memory";
}

/* The options that stand outside any config, and the configs of the active channels. */
static char *active_configs(const pmpiprof_caliper_manager *manager)
{
    char *text = NULL;
    struct phrase list = phrase_of(manager->configs), whole;
    struct caliper_item item;
    for (size_t index = 0; take_item(&list, &item, &whole);)
        if (!caliper_config_named(item.name) ||
            pmpiprof_caliper_channel_is_active(manager, index++))
            append(&text, whole);
    return text;
}

/* Whether a default applies: one for a config does only if that config is among `configs`. */
static bool applies(const char *configs, struct caliper_item item)
{
    char name[PHRASE_SHOWN_SIZE];
    bool is_for_config = item.name.start[item.name.length] == '(';
    return !is_for_config || caliper_has_config(configs, phrase_show(item.name, name));
}

static void apply_manager(void *context)
{
    const pmpiprof_caliper_manager *manager = context;
    char *configs = active_configs(manager), *text = NULL;
    struct phrase list = phrase_of(manager->defaults ? manager->defaults : ""), whole;
    struct caliper_item item;
    while (configs && take_item(&list, &item, &whole))
        if (applies(configs, item))
            append(&text, whole);
    if (configs && append(&text, phrase_of(configs)))
        apply(text, false);
    free(configs);
    free(text);
}

static void start(pmpiprof_caliper_manager *manager)
{
    own_stack_run_open(apply_manager, manager);
    started_count += !manager->started;
    manager->started = true;
    if (atomic_exchange(&has_paused, false))
        pmpiprof_resume();
}

static void set_channels(pmpiprof_caliper_manager *manager, bool active)
{
    for (size_t i = 0; i < manager->channel_count; i++)
        manager->channels[i].active = active;
}

EXPORT void pmpiprof_caliper_manager_start(pmpiprof_caliper_manager *manager)
{
    if (!manager || !manager->configs)
        return;
    set_channels(manager, true);
    start(manager);
}

EXPORT void pmpiprof_caliper_manager_stop(pmpiprof_caliper_manager *manager)
{
    if (!manager || !manager->started)
        return;
    set_channels(manager, false);
    manager->started = false;
    if (--started_count == 0 && !atomic_exchange(&has_paused, true))
        pmpiprof_pause();
}

EXPORT const char *pmpiprof_caliper_channel_name(const pmpiprof_caliper_manager *manager,
                                                 size_t index)
{
    return manager && index < manager->channel_count ? manager->channels[index].name : NULL;
}

EXPORT int pmpiprof_caliper_channel_is_active(const pmpiprof_caliper_manager *manager, size_t index)
{
    return pmpiprof_caliper_channel_name(manager, index) && manager->channels[index].active;
}

EXPORT void pmpiprof_caliper_channel_start(pmpiprof_caliper_manager *manager, size_t index)
{
    if (!pmpiprof_caliper_channel_name(manager, index))
        return;
    manager->channels[index].active = true;
    start(manager);
}

EXPORT void pmpiprof_caliper_channel_stop(pmpiprof_caliper_manager *manager, size_t index)
{
    if (!pmpiprof_caliper_channel_is_active(manager, index))
        return;
    manager->channels[index].active = false;
    for (size_t i = 0; i < manager->channel_count; i++)
        if (manager->channels[i].active)
            return;
    pmpiprof_caliper_manager_stop(manager);
}
