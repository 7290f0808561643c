#include "tools/launcher/options.h"

#include "core/settings_value.h"
#include "core/spelling.h"

#include <stdio.h>
#include <string.h>

/* By action. That of a run only changes how the program is run. */
static const char *const own_flags[] = {
    [ACTION_RUN] = "alone",       [ACTION_HELP] = "help",
    [ACTION_VERSION] = "version", [ACTION_COLLECT] = "collect",
    [ACTION_LIST] = "list-live",  [ACTION_CLEAN] = "clean-live",
    [ACTION_SURVEY] = "list",     [ACTION_FUNCTIONS] = "list-functions"};

enum { OWN_FLAGS = COUNT_OF(own_flags) };

/* One flag, and the words after it. */
struct flag {
    struct phrase typed; /* with its dashes */
    struct phrase name;
    const char *value; /* after `=`, or null */
    char **rest;
};

static struct flag split_flag(char **words)
{
    const char *word = words[0];
    size_t length = strcspn(word, "=");
    size_t dashes = strspn(word, "-");
    return (struct flag){.typed = {word, length},
                         .name = phrase_trim((struct phrase){word + dashes, length - dashes}),
                         .value = word[length] ? word + length + 1 : NULL,
                         .rest = words + 1};
}

static bool is_named(const struct flag *flag, const char *name)
{
    return spelling_matches(flag->name.start, flag->name.length, name);
}

static bool is_negated(struct phrase name)
{
    return name.length > 3 && spelling_matches(name.start, 3, "no-");
}

static enum status refuse_unknown(const struct flag *flag)
{
    char typed[PHRASE_SHOWN_SIZE];
    phrase_show(flag->typed, typed);
    if (is_named(flag, "n") || is_named(flag, "np"))
        return status_fail(STATUS_BAD_INPUT,
                           "%s is for mpirun, which comes first: mpirun -n 2 pmpiprof ./app",
                           typed);

    char spellings[1 + 2 * SETTINGS_MOST][SETTING_NAME_SIZE + 3];
    const char *names[1 + 2 * SETTINGS_MOST + OWN_FLAGS] = {"mpi"};
    size_t count = 1;
    for (size_t i = 0; i < settings_count; i++) {
        const char *name = setting_flag(&settings_table[i], spellings[count]);
        names[count++] = name;
        if (settings_table[i].kind == SETTING_SWITCH && is_negated(flag->name)) {
            stpcpy(stpcpy(spellings[count], "no-"), name);
            names[count] = spellings[count];
            count++;
        }
    }
    memcpy(names + count, own_flags, sizeof own_flags);
    char name[PHRASE_SHOWN_SIZE];
    return status_fail(STATUS_BAD_INPUT, "there is no flag '%s' (did you mean --%s?)", typed,
                       spelling_nearest(phrase_show(flag->name, name), names, count + OWN_FLAGS));
}

/* Takes the next word as the value, unless the flag has one. */
static enum status need_value(struct flag *flag, const char *name)
{
    if (!flag->value && flag->rest[0] && strncmp(flag->rest[0], "--", 2) != 0)
        flag->value = *flag->rest++;
    if (flag->value && phrase_trim(phrase_of(flag->value)).length)
        return STATUS_OK;
    return status_fail(STATUS_BAD_INPUT, "--%s needs a value", name);
}

static enum status check_value(const struct setting *setting, const char *value)
{
    static struct settings scratch;
    return setting_parse(setting, phrase_of(value), &scratch);
}

/* Patterns add up. A line end parts them even after a comment. */
static const char *join_patterns(const char *earlier, const char *more)
{
    static char joined[2 * SETTING_PATTERNS_SIZE];
    size_t length = strnlen(earlier, SETTING_PATTERNS_SIZE);
    memmove(joined, earlier, length);
    snprintf(joined + length, sizeof joined - length, "%c%s",
             memchr(joined, '#', length) ? '\n' : ',', more);
    return joined;
}

