#include "tools/archive/sweep.h"

#include "core/live/place.h"
#include "core/live/writer.h"
#include "io/spool/collect.h"
#include "io/spool/strays.h"
#include "tools/archive/filing.h"
#include "tools/archive/meeting.h"
#include "tools/archive/signposts.h"
#include "tools/archive/work.h"
#include "tools/viewer/command.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define TURN "archive.lock"

struct sweep {
    const struct sweep_terms *terms;
    GHashTable *archives; /* a set of those that were met */
    bool failed;
    struct live_folder place;
};

/* What one rank's live file says of its job. */
struct sign {
    struct live_header header;
    char *archive; /* null if it has none */
    bool only_archives;
};

static void complain(void *context)
{
    struct sweep *sweep = context;
    sweep->failed = true;
    command_exit(STATUS_SYSTEM);
}

static bool read_sign(const struct live_folder *folder, const char *name, struct sign *sign)
{
    struct live_file file;
    struct profile *profile;
    struct rank rank;
    if (!g_str_has_suffix(name, LIVE_SUFFIX) || live_file_load(folder, name, &file))
        return false;
    bool readable = live_file_read(&file, 0, &profile, &rank, NULL) == STATUS_OK;
    if (readable) {
        *sign = (struct sign){*file.header, filing_archive_of(profile), filing_is_all(profile)};
        profile_destroy(profile);
        rank_clear(&rank);
    }
    live_file_clear(&file);
    return readable;
}

static bool is_in_use(const struct live_folder *place, const char *name)
{
    int file = openat(place->descriptor, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (file < 0)
        return false;
    bool in_use = live_file_in_use(file);
    close(file);
    return in_use;
}

/* Those that died before MPI_Init was over get the names and the folder of a job. */
static void adopt_strays(struct sweep *sweep)
{
    g_autofree char *start = g_strconcat(sweep->place.path, "/" FOLDER_WORK, NULL);
    struct stray stray;
    g_auto(GStrv) names = work_list(sweep->place.path);
    for (char **name = names; *name; name++) {
        char folder[PATH_MAX];
        if (!stray_read(&sweep->place, *name, &stray) || stray.in_use ||
            !g_str_has_prefix(stray.wanted, start))
            continue;
        stray_destination(&stray, folder);
        if (strays_adopt(folder, sweep->terms->live_dir, &(struct adoption){0}))
            complain(sweep);
    }
}

/* A host other than rank 0's has the live files alone. */
static void make_work_folder(struct sweep *sweep, const char *job, const char *name)
{
    g_autofree char *folder = g_strconcat(sweep->place.path, "/" FOLDER_WORK, job, NULL);
    struct sign sign;
    if (read_sign(&sweep->place, name, &sign)) {
        if (sign.only_archives && strcmp(sign.header.job, job) == 0)
            mkdir(folder, S_IRWXU);
        g_free(sign.archive);
    }
}

/* Returns the set of jobs that have a rank running here. */
static GHashTable *look_at_live_files(struct sweep *sweep)
{
    GHashTable *running = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) dead = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_auto(GStrv) names = work_list(sweep->place.path);
    for (char **name = names; *name; name++)
        if (g_str_has_suffix(*name, LIVE_SUFFIX))
            g_hash_table_insert(is_in_use(&sweep->place, *name) ? running : dead,
                                g_strndup(*name, strcspn(*name, ".")), *name);
    GHashTableIter each;
    g_hash_table_iter_init(&each, dead);
    for (void *job, *name; g_hash_table_iter_next(&each, &job, &name);)
        if (!g_hash_table_contains(running, job))
            make_work_folder(sweep, job, name);
    return running;
}

static void follow_signposts(struct sweep *sweep, GHashTable *running)
{
    g_autoptr(GHashTable) met = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_auto(GStrv) names = work_list(sweep->place.path);
    for (char **name = names; *name; name++) {
        if (!g_str_has_suffix(*name, LIVE_SIGNPOST_SUFFIX))
            continue;
        char *job = g_strndup(*name, strcspn(*name, "."));
        if (g_hash_table_add(met, job) && !g_hash_table_contains(running, job) &&
            signposts_follow(&sweep->place, job, sweep->terms->live_dir))
            complain(sweep);
    }
}

