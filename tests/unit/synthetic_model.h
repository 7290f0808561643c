/* What the ranks of a synthetic job did. For the files synthetic*.c alone. */
#pragma once

#include "tests/unit/synthetic.h"

enum { MODEL_CYCLES = BUILT_IN_METRICS, MODEL_ITEMS, MODEL_METRICS };
enum { MODEL_TEXT_SIZE = 40, MODEL_MESSAGES = 2 };

#define MODEL_BUILD_ID "5eed"
#define MODEL_WARNING "the rank is odd"

/* One rank at one path. Its visits all take `usual` nanoseconds, but for one of `longest`. */
struct model_row {
    uint64_t values[MODEL_METRICS];
    uint64_t usual, longest;
    uint32_t size_class;
};

uint32_t model_parent(const struct synthetic *job, uint32_t path);
bool model_reaches(const struct synthetic *job, int32_t id, uint32_t path);
struct model_row model_row(const struct synthetic *job, int32_t id, uint32_t path);
struct visits model_visits(const struct model_row *row);

/* The identity of the path's node, with `parent` and `site` left as NONE. */
struct node model_node(const struct synthetic *job, uint32_t path, char name[MODEL_TEXT_SIZE]);
struct site model_site(uint32_t path, uint32_t module);
const char *model_module_path(const struct synthetic *job, int32_t id, char text[MODEL_TEXT_SIZE]);

/* Only for the metrics beyond the built-in ones. */
const char *model_metric_name(uint32_t metric);
bool model_has_metric(const struct synthetic *job, int32_t id, uint32_t metric);

/* The rank without its rows. It points to `messages`. */
struct rank model_rank(const struct synthetic *job, int32_t id,
                       struct message messages[MODEL_MESSAGES]);

/* The path that an unfinished rank is in. All ranks reach it. */
enum { MODEL_OPEN_PATH = 1 };
