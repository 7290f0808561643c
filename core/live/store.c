#include "core/live/store.h"

#include "core/live/place.h"
#include "core/live/writer.h"
#include "core/own_stack.h"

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

#define IN_MEMORY "live data is kept in memory, and would not survive a crash: "
#define ADVICE ". Set live_dir to a local folder with free space"

struct live_header *store_header;

static pthread_mutex_t lock = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
static int cancel_state;
static char *start;
static size_t reserved, mapped, in_file;
static char path[PATH_MAX];
static char full_place[256];
static struct live_writer *writer; /* null where the lock is enough */
static char problem[1024];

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

static int folder_length(void)
{
    return (int)(strrchr(path, '/') - path);
}

static void *record_at_end(enum live_type type, size_t size)
{
    struct live_record *record = store_at(store_header->used);
    *record = (struct live_record){.size = (uint32_t)live_aligned(size), .type = type};
    return record;
}

/* The room that is kept for warnings is in the file, so a job that is killed later still says why
 * its data is cut. */
static void warn_of_problem(void)
{
    size_t size = strlen(problem) + 1;
    if (store_header->used + live_aligned(sizeof(struct live_warning) + size) > mapped)
        return;
    struct live_warning *warning = record_at_end(LIVE_WARNING, sizeof *warning + size);
    memcpy(warning->text, problem, size);
    store_publish(warning);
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
    if (mprotect(start + mapped, to - mapped, PROT_READ | PROT_WRITE) != 0)
        return errno;
    in_file = to;
    return 0;
}

/* No descriptor is kept, because the program might close it and reuse its number. */
static bool grow_file(size_t to)
{
    if (!*path || *problem)
        return false;
    int descriptor = open(path, O_RDWR | O_NOFOLLOW | O_CLOEXEC);
    int error = descriptor < 0 ? errno : map_file(descriptor, to);
    if (descriptor >= 0)
        close(descriptor);
    if (!error)
        return true;
    /* The sampler's handler may come here, and strerror may allocate. */
    snprintf(problem, sizeof problem, IN_MEMORY "%.*s: %s" ADVICE, folder_length(), path,
             strerrordesc_np(error));
    warn_of_problem();
    return false;
}

static bool grow(size_t needed)
{
    size_t to = mapped;
    while (to < needed)
        to += to < LONGEST_STEP ? to : LONGEST_STEP;
    if (to > reserved || !(grow_file(to) || map_anonymous(mapped, to)))
        return false;
    mapped = to;
    return true;
}

static void start_header(void)
{
    mapped = FIRST_BYTES;
    store_header = (struct live_header *)start;
    store_header->version = LIVE_VERSION;
    store_header->used = (uint32_t)live_aligned(sizeof *store_header);
}

static void add_writer(int descriptor)
{
    writer = record_at_end(LIVE_WRITER, sizeof *writer);
    live_writer_describe(writer, descriptor);
    live_writer_hold(writer, HOLDER_FIRST_EVENT);
    store_publish(writer);
}

/* Returns an errno. */
static int start_file(const char *folder)
{
    /* A name that is cut no longer ends in the pattern, and is refused. */
    int length = snprintf(path, sizeof path, "%s/process-%d-XXXXXX" LIVE_SUFFIX, folder, getpid());
    int descriptor = length < 0 ? -1 : mkostemps(path, sizeof LIVE_SUFFIX - 1, O_CLOEXEC);
    if (descriptor < 0) {
        *path = '\0';
        return errno;
    }
    flock(descriptor, LOCK_EX);
    int error = map_file(descriptor, FIRST_BYTES);
    if (error)
        store_remove_file();
    else
        start_header();
    if (!error && live_writer_is_needed(descriptor))
        add_writer(descriptor);
    close(descriptor);
    return error;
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
    struct place_search search = {.folder = (char[PATH_MAX]){0}, .use = start_file};
    if (live_place_find(live_dir, &search) == STATUS_OK) {
        snprintf(full_place, sizeof full_place, "%s", search.full);
        return true;
    }
    snprintf(problem, sizeof problem, IN_MEMORY "%s" ADVICE, status_message());
    if (!map_anonymous(0, FIRST_BYTES))
        return false;
    start_header();
    warn_of_problem();
    return true;
}

size_t store_capacity(void)
{
    return reserved;
}

size_t store_bytes_in_file(void)
{
    return in_file;
}

const char *store_problem(void)
{
    return problem;
}

const char *store_full_place(void)
{
    return full_place;
}

/* Growing may itself add a warning. */
static void make_room(void *room)
{
    while (store_header->used + *(size_t *)room > mapped)
        if (!grow(store_header->used + *(size_t *)room))
            return;
}

void *store_new_record(enum live_type type, size_t size)
{
    size_t room = live_aligned(size) + (type == LIVE_WARNING ? 0 : KEPT_FOR_WARNINGS);
    if (store_header->used + room > mapped)
        own_stack_run(make_room, &room);
    return store_header->used + room > mapped ? NULL : record_at_end(type, size);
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
    if (writer)
        live_writer_hold(writer, HOLDER_MPI);
    int length = snprintf(renamed, sizeof renamed, "%.*s/%s", folder_length(), path, name);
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
    writer = NULL;
    in_file = 0;
    map_anonymous(0, mapped);
    munmap(start + mapped, reserved - mapped);
    reserved = mapped; /* the rest is the program's now, and this runs again if it forks */
}
