/* Reads the live data of a job's ranks, one at a time: their joined tree, and where each was.
 * Memory grows with ranks plus nodes, never with their product; but see waiting.h. */
#pragma once

#include "io/spool/collect.h"
#include "tools/recover/shelf.h"

#include <glib.h>

#define SURVEY_LIVE_DIR_OPTION(field)                                          \
    {                                                                          \
        "live-dir", 0, 0, G_OPTION_ARG_FILENAME, field,                        \
            "The job's live_dir on this host, if it is not rank 0's", "FOLDER" \
    }

#define SURVEY_EARLY_DEATH                                                                  \
    ". If a job died before it left MPI_Init and had a --live-dir, give that to h5-report " \
    "recover too. On its other hosts, run pmpiprof --collect, also with the job's --live-dir"

enum life {
    LIFE_RUNNING,
    LIFE_COPIED, /* known only from a copy, and may still run */
    LIFE_ENDED,
};

enum activity { ACTIVITY_CALL, ACTIVITY_OUTSIDE, ACTIVITY_FINALIZE };

/* Where one thread was. */
struct sighting {
    int32_t rank;
    enum life life;
    enum activity activity;
    struct position position; /* its node is one of the survey's profile */
    uint32_t previous;        /* the call path or call that a main thread outside MPI left last */
    uint64_t date;            /* of the sighting, in nanoseconds since 1970 */
    uint64_t assumed;         /* the last nanoseconds of that, in which it may have been dead */
    bool finished;            /* it made all of its MPI calls */
    bool threaded;            /* other threads of the rank call MPI */
};

struct survey {
    struct job_files files;
    enum job_state state;
    const char *live_dir;  /* as the user gave it; may be null */
    GPtrArray *complaints; /* a sentence for each file that was passed over, up to a limit */
    int32_t wait_memory; /* MiB for the analysis of waiting; may be changed before survey_take() */

    /* Set by survey_take(). */
    struct profile *profile; /* with its symbols resolved */
    GArray *ranks;           /* of int32_t, ascending: those in the profile */
    GArray *sightings;       /* ascending by rank */
    struct shelf *shelf;
    struct causes *causes;
};

/* Reads the option, which may be null, as the setting is read: a shell leaves the ~ after a =. */
enum status survey_expand_live_dir(char **option);

/* The option if it was given, and otherwise the setting. The caller frees it. */
char *survey_live_dir(const char *option);

/* Finds the job that owns the folder, and its files. Clear the survey whether or not this fails. */
enum status survey_open(struct survey *survey, const char *folder, const char *live_dir);
void survey_clear(struct survey *survey);

/* Complaints, and the ranks that are missing, become warnings of the profile. `spool` may name a
 * spool that is damaged or lacks ranks: live data then fills its gaps. With a `scratch` folder,
 * each rank's values are kept there for survey_write(). */
enum status survey_take(struct survey *survey, const char *spool, const char *scratch);

/* Writes the profile with the very data that the survey read, though a running job has moved on. */
enum status survey_write(struct survey *survey, const char *path);

/* Appends "ranks 2-3,7": those of the job that the survey did not see. */
void survey_label_missing(GString *label, const struct survey *survey);
