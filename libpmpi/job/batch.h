/* The batch job that this process runs in. */
#pragma once

/* Records the facts batch_system, batch_job and batch_array, as far as there are any. */
void batch_record(void);
