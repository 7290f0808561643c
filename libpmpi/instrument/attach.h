/* Opens the module that patches functions, if the settings ask for any. */
#pragma once

/* When the library is loaded. Shells and other bystanders are left as they are: it acts only if the
 * process has an MPI, links the profiler, or was started by --alone. */
void instrument_at_load(void);

/* In the step before MPI starts, when the settings are not yet final. */
void instrument_before_mpi(void);

/* In the steps that start and stop the recording. The first serves a process that loaded its MPI
 * later, or got the setting later. */
void instrument_at_start(void);
void instrument_at_stop(void);
