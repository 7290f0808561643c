/* What Caliper's name of an attribute says. Each aggregation puts its own word and a '#' in front,
 * as in "avg#inclusive#sum#time.duration", and the file states nothing else about it. */
#pragma once

#include "io/cali/format.h"

#include <stdbool.h>

enum cali_subject {
    SUBJECT_OTHER,
    SUBJECT_TIME,
    SUBJECT_DEVICE_TIME,
    SUBJECT_CALLS,
    SUBJECT_BOOKKEEPING, /* of Caliper itself, and no measure of the program */
};

struct cali_name {
    const char *base; /* the end of the name: what was measured */
    enum cali_subject subject;
    enum { FORM_RAW, FORM_SUM, FORM_PEAK, FORM_NONE } form; /* FORM_NONE: it does not add up */
    enum cali_statistic statistic; /* over ranks, of values that have that form */
    bool is_inclusive, is_scaled;
    bool may_repeat; /* both a loop and its iterations measure it */
};

struct cali_name cali_name_read(const char *name);
