/* A driver serves every CUPTI up to its own major version. But CUPTI 13 has dropped GPUs that such
 * a driver still runs, and CUPTI 12 may not know the newest. The toolkit that built the program
 * suits its GPU, so the search begins with the signs of that. */
#include "libpmpi/cupti/search.h"

#include "core/loaded.h"
#include "core/prefix.h"
#include "core/status.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define RUNTIME "libcudart.so."

struct wanted {
    int newest, oldest;     /* major versions */
    char runtime[PATH_MAX]; /* the folder of the program's shared runtime, or empty */
};

/* With no `root`, the dynamic linker searches. */
static void *open_in(const struct wanted *wanted, const char *root, const char *folder)
{
    void *library = NULL;
    for (int major = wanted->newest; !library && major >= wanted->oldest; major--) {
        char path[PATH_MAX];
        if (snprintf(path, sizeof path, "%s%slibcupti.so.%d", root, folder, major) < PATH_MAX)
            library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    }
    return library;
}

static void *open_below(const struct wanted *wanted, const char *root, const char *const *folders)
{
    void *library = NULL;
    for (; root && *root && !library && *folders; folders++)
        library = open_in(wanted, root, *folders);
    return library;
}

static void *open_anywhere(const struct wanted *wanted)
{
    /* As in a toolkit, through its link lib64 or not, and in NVIDIA's wheels. */
    static const char *const by_runtime[] = {"/", "/../extras/CUPTI/lib64/",
                                             "/../../../extras/CUPTI/lib64/",
                                             "/../../cuda_cupti/lib/", NULL};
    static const char *const in_toolkit[] = {"/lib64/", "/lib/", "/extras/CUPTI/lib64/", NULL};
    void *library = open_below(wanted, wanted->runtime, by_runtime);
    if (!library)
        library = open_below(wanted, getenv("CUDA_HOME"), in_toolkit);
    if (!library)
        library = open_below(wanted, getenv("CUDA_PATH"), in_toolkit);
    if (!library)
        library = open_in(wanted, "", "");
    if (!library)
        library = open_in(wanted, PMPIPROF_CUPTI_FOLDER, "/");
    return library ? library : open_below(wanted, "/usr/local/cuda", in_toolkit);
}

static bool is_runtime(struct loaded module, void *unused)
{
    (void)unused;
    return has_prefix(basename(module.path), RUNTIME);
}

/* Returns its major version, or 0 if it is linked statically. */
static int find_runtime(char folder[PATH_MAX])
{
    const char *path = loaded_find(is_runtime, NULL).path;
    if (!path)
        return 0;
    const char *name = basename(path);
    snprintf(folder, PATH_MAX, "%.*s", (int)(name - path), path);
    return (int)strtol(name + strlen(RUNTIME), NULL, 10);
}

void *cupti_search(int driver)
{
    int newest = driver < NEWEST_CUPTI ? driver : NEWEST_CUPTI;
    struct wanted wanted = {0};
    wanted.newest = wanted.oldest = find_runtime(wanted.runtime);
    bool may_match = wanted.oldest >= OLDEST_CUPTI && wanted.newest <= newest;
    void *library = may_match ? open_anywhere(&wanted) : NULL;
    wanted.newest = newest;
    wanted.oldest = OLDEST_CUPTI;
    if (!library)
        library = open_anywhere(&wanted);
    dlerror();
    if (!library)
        status_fail(STATUS_SYSTEM,
                    "no libcupti.so.%d%s could be opened. Set CUDA_HOME, or name one with "
                    "--cupti-library",
                    newest, newest > OLDEST_CUPTI ? " or older" : "");
    return library;
}
