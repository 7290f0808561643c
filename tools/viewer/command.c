#include "tools/viewer/command.h"

#include "core/spelling.h"
#include "io/draft.h"
#include "io/own_code.h"
#include "io/spool/folder.h"
#include "io/symbols.h"
#include "io/text/page.h"
#include "io/text/progress.h"
#include "io/text/safe.h"
#include "tools/analysis/throttled.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The analyzer does not see that g_autofree frees. NOLINTBEGIN(clang-analyzer-unix.Malloc) */

static char *own_code;

static const GOptionEntry common_options[] = {
    {"own-code", 0, 0, G_OPTION_ARG_FILENAME, &own_code,
     "The code to treat as yours, in place of the job's setting", "NAMES"},
    {0},
};

enum status command_parse(const struct usage *usage, int *argc, char **argv)
{
    g_autoptr(GOptionContext) context = g_option_context_new(usage->operands);
    g_autoptr(GError) error = NULL;
    const char *view = argv[0];
    g_option_context_set_summary(context, usage->description);
    if (usage->options)
        g_option_context_add_main_entries(context, usage->options, NULL);
    if (usage->more_options)
        g_option_context_add_main_entries(context, usage->more_options, NULL);
    g_option_context_add_main_entries(context, common_options, NULL);
    if (!g_option_context_parse(context, argc, &argv, &error))
        return status_fail(STATUS_BAD_INPUT, "%s. Try: h5-report %s --help", error->message, view);

    /* GLib leaves "--" in place before an operand that starts with a dash. */
    for (int i = 1; i < *argc; i++) {
        if (strcmp(argv[i], "--") == 0) {
            memmove(&argv[i], &argv[i + 1], (size_t)((*argc)-- - i) * sizeof *argv);
            break;
        }
    }
    int count = *argc - 1;
    if (count < usage->least || (usage->most && count > usage->most))
        return status_fail(STATUS_BAD_INPUT, "too %s arguments. Usage: h5-report %s [OPTION]... %s",
                           count < usage->least ? "few" : "many", view, usage->operands);
    return STATUS_OK;
}

enum status command_choose(const char *what, const char *word, const char *const keywords[],
                           size_t count, size_t *index)
{
    g_autofree char *bare = g_strstrip(g_strdup(word));
    g_autoptr(GString) all = g_string_new(NULL);
    bool found = false;
    for (size_t i = 0; i < count; i++) {
        /* A program's own metrics may differ in nothing but case. */
        if (strcmp(word, keywords[i]) == 0 ||
            (!found && spelling_matches(bare, strlen(bare), keywords[i]))) {
            *index = i;
            found = true;
        }
        g_string_append_printf(all, "%s%s", i ? ", " : "", keywords[i]);
    }
    if (found)
        return STATUS_OK;
    return status_fail(STATUS_BAD_INPUT, "no such %s: '%.64s'. Did you mean %s? The choices are %s",
                       what, bare, spelling_nearest(bare, keywords, count), all->str);
}

enum status command_choose_format(const char *word, const char *output, const char *const names[],
                                  size_t count, size_t *index)
{
    *index = 0;
    if (word)
        return command_choose("format", word, names, count, index);
    const char *ending = output ? strrchr(output, '.') : NULL;
    if (ending)
        (void)command_choose("format", ending + 1, names, count, index);
    return STATUS_OK;
}

enum status command_number(const char *option, const char *text, int32_t least, int32_t *value)
{
    if (!text)
        return STATUS_OK;
    g_autofree char *bare = g_strstrip(g_strdup(text));
    gint64 number;
    if (!g_ascii_string_to_signed(bare, 10, least, INT32_MAX, &number, NULL))
        return status_fail(STATUS_BAD_INPUT,
                           "%s takes a whole number from %" PRId32 " to %" PRId32 ", not '%.64s'",
                           option, least, INT32_MAX, bare);
    *value = (int32_t)number;
    return STATUS_OK;
}

static enum status explain_missing_profile(const char *folder)
{
    g_autofree char *quoted = text_quote(folder);
    struct job_note note;
    const char *cause = "the job did not reach MPI_Finalize", *view = "recover";
    if (!folder_lacks(folder, FOLDER_SPOOL)) {
        cause = "the job's data has not been turned into one";
    } else if (folder_lacks(folder, FOLDER_NOTE) && folder_lacks(folder, FOLDER_LIVE)) {
        return status_fail(STATUS_BAD_INPUT,
                           "%s has no %s, and is not the output folder of a job. If it is an "
                           "archive with jobs in it, try: h5-report fleet %s",
                           folder, FOLDER_PROFILE, quoted);
    } else if (!folder_read_note(folder, &note)) {
        if (folder_job_state(folder, &note) == JOB_RUNNING) {
            cause = "the job is still running";
            view = "status";
        } else if (note.alone) {
            cause = "its ranks ran alone, and have not been merged";
        }
    }
    return status_fail(STATUS_BAD_INPUT, "%s has no %s: %s. Try: h5-report %s %s", folder,
                       FOLDER_PROFILE, cause, view, quoted);
}

