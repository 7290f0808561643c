/* Where settings come from: the defaults, the site's file, a configuration string and the
 * variables. */
#include "core/settings.h"

#include "core/recipes.h"
#include "core/settings_item.h"
#include "core/settings_path.h"
#include "core/site_file.h"
#include "core/spelling.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CONFIG "PMPIPROF_CONFIG"
static const char PREFIX[] = "PMPIPROF_";
static const struct phrase NO_VALUE = {NULL, 0};

/* Adds this thread's latest failure to the list. */
static void add_problem(struct settings_problems *problems, const char *source)
{
    char text[sizeof problems->text[0]] = {0};
    snprintf(text, sizeof text, "%s is ignored: %s", source, status_message());
    for (int i = 0; i < problems->count; i++)
        if (strcmp(problems->text[i], text) == 0)
            return;
    if (problems->count == (int)COUNT_OF(problems->text)) {
        snprintf(text, sizeof text, "more settings are ignored; pmpiprof --help lists valid ones");
        problems->count--;
    }
    memcpy(problems->text[problems->count++], text, sizeof text);
}

static void note_failed_name(struct settings_problems *problems, struct phrase name)
{
    char shown[PHRASE_SHOWN_SIZE];
    const char *meant = setting_nearest(phrase_show(phrase_trim(name), shown))->name;
    problems->may_be_opt_out |= strcmp(meant, "enable") == 0 || strcmp(meant, "archive") == 0 ||
                                strcmp(meant, "archive_readers") == 0;
}

/* Adds to a list of keywords that is valid already. */
static void extend(struct settings *settings, const char *name, const char *more)
{
    const struct setting *setting = setting_find(name, strlen(name));
    char both[2 * SETTING_TEXT_SIZE];
    snprintf(both, sizeof both, "%s,%s", (const char *)settings + setting->offset, more);
    setting_parse(setting, phrase_of(both), settings);
}

/* Recipes add up: two that each ask for a report give both. */
static enum status apply_recipes(struct settings *settings, struct phrase names)
{
    char earlier[SETTING_TEXT_SIZE];
    memcpy(earlier, settings->recipe, sizeof earlier);
    enum status status = setting_parse(setting_find("recipe", strlen("recipe")), names, settings);
    if (status)
        return status_fail(status, "recipe %s", status_message());
    extend(settings, "recipe", earlier);
    for (struct phrase name; phrase_next_word(&names, &name);) {
        const struct recipe *recipe = recipe_find(name.start, name.length);
        memcpy(earlier, settings->report, sizeof earlier);
        settings_apply_strictly(settings, recipe ? recipe->settings : "");
        extend(settings, "report", earlier);
    }
    return STATUS_OK;
}

static enum status refuse_name(struct phrase name, bool may_be_recipe)
{
    char shown[PHRASE_SHOWN_SIZE];
    const char *names[SETTING_MOST_KEYWORDS + 1] = {
        setting_nearest(phrase_show(name, shown))->name};
    size_t count = 1;
    for (; may_be_recipe && count <= recipe_count; count++)
        names[count] = recipe_name(count - 1);
    const char *nearest = spelling_nearest(shown, names, count);
    /* A part of a recipe's name, such as "report", says little. */
    if (nearest != names[0] && 2 * name.length < strlen(nearest))
        nearest = names[0];
    return status_fail(STATUS_BAD_INPUT, "there is no setting '%s' (did you mean '%s'?)", shown,
                       nearest);
}

static enum status set(struct settings *settings, struct phrase name, struct phrase value)
{
    name = phrase_trim(name);
    if (!value.start && recipe_find(name.start, name.length))
        return apply_recipes(settings, name);
    const struct setting *setting = setting_find(name.start, name.length);
    if (!setting)
        return refuse_name(name, !value.start);
    if (value.start && setting->keyword == recipe_name)
        return apply_recipes(settings, value);
    if (!value.start && setting->kind != SETTING_SWITCH)
        return status_fail(STATUS_BAD_INPUT, "%s needs a value, as in %s=VALUE", setting->name,
                           setting->name);
    enum status status = setting_parse(setting, value.start ? value : phrase_of("on"), settings);
    return status ? status_fail(status, "%s %s", setting->name, status_message()) : STATUS_OK;
}

enum status settings_set(struct settings *settings, const char *name, const char *value)
{
    int saved_errno = errno;
    enum status status = set(settings, phrase_of(name), value ? phrase_of(value) : NO_VALUE);
    errno = saved_errno;
    return status;
}

void settings_reset(struct settings *settings)
{
    memset(settings, 0, sizeof *settings);
    for (size_t i = 0; i < settings_count; i++)
        setting_parse(&settings_table[i], phrase_of(settings_table[i].fallback), settings);
}

/* Applies the item at `*text`, and leaves that at its end. */
static enum status apply_item(struct settings *settings, const char **text)
{
    struct phrase name, value;
    enum status status = settings_item_read(text, &name, &value);
    if (status || (!value.start && !phrase_trim(name).length))
        return status;
    name = phrase_trim(name);
    const struct setting *setting = setting_find(name.start, name.length);
    if (!value.start || !setting || setting->kind != SETTING_PATH)
        return set(settings, name, value);
    char path[PATH_MAX];
    status = settings_path_expand(value, PATH_WHOLE, path);
    return status ? status_fail(status, "%s %s", setting->name, status_message())
                  : set(settings, name, phrase_of(path));
}

