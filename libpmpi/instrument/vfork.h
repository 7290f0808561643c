/* The child of vfork records in its parent's memory, and leaves open the patched functions in which
 * it calls exec or _exit. So a process with patches gets a vfork that ends them in the parent. */
#pragma once

#include "core/loaded.h"

/* For a module that has been relocated. Does nothing if another tool has replaced vfork. */
void vfork_redirect(struct loaded module);
