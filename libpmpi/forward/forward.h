/* Passes regions and intervals on to the tools of the setting `forward`. Each is loaded at the
 * first event that is for it. */
#pragma once

#include "core/compiler.h"

#include <stdbool.h>

/* Whether the calling thread is doing so just now. */
extern THREAD_LOCAL bool forward_is_in_tool;
