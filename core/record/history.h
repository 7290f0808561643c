/* The history of the run: a bounded series of bins, which the main thread fills as it goes. */
#pragma once

#include "core/record/thread.h"

/* On the main thread, at the run's start, and then after each outermost MPI call that ends at or
 * past the time that it last returned. Times are on the thread's clock. Keeps errno. */
uint64_t history_note(struct thread *thread, uint64_t now);

/* On the main thread, when it takes news. The history raises that to see a call begin. */
void history_take_news(struct thread *thread);

/* Ends the last bin with the run, on the main thread. Where another thread ends the run, the reader
 * makes that bin from the totals. Keeps errno. */
void history_end(struct thread *thread, uint64_t now);