static bool find_sign_in(const char *path, const char *job, struct sign *sign)
{
    struct live_folder folder = {open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC), ""};
    if (folder.descriptor < 0)
        return false;
    g_strlcpy(folder.path, path, sizeof folder.path);
    g_autofree char *start = g_strconcat(job, ".", NULL);
    g_auto(GStrv) names = work_list(path);
    bool found = false;
    for (char **name = names; !found && *name; name++)
        found = g_str_has_prefix(*name, start) && read_sign(&folder, *name, sign);
    close(folder.descriptor);
    return found;
}

/* Moves the job's live files into its folder, and counts the ranks there. */
static enum status collect(const struct sweep *sweep, const char *folder, int *ranks)
{
    struct job_files files = {.folder = folder, .copies.descriptor = -1};
    enum status status = folder_read_note(folder, &files.note);
    if (!status)
        status = job_files_find(&files, sweep->terms->live_dir);
    if (!status)
        status = job_files_collect(&files, &(size_t){0});
    *ranks = (int)files.rank_count;
    job_files_close(&files);
    return status;
}

static enum status file_ranks(struct sweep *sweep, const char *folder, const struct sign *sign)
{
    const char *archive = sweep->terms->archive ? sweep->terms->archive : sign->archive;
    g_hash_table_add(sweep->archives, g_strdup(archive));
    int ranks = 0;
    enum status status = work_write_note(folder, &sign->header);
    if (!status)
        status = collect(sweep, folder, &ranks);
    if (status)
        return status;
    if (ranks < sign->header.job_size)
        return meeting_bring(archive, sign->header.job, sign->header.job_size, folder);
    return work_file(folder, archive, sweep->terms->live_dir);
}

static enum status file_folder(struct sweep *sweep, const char *name, GHashTable *running)
{
    g_autofree char *folder = g_build_filename(sweep->place.path, name, NULL);
    g_autofree char *copies = g_build_filename(folder, FOLDER_LIVE, NULL);
    struct job_note note;
    bool has_note = folder_read_note(folder, &note) == STATUS_OK;
    const char *job = has_note ? note.job : name + strlen(FOLDER_WORK);
    if (g_hash_table_contains(running, job) ||
        (has_note && folder_job_state(folder, &note) == JOB_RUNNING) || work_is_busy(folder))
        return STATUS_OK;
    if (work_is_whole(folder))
        return work_file(folder, sweep->terms->archive, sweep->terms->live_dir);
    struct sign sign;
    if (!find_sign_in(sweep->place.path, job, &sign) && !find_sign_in(copies, job, &sign)) {
        /* Without a note, rank 0 may be about to write one. */
        if (has_note)
            work_remove(folder);
        return STATUS_OK;
    }
    enum status status = sign.archive ? file_ranks(sweep, folder, &sign) : STATUS_OK;
    g_free(sign.archive);
    return status;
}

static void sweep_in_turn(struct sweep *sweep)
{
    adopt_strays(sweep);
    g_autoptr(GHashTable) running = look_at_live_files(sweep);
    follow_signposts(sweep, running);
    g_auto(GStrv) names = work_list(sweep->place.path);
    for (char **name = names; *name; name++)
        if (g_str_has_prefix(*name, FOLDER_WORK) && file_folder(sweep, *name, running))
            complain(sweep);
}

/* Several jobs of one user may end at once. The place is on this host, so it has locks. */
static void sweep_place(const char *path, void *context)
{
    struct sweep *sweep = context;
    struct live_folder *place = &sweep->place;
    g_strlcpy(place->path, path, sizeof place->path);
    place->descriptor = live_place_open(path);
    if (place->descriptor < 0)
        return;
    int turn = openat(place->descriptor, TURN, O_RDONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    flock(turn, LOCK_EX);
    sweep_in_turn(sweep);
    if (turn >= 0)
        close(turn);
    close(place->descriptor);
}

bool sweep_host(const struct sweep_terms *terms)
{
    g_autoptr(GHashTable) archives = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct sweep sweep = {.terms = terms, .archives = archives};
    if (terms->usual_archive)
        g_hash_table_add(archives, g_strdup(terms->usual_archive));
    live_place_visit(terms->live_dir, sweep_place, &sweep);
    GHashTableIter each;
    g_hash_table_iter_init(&each, archives);
    for (void *archive; g_hash_table_iter_next(&each, &archive, NULL);)
        meeting_close_overdue(archive, terms->patience, complain, &sweep);
    return !sweep.failed;
}