char *command_profile_path(const char *name)
{
    bool is_folder = g_file_test(name, G_FILE_TEST_IS_DIR);
    return is_folder ? g_build_filename(name, FOLDER_PROFILE, NULL) : g_strdup(name);
}

enum status command_open(const char *name, struct profile_file **file)
{
    g_autofree char *path = command_profile_path(name);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *base = g_path_get_basename(path);
    *file = NULL;
    if (strcmp(base, FOLDER_PROFILE) == 0 && g_file_test(folder, G_FILE_TEST_IS_DIR) &&
        folder_lacks(folder, FOLDER_PROFILE))
        return explain_missing_profile(folder);
    enum status status = profile_file_open(path, file);
    g_autofree char *warning =
        status || !own_code ? NULL : profile_file_choose_own_code(*file, own_code);
    if (warning) {
        const struct page page = page_of(stderr);
        page_line(&page, "h5-report: warning: %s: %s", name, warning);
    }
    return status;
}

bool command_overrides_own_code(void)
{
    return own_code != NULL;
}

enum status command_resolve(struct profile *profile)
{
    enum status status = symbols_resolve(profile);
    if (!status)
        status = throttled_warn(profile);
    g_autofree char *warning = own_code_mark(profile, own_code);
    return status || !warning ? status : profile_warn(profile, "%s", warning);
}

enum status command_spare_input(const char *name, const char *output)
{
    g_autofree char *inside = g_build_filename(name, FOLDER_PROFILE, NULL);
    struct stat from, to;
    if (output && stat(output, &to) == 0 && (stat(inside, &from) == 0 || stat(name, &from) == 0) &&
        from.st_dev == to.st_dev && from.st_ino == to.st_ino)
        return status_fail(STATUS_BAD_INPUT, "%s is the profile itself: name another output",
                           output);
    return STATUS_OK;
}

int command_show(const char *description, const GOptionEntry *options, int argc, char **argv,
                 enum status (*show)(struct profile_file *file, const char *name, void *context),
                 void *context)
{
    struct profile_file *file = NULL;
    const struct usage usage = {"PROFILE", 1, 1, description, options, NULL};
    enum status status = command_parse(&usage, &argc, argv);
    if (!status)
        status = command_open(argv[1], &file);
    if (!status)
        status = show(file, argv[1], context);
    profile_file_close(file);
    for (const GOptionEntry *option = options; option->long_name; option++) {
        if (option->arg == G_OPTION_ARG_FILENAME)
            g_free(*(char **)option->arg_data);
        else if (option->arg == G_OPTION_ARG_FILENAME_ARRAY)
            g_strfreev(*(char ***)option->arg_data);
    }
    return command_exit(status);
}

enum status command_metric(const struct profile *profile, const char *word, uint32_t *metric)
{
    g_autofree const char **names = g_new(const char *, profile->metric_count);
    for (uint32_t i = 0; i < profile->metric_count; i++)
        names[i] = profile->metrics[i].name;
    size_t index = 0;
    enum status status = command_choose("metric", word, names, profile->metric_count, &index);
    *metric = (uint32_t)index;
    return status;
}

static enum status cannot_write(const char *path)
{
    return status_fail(STATUS_SYSTEM, "cannot write %s: %s", path, g_strerror(errno));
}

static enum status write_and_close(const char *path, int descriptor,
                                   enum status (*write)(FILE *out, void *context), void *context)
{
    FILE *out = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    if (!out)
        return cannot_write(path);
    enum status status = write(out, context);
    bool failed = ferror(out);
    if ((fclose(out) != 0 || failed) && !status)
        status = cannot_write(path);
    return status;
}

enum status command_write(const char *path, enum status (*write)(FILE *out, void *context),
                          void *context)
{
    if (!path || strcmp(path, "-") == 0)
        return write(stdout, context);
    /* A rename would replace a device, a pipe or a link instead of writing to it. */
    struct stat about;
    if (lstat(path, &about) == 0 && !S_ISREG(about.st_mode))
        return write_and_close(path, open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666),
                               write, context);
    g_autofree char *temporary = NULL;
    int descriptor = draft_create(path, &temporary);
    enum status status = write_and_close(path, descriptor, write, context);
    if (!status && rename(temporary, path) != 0)
        status = cannot_write(path);
    if (status && descriptor >= 0)
        unlink(temporary);
    return status;
}

int command_exit(enum status status)
{
    if (!status)
        return 0;
    g_autofree char *message = text_safe(status_message());
    progress_end();
    fprintf(stderr, "h5-report: %s\n", message);
    return 2;
}

/* NOLINTEND(clang-analyzer-unix.Malloc) */
