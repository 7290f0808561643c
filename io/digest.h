/* What views of many jobs need to know of one: its facts, efficiencies, findings and hosts.
 * Times are seconds, and a number that is not known is NaN. Text is the user's bytes, empty if it
 * is not known, and comes from digest_text(). */
#pragma once

#include "core/status.h"

#include <glib.h>
#include <stdbool.h>

struct digest_finding {
    const char *kind, *title, *location, *text;
    double rank, gain, gain_is_bound, certain, reliable;
};

struct digest_host {
    const char *name;
    double ranks;
    double useful; /* the median over its ranks */
};

struct digest {
    const char *program, *command, *date, *user, *batch_job, *job, *executable, *directory;
    const char *recording; /* the settings that change what the profiler costs */
    double job_size, rank_count, host_count, complete, seconds;
    double cores, lost_seconds, energy_joules, bytes_sent, roles;
    double parallel, load_balance, communication, serialization, transfer, openmp;

    GArray *findings;   /* of struct digest_finding, as the summary lists them */
    GArray *hosts;      /* of struct digest_host, by their lowest ranks */
    GPtrArray *metrics; /* their names */
};

/* A member of one of these structs. Stored digests go by position, so a new one goes at the end. */
struct digest_field {
    const char *name; /* in SQL and JSON; empty if it is not shown there */
    enum { DIGEST_TEXT, DIGEST_REAL, DIGEST_WHOLE, DIGEST_FLAG } type;
    size_t offset;
};

/* Each ends with one that has no name. */
extern const struct digest_field digest_job_fields[], digest_finding_fields[];

const char *digest_field_text(const struct digest_field *field, const void *record);
double digest_field_number(const struct digest_field *field, const void *record);

/* The one copy of this text, which lasts as long as the process. Equal texts are one pointer. */
const char *digest_text(const char *text);

/* It knows nothing yet. */
struct digest *digest_create(void);
void digest_destroy(struct digest *digest);

/* The finding that `lost_seconds` is the gain of, or null: the largest that is sure. Gains do not
 * add up, so no other one counts. */
const struct digest_finding *digest_main_finding(const struct digest *digest);

GBytes *digest_encode(const struct digest *digest);

/* Takes any bytes. Null if they are no digest. */
struct digest *digest_decode(GBytes *bytes);
