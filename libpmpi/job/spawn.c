#include "libpmpi/job/spawn.h"

#include "core/record/recorder.h"
#include "core/settings_value.h"
#include "libpmpi/job/install.h"
#include "libpmpi/job/job.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct spawn {
    int count;
    char **commands, ***arguments;
};

struct words {
    char **list;
    size_t count;
    bool failed;
};

static void add_word(struct words *words, const char *start, const char *middle, const char *end)
{
    char *word;
    if (asprintf(&word, "%s%s%s", start, middle, end) < 0)
        words->failed = true;
    else
        words->list[words->count++] = word;
}

/* Hydra takes a command as lines of text, and some versions only a short one. */
static void add_flag(const char *name, const char *value, void *context)
{
    struct words *words = context;
    char flag[SETTING_NAME_SIZE + 2];
    snprintf(flag, sizeof flag, "--%s", name);
    /* The spawned job makes its own folder inside this one, and leaves this job's report alone. */
    if (strcmp(name, "output") == 0 && !settings_only_archives(recorder_settings()))
        value = job_folder();
    char number[SETTING_NUMBER_SIZE];
    const char *usual =
        setting_format(setting_find(name, strlen(name)), settings_of_site(), number);
    /* The launcher would take the job for one that its user wants to hear of. */
    if (strcmp(name, "archive_only") == 0 && settings_only_archives(recorder_settings()))
        usual = "";
    if (strcmp(name, "report_to") == 0 || !*value || strcmp(value, usual) == 0)
        return;
    if (strchr(value, '\n'))
        words->failed = true;
    else
        add_word(words, flag, "=", value);
}

static bool is_program(const char *path)
{
    struct stat file;
    return stat(path, &file) == 0 && S_ISREG(file.st_mode) && access(path, X_OK) == 0;
}

static bool is_on_path(const char *name)
{
    char path[PATH_MAX];
    for (const char *folder = getenv("PATH"); folder && *folder; folder += strspn(folder, ":")) {
        int length = (int)strcspn(folder, ":");
        if (snprintf(path, sizeof path, "%.*s/%s", length, folder, name) < PATH_MAX &&
            is_program(path))
            return true;
        folder += length;
    }
    return false;
}

static bool moves_the_search(MPI_Info info)
{
    int count = 0;
    if (info != MPI_INFO_NULL)
        pmpi.Info_get_nkeys(info, &count);
    for (int i = 0; i < count; i++) {
        char key[MPI_MAX_INFO_KEY + 1] = "";
        pmpi.Info_get_nthkey(info, i, key);
        if (strcmp(key, "wdir") == 0 || strcmp(key, "path") == 0)
            return true;
    }
    return false;
}

/* What the launcher needs in front of `command` to find it; null if it is not to be found. */
static const char *find_prefix(const char *command, MPI_Info info)
{
    if (!command || (*command != '/' && moves_the_search(info)))
        return NULL;
    if (strchr(command, '/'))
        return is_program(command) ? "" : NULL;
    if (is_on_path(command))
        return "";
    return is_program(command) ? "./" : NULL;
}

/* Fills entry `index`, in part if it fails. */
static bool add_command(struct spawn *spawn, int index, const char *command, char **arguments,
                        MPI_Info info)
{
    const char *prefix = find_prefix(command, info);
    size_t count = 0;
    while (arguments && arguments[count])
        count++;
    struct words words = {.list = calloc(settings_count + count + 4, sizeof(char *))};
    spawn->arguments[index] = words.list;
    if (!prefix || !words.list)
        return false;
    settings_each(recorder_settings(), add_flag, &words);
    if (settings_alone(NULL))
        add_word(&words, "--alone", "", "");
    add_word(&words, "--", "", "");
    add_word(&words, prefix, command, "");
    for (size_t i = 0; i < count; i++)
        add_word(&words, arguments[i], "", "");
    return !words.failed;
}

static bool is_root(int root, MPI_Comm comm)
{
    int rank;
    return comm != MPI_COMM_NULL && pmpi.Comm_rank(comm, &rank) == MPI_SUCCESS && rank == root;
}

/* All commands or none, because every rank of the new job must load the profiler. */
static bool prepare(struct spawn *spawn, int count, char *const *commands, char **const *arguments,
                    const MPI_Info infos[])
{
    char launcher[PATH_MAX];
    install_program("pmpiprof", launcher);
    if (count <= 0 || !commands || !infos || !is_program(launcher))
        return false;
    spawn->commands = calloc((size_t)count, sizeof(char *));
    spawn->arguments = calloc((size_t)count, sizeof(char **));
    if (!spawn->commands || !spawn->arguments)
        return false;
    spawn->count = count;
    for (int i = 0; i < count; i++) {
        spawn->commands[i] = strdup(launcher);
        if (!spawn->commands[i] ||
            !add_command(spawn, i, commands[i], arguments ? arguments[i] : NULL, infos[i]))
            return false;
    }
    return true;
}

static void spawn_clear(struct spawn *spawn)
{
    for (int i = 0; i < spawn->count; i++) {
        for (char **word = spawn->arguments[i]; word && *word; word++)
            free(*word);
        free(spawn->arguments[i]);
        free(spawn->commands[i]);
    }
    free(spawn->arguments);
    free(spawn->commands);
    *spawn = (struct spawn){0};
}

/* Empty if the call is to stay as it is. Off the root, MPI ignores what the pointers point to. */
static struct spawn rewrite(int count, char *const *commands, char **const *arguments,
                            const MPI_Info infos[], int root, MPI_Comm comm)
{
    struct spawn spawn = {0};
    int saved_errno = errno;
    if (*job_folder() && is_root(root, comm) &&
        !prepare(&spawn, count, commands, arguments, infos)) {
        spawn_clear(&spawn);
        recorder_warn(
            "a spawned program could not be started under pmpiprof, so it is profiled only "
            "if it loads the profiler itself. Spawn it by its absolute path");
    }
    errno = saved_errno;
    return spawn;
}

int spawn_one(__typeof__(MPI_Comm_spawn) *next, const char *command, char *arguments[], int ranks,
              MPI_Info info, int root, MPI_Comm comm, MPI_Comm *children, int errors[])
{
    struct spawn spawn = rewrite(1, (char *const *)&command, &arguments, &info, root, comm);
    int result = next(spawn.count ? spawn.commands[0] : command,
                      spawn.count ? spawn.arguments[0] : arguments, ranks, info, root, comm,
                      children, errors);
    spawn_clear(&spawn);
    return result;
}

int spawn_several(__typeof__(MPI_Comm_spawn_multiple) *next, int count, char *commands[],
                  char **arguments[], const int ranks[], const MPI_Info infos[], int root,
                  MPI_Comm comm, MPI_Comm *children, int errors[])
{
    struct spawn spawn = rewrite(count, commands, arguments, infos, root, comm);
    int result =
        next(count, spawn.count ? spawn.commands : commands,
             spawn.count ? spawn.arguments : arguments, ranks, infos, root, comm, children, errors);
    spawn_clear(&spawn);
    return result;
}
