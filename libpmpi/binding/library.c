#include "libpmpi/binding/library.h"

#include "core/record/recorder.h"
#include "libpmpi/binding/tools.h"
#include "libpmpi/interpose/lookup.h"
#include "libpmpi/interpose/symbols.h"
#include "libpmpi/job/facts.h"
#include "libpmpi/job/guest.h"
#include "libpmpi/job/install.h"
#include "libpmpi/job/launch.h"
#include "reduce/pmpi.h"

#include <stdatomic.h>

/* Every MPI has it, and no tool has a reason to. */
#define IDENTITY "PMPI_Get_library_version"

/* Programs of one binary interface may name this symbol, so all its libraries have it. */
#if defined(MPI_ABI_VERSION)
#define INTERFACE_MARK "PMPI_Abi_get_version"
#elif defined(OPEN_MPI)
#define INTERFACE_MARK "ompi_mpi_comm_world"
#elif defined(MPICH_NUMVERSION)
#define INTERFACE_MARK "MPIR_Dup_fn"
#else
#define INTERFACE_MARK IDENTITY
#endif

enum { VERSION_SIZE = 80 };

static void *_Atomic served; /* its IDENTITY */

/* The other library of an MPI that has two gives version -1. */
static bool has_standard_interface(struct loaded library)
{
    int major = -1, minor = -1;
    any_function *get_version = as_function(symbols_find_from(library, "PMPI_Abi_get_version"));
    if (get_version)
        ((int (*)(int *, int *))get_version)(&major, &minor);
    return major > 0;
}

static bool has_our_interface(struct loaded library)
{
    if (!symbols_find_from(library, INTERFACE_MARK))
        return false;
#ifdef MPI_ABI_VERSION
    return has_standard_interface(library);
#else
    return !has_standard_interface(library);
#endif
}

static void report_mismatch(struct loaded library)
{
    static atomic_flag reported = ATOMIC_FLAG_INIT;
    any_function *get_version = as_function(symbols_find(library, IDENTITY));
    if (atomic_flag_test_and_set(&reported) || !recorder_settings()->enable ||
        settings_left_to_site(recorder_settings()))
        return;
    struct guest guest;
    guest_enter(&guest);
    char theirs[VERSION_SIZE];
    facts_mpi_library((int (*)(char *, int *))get_version, theirs, sizeof theirs);
    if (launch_find().rank == 0)
        guest_say("the program uses %s%s, but %s was built for " PMPIPROF_MPI ", so it runs "
                  "unprofiled. Install a build for the program's mpicc. If pmpiprof --version "
                  "lists one, name it with --mpi",
                  theirs, has_standard_interface(library) ? " through the standard ABI" : "",
                  install_library());
    guest_leave(&guest);
}

static void *find_identity(struct loaded callee, struct loaded caller)
{
    struct loaded first = symbols_first_definer(IDENTITY);
    void *identity = loaded_at_start(first) ? NULL : symbols_find_from(callee, IDENTITY);
    if (!identity && !loaded_at_start(first))
        identity = symbols_find_from(caller, IDENTITY);
    return identity ? identity : symbols_find(first, IDENTITY);
}

/* The library stays open, so that its addresses stay valid. */
static bool bind(struct loaded library)
{
    void *scope = lookup_open(library);
    return scope && pmpi_bind(scope);
}

bool library_serves(struct loaded callee, struct loaded caller)
{
    void *identity = find_identity(callee, caller);
    if (!identity || identity == served)
        return identity;
    struct loaded library = loaded_at((uintptr_t)identity);
    if (!has_our_interface(library))
        report_mismatch(library);
    else if (!served && bind(library))
        served = identity;
    return served == identity;
}

bool library_is_behind(struct loaded module)
{
    return symbols_find_from(module, IDENTITY) || tools_could_be(module);
}

static bool has_started(struct loaded module, void *unused)
{
    (void)unused;
    int started = 0;
    any_function *initialized = as_function(symbols_find(module, "PMPI_Initialized"));
    return initialized && has_our_interface(module) &&
           ((int (*)(int *))initialized)(&started) == MPI_SUCCESS && started;
}

bool library_any_has_started(void)
{
    return loaded_find(has_started, NULL).path;
}
