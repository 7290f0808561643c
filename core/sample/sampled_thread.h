/* What the sampler knows of a thread, in a form that another thread can read too. */
#pragma once

#include "core/record/thread.h"
#include "core/sample/frames.h"

/* The places of the thread's own variables, which are valid for as long as it lives. */
struct sampled_thread {
    struct thread *const *record;
    const unsigned *mutes;
    const struct heritage *inherited;
    pthread_t handle;
};

/* The calling thread. All of these are safe in a signal handler. */
struct sampled_thread sampled_thread_self(void);

/* No sample is wanted before this moment of CLOCK_MONOTONIC. */
void sampled_threads_wait_until(uint64_t nanoseconds);

bool sampled_thread_is_main(struct sampled_thread thread);

/* Whether its time counts now: it is not paused, nor starting or ending MPI. */
bool sampled_thread_is_due(struct sampled_thread thread);

/* Walks its stack from `walk->context`, and returns a sample that lacks only its time and any
 * system call. */
struct sample sampled_thread_walk(struct sampled_thread thread, struct walk *walk);
