/* The memory that the trees live in: a mapped file where possible. It never moves and is never
 * unmapped, so a thread that is late can do no harm. */
#pragma once

#include "core/live/format.h"
#include "core/phrase.h"

/* Null until the store is open. */
extern struct live_header *store_header;

/* Guards the store and the recorder's lists. Fails rather than wait for the calling thread itself,
 * which a signal handler may have interrupted. Keeps errno. */
bool store_lock(void);
void store_unlock(void);

/* For a signal handler, which must not wait: the holder may be waiting for the interrupted thread.
 * It tries a few times. */
bool store_try_lock(void);

/* For a thread that is ending the process: from now on its store_lock() only tries. */
void store_never_wait(void);

/* Whether a failure just now may have come from the lock, and not from a lack of room. */
bool store_lock_would_fail(void);

/* Call it once. False if there is not even anonymous memory. */
bool store_open(const char *live_dir);

/* The bytes that it can grow to. */
size_t store_capacity(void);

/* How many of its first bytes are a shared mapping of the file. */
size_t store_bytes_in_file(void);

/* The warning that some or all of the data is not in the file; empty if all is. The store keeps it
 * among its records too. */
const char *store_problem(void);

/* A folder that would hold the file, but had no room; or empty. */
const char *store_full_place(void);

/* With the lock held: a zeroed record of at least `size` bytes, or null. It becomes visible to
 * readers when it is published, which must come before the next one is asked for. Keeps errno. */
void *store_new_record(enum live_type type, size_t size);
live_ref store_publish(const void *record);

/* Both in one, for a record that starts as the first `size` bytes of `model`, and ends with `text`.
 * 0 if there is no room. */
live_ref store_append(enum live_type type, const void *model, size_t size, const char *text);

static inline void *store_at(live_ref ref)
{
    return (char *)store_header + ref;
}

static inline uint64_t store_ticks_of(double nanoseconds)
{
    return (uint64_t)(nanoseconds / store_header->tick_length);
}

static inline uint64_t store_pauses(void)
{
    return __atomic_load_n(&store_header->pauses, __ATOMIC_SEQ_CST);
}

/* The file and its folder. Both are empty if there is no file. */
const char *store_path(void);
struct phrase store_folder(void);

/* With the lock held, from the thread that starts MPI. */
void store_rename(const char *name);

/* Once the data is safe elsewhere. Keeps errno, and is safe in a signal handler. */
void store_remove_file(void);

/* Around a fork, with the lock held: a private copy of the data, or null. The parent drops it, and
 * the child uses it in place of the parent's file, and may later give it a file of its own. */
void *store_copy(void);
void store_drop_copy(void *copy);
bool store_use_copy(void *copy);
void store_move_to_file(const char *live_dir);

/* In a forked child: cuts the tie to the parent's file. */
void store_abandon(void);
