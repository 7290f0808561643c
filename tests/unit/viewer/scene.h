/* Plays a made-up job step by step, and turns it into a real profile.h5. Times are in seconds. */
#pragma once

#include "io/profile_file.h"

enum { EACH_RANK = -1 };

struct scene;

/* Hosts are called node0, node1 and so on. */
struct scene *scene_create(int ranks, int ranks_per_host);
void scene_destroy(struct scene *scene);

uint32_t scene_node(struct scene *scene, uint32_t parent, enum node_kind kind, const char *name);

/* A call in the function `step`, at this line of app.c. */
uint32_t scene_site(struct scene *scene, uint32_t parent, const char *name, uint32_t line);
uint32_t scene_site_in(struct scene *scene, uint32_t parent, const char *name, const char *function,
                       uint32_t line);

/* The same for a call to a GPU's runtime, with its enum call_class. */
uint32_t scene_runtime_call(struct scene *scene, const char *name, unsigned classes, uint32_t line);
uint32_t scene_inner_call(struct scene *scene, uint32_t outer, const char *name, unsigned classes);

/* A device's copy, which is named by its direction. */
uint32_t scene_copy(struct scene *scene, uint32_t parent, enum copy_direction direction);

/* The rank, or EACH_RANK, works in `node`: a region, a kernel, a sampled frame, or NONE. */
void scene_work(struct scene *scene, int rank, uint32_t node, double seconds);

/* Each rank runs a parallel region, whose busiest thread works `uneven` longer than the mean. */
void scene_parallel(struct scene *scene, uint32_t node, double seconds, double uneven);

/* Adds to any other metric of a node: seconds, or a number. */
void scene_measure(struct scene *scene, int rank, uint32_t node, enum metric_role role,
                   double amount);

/* A device works for the rank in `node`, while the rank's own clock stands still. */
void scene_offload(struct scene *scene, int rank, uint32_t node, double seconds);

/* Calls that take `seconds` in all. Each sends, receives or writes `bytes`, as its class says. */
void scene_calls(struct scene *scene, int rank, uint32_t site, uint64_t calls, double seconds,
                 uint64_t bytes);

/* Each rank waits in `site` for the last. With `frame`, samples see it wait. */
void scene_meet(struct scene *scene, uint32_t site, uint32_t frame);

/* Gives the rank, or EACH_RANK, the results of an analysis of waiting: measured, with a path, and
 * so far all zero. The next two need it, and keep the rank's totals in step. */
void scene_analyse(struct scene *scene, int rank);

/* Adds to one of the metrics of that analysis. A `node` of NONE is MPI_Finalize. */
void scene_infer(struct scene *scene, int rank, uint32_t node, enum metric_role role,
                 double seconds);

/* Adds an entry to the rank's table of waits, and its time to `wait_time`. */
void scene_wait(struct scene *scene, int rank, struct wait wait, double seconds);

/* As if the job had not been sampled. Comes after the last node, and none is a sampled frame. */
void scene_drop_samples(struct scene *scene);

void scene_fact(struct scene *scene, const char *key, const char *text);

/* For what the functions above cannot say. */
struct rank *scene_rank(struct scene *scene, int rank);

/* Writes and opens the profile. The scene owns the file. */
struct profile_file *scene_finish(struct scene *scene);
