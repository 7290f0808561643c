/* The timelines that an export covers. */
#pragma once

#include "io/export/export.h"

/* Calls `visit` with each chosen rank that has a timeline, and its index in the file, until one
 * call fails. Shows progress as `task`. Fails if there is no such rank. */
enum status timelines_each(const struct export_request *request, const char *task,
                           enum status (*visit)(const struct rank *rank, uint32_t index,
                                                void *context),
                           void *context);

/* What to call the `thread` of an event, which may be a track. Freed with g_free(). */
char *timelines_thread_name(uint32_t thread);
