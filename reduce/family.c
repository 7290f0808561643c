#include "reduce/family.h"

#include <stdint.h>

struct family family_of(MPI_Comm comm)
{
    struct family family = {.comm = comm};
    pmpi.Comm_rank(comm, &family.id);
    pmpi.Comm_size(comm, &family.size);
    int id = family.id;
    family.parent = id & (id - 1);
    for (int64_t step = 1; !(id & step) && id + step < family.size; step *= 2)
        family.children[family.child_count++] = (int)(id + step);
    return family;
}
