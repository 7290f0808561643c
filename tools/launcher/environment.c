#include "tools/launcher/environment.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char LIBRARY[] = "libpmpiprof.so";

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

enum status environment_pass_flags(const struct options *options)
{
    for (size_t i = 0; i < settings_count; i++) {
        char variable[SETTING_NAME_SIZE];
        if (options->values[i] &&
            set(setting_variable(&settings_table[i], variable), options->values[i]))
            return STATUS_NO_MEMORY;
    }
    char process[32];
    snprintf(process, sizeof process, "%ld", (long)getpid());
    return options->alone ? set(SETTINGS_ALONE_VARIABLE, process) : STATUS_OK;
}

static enum status find_library_folder(char folder[PATH_MAX])
{
    char self[PATH_MAX];
    if (!realpath("/proc/self/exe", self))
        return status_fail(STATUS_SYSTEM, "cannot find its own file through /proc/self/exe: %s",
                           strerror(errno));
    const char *bin = dirname(self);
    char path[PATH_MAX + sizeof PMPIPROF_BIN_TO_LIB + sizeof LIBRARY];
    snprintf(path, sizeof path, "%s/%s/%s", bin, PMPIPROF_BIN_TO_LIB, LIBRARY);
    if (access(path, R_OK) == 0 && realpath(dirname(path), folder))
        return STATUS_OK;
    return status_fail(STATUS_SYSTEM,
                       "cannot read %s/%s/%s: %s. Move the install as a whole, or link to pmpiprof",
                       bin, PMPIPROF_BIN_TO_LIB, LIBRARY, strerror(errno));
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

enum status environment_preload(void)
{
    char folder[PATH_MAX] = "";
    if (find_library_folder(folder) || make_name_plain(folder))
        return STATUS_SYSTEM;
    char library[PATH_MAX + sizeof LIBRARY];
    snprintf(library, sizeof library, "%s/%s", folder, LIBRARY);
    return offer_to_nvtx(library) ? STATUS_NO_MEMORY : prepend("LD_PRELOAD", library);
}

enum status environment_allow_asan(void)
{
    return prepend("ASAN_OPTIONS", "verify_asan_link_order=0");
}
