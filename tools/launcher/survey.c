#include "tools/launcher/survey.h"

#include "core/clock.h"
#include "core/live/place.h"
#include "core/meter/papi.h"
#include "core/meter/usage.h"
#include "core/recipes.h"
#include "core/record/stack.h"
#include "core/sample/unwind.h"

#include <stdio.h>
#include <string.h>

enum { NAME_WIDTH = 32, HELP_WIDTH = 64, MOST_CAUSES = 16, NAMES_PER_CAUSE = 3 };

/* The events that fail for one reason. */
struct cause {
    char text[256], names[256];
    int count;
};

struct survey {
    int cause_count;
    struct cause causes[MOST_CAUSES];
};

static void print_row(const char *name, const char *text)
{
    printf("  %-*s %s\n", NAME_WIDTH, name, text);
}

static void print_setting(const char *name, const char *value, void *unused)
{
    (void)unused;
    print_row(name, *value ? value : "(not set)");
}

static void print_settings(const struct settings *settings,
                           const struct settings_problems *problems)
{
    puts("Settings, as they are now (pmpiprof --help explains them):");
    settings_each(settings, print_setting, NULL);
    for (int i = 0; i < problems->count; i++)
        printf("  Ignored: %s\n", problems->text[i]);
}

static void print_recipes(void)
{
    puts("\nRecipes, for --recipe:");
    for (size_t i = 0; i < recipe_count; i++)
        print_row(recipes[i].name, recipes[i].settings);
}

static void print_feature(const char *name, enum status status)
{
    printf("  %-*s %s%s\n", NAME_WIDTH, name, status ? "does not work: " : "works",
           status ? status_message() : "");
}

static void print_machine(const struct settings *settings)
{
    char folder[PATH_MAX];
    puts("\nOn this machine:");
    clock_choose();
    print_row("clock", clock_uses_counter ? "the cycle counter" : "CLOCK_MONOTONIC");
    print_feature("live data that survives a crash", live_place_make(settings->live_dir, folder));
    print_feature("call_paths", unwind_load());
    print_feature("--sample", unwind_load());
    print_feature("--callers", stack_load());
}

static void print_metrics(void)
{
    puts("\nMetrics that are always on:\n"
         "  calls, time, main_time, self_time, time_before,\n"
         "  bytes_sent, bytes_received, bytes_written, bytes_read");
    for (int memory = 0; memory <= 1; memory++) {
        printf("\nMetrics of %s:\n", memory ? "--memory" : "--cpu");
        for (size_t i = 0; i < USAGE_COUNT; i++)
            if (usage_is_memory(i) == memory)
                print_row(metric_roles[usage_roles[i]].name, metric_roles[usage_roles[i]].help);
    }
}

static void note_failure(struct survey *survey, const char *name)
{
    struct cause *cause = survey->causes;
    while (cause < survey->causes + survey->cause_count &&
           strcmp(cause->text, status_message()) != 0)
        cause++;
    if (cause == survey->causes + MOST_CAUSES)
        return;
    survey->cause_count += cause->count == 0;
    snprintf(cause->text, sizeof cause->text, "%s", status_message());
    size_t used = strlen(cause->names);
    if (cause->count++ < NAMES_PER_CAUSE)
        snprintf(cause->names + used, sizeof cause->names - used, "%s%s", used ? ", " : "", name);
}

static void try_event(const char *name, const char *help, void *context)
{
    struct survey *survey = context;
    struct papi_counters *counters = NULL;
    if (papi_add(&counters, name) || papi_start(counters)) {
        note_failure(survey, name);
    } else {
        printf("  %-*s %.*s\n", NAME_WIDTH, name, HELP_WIDTH, help);
    }
    papi_destroy(counters);
}

static void print_disabled(const char *name, const char *why, void *unused)
{
    (void)unused;
    printf("  None of the component %s: %.*s\n", name, (int)strcspn(why, "\n"), why);
}

static void print_events(void)
{
    struct survey survey = {0};
    puts("\nEvents of --papi:");
    if (papi_each_event(&(struct papi_visitor){try_event, print_disabled, &survey}))
        printf("  None: %s\n", status_message());
    for (const struct cause *cause = survey.causes; cause < survey.causes + survey.cause_count;
         cause++)
        printf("  Not %d others, such as %s: %s\n", cause->count, cause->names, cause->text);
}

void survey_print(void)
{
    static struct settings settings;
    static struct settings_problems problems;
    settings_load(&settings, &problems);
    print_settings(&settings, &problems);
    print_recipes();
    print_machine(&settings);
    print_metrics();
    print_events();
}
