#include "libpmpi/job/loading.h"

#include "core/live/recorder.h"
#include "libpmpi/job/facts.h"
#include "libpmpi/job/guest.h"
#include "libpmpi/job/install.h"
#include "libpmpi/job/launch.h"

#include <dlfcn.h>
#include <link.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_LIBRARIES = 16, VERSION_SIZE = 80 };

#define VERSION_FUNCTION "PMPI_Get_library_version"

struct libraries {
    const char *paths[MOST_LIBRARIES];
    int count;
};

struct mismatch {
    char ours[VERSION_SIZE], theirs[VERSION_SIZE];
};

static bool bypassed;

static bool is_first_rank(void)
{
    struct launch launch;
    launch_find(&launch);
    return launch.rank == 0;
}

/* Only these are opened below, because opening a library may run its constructors early. */
static int list_mpi_library(struct dl_phdr_info *library, size_t size, void *context)
{
    (void)size;
    struct libraries *found = context;
    if (found->count < MOST_LIBRARIES && strncmp(basename(library->dlpi_name), "libmpi", 6) == 0)
        found->paths[found->count++] = library->dlpi_name;
    return 0;
}

/* Handles are pointers in Open MPI, and integers in MPICH and all that derives from it. */
static bool has_our_handles(void *library)
{
    bool is_open_mpi = dlsym(library, "ompi_mpi_comm_world");
#ifdef OPEN_MPI
    return is_open_mpi;
#else
    return !is_open_mpi;
#endif
}

static void describe_library(const char *path, struct mismatch *mismatch)
{
    void *library = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
    if (!library)
        return;
    void *address = dlsym(library, VERSION_FUNCTION);
    int (*get_version)(char *, int *);
    memcpy(&get_version, &address, sizeof get_version);
    if (address)
        facts_mpi_library(get_version, has_our_handles(library) ? mismatch->ours : mismatch->theirs,
                          VERSION_SIZE);
    dlclose(library);
}

static bool find_mismatch(struct mismatch *mismatch)
{
    struct libraries found = {0};
    dl_iterate_phdr(list_mpi_library, &found);
    *mismatch = (struct mismatch){.ours = "another MPI"};
    for (int i = 0; found.count > 1 && i < found.count; i++)
        describe_library(found.paths[i], mismatch);
    dlerror();
    return mismatch->theirs[0];
}

static void report(const struct mismatch *mismatch, const char *consequence)
{
    guest_say("the program uses %s, but %s was built for %s, so %s. Use a pmpiprof that was built "
              "with the program's mpicc",
              mismatch->theirs, install_library(), mismatch->ours, consequence);
}

/* Takes the profiler out of LD_PRELOAD. False if it was not there. */
static bool drop_preload(void)
{
    const char *preload = getenv("LD_PRELOAD");
    char *list = preload ? strdup(preload) : NULL,
         *kept = list ? calloc(strlen(list) + 2, 1) : NULL;
    char *rest = list, *end = kept;
    bool dropped = false;
    for (const char *entry; kept && (entry = strtok_r(rest, ": ", &rest));) {
        if (strncmp(basename(entry), "libpmpiprof.so", strlen("libpmpiprof.so")) == 0)
            dropped = true;
        else
            end = stpcpy(stpcpy(end, end == kept ? "" : ":"), entry);
    }
    dropped = dropped && (*kept ? setenv("LD_PRELOAD", kept, 1) : unsetenv("LD_PRELOAD")) == 0;
    free(kept);
    free(list);
    return dropped;
}

void loading_check_early(char **arguments)
{
    struct mismatch mismatch;
    char program[PATH_MAX];
    if (!find_mismatch(&mismatch) || !realpath("/proc/self/exe", program) || !drop_preload())
        return;
    struct guest guest;
    guest_enter(&guest);
    if (is_first_rank())
        report(&mismatch, "it runs unprofiled");
    guest_leave(&guest);
    execv(program, arguments);
}

void loading_check_late(void)
{
    struct mismatch mismatch;
    if (!find_mismatch(&mismatch))
        return;
    /* Every rank speaks, because the first to end has the others killed. */
    report(&mismatch, "it cannot run");
    fflush(stdout);
    _exit(1);
}

static const char *library_of(const char *function)
{
    Dl_info found;
    void *address = dlsym(RTLD_DEFAULT, function);
    dlerror();
    return address && dladdr(address, &found) ? found.dli_fname : "";
}

static bool is_ours(const char *library)
{
    char real[PATH_MAX];
    return realpath(library, real) && strcmp(real, install_library()) == 0;
}

static void describe_bypass(bool loaded_late, char *text, size_t size)
{
    const char *first = library_of("MPI_Init");
    if (is_ours(first))
        first = library_of("MPI_Init_thread");
    if (loaded_late)
        snprintf(text, size, "the profiler was loaded after MPI_Init");
    else if (strcmp(first, library_of("PMPI_Init")) == 0)
        snprintf(text, size, "the profiler was loaded after the MPI library");
    else if (is_ours(first))
        snprintf(text, size, "the program or another tool called PMPI_Init itself");
    else
        snprintf(text, size, "%s comes before the profiler and took MPI_Init", first);
}

static void notice_bypass(bool loaded_late)
{
    int started = 0;
    if (bypassed || PMPI_Initialized(&started) != MPI_SUCCESS || !started ||
        !recorder_settings()->enable)
        return;
    bypassed = true;
    char cause[PATH_MAX], text[2 * PATH_MAX];
    describe_bypass(loaded_late, cause, sizeof cause);
    snprintf(text, sizeof text,
             "%s, so MPI calls are not recorded, or only some. Start the program with pmpiprof, "
             "and with no other MPI tool",
             cause);
    if (recorder_started())
        recorder_warn("%s", text);
    if (is_first_rank())
        guest_say("%s", text);
}

void loading_check_order(void)
{
    notice_bypass(true);
}

void loading_check_bypass(void)
{
    notice_bypass(false);
}

bool loading_was_bypassed(void)
{
    return bypassed;
}
