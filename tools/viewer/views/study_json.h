/* A study for programs, and for the page. Times are in seconds. */
#pragma once

#include "io/export/json_writer.h"
#include "tools/viewer/views/study_lists.h"

struct study_output {
    struct json_writer *json;
    const struct study *study;
    struct list_limits limits;
    const uint32_t *ids; /* null, or by node: what each row gives as its "node" */
    void (*put_text)(struct json_writer *json, const char *key, const char *bytes); /* a user's */
};

/* Each writes members of an open object. The last two need a study that is not absent. */
void study_put_certainty(const struct study_output *output);
void study_put_waits(const struct study_output *output);
void study_put_path(const struct study_output *output);
