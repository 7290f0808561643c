/* Keeps the CPUs that each thread of the process may use, and how long it had one and waited for
 * one. It asks the kernel, so a thread need not record anything itself. All of these keep errno. */
#pragma once

#include "core/cpu_mask.h"

/* When the library is loaded: notes the CPUs that the process starts with. */
void placement_note_start(void);

/* Before the run: notes the CPUs of the host, and of the process that started this rank. */
void placement_note_launcher(pid_t launcher);

/* On the main thread, at the start of the run. */
void placement_start(void);

/* Looks at all threads, and at the peak of memory. */
void placement_look(void);

/* The same, but leaves the threads out if they are many and the last look was recent. */
void placement_glance(void);

/* A thread may start and end between two looks. So if the first of these is true, a new thread
 * calls the second, and is then looked at as it ends. */
bool placement_watches_new_threads(void);
void placement_watch_this_thread(void);
