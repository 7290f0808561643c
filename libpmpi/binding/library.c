#include "libpmpi/binding/library.h"

#include "core/live/modules.h"
#include "core/live/recorder.h"
#include "libpmpi/binding/tools.h"
#include "libpmpi/interpose/lookup.h"
#include "libpmpi/job/facts.h"
#include "libpmpi/job/guest.h"
#include "libpmpi/job/install.h"
#include "libpmpi/job/launch.h"
#include "reduce/pmpi.h"

#include <stdatomic.h>
#include <string.h>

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
static bool has_standard_interface(void *library)
{
    int major = -1, minor = -1;
    any_function *get_version = lookup_function(library, "PMPI_Abi_get_version");
    if (get_version)
        ((int (*)(int *, int *))get_version)(&major, &minor);
    return major > 0;
}

static bool has_our_interface(void *library)
{
    if (!lookup_address(library, INTERFACE_MARK))
        return false;
#ifdef MPI_ABI_VERSION
    return has_standard_interface(library);
#else
    return !has_standard_interface(library);
#endif
}

static void report_mismatch(void *library)
{
    static atomic_flag reported = ATOMIC_FLAG_INIT;
    any_function *get_version = lookup_function(library, IDENTITY);
    if (!get_version || atomic_flag_test_and_set(&reported) || !recorder_settings()->enable)
        return;
    struct guest guest;
    guest_enter(&guest);
    char theirs[VERSION_SIZE];
    facts_mpi_library((int (*)(char *, int *))get_version, theirs, sizeof theirs);
    if (launch_is_first_rank())
        guest_say("the program uses %s%s, but %s was built for " PMPIPROF_MPI ", so it runs "
                  "unprofiled. Use a pmpiprof that was built with the program's mpicc",
                  theirs, has_standard_interface(library) ? " through the standard ABI" : "",
                  install_library());
    guest_leave(&guest);
}

bool library_serves(void *scope)
{
    void *identity = lookup_shared(scope, IDENTITY);
    if (!identity || identity == served)
        return identity;
    void *library = lookup_open(loaded_at((uintptr_t)identity));
    bool fits = has_our_interface(library);
    /* The library then stays open, so that its addresses stay valid. */
    if (fits && !served && pmpi_bind(library))
        served = identity;
    else if (!fits)
        report_mismatch(library);
    if (served != identity)
        lookup_close(library);
    return served == identity;
}

bool library_is_behind(struct loaded module)
{
    void *scope = lookup_open(module);
    bool is_linked = lookup_address(scope, IDENTITY);
    lookup_close(scope);
    return is_linked || tools_could_be(module);
}

/* The call has no handle in it, so any MPI will do. */
static bool has_started(void *scope)
{
    int started = 0;
    any_function *initialized = lookup_function(scope, "PMPI_Initialized");
    return initialized && ((int (*)(int *))initialized)(&started) == 0 && started &&
           has_our_interface(scope);
}

bool library_any_has_started(void)
{
    bool started = false;
    struct loaded module;
    /* Only MPI's are opened, because opening a library may run its constructors early. */
    for (unsigned i = 0; !started && (module = loaded_by_number(i)).path; i++) {
        void *scope = modules_name_is_mpi(basename(module.path)) ? lookup_open(module) : NULL;
        started = has_started(scope);
        lookup_close(scope);
    }
    return started;
}
