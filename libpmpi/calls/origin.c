#include "libpmpi/calls/origin.h"

#include "core/live/modules.h"

void origin_note(const struct scope *scope, struct caller caller, MPI_Comm comm)
{
    if (comm == MPI_COMM_NULL || !scope_follows_requests(scope))
        return;
    /* A call in a pause has no node, and programs often pause for their setup. */
    live_ref site = scope_is_recorded(scope) ? scope->call.node->node.site : 0;
    communicator_made_at(comm, site ? site : modules_add_site(caller.site, 0));
}
