/* What a job tells those that it spawns. */
#pragma once

/* The output folder of the job that spawned this one; null if it did not say. */
const char *spawn_parent_folder(void);
