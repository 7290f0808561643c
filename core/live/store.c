#include "core/live/store.h"

#include "core/live/place.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#define MOST_BYTES ((size_t)2 << 30)
#define FIRST_BYTES ((size_t)64 << 10) /* a multiple of any page size */
#define LONGEST_STEP ((size_t)16 << 20)
#define KEPT_FOR_WARNINGS ((size_t)16 << 10)

struct live_header *store_header;

static pthread_mutex_t lock = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
static int cancel_state;
static char *start;
static size_t reserved, mapped;
static char path[PATH_MAX];
static char problem[512];

bool store_lock(void)
{
    if (pthread_mutex_lock(&lock) != 0)
        return false;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    return true;
}

bool store_try_lock(void)
{
    enum { TRIES = 4 };
    for (int tries = 1; pthread_mutex_trylock(&lock) != 0; tries++) {
        if (tries == TRIES)
            return false;
        sched_yield();
    }
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    return true;
}

void store_unlock(void)
{
    int state = cancel_state;
    pthread_mutex_unlock(&lock);
    pthread_setcancelstate(state, &state);
}

static rlim_t limit_on(int resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 ? limit.rlim_cur : RLIM_INFINITY;
}

static void note_problem(const char *cause)
{
    snprintf(problem, sizeof problem, "%s", cause);
}

static bool map_anonymous(size_t from, size_t to)
{
    return mmap(start + from, to - from, PROT_READ | PROT_WRITE,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED;
}

/* Returns an errno. A page without disk behind it would raise SIGBUS, and a file past the user's
 * limit SIGXFSZ. */
static int map_file(int descriptor, size_t to)
{
    if (to > limit_on(RLIMIT_FSIZE))
        return EFBIG;
    int error;
    do
        error = posix_fallocate(descriptor, (off_t)mapped, (off_t)(to - mapped));
    while (error == EINTR);
    if (error)
        return error;
    /* Mapped once, past its end: Valgrind dies if the parts of one file have different names. */
    if (mapped == 0 &&
        mmap(start, reserved, PROT_NONE, MAP_SHARED | MAP_FIXED, descriptor, 0) == MAP_FAILED)
        return errno;
    return mprotect(start + mapped, to - mapped, PROT_READ | PROT_WRITE) == 0 ? 0 : errno;
}

/* No descriptor is kept, because the program might close it and reuse its number. The lock that
 * shows the file in use lasts as long as the mapping. */
static bool grow_file(size_t to)
{
    if (!*path || *problem)
        return false;
    int descriptor = open(path, O_RDWR | O_NOFOLLOW | O_CLOEXEC);
    int error = descriptor < 0 ? errno : map_file(descriptor, to);
    if (!error && mapped == 0)
        flock(descriptor, LOCK_EX);
    if (descriptor >= 0)
        close(descriptor);
    if (error) {
        status_fail(STATUS_SYSTEM, "%.*s: %s", (int)(strrchr(path, '/') - path), path,
                    strerror(error));
        note_problem(status_message());
    }
    return !error;
}

static bool grow(size_t needed)
{
    size_t to = mapped ? mapped : FIRST_BYTES;
    while (to < needed)
        to += to < LONGEST_STEP ? to : LONGEST_STEP;
    if (to > reserved || !(grow_file(to) || map_anonymous(mapped, to)))
        return false;
    mapped = to;
    return true;
}

static enum status create_file(const char *live_dir)
{
    char folder[PATH_MAX];
    enum status status = live_place_make(live_dir, folder);
    if (status != STATUS_OK)
        return status;
    /* A name that is cut no longer ends in the pattern, and is refused. */
    int length = snprintf(path, sizeof path, "%s/process-%d-XXXXXX" LIVE_SUFFIX, folder, getpid());
    int descriptor = length < 0 ? -1 : mkostemps(path, sizeof LIVE_SUFFIX - 1, O_CLOEXEC);
    if (descriptor < 0) {
        *path = '\0';
        return status_fail(STATUS_SYSTEM, "%s: %s", folder, strerror(errno));
    }
    close(descriptor);
    return STATUS_OK;
}

/* Addresses cost nothing, unless the user has limited them: then the program needs them more. */
static bool reserve_addresses(void)
{
    for (reserved = MOST_BYTES; reserved >= FIRST_BYTES; reserved /= 2) {
        if (reserved > limit_on(RLIMIT_AS) / 16)
            continue;
        start = mmap(NULL, reserved, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (start != MAP_FAILED)
            return true;
    }
    return false;
}

bool store_open(const char *live_dir)
{
    if (!reserve_addresses())
        return false;
    if (create_file(live_dir) != STATUS_OK)
        note_problem(status_message());
    bool grown = grow(FIRST_BYTES);
    if (!grown || *problem)
        store_remove_file();
    if (!grown)
        return false;
    store_header = (struct live_header *)start;
    store_header->version = LIVE_VERSION;
    store_header->used = (uint32_t)live_aligned(sizeof *store_header);
    return true;
}

size_t store_capacity(void)
{
    return reserved;
}

const char *store_problem(void)
{
    return problem;
}

void *store_new_record(enum live_type type, size_t size)
{
    size = live_aligned(size);
    size_t needed = store_header->used + size + (type == LIVE_WARNING ? 0 : KEPT_FOR_WARNINGS);
    if (needed > mapped && !grow(needed))
        return NULL;
    struct live_record *record = store_at(store_header->used);
    *record = (struct live_record){.size = (uint32_t)size, .type = type};
    return record;
}

live_ref store_publish(const void *record)
{
    live_ref ref = store_header->used;
    uint32_t used = ref + ((const struct live_record *)record)->size;
    __atomic_store_n(&store_header->used, used, __ATOMIC_RELEASE);
    return ref;
}

const char *store_path(void)
{
    return path;
}

void store_rename(const char *name)
{
    char renamed[PATH_MAX];
    if (!*path)
        return;
    int folder_length = (int)(strrchr(path, '/') - path);
    int length = snprintf(renamed, sizeof renamed, "%.*s/%s", folder_length, path, name);
    if (length < PATH_MAX && rename(path, renamed) == 0)
        memcpy(path, renamed, (size_t)length + 1);
}

void store_remove_file(void)
{
    if (*path)
        unlink(path);
    *path = '\0';
}

void store_abandon(void)
{
    *path = '\0';
    map_anonymous(0, mapped);
    munmap(start + mapped, reserved - mapped);
    reserved = mapped; /* the rest is the program's now, and this runs again if it forks */
}
