/* Files what the user's jobs left on this host, if they asked for an archive: jobs that
 * died, ran alone, or found the archive full. Other jobs, and running ones, are left as they are.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct sweep_terms {
    const char *live_dir;
    const char *archive;       /* in place of each job's own; may be null */
    const char *usual_archive; /* has overdue jobs filed, like those that are met; may be null */
    int64_t patience;          /* seconds for which a job waits for its other hosts */
};

/* Goes on past a job that fails, and prints why. Returns whether none did. */
bool sweep_host(const struct sweep_terms *terms);
