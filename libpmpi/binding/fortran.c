#include "libpmpi/binding/fortran.h"

#include "core/event/call.h"
#include "core/own_stack.h"
#include "libpmpi/binding/trial.h"
#include "libpmpi/generated/rows.h"
#include "libpmpi/interpose/symbols.h"

#include <stdio.h>

struct sentinels mpif_sentinels, f08_sentinels;

static const void *pointer_named(symbol_finder *find, void *scope, const char *name)
{
    const void *const *pointer = find(scope, name);
    return pointer ? *pointer : NULL;
}

static void learn_statuses(symbol_finder *find, void *scope, struct sentinels *sentinels)
{
    sentinels->statuses_ignore = pointer_named(find, scope, "MPI_F_STATUSES_IGNORE");
    sentinels->status_ignore = pointer_named(find, scope, "MPI_F_STATUS_IGNORE");
}

#if defined(OPEN_MPI)
void fortran_learn_constants(symbol_finder *find, void *scope)
{
    const void *in_place = find(scope, "mpi_fortran_in_place_");
    f08_sentinels.in_place = mpif_sentinels.in_place = in_place;
    learn_statuses(find, scope, &mpif_sentinels);
    learn_statuses(find, scope, &f08_sentinels);
}
#else
void fortran_learn_constants(symbol_finder *find, void *scope)
{
    /* MPICH learns the addresses in the first Fortran call that needs one, which is too late. */
    any_function *initialize = as_function(find(scope, "mpirinitf_"));
    if (initialize && !mpif_sentinels.status_ignore)
        initialize();
    mpif_sentinels.in_place = pointer_named(find, scope, "MPIR_F_MPI_IN_PLACE");
    learn_statuses(find, scope, &mpif_sentinels);
    f08_sentinels.in_place = find(scope, "MPIR_F08_MPI_IN_PLACE");
    f08_sentinels.status_ignore = find(scope, "MPIR_F08_MPI_STATUS_IGNORE_OBJ");
    f08_sentinels.statuses_ignore = find(scope, "MPIR_F08_MPI_STATUSES_IGNORE_OBJ");
}
#endif

/* So that another tool does not see the profiler's call. MPICH's start with pmpir for mpi_f08. */
static any_function *profiling_twin(unsigned row)
{
    struct loaded module = loaded_at((uintptr_t)next_functions[row]);
    any_function *twin = NULL;
    for (int length = 4; !twin && length <= 5; length++) {
        char name[INTERPOSED_NAME_SIZE + 2];
        snprintf(name, sizeof name, "%.*s%s", length, "pmpir", interposed[row].name + 3);
        twin = as_function(symbols_find_from(module, name));
    }
    return twin ? twin : next_functions[row];
}

/* Gives the function one request that is complete, and sees which index comes back. */
static int try_first_index(unsigned row, enum index_shape shape)
{
    MPI_Status *unused;
    MPI_Request request = trial_request(&unused);
    MPI_Fint one = 1, handle = TO_FORTRAN(Request, request), index = 1, other, error;
    MPI_Status status;
    typedef void five(void *, void *, void *, void *, void *);
    typedef void six(void *, void *, void *, void *, void *, void *);
    any_function *function = profiling_twin(row);
    if (shape == INDEX_ALONE)
        ((five *)function)(&one, &handle, &index, &status, &error);
    else if (shape == INDEX_AND_FLAG)
        ((six *)function)(&one, &handle, &index, &other, &status, &error);
    else
        ((six *)function)(&one, &handle, &other, &index, &status, &error);
    return index != 0;
}

struct attempt {
    unsigned row;
    enum index_shape shape;
};

static _Atomic unsigned char first_indices[ROW_COUNT]; /* each plus 1 */

static void learn_first_index(void *context)
{
    const struct attempt *attempt = context;
    call_mute();
    first_indices[attempt->row] =
        (unsigned char)(try_first_index(attempt->row, attempt->shape) + 1);
    call_unmute();
}

int fortran_first_index(unsigned row, enum index_shape shape, int result)
{
    if (!first_indices[row] && result == MPI_SUCCESS)
        own_stack_run_open(learn_first_index, &(struct attempt){row, shape});
    return first_indices[row] ? first_indices[row] - 1 : 1;
}
