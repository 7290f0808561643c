/* Until a process joins a job, its live file says which rank it would be, and in which folder. So
 * `h5-report recover` can use the file of one that dies before, and no folder is made for one that
 * turns out to have no profile. None of these changes errno. */
#pragma once

/* At load: records the plan at the first event. A process that has none pays nothing. */
void plan_arrange(void);

/* Records it again, if there has been an event and no job has started. */
void plan_update(void);

/* The same, on entering MPI_Init: the process is a rank, whichever process started it. */
void plan_as_rank(void);
