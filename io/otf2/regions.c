#include "io/otf2/regions.h"

#include "io/text/labels.h"

#define OPERATION(pattern, operation, role)                              \
    {                                                                    \
        pattern, OTF2_COLLECTIVE_OP_##operation, OTF2_REGION_ROLE_##role \
    }

/* OTF2 has a number for each of MPI's functions, so these go by name: by that of the blocking form,
 * in lower case and without MPI_. It has none for collectives on neighbours or files. */
static const struct operation {
    const char *pattern;
    OTF2_CollectiveOp operation;
    OTF2_RegionRole role;
} operations[] = {
    OPERATION("barrier", BARRIER, BARRIER),
    OPERATION("bcast", BCAST, COLL_ONE2ALL),
    OPERATION("scatter", SCATTER, COLL_ONE2ALL),
    OPERATION("scatterv", SCATTERV, COLL_ONE2ALL),
    OPERATION("gather", GATHER, COLL_ALL2ONE),
    OPERATION("gatherv", GATHERV, COLL_ALL2ONE),
    OPERATION("reduce", REDUCE, COLL_ALL2ONE),
    OPERATION("allgather", ALLGATHER, COLL_ALL2ALL),
    OPERATION("allgatherv", ALLGATHERV, COLL_ALL2ALL),
    OPERATION("alltoall", ALLTOALL, COLL_ALL2ALL),
    OPERATION("alltoallv", ALLTOALLV, COLL_ALL2ALL),
    OPERATION("alltoallw", ALLTOALLW, COLL_ALL2ALL),
    OPERATION("allreduce", ALLREDUCE, COLL_ALL2ALL),
    OPERATION("reduce_scatter", REDUCE_SCATTER, COLL_ALL2ALL),
    OPERATION("reduce_scatter_block", REDUCE_SCATTER_BLOCK, COLL_ALL2ALL),
    OPERATION("scan", SCAN, COLL_OTHER),
    OPERATION("exscan", EXSCAN, COLL_OTHER),
    OPERATION("comm_dup*", CREATE_HANDLE, COLL_OTHER),
    OPERATION("comm_split*", CREATE_HANDLE, COLL_OTHER),
    OPERATION("comm_create", CREATE_HANDLE, COLL_OTHER),
    OPERATION("cart_*", CREATE_HANDLE, COLL_OTHER),
    OPERATION("*graph_create*", CREATE_HANDLE, COLL_OTHER),
    OPERATION("intercomm_merge", CREATE_HANDLE, COLL_OTHER),
};

/* Null if OTF2 has none for the node. */
static const struct operation *operation_of(const struct node *node)
{
    if (node->kind != NODE_MPI || !(node->classes & CALL_COLLECTIVE) ||
        !g_str_has_prefix(node->name, "MPI_"))
        return NULL;
    g_autofree char *name = g_ascii_strdown(node->name + strlen("MPI_"), -1);
    if (g_str_has_suffix(name, "_c"))
        name[strlen(name) - 2] = '\0';
    const char *blocking = name + (node->classes & CALL_NONBLOCKING && *name == 'i');
    for (size_t i = 0; i < COUNT_OF(operations); i++)
        if (g_pattern_match_simple(operations[i].pattern, blocking))
            return &operations[i];
    return NULL;
}

static OTF2_RegionRole role_of_mpi(const struct node *node)
{
    const struct operation *operation = operation_of(node);
    if (operation)
        return operation->role;
    if (node->classes & CALL_FILE)
        return OTF2_REGION_ROLE_FILE_IO;
    if (node->classes & CALL_ONE_SIDED)
        return OTF2_REGION_ROLE_RMA;
    if (node->classes & CALL_COLLECTIVE)
        return OTF2_REGION_ROLE_COLL_OTHER;
    return node->classes & (CALL_SEND | CALL_RECEIVE) ? OTF2_REGION_ROLE_POINT2POINT
                                                      : OTF2_REGION_ROLE_FUNCTION;
}

static OTF2_RegionRole role_of(const struct node *node)
{
    if (node->kind == NODE_MPI)
        return role_of_mpi(node);
    if (node->kind == NODE_COPY)
        return OTF2_REGION_ROLE_DATA_TRANSFER;
    if (node->kind == NODE_OVERFLOW)
        return OTF2_REGION_ROLE_ARTIFICIAL;
    return kind_is(node->kind, KIND_CALL | KIND_FUNCTION | KIND_OWN_CLOCK)
               ? OTF2_REGION_ROLE_FUNCTION
               : OTF2_REGION_ROLE_CODE;
}

/* Tools expect a paradigm's own records with its regions, and the timeline has only MPI's. */
static OTF2_Paradigm paradigm_of(const struct node *node)
{
    if (node->kind == NODE_MPI)
        return OTF2_PARADIGM_MPI;
    return kind_is(node->kind, KIND_FUNCTION) ? OTF2_PARADIGM_COMPILER : OTF2_PARADIGM_USER;
}

struct regions regions_of(const struct profile *profile)
{
    struct regions regions = {profile, g_new0(struct region, profile->node_count),
                              g_new(int8_t, profile->node_count),
                              g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    for (uint32_t i = 0; i < profile->node_count; i++) {
        const struct operation *operation = operation_of(&profile->nodes[i]);
        regions.operations[i] = (int8_t)(operation ? operation->operation : NO_OPERATION);
    }
    return regions;
}

void regions_clear(struct regions *regions)
{
    g_free(regions->by_node);
    g_free(regions->operations);
    g_hash_table_destroy(regions->by_name);
}

static OTF2_RegionRef define(struct regions *regions, struct archive *archive,
                             const struct node *node, const char *name)
{
    g_autofree char *key = g_strdup_printf("%d %s", (int)node->kind, name);
    void *known;
    if (g_hash_table_lookup_extended(regions->by_name, key, NULL, &known))
        return GPOINTER_TO_UINT(known);
    OTF2_RegionRef id = g_hash_table_size(regions->by_name);
    g_hash_table_insert(regions->by_name, g_steal_pointer(&key), GUINT_TO_POINTER(id));
    OTF2_StringRef text = archive_string(archive, name);
    OTF2_StringRef kind = archive_string(archive, node_kind_name(node->kind));
    OTF2_StringRef file = archive_string(archive, node->kind == NODE_MPI ? "MPI" : "");
    OTF2_GlobalDefWriter_WriteRegion(archive->definitions, id, text, text, kind, role_of(node),
                                     paradigm_of(node), OTF2_REGION_FLAG_NONE, file, 0, 0);
    return id;
}

const struct region *regions_find(struct regions *regions, struct archive *archive, uint32_t node)
{
    struct region *region = &regions->by_node[node];
    if (region->is_defined)
        return region;
    const struct node *about = &regions->profile->nodes[node];
    g_autoptr(GString) site = g_string_new(NULL);
    label_site(site, regions->profile, about->site);
    region->id = define(regions, archive, about, *about->name ? about->name : site->str);
    region->site = site->len ? archive_string(archive, site->str) : OTF2_UNDEFINED_STRING;
    region->is_defined = true;
    return region;
}
