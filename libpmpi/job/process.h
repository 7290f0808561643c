#pragma once

/* Has the job end when the process exits. It must be called before the C library starts the
 * program: only then does that come after all destructors, which may still call MPI. */
void process_watch_exit(void);
