/* Why ranks wait. Each rank has an analyst, which holds that rank's log and no other. Analysts work
 * in rounds, and pass notes between them. They know nothing of how those travel, so the same code
 * serves MPI_Finalize and the recovery of a dead job. docs/waiting.md has the method.
 *
 *     do {
 *         analyst_step(analyst, &inbox, &heard, &outbox, &said);
 *         ... deliver each note, and join what all ranks said into `heard` ...
 *     } while (bulletin_goes_on(&heard));
 *     analyst_finish(analyst, &heard, &results);
 */
#pragma once

#include "core/waits/apply.h"
#include "core/waits/bulletin.h"
#include "core/waits/log.h"
#include "core/waits/notes.h"

struct analyst;

/* Takes over `log`, and keeps nothing of the rest. `profile` and `rank` are those of this rank
 * alone. A rank with no data passes null for both and a zeroed log, and still helps the others.
 * Null if memory is short. */
struct analyst *analyst_create(int32_t id, int32_t job_size, struct call_log *log,
                               const struct profile *profile, const struct rank *rank);
void analyst_destroy(struct analyst *analyst);

/* One round. In the first, `inbox` is empty and `heard` is zeroed. Adds to `outbox`, and replaces
 * `said`. If `analyst` is null or memory is short, says that the analysis failed. */
void analyst_step(struct analyst *analyst, const struct notes *inbox, const struct bulletin *heard,
                  struct notes *outbox, struct bulletin *said);

/* After the last round. `results` must be cleared, on failure too. */
enum status analyst_finish(struct analyst *analyst, const struct bulletin *heard,
                           struct wait_results *results);

/* All rounds of all of a job's analysts, in one process. After `most_rounds`, the chains of causes
 * are cut short, and what rests on them is estimated. Sets `*heard` for analyst_finish(). */
enum status analysts_run(struct analyst *const *analysts, int32_t job_size, uint64_t most_rounds,
                         struct bulletin *heard);
