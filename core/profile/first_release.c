#include "core/profile/first_release.h"

#include "core/hash.h"

#include <fnmatch.h>

#define COLLECTIVES                                                                         \
    "[Bb]arrier|[Bb]cast|[Rr]educe|[Rr]educe_scatter*|[Aa]llreduce|[Gg]ather*|[Ss]catter*|" \
    "[Aa]llgather*|[Aa]lltoall*|[Ss]can|[Ee]xscan|[Nn]eighbor_*"
#define SENDS "?([BbSsRr])[Ss]end|[Ss]endrecv*"
#define RECEIVES "?([Mm])[Rr]ecv|[Ss]endrecv*|?([Mm])[Pp]robe"
#define FETCHES "?(R)[Gg]et_accumulate|Fetch_and_op|Compare_and_swap"
#define PUTS "?(R)@([Pp]ut|[Aa]ccumulate)|" FETCHES
#define GETS "?(R)[Gg]et|" FETCHES
#define ANY_FORM(names) "?(I)@(" names ")?(_init)"
#define FUNCTIONS(names) "MPI?(X)_@(" names ")?(_c)"

static const struct {
    enum call_class class;
    const char *pattern;
} classes[] = {
    {CALL_STARTS, FUNCTIONS("Init|Init_thread|Session_init")},
    {CALL_COLLECTIVE, FUNCTIONS(ANY_FORM(COLLECTIVES) "|Session_finalize")},
    {CALL_COLLECTIVE, FUNCTIONS("Comm_@(?(i)dup*|split*|create?(*_group)|free|set_info|spawn*|"
                                "accept|connect|join|disconnect)")},
    {CALL_COLLECTIVE, FUNCTIONS("Win_@(create?(_dynamic)|allocate*|free|fence|set_info)")},
    {CALL_COLLECTIVE, FUNCTIONS("@(Cart|Graph|Dist_graph|Intercomm)_@(create*|sub|merge)")},
    {CALL_COLLECTIVE, FUNCTIONS("File_@(*_all*|*_ordered*|open|close|sync|preallocate|seek_shared|"
                                "set_@(view|size|info|atomicity))")},
    {CALL_WAIT, FUNCTIONS("Wait*|Win_@(wait|complete|flush*|unlock*)|File_*_end|Buffer_detach")},
    {CALL_POLL, FUNCTIONS("Test?(all|any|some)|I?(m)probe|Win_test|Parrived|Request_get_status*")},
    {CALL_FILE, FUNCTIONS("File_*")},
    {CALL_SEND, FUNCTIONS(ANY_FORM(SENDS) "|Psend_init|Pready*|" PUTS)},
    {CALL_RECEIVE, FUNCTIONS(ANY_FORM(RECEIVES) "|Precv_init|" GETS)},
    {CALL_NONBLOCKING,
     FUNCTIONS("I@(" COLLECTIVES "|" SENDS "|?(m)recv)|!(Session)_init|Start*|Pready*|"
               "Grequest_start|Comm_idup*|*_iflush_buffer|File_i*|File_*_begin|" PUTS "|" GETS)},
    {CALL_ONE_SIDED, FUNCTIONS(PUTS "|" GETS)},
    {CALL_LOCAL, FUNCTIONS("Bsend|Mrecv")},
    {CALL_PARTIAL, FUNCTIONS("Waitsome|Testsome")},
};

static void supply_classes(struct profile *profile)
{
    /* Many nodes share a few names, and a pattern is slow. */
    struct known {
        const char *name;
        unsigned classes;
    } cache[256] = {0};
    for (uint32_t i = 0; i < profile->node_count; i++) {
        struct node *node = &profile->nodes[i];
        if (node->kind != NODE_MPI)
            continue;
        struct known *known = &cache[hash_text(node->name) % COUNT_OF(cache)];
        if (!known->name || strcmp(known->name, node->name) != 0) {
            *known = (struct known){.name = node->name};
            for (size_t k = 0; k < COUNT_OF(classes); k++)
                if (fnmatch(classes[k].pattern, node->name, FNM_EXTMATCH) == 0)
                    known->classes |= classes[k].class;
        }
        node->classes = known->classes;
    }
}

static enum metric_role role_of(const struct profile *profile, const struct metric *metric)
{
    struct node row = {.parent = NONE, .site = NONE, .kind = NODE_COUNTER, .name = metric->name};
    /* A counter that was refused for its name has a row too, but no visit. */
    uint32_t counter = profile_find_node(profile, &row);
    if (counter != NONE && profile_visits(profile, counter).count > 0)
        return ROLE_COUNTER;
    enum metric_role role = role_named(metric->name);
    if (!(metric_roles[role].traits & ROLE_IS_SHARED))
        return role;
    return metric->optional ? ROLE_HARDWARE : ROLE_COUNTER;
}

void profile_supply_meaning(struct profile *profile)
{
    supply_classes(profile);
    for (uint32_t i = BUILT_IN_METRICS; i < profile->metric_count; i++) {
        struct metric *metric = &profile->metrics[i];
        metric->role = role_of(profile, metric);
        metric->rule = metric_roles[metric->role].rule;
    }
}