/* Each item that has to be ignored adds a sentence to `problems`. */
static void apply_config(struct settings *settings, const char *text, const char *source,
                         struct settings_problems *problems)
{
    while (*(text = settings_item_next(text))) {
        struct phrase name = {text, strcspn(text, "=, \t\r\n")};
        if (apply_item(settings, &text)) {
            add_problem(problems, source);
            note_failed_name(problems, name);
        }
    }
}

static struct settings site;
static struct settings_problems site_problems;

static void load_site(void)
{
    static char text[SITE_FILE_SIZE]; /* too large for a small thread's stack */
    int saved_errno = errno;
    settings_reset(&site);
    if (site_file_read(text))
        add_problem(&site_problems, "the install's etc/pmpiprof.conf");
    apply_config(&site, text, "an item of the install's etc/pmpiprof.conf", &site_problems);
    errno = saved_errno;
}

const struct settings *settings_of_site(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_site);
    return &site;
}

bool settings_archives(const struct settings *settings)
{
    return *settings->archive && strcmp(settings->archive, SETTING_OFF) != 0;
}

bool settings_only_archives(const struct settings *settings)
{
    return settings_archives(settings) && settings->archive_only && !*settings->output;
}

bool settings_left_to_site(const struct settings *settings)
{
    return settings_only_archives(settings) &&
           strcmp(settings->archive, settings_of_site()->archive) == 0;
}

enum status settings_apply_strictly(struct settings *settings, const char *text)
{
    int saved_errno = errno;
    enum status status = STATUS_OK;
    while (!status && *(text = settings_item_next(text)))
        status = apply_item(settings, &text);
    errno = saved_errno;
    return status;
}

/* Module systems and CMake use such names to say where a package is installed. */
static bool describes_install(struct phrase name)
{
    static const char *const names[] = {"root", "dir", "home", "prefix", "path",    "version",
                                        "bin",  "lib", "inc",  "libdir", "include", "incdir"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (spelling_matches(name.start, name.length, names[i]))
            return true;
    return false;
}

static enum status refuse_variable(struct phrase name)
{
    char shown[PHRASE_SHOWN_SIZE];
    char variable[SETTING_NAME_SIZE];
    const struct setting *setting = setting_nearest(phrase_show(name, shown));
    const char *const names[] = {setting->name, "config", "alone"};
    const char *nearest = spelling_nearest(shown, names, COUNT_OF(names));
    if (nearest == names[2])
        return status_fail(STATUS_BAD_INPUT,
                           "there is no such setting (did you mean the flag pmpiprof --alone?)");
    return status_fail(STATUS_BAD_INPUT, "there is no such setting (did you mean %s?)",
                       nearest == names[1] ? CONFIG : setting_variable(setting, variable));
}

/* Later sources win. The launcher writes capitals, so they beat any other spelling. */
enum source { SOURCE_CONFIG, SOURCE_RECIPE, SOURCE_OTHER_SPELLING, SOURCE_CAPITALS, SOURCE_COUNT };

static enum source source_of(struct phrase variable)
{
    if (spelling_matches(variable.start, variable.length, CONFIG))
        return SOURCE_CONFIG;
    if (spelling_matches(variable.start, variable.length, "PMPIPROF_RECIPE"))
        return SOURCE_RECIPE;
    bool capitals = strspn(variable.start, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_") == variable.length;
    return capitals ? SOURCE_CAPITALS : SOURCE_OTHER_SPELLING;
}

/* Applies one NAME=VALUE of the environment if it comes from `source`. */
static void apply_variable(struct settings *settings, const char *entry, enum source source,
                           struct settings_problems *problems)
{
    const size_t prefix = sizeof PREFIX - 1;
    struct phrase variable = {entry, strcspn(entry, "=")};
    if (variable.length < prefix || !spelling_matches(entry, prefix, PREFIX) ||
        !entry[variable.length] || source_of(variable) != source)
        return;
    struct phrase name = {entry + prefix, variable.length - prefix};
    const char *value = settings_skip_mark(entry + variable.length + 1);
    if (!phrase_trim(phrase_of(value)).length || describes_install(name))
        return;
    char shown[PHRASE_SHOWN_SIZE];
    if (source == SOURCE_CONFIG) {
        apply_config(settings, value, "an item of " CONFIG, problems);
    } else if (setting_find(name.start, name.length) ? set(settings, name, phrase_of(value))
                                                     : refuse_variable(name)) {
        add_problem(problems, phrase_show(variable, shown));
        note_failed_name(problems, name);
    }
}

void settings_apply_environment(struct settings *settings, struct settings_problems *problems)
{
    int saved_errno = errno;
    problems->may_be_opt_out = false;
    for (enum source source = SOURCE_CONFIG; source < SOURCE_COUNT; source++)
        for (char **entry = environ; entry && *entry; entry++)
            apply_variable(settings, *entry, source, problems);
    if (problems->may_be_opt_out)
        set(settings, phrase_of("archive_readers"), phrase_of("user"));
    errno = saved_errno;
}

void settings_load(struct settings *settings, struct settings_problems *problems)
{
    *settings = *settings_of_site();
    *problems = site_problems;
    settings_apply_environment(settings, problems);
}

void settings_each(const struct settings *settings,
                   void (*visit)(const char *name, const char *value, void *context), void *context)
{
    for (size_t i = 0; i < settings_count; i++) {
        char number[SETTING_NUMBER_SIZE];
        const struct setting *setting = &settings_table[i];
        visit(setting->name, setting_format(setting, settings, number), context);
    }
}

bool settings_alone(bool *very_process)
{
    const char *started = getenv(SETTINGS_ALONE_VARIABLE);
    if (very_process)
        *very_process = started && strtol(started, NULL, 10) == getpid();
    return started && *started;
}
