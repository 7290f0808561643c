#include "tools/recover/topology.h"

#ifdef PMPIPROF_HWLOC
#include <glib.h>
#include <hwloc.h>

static int32_t number_above(hwloc_topology_t topology, hwloc_obj_type_t type, hwloc_obj_t cpu)
{
    hwloc_obj_t part = hwloc_get_ancestor_obj_by_type(topology, type, cpu);
    return part ? (int32_t)part->logical_index : -1;
}

/* Memory is no ancestor of a CPU. Linux's number is the one that numactl takes. */
static int32_t numa_node_of(hwloc_topology_t topology, hwloc_obj_t cpu)
{
    hwloc_obj_t node =
        hwloc_get_next_obj_covering_cpuset_by_type(topology, cpu->cpuset, HWLOC_OBJ_NUMANODE, NULL);
    return node ? (int32_t)node->os_index : -1;
}

static void list_cpus(hwloc_topology_t topology, struct rank *rank)
{
    int count = hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_PU);
    rank_open_entries(rank, &rank_tables[TABLE_TOPOLOGY], (uint32_t)CLAMP(count, 0, CPU_LIMIT));
    for (uint32_t i = 0; i < rank->host_cpu_count; i++) {
        hwloc_obj_t cpu = hwloc_get_obj_by_type(topology, HWLOC_OBJ_PU, i);
        rank->host_cpus[i] =
            (struct host_cpu){.cpu = cpu->os_index,
                              .core = number_above(topology, HWLOC_OBJ_CORE, cpu),
                              .cache = number_above(topology, HWLOC_OBJ_L3CACHE, cpu),
                              .numa_node = numa_node_of(topology, cpu),
                              .package = number_above(topology, HWLOC_OBJ_PACKAGE, cpu)};
    }
}

/* A job waits for this. hwloc's plugins would load the drivers of GPUs, and its component x86 would
 * run on each CPU in turn, where ranks may be spinning. */
static void describe_host(struct rank *rank)
{
    g_setenv("HWLOC_PLUGINS_PATH", "", TRUE);
    g_setenv("HWLOC_HIDE_ERRORS", "2", TRUE);
    hwloc_topology_t topology;
    if (hwloc_topology_init(&topology) != 0)
        return;
    hwloc_topology_set_components(topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
    hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
    hwloc_topology_set_cache_types_filter(topology, HWLOC_TYPE_FILTER_KEEP_NONE);
    hwloc_topology_set_type_filter(topology, HWLOC_OBJ_L3CACHE, HWLOC_TYPE_FILTER_KEEP_ALL);
    if (hwloc_topology_load(topology) == 0)
        list_cpus(topology, rank);
    hwloc_topology_destroy(topology);
}

static enum status next_rank(void *context, struct rank *rank, bool *done)
{
    struct topology_source *source = context;
    enum status status = source->ranks.next(source->ranks.context, rank, done);
    if (status || *done || source->is_given || !rank->placement_count ||
        strcmp(rank->host, g_get_host_name()) != 0)
        return status;
    source->is_given = true;
    g_clear_pointer(&rank->host_cpus, free);
    rank->host_cpu_count = 0;
    describe_host(rank);
    return STATUS_OK;
}

struct rank_source topology_add(struct topology_source *source)
{
    return (struct rank_source){next_rank, source};
}
#else
struct rank_source topology_add(struct topology_source *source)
{
    return source->ranks;
}
#endif
