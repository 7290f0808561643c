/* In the place of binding/route.c. The linker has chosen the MPI, so each call goes to its twin. */
#include "libpmpi/binding/route.h"

#include "core/compiler.h"
#include "core/loaded.h"
#include "core/record/recorder.h"
#include "libpmpi/binding/fortran.h"
#include "libpmpi/static/direct.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

/* Each MPI has only some of these. */
// clang-format off
#define FORTRAN_CONSTANTS(EACH)                                                       \
    EACH(MPI_F_STATUS_IGNORE) EACH(MPI_F_STATUSES_IGNORE) EACH(mpi_fortran_in_place_) \
    EACH(mpirinitf_) EACH(MPIR_F_MPI_IN_PLACE) EACH(MPIR_F08_MPI_IN_PLACE)            \
    EACH(MPIR_F08_MPI_STATUS_IGNORE_OBJ) EACH(MPIR_F08_MPI_STATUSES_IGNORE_OBJ)
// clang-format on

#define DECLARE(name) extern char its_##name[] __asm__(#name) __attribute__((weak));
FORTRAN_CONSTANTS(DECLARE)
PMPI_HANDLES(DECLARE)
DECLARE(PMPI_File_f2c)

static atomic_bool is_bound, knows_fortran, is_given_up;

static void *find_constant(void *unused, const char *name)
{
#define ENTRY(name) {#name, its_##name},
    static const struct {
        const char *name;
        void *address;
    } constants[] = {FORTRAN_CONSTANTS(ENTRY)};
    (void)unused;
    for (size_t i = 0; i < COUNT_OF(constants); i++)
        if (strcmp(constants[i].name, name) == 0)
            return constants[i].address;
    return NULL;
}

static void warn_of_unwrapped_fortran(void)
{
    struct loaded program = loaded_executable();
    for (unsigned i = 0; !direct_fortran_twins && i < direct_fortran_count; i++)
        if (loaded_holds(program, (uintptr_t)direct_fortran_functions[i])) {
            recorder_warn(
                "calls from Fortran may be missing, or have the wrong site. Link libpmpiprof.a "
                "after the program's own files, and before MPI's Fortran library");
            return;
        }
}

/* Threads that come here at once all store the same. */
static void bind(void)
{
#define FUNCTION(name) pmpi.name = PMPI_##name;
#define HANDLE(name) pmpi.name = its_##name;
    PMPI_COMMON_FUNCTIONS(FUNCTION)
    PMPI_CONVERSIONS(FUNCTION)
    PMPI_SESSION_FUNCTIONS(FUNCTION)
    PMPI_HANDLES(HANDLE)
    pmpi.File_f2c = (__typeof__(pmpi.File_f2c))as_function(its_PMPI_File_f2c);
    if (!atomic_exchange(&is_bound, true))
        warn_of_unwrapped_fortran();
}

any_function *route_target(unsigned row, uintptr_t site)
{
    (void)site;
    any_function *target = __atomic_load_n(&next_functions[row], __ATOMIC_ACQUIRE);
    if (target)
        return target;
    int saved_errno = errno;
    if (!is_bound)
        bind();
    bool is_fortran = interposed[row].home != HOME_MPI;
    if (is_fortran && !knows_fortran) {
        fortran_learn_constants(find_constant, NULL);
        knows_fortran = true;
    }
    target = is_fortran ? direct_fortran_twins[row] : direct_c_twins[row];
    __atomic_store_n(&next_functions[row], target, __ATOMIC_RELEASE);
    errno = saved_errno;
    return target;
}

bool route_is_served(unsigned row, uintptr_t site)
{
    return route_target(row, site) && !is_given_up;
}

void route_give_up(void)
{
    is_given_up = true;
}
