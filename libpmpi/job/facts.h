/* What the profile says about the run itself. */
#pragma once

#include "core/settings.h"

#include <stddef.h>

/* Every rank keeps them, because any rank may be the only one whose data survives. */
void facts_record(const char *job, int rank, const struct settings *settings);

/* Those that need neither a job nor MPI. */
void facts_record_process(const struct settings *settings);

/* The name and version of the MPI library that `get_version` belongs to, on one line. */
void facts_mpi_library(int (*get_version)(char *, int *), char *text, size_t size);

/* Records the settings alone, again after they have changed. */
void facts_record_settings(const struct settings *settings);
