/* Matches the entries of two profiles. For the files of this folder alone. */
#pragma once

#include "reduce/merge.h"

/* Allocates a map of this many entries. On failure it is left cleared. */
enum status profile_map_create(struct profile_map *map, uint32_t node_count, uint32_t metric_count);

/* Where the entries of a part are in `whole`. All but the first two members start zeroed. */
struct matching {
    struct profile *whole;
    struct merge_limits limits;

    struct profile_map map;
    uint32_t *modules, *sites;
    struct site *spare_sites; /* by site of the part, for those that wait until a node has them */
    bool *folded; /* by node of the part: it found no room, and leads to an overflow node */
    uint32_t module_count, site_count;
    size_t node_room, folded_room, metric_room, module_room, site_room, spare_room;
};

/* Each finds the part's next entry in the whole, or adds it with no values. False if memory is
 * short. */
bool matching_add_module(struct matching *matching, const struct module *module);
bool matching_add_site(struct matching *matching, struct site site);
bool matching_add_node(struct matching *matching, struct node node);
bool matching_add_metric(struct matching *matching, const struct metric *metric);

/* Frees the arrays. The map moves to `map` unless that is null. */
void matching_end(struct matching *matching, struct profile_map *map);