static enum status take_setting(struct flag *flag, const struct setting *setting,
                                struct options *options)
{
    char name[SETTING_NAME_SIZE];
    setting_flag(setting, name);
    if (setting->kind == SETTING_SWITCH && !flag->value) {
        /* The last word is the program, even one named `true`. */
        bool given = flag->rest[0] && flag->rest[1] && !check_value(setting, flag->rest[0]);
        flag->value = given ? *flag->rest++ : "on";
    }
    if (need_value(flag, name))
        return STATUS_BAD_INPUT;
    const char *earlier = options->values[setting - settings_table];
    if (setting->kind == SETTING_PATTERNS && earlier)
        flag->value = join_patterns(earlier, flag->value);
    if (check_value(setting, flag->value))
        return status_fail(STATUS_BAD_INPUT, "--%s %s", name, status_message());
    options->values[setting - settings_table] = flag->value;
    return STATUS_OK;
}

static enum status take_negation(const struct flag *flag, const struct setting *setting,
                                 struct options *options)
{
    char name[SETTING_NAME_SIZE];
    setting_flag(setting, name);
    if (setting->kind != SETTING_SWITCH && !setting->can_be_off)
        return status_fail(STATUS_BAD_INPUT, "--%s takes a value, so there is no --no-%s", name,
                           name);
    if (flag->value)
        return status_fail(STATUS_BAD_INPUT, "--no-%s takes no value", name);
    options->values[setting - settings_table] = "off";
    return STATUS_OK;
}

static enum status take_own_flag(struct flag *flag, enum action which, struct options *options)
{
    if (flag->value)
        return status_fail(STATUS_BAD_INPUT, "--%s takes no value", own_flags[which]);
    if (which == ACTION_RUN)
        options->alone = true;
    else
        options->action = which;
    return STATUS_OK;
}

static enum status take_mpi(struct flag *flag, struct options *options)
{
    if (need_value(flag, "mpi"))
        return STATUS_BAD_INPUT;
    options->mpi = mpi_named(flag->value);
    char typed[PHRASE_SHOWN_SIZE];
    return options->mpi
               ? STATUS_OK
               : status_fail(STATUS_BAD_INPUT, "--mpi takes openmpi, mpich or mpiabi, not '%s'",
                             phrase_show(phrase_of(flag->value), typed));
}

static enum status take_flag(struct flag *flag, struct options *options)
{
    if (strcmp(flag->typed.start, "-h") == 0)
        return take_own_flag(flag, ACTION_HELP, options);
    if (flag->typed.start[1] != '-')
        return refuse_unknown(flag);
    if (is_named(flag, "mpi"))
        return take_mpi(flag, options);
    for (unsigned which = 0; which < OWN_FLAGS; which++)
        if (is_named(flag, own_flags[which]))
            return take_own_flag(flag, which, options);
    const struct setting *setting = setting_find(flag->name.start, flag->name.length);
    if (setting)
        return take_setting(flag, setting, options);
    if (is_negated(flag->name))
        setting = setting_find(flag->name.start + 3, flag->name.length - 3);
    return setting ? take_negation(flag, setting, options) : refuse_unknown(flag);
}

const char *options_value(const struct options *options, const char *name)
{
    return options->values[setting_find(name, strlen(name)) - settings_table];
}

enum status options_parse(char **argv, struct options *options)
{
    *options = (struct options){.action = ACTION_RUN};
    char **words = argv[0] ? argv + 1 : argv;
    while (words[0] && words[0][0] == '-') {
        if (strcmp(words[0], "--") == 0) {
            words++;
            break;
        }
        struct flag flag = split_flag(words);
        enum status status = take_flag(&flag, options);
        if (status || options->action == ACTION_HELP || options->action == ACTION_VERSION)
            return status;
        words = flag.rest;
    }
    options->command = words;
    if (options->action == ACTION_RUN && !words[0])
        return status_fail(STATUS_BAD_INPUT,
                           "no program is named. Try: mpirun -n 2 pmpiprof ./app");
    return STATUS_OK;
}
