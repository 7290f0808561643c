#include "io/spool/strays.h"

#include "core/array.h"
#include "core/hash.h"
#include "core/live/place.h"
#include "core/live/writer.h"
#include "core/read/read.h"
#include "io/spool/claim.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool read_plan(int file, struct stray *stray)
{
    struct live_plan *plan = &stray->plan;
    off_t at = stray->header.plan;
    if (!at || pread(file, plan, sizeof *plan, at) != sizeof *plan)
        return false;
    ssize_t length = pread(file, stray->wanted, sizeof stray->wanted, at + (off_t)sizeof *plan);
    return plan->record.type == LIVE_PLAN && plan->rank >= 0 && plan->rank < plan->job_size &&
           *plan->job && memchr(plan->job, 0, sizeof plan->job) && !strpbrk(plan->job, "/\r\n") &&
           length > 0 && memchr(stray->wanted, 0, (size_t)length) && *stray->wanted == '/';
}

bool stray_read(const struct live_folder *place, const char *name, struct stray *stray)
{
    int file = openat(place->descriptor, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (file < 0)
        return false;
    stray->place = place;
    snprintf(stray->name, sizeof stray->name, "%s", name);
    struct live_header *header = &stray->header;
    char own[LIVE_NAME_SIZE];
    bool sound = pread(file, header, sizeof *header, 0) == sizeof *header &&
                 live_read_header(header, sizeof *header) &&
                 strcmp(name, live_name(own, header->job, header->rank)) != 0 &&
                 read_plan(file, stray);
    stray->in_use = sound && live_file_in_use(file);
    close(file);
    return sound;
}

struct walk {
    void (*visit)(const struct stray *stray, void *context);
    void *context;
};

static void visit_place(const char *path, void *context)
{
    const struct walk *walk = context;
    struct live_folder place = {.descriptor = live_place_open(path)};
    if (place.descriptor < 0)
        return;
    snprintf(place.path, sizeof place.path, "%s", path);
    struct stray stray;
    DIR *listing = listing_start(place.descriptor);
    for (const char *name; (name = listing_next(listing));)
        if (stray_read(&place, name, &stray))
            walk->visit(&stray, walk->context);
    close(place.descriptor);
}

struct match {
    const struct live_plan *plan;
    bool found;
};

static void match_plan(const struct stray *stray, void *context)
{
    struct match *match = context;
    /* A launch's start is rounded up to the kernel's tick, and a child can record within that. */
    uint64_t earliest = match->plan->began - 1000000000 / (uint64_t)sysconf(_SC_CLK_TCK);
    /* Without a launcher, all that one shell starts has one key. */
    match->found |= stray->header.pid != getpid() && stray->plan.launch == match->plan->launch &&
                    stray->plan.rank == match->plan->rank && stray->header.first_date >= earliest;
}

bool strays_include(const char *live_dir, const struct live_plan *plan)
{
    struct match match = {.plan = plan};
    live_place_visit(live_dir, visit_place, &(struct walk){.visit = match_plan, .context = &match});
    return match.found;
}

/* A name for a job and its folder. */
struct home {
    char job[JOB_ID_SIZE];
    char folder[PATH_MAX];
};

/* The same on all hosts. Its id differs, since a job that has the wanted folder may use the plan's.
 */
static void name_spare_home(const struct stray *stray, struct home *home)
{
    const char *job = stray->plan.job;
    snprintf(home->job, sizeof home->job, "%012" PRIx64, hash_bytes(job, strlen(job)) >> 16);
    snprintf(home->folder, sizeof home->folder, "%.*s-%.6s", PATH_MAX - 8, stray->wanted,
             home->job);
}

static bool place_has(const struct stray *stray, const char *job)
{
    char name[LIVE_NAME_SIZE];
    return faccessat(stray->place->descriptor, live_name(name, job, stray->plan.rank), F_OK, 0) ==
           0;
}

/* Whether the note is of the stray's own job, and there is no other data of its rank. */
static bool can_join(const struct stray *stray, const char *folder, const struct job_note *note)
{
    const struct live_plan *plan = &stray->plan;
    return note->launch == plan->launch && note->ranks == plan->job_size &&
           (note->ranks > 1 || note->pid == stray->header.pid) && !place_has(stray, note->job) &&
           !folder_has_copy(folder, note->job, plan->rank) && !folder_has(folder, FOLDER_SPOOL);
}

/* A finished profile from before the launch makes way, as it would have for the job itself. */
static bool can_have_wanted(const struct stray *stray)
{
    /* In this order, because another host may be writing the note. */
    uint64_t written = folder_last_written(stray->wanted);
    struct job_note note;
    return folder_read_note(stray->wanted, &note) == STATUS_OK
               ? can_join(stray, stray->wanted, &note)
               : written <= stray->plan.began;
}

void stray_destination(const struct stray *stray, char folder[PATH_MAX])
{
    struct home spare;
    name_spare_home(stray, &spare);
    snprintf(folder, PATH_MAX, "%s", can_have_wanted(stray) ? stray->wanted : spare.folder);
}

/* Only what is needed to find it again: there may be thousands. */
struct candidate {
    uint64_t date;
    uint32_t used;
    bool is_child;
    char *path;
};

struct candidates {
    struct candidate *list;
    size_t count, capacity;
    bool failed;
};

static void add_candidate(const struct stray *stray, void *context)
{
    struct candidates *all = context;
    if (stray->in_use)
        return;
    struct candidate *list = array_reserve(all->list, &all->capacity, all->count + 1, sizeof *list);
    all->list = list ? list : all->list;
    char *path;
    if (list && asprintf(&path, "%s/%s", stray->place->path, stray->name) >= 0)
        list[all->count++] = (struct candidate){stray->header.first_date, stray->header.used,
                                                stray->plan.is_child, path};
    else
        all->failed = true;
}

/* The newest goes first, but a program before its children. A forked child that went on to MPI_Init
 * has its parent's date, and more data. */
static int compare_claims(const void *a, const void *b)
{
    const struct candidate *left = a, *right = b;
    if (left->is_child != right->is_child)
        return left->is_child ? 1 : -1;
    if (left->date != right->date)
        return left->date < right->date ? 1 : -1;
    return (left->used < right->used) - (left->used > right->used);
}

/* The header goes first, so that this can be cut short and repeated. */
static enum status rename_for_job(const struct stray *stray, const char *job)
{
    if (place_has(stray, job))
        return STATUS_OK;
    const struct live_folder *place = stray->place;
    char name[LIVE_NAME_SIZE];
    live_name(name, job, stray->plan.rank);
    struct live_header header = stray->header;
    snprintf(header.job, sizeof header.job, "%s", job);
    header.rank = stray->plan.rank;
    header.job_size = stray->plan.job_size;
    int file = openat(place->descriptor, stray->name, O_WRONLY | O_NOFOLLOW | O_CLOEXEC);
    bool done = file >= 0 && pwrite(file, &header, sizeof header, 0) == sizeof header &&
                renameat(place->descriptor, stray->name, place->descriptor, name) == 0;
    int cause = errno;
    if (file >= 0)
        close(file);
    if (done || cause == ENOENT)
        return STATUS_OK;
    return status_fail(STATUS_SYSTEM, "%s/%s: %s", place->path, stray->name, strerror(cause));
}

static enum status claim_home(const struct stray *stray, const struct home *home,
                              struct claim *claim)
{
    const struct live_plan *plan = &stray->plan;
    struct job_note note = {.ranks = plan->job_size,
                            .alone = plan->alone,
                            .launch = plan->launch,
                            .pid = stray->header.pid};
    memcpy(note.job, home->job, sizeof note.job);
    memcpy(note.host, stray->header.host, sizeof note.host);
    memcpy(note.live_dir, stray->place->path, sizeof note.live_dir);
    enum status status =
        folder_claim(home->folder, &note, &(struct claim_terms){.keep_since = plan->began}, claim);
    return status || !claim->taken ? status : rename_for_job(stray, home->job);
}

static enum status adopt(const struct stray *stray, const char *folder, struct adoption *adoption)
{
    struct home wanted, spare;
    memcpy(wanted.job, stray->plan.job, sizeof wanted.job);
    if (folder_resolve(stray->wanted, wanted.folder))
        return STATUS_OK;
    name_spare_home(stray, &spare);
    char spare_folder[PATH_MAX];
    bool is_wanted = strcmp(folder, wanted.folder) == 0;
    bool is_spare = !folder_resolve(spare.folder, spare_folder) && !strcmp(folder, spare_folder);

    /* In a job that is not alone, rank 0 chooses the folder, whatever the others planned. */
    struct job_note note;
    bool has_note = folder_read_note(folder, &note) == STATUS_OK;
    if (has_note && (is_wanted || is_spare || !(note.alone || stray->plan.alone)) &&
        can_join(stray, folder, &note))
        return rename_for_job(stray, note.job);

    struct claim claim = {0};
    enum status status = STATUS_OK;
    if (is_spare ? !has_note : is_wanted && can_have_wanted(stray))
        status = claim_home(stray, is_spare ? &spare : &wanted, &claim);
    if (*claim.moved)
        memcpy(adoption->moved, claim.moved, sizeof adoption->moved);
    if (is_wanted && !claim.taken && !*adoption->later && !stray->plan.is_child &&
        stray->header.first_date > folder_last_written(folder))
        memcpy(adoption->later, spare.folder, sizeof adoption->later);
    return status;
}

static enum status adopt_file(const char *path, const char *folder, struct adoption *adoption)
{
    const char *slash = strrchr(path, '/');
    struct live_folder place;
    snprintf(place.path, sizeof place.path, "%.*s", (int)(slash - path), path);
    place.descriptor = live_place_open(place.path);
    if (place.descriptor < 0)
        return STATUS_SYSTEM;
    struct stray stray;
    enum status status =
        stray_read(&place, slash + 1, &stray) ? adopt(&stray, folder, adoption) : STATUS_OK;
    close(place.descriptor);
    return status;
}

enum status strays_adopt(const char *folder, const char *live_dir, struct adoption *adoption)
{
    *adoption = (struct adoption){0};
    char resolved[PATH_MAX];
    enum status status = folder_resolve(folder, resolved);
    if (status)
        return status;
    struct candidates all = {0};
    struct walk walk = {.visit = add_candidate, .context = &all};
    struct job_note note;
    if (folder_read_note(folder, &note) == STATUS_OK && *note.live_dir)
        visit_place(note.live_dir, &walk);
    live_place_each(live_dir, visit_place, &walk);
    if (all.count)
        qsort(all.list, all.count, sizeof *all.list, compare_claims);
    status = all.failed ? status_no_memory() : STATUS_OK;
    for (size_t i = 0; i < all.count; i++) {
        if (!status)
            status = adopt_file(all.list[i].path, resolved, adoption);
        free(all.list[i].path);
    }
    free(all.list);
    return status;
}
