#include "core/live/store.h"

#include "core/live/place.h"
#include "core/live/writer.h"
#include "core/own_stack.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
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
#define RESERVATION (MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE)

#define IN_MEMORY "live data is kept in memory, and would not survive a crash: "
#define ADVICE ". Set live_dir to a local folder with free space"

struct live_header *store_header;

static char *start;
static size_t reserved, mapped;
static _Atomic size_t in_file; /* read without the lock */
static char path[PATH_MAX];
static _Atomic bool has_file; /* cleared without the lock, by a process that is ending */
static char full_place[256];
static struct live_writer *writer; /* null where the lock is enough */
static char problem[1024];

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
static int map_file(int descriptor, size_t from, size_t to)
{
    if (to > limit_on(RLIMIT_FSIZE))
        return EFBIG;
    int error;
    do
        error = posix_fallocate(descriptor, (off_t)from, (off_t)(to - from));
    while (error == EINTR);
    if (error)
        return error;
    /* Mapped once, past its end: Valgrind dies if the parts of one file have different names. */
    if (from == 0 &&
        mmap(start, reserved, PROT_NONE, MAP_SHARED | MAP_FIXED, descriptor, 0) == MAP_FAILED)
        return errno;
    if (mprotect(start + from, to - from, PROT_READ | PROT_WRITE) != 0)
        return errno;
    in_file = to;
    return 0;
}

/* The sampler's handler may need this, and strerror may allocate. */
static const char *describe_growth_error(int error)
{
    static const char *const texts[] = {
        [ENOSPC] = "No space left on device",
        [EDQUOT] = "Disk quota exceeded",
        [EFBIG] = "File too large",
        [ENOMEM] = "Cannot allocate memory",
        [EMFILE] = "Too many open files",
        [ENFILE] = "Too many open files in system",
        [ENOENT] = "No such file or directory",
        [EACCES] = "Permission denied",
        [EPERM] = "Operation not permitted",
        [EROFS] = "Read-only file system",
        [EIO] = "Input/output error",
        [ESTALE] = "Stale file handle",
    };
    return (size_t)error < COUNT_OF(texts) && texts[error] ? texts[error] : "The file cannot grow";
}

