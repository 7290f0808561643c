/* Makes NVIDIA's driver call the profiler as CUDA starts. Only then is CUPTI loaded. */
#pragma once

/* Call it when the library is loaded, with its path. Leaves another tool in its place. */
void cuda_attach(const char *library);

/* At the run's end: if the program uses CUDA and that was not recorded, says why. */
void cuda_warn_if_unrecorded(void);
