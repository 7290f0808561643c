/* A link from the host to the output folder of a job that has an archive too. If the job dies,
 * h5-report archive finds the rank's data by it. */
#pragma once

/* Does nothing for other jobs, and for a process without a live file. */
void signpost_put(const char *folder, const char *job, int rank);

/* Once the job can file itself. */
void signpost_remove(void);