/* No descriptor is kept, because the program might close it and reuse its number. */
static bool grow_file(size_t to)
{
    if (!has_file || *problem)
        return false;
    int descriptor = open(path, O_RDWR | O_NOFOLLOW | O_CLOEXEC);
    int error = descriptor < 0 ? errno : map_file(descriptor, mapped, to);
    if (descriptor >= 0)
        close(descriptor);
    if (!error)
        return true;
    if (!has_file)
        return false;
    snprintf(problem, sizeof problem, IN_MEMORY "%.*s: %s" ADVICE, folder_length(), path,
             describe_growth_error(error));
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

/* Returns a descriptor that holds the file's lock, or -1 with errno. */
static int create_file(const char *folder)
{
    /* A name that is cut no longer ends in the pattern, and is refused. */
    int length = snprintf(path, sizeof path, "%s/process-%d-XXXXXX" LIVE_SUFFIX, folder, getpid());
    int descriptor = length < 0 ? -1 : mkostemps(path, sizeof LIVE_SUFFIX - 1, O_CLOEXEC);
    has_file = descriptor >= 0;
    if (has_file)
        flock(descriptor, LOCK_EX);
    return descriptor;
}

/* Returns an errno. */
static int start_file(const char *folder)
{
    int descriptor = create_file(folder);
    if (descriptor < 0)
        return errno;
    int error = map_file(descriptor, 0, FIRST_BYTES);
    if (error)
        store_remove_file();
    else
        start_header();
    if (!error && live_writer_is_needed(descriptor))
        add_writer(descriptor);
    close(descriptor);
    return error;
}

/* The parent's record names the parent's file and threads. */
static void renew_writer(int descriptor)
{
    struct live_writer *first = store_at((live_ref)live_aligned(sizeof *store_header));
    if (first->record.type != LIVE_WRITER)
        return;
    writer = first;
    *writer = (struct live_writer){.record = first->record};
    live_writer_describe(writer, descriptor);
    live_writer_hold(writer, HOLDER_FIRST_EVENT);
}

/* The same for a store that has data already. */
static int continue_in_file(const char *folder)
{
    int descriptor = create_file(folder);
    if (descriptor < 0)
        return errno;
    bool is_written =
        mapped <= limit_on(RLIMIT_FSIZE) && write(descriptor, start, mapped) == (ssize_t)mapped;
    int error = is_written ? map_file(descriptor, 0, mapped) : ENOSPC;
    if (error)
        store_remove_file();
    else
        renew_writer(descriptor);
    close(descriptor);
    return error;
}

static bool find_file(const char *live_dir, int (*use)(const char *folder))
{
    struct place_search search = {.folder = (char[PATH_MAX]){0}, .use = use};
    bool found = live_place_find(live_dir, &search) == STATUS_OK;
    if (found)
        snprintf(full_place, sizeof full_place, "%s", search.full);
    else
        snprintf(problem, sizeof problem, IN_MEMORY "%s" ADVICE, status_message());
    return found;
}

/* Addresses cost nothing, unless the user has limited them: then the program needs them more. */
static bool reserve_addresses(void)
{
    for (reserved = MOST_BYTES; reserved >= FIRST_BYTES; reserved /= 2) {
        if (reserved > limit_on(RLIMIT_AS) / 16)
            continue;
        start = mmap(NULL, reserved, PROT_NONE, RESERVATION, -1, 0);
        if (start != MAP_FAILED)
            return true;
    }
    return false;
}

bool store_open(const char *live_dir)
{
    if (!reserve_addresses())
        return false;
    if (find_file(live_dir, start_file))
        return true;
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

live_ref store_append(enum live_type type, const void *model, size_t size, const char *text)
{
    size_t text_size = strlen(text) + 1;
    struct live_record *record = store_new_record(type, size + text_size);
    if (!record)
        return 0;
    memcpy(record + 1, (const struct live_record *)model + 1, size - sizeof *record);
    memcpy((char *)record + size, text, text_size);
    return store_publish(record);
}

const char *store_path(void)
{
    return has_file ? path : "";
}

struct phrase store_folder(void)
{
    return (struct phrase){path, has_file ? (size_t)folder_length() : 0};
}

void store_rename(const char *name)
{
    char renamed[PATH_MAX];
    if (!has_file)
        return;
    if (writer)
        live_writer_hold(writer, HOLDER_MPI);
    int length = snprintf(renamed, sizeof renamed, "%.*s/%s", folder_length(), path, name);
    if (length < PATH_MAX && rename(path, renamed) == 0)
        memcpy(path, renamed, (size_t)length + 1);
}

void store_remove_file(void)
{
    int saved_errno = errno;
    if (atomic_exchange(&has_file, false))
        unlink(path);
    errno = saved_errno;
}

void *store_copy(void)
{
    void *copy = mmap(NULL, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return copy == MAP_FAILED ? NULL : memcpy(copy, start, store_header->used);
}

void store_drop_copy(void *copy)
{
    munmap(copy, mapped);
}

static void forget_file(void)
{
    has_file = false;
    writer = NULL;
    in_file = 0;
}

/* Not by mremap: UCX replaces it with one that drops the new address. */
bool store_use_copy(void *copy)
{
    forget_file();
    bool is_mapped =
        mmap(start, reserved, PROT_NONE, RESERVATION | MAP_FIXED, -1, 0) != MAP_FAILED &&
        map_anonymous(0, mapped);
    if (is_mapped)
        memcpy(start, copy, ((const struct live_header *)copy)->used);
    store_drop_copy(copy);
    return is_mapped;
}

void store_move_to_file(const char *live_dir)
{
    if (!*problem && !find_file(live_dir, continue_in_file))
        warn_of_problem();
}

void store_abandon(void)
{
    forget_file();
    map_anonymous(0, mapped);
    munmap(start + mapped, reserved - mapped);
    reserved = mapped; /* the rest is the program's now, and this runs again if it forks */
}
