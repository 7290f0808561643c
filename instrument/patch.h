/* Patches functions of the running process, so that their visits are recorded.
 *
 * The caller lets one thread at a time in here. Others may run meanwhile, in the module too. */
#pragma once

#include "core/event/patched.h"
#include "instrument/plan.h"

/* Once, before any patch. `host` is libpmpiprof's `patched_host`. */
void patch_start(const struct patched_host *host);

struct patch_request {
    uint64_t address, size; /* the symbol's, as for plan_function() */
    const char *name;
    enum verdict verdict; /* the outcome: VERDICT_SAFE if it is now patched */
};

/* Plans and patches functions of the loaded module whose file `survey` describes, and whose
 * addresses in memory are the file's plus `bias`. Ask for each address once. `has_run` is false if
 * no other thread can be in the module's code yet. Nothing given is needed afterwards. */
void patch_module(const struct survey *survey, uintptr_t bias, bool has_run,
                  struct patch_request *requests, size_t count);

/* Frees the stubs of a module that has been unloaded. Call it before patching another there. */
void patch_forget(uintptr_t bias);
