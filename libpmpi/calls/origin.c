#include "libpmpi/calls/origin.h"

#include "core/live/modules.h"

void origin_note(const struct scope *scope, struct caller caller, MPI_Comm comm)
{
    if (comm == MPI_COMM_NULL || !scope_follows_requests(scope))
        return;
    /* A call in a pause has no node, and programs often pause for their setup. */
    const struct live_node *node = scope_is_recorded(scope)
                                       ? thread_at(scope->call.thread, scope->call.node->node.whole)
                                       : NULL;
    live_ref site = node ? node->site : 0;
    communicator_made_at(comm, site ? site : modules_add_site(caller.site, 0));
}
