#include "tools/launcher/environment.h"

#include "core/live/modules.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static enum status set(const char *variable, const char *value)
{
    return setenv(variable, value, 1) ? status_no_memory() : STATUS_OK;
}

static enum status prepend(const char *variable, const char *item)
{
    const char *others = getenv(variable);
    if (!others || !*others)
        return set(variable, item);
    char *list;
    if (asprintf(&list, "%s:%s", item, others) < 0)
        return status_no_memory();
    enum status status = set(variable, list);
    free(list);
    return status;
}

/* Whoever types pmpiprof expects its usual output, unless the archive was their own idea. */
static enum status keep_usual_output(void)
{
    static struct settings own;
    if (!settings_archives(settings_of_site()))
        return STATUS_OK;
    settings_apply_environment(&own, &(struct settings_problems){0});
    return *own.archive || own.archive_only ? STATUS_OK : set("PMPIPROF_ARCHIVE_ONLY", "off");
}

enum status environment_pass_flags(const struct options *options)
{
    for (size_t i = 0; i < settings_count; i++) {
        char variable[SETTING_NAME_SIZE];
        if (options->values[i] &&
            set(setting_variable(&settings_table[i], variable), options->values[i]))
            return STATUS_NO_MEMORY;
    }
    if (keep_usual_output())
        return STATUS_NO_MEMORY;
    char process[32];
    snprintf(process, sizeof process, "%ld", (long)getpid());
    return options->alone ? set(SETTINGS_ALONE_VARIABLE, process) : STATUS_OK;
}

/* The dynamic linker splits LD_PRELOAD at spaces and colons, expands $LIB and the like, and has no
 * escape. Such a folder is named by a descriptor of this process, which exec keeps. Children reach
 * it by this process's id, so they may close their own copy. */
static enum status make_name_plain(char folder[PATH_MAX])
{
    enum { ABOVE_THOSE_OF_SCRIPTS = 211 };
    if (!strpbrk(folder, " :$"))
        return STATUS_OK;
    int opened = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
    int kept = opened < 0 ? -1 : fcntl(opened, F_DUPFD, ABOVE_THOSE_OF_SCRIPTS);
    if (kept < 0)
        return status_fail(STATUS_SYSTEM, "cannot open %s: %s", folder, strerror(errno));
    close(opened);
    snprintf(folder, PATH_MAX, "/proc/%ld/fd/%d", (long)getpid(), kept);
    return STATUS_OK;
}

/* The library does so too, but only after the constructors of the program's libraries have run. */
static enum status offer_to_nvtx(const char *library)
{
    static const char variable[] = "NVTX_INJECTION64_PATH";
    const char *tool = getenv(variable);
    return !HAS_RANGES || (tool && *tool) ? STATUS_OK : set(variable, library);
}

/* A site, or an outer pmpiprof, may have preloaded the build for another MPI. */
static enum status drop_preloaded_profilers(void)
{
    const char *preloaded = getenv("LD_PRELOAD");
    if (!preloaded)
        return STATUS_OK;
    char *kept = strdup(preloaded), *end = kept;
    if (!kept)
        return status_no_memory();
    for (const char *at = preloaded; *(at += strspn(at, " :"));) {
        size_t length = strcspn(at, " :");
        char *item = end > kept ? stpcpy(end, ":") : end;
        memcpy(item, at, length);
        item[length] = '\0';
        end = modules_name_is_profiler(basename(item)) ? end : item + length;
        at += length;
    }
    *end = '\0';
    enum status status = set("LD_PRELOAD", kept);
    free(kept);
    return status;
}

enum status environment_preload(const char *path)
{
    const char *name = strrchr(path, '/');
    char folder[PATH_MAX], library[2 * PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s", (int)(name - path), path);
    if (make_name_plain(folder))
        return STATUS_SYSTEM;
    snprintf(library, sizeof library, "%s%s", folder, name);
    return offer_to_nvtx(library) || drop_preloaded_profilers() ? STATUS_NO_MEMORY
                                                                : prepend("LD_PRELOAD", library);
}

enum status environment_allow_asan(void)
{
    return prepend("ASAN_OPTIONS", "verify_asan_link_order=0");
}
