#include "tools/viewer/digests.h"

#include "io/digest_file.h"
#include "io/spool/folder.h"
#include "io/text/progress.h"
#include "tools/analysis/digesting.h"
#include "tools/viewer/command.h"
#include "tools/viewer/guard.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* A login node has many cores, but is shared. */
enum { MOST_JUDGES = 8 };
enum { MOST_OPEN_JOBS = 512 };

/* A process that sends a job's digest, or why there is none. */
struct judge {
    struct listed_job *job; /* null if there is no such process */
    pid_t process;
    int pipe;
};

enum { SENT_DIGEST = 0, SENT_MESSAGE = 3, SENT_NOTHING = 4 };

/* The findings depend on which code is the user's own. */
static struct digest *stored_digest(const struct listed_job *job)
{
    g_autofree char *path = command_profile_path(job->name);
    return command_overrides_own_code() ? NULL : digest_load(path);
}

/* Finds damage now, which would otherwise end the view when it reads that part. */
static enum status read_through(struct profile_file *file)
{
    struct rank rank = {0};
    enum status status = STATUS_OK;
    for (uint32_t i = 0; !status && i < profile_file_profile(file)->rank_count; i++)
        status = profile_file_read_rank(file, i, RANK_ALL | RANK_TIMELINE, &rank);
    rank_clear(&rank);
    return status;
}

static int send_digest(const struct listed_job *job, int pipe)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    g_autofree char *path = command_profile_path(job->name);
    struct profile_file *file;
    struct digest *digest = NULL;
    enum status status = command_open(job->name, &file);
    if (!status && digest_suits_file(path))
        status = read_through(file);
    if (!status)
        status = digest_make(file, &digest);
    g_autoptr(GBytes) bytes =
        status ? g_bytes_new(status_message(), strlen(status_message())) : digest_encode(digest);
    FILE *out = fdopen(pipe, "w");
    if (!out || fwrite(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), 1, out) != 1 ||
        fclose(out) != 0)
        return SENT_NOTHING;
    return status ? SENT_MESSAGE : SENT_DIGEST;
}

static void cannot_read(struct listed_job *job, const char *cause)
{
    job->fault = g_strdup_printf("cannot read %s: %s", job->name, cause);
}

static void start_judge(struct judge *judge, struct listed_job *job)
{
    int ends[2];
    if (access(job->name, R_OK) != 0 || pipe2(ends, O_CLOEXEC) != 0) {
        job->is_closed = job->is_archived && errno == EACCES;
        cannot_read(job, g_strerror(errno));
        return;
    }
    pid_t process = fork();
    if (process == 0) {
        close(ends[0]);
        _exit(send_digest(job, ends[1]));
    }
    if (process > 0) {
        *judge = (struct judge){job, process, ends[0]};
    } else {
        cannot_read(job, g_strerror(errno));
        close(ends[0]);
    }
    close(ends[1]);
}

static GBytes *read_to_end(int pipe)
{
    GByteArray *all = g_byte_array_new();
    uint8_t piece[1 << 14];
    for (ssize_t size; (size = TEMP_FAILURE_RETRY(read(pipe, piece, sizeof piece))) > 0;)
        g_byte_array_append(all, piece, (unsigned)size);
    close(pipe);
    return g_byte_array_free_to_bytes(all);
}

static void finish_judge(struct judge *judge)
{
    struct listed_job *job = g_steal_pointer(&judge->job);
    if (!job)
        return;
    g_autoptr(GBytes) bytes = read_to_end(judge->pipe);
    int end = 0;
    TEMP_FAILURE_RETRY(waitpid(judge->process, &end, 0));
    if (WIFEXITED(end) && WEXITSTATUS(end) == SENT_DIGEST)
        job->digest = digest_decode(bytes);
    else if (WIFEXITED(end) && WEXITSTATUS(end) == SENT_MESSAGE)
        job->fault = g_strndup(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    if (!job->digest && !job->fault) {
        guard_fail_by_signal(job->name, WIFSIGNALED(end) ? WTERMSIG(end) : 0);
        job_skip(job);
    }
}

static void read_some(GArray *jobs, bool afresh, bool named_too)
{
    struct judge judges[MOST_JUDGES] = {0};
    unsigned count = MIN(g_get_num_processors(), MOST_JUDGES), next = 0;
    for (unsigned i = 0; i < jobs->len; i++) {
        struct listed_job *job = jobs_at(jobs, i);
        progress_show("Reading jobs", i, jobs->len);
        if (job->fault || (!named_too && !job->is_archived) ||
            (!afresh && (job->digest = stored_digest(job))))
            continue;
        finish_judge(&judges[next]);
        start_judge(&judges[next], job);
        next = next + 1 < count ? next + 1 : 0;
    }
    for (unsigned i = 0; i < count; i++)
        finish_judge(&judges[i]);
    progress_end();
}

void digests_read(GArray *jobs, bool afresh)
{
    read_some(jobs, afresh, true);
}

/* Of two files of one job, the one that saw more of it counts. */
static bool is_fuller(const struct digest *one, const struct digest *other)
{
    if (one->complete != other->complete)
        return one->complete > other->complete;
    return one->rank_count * one->seconds > other->rank_count * other->seconds;
}

void digests_skip_copies(GArray *jobs, bool named_too)
{
    g_autoptr(GHashTable) by_id = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < jobs->len; i++) {
        struct listed_job *job = jobs_at(jobs, i);
        if (job->fault || (!named_too && !job->is_archived) || !*job->digest->job)
            continue;
        struct listed_job *other = g_hash_table_lookup(by_id, job->digest->job);
        bool counts = !other || is_fuller(job->digest, other->digest);
        if (counts)
            g_hash_table_insert(by_id, (char *)job->digest->job, job);
        if (other)
            (counts ? other : job)->fault =
                g_strdup_printf("%s is the same job as %s", (counts ? other : job)->name,
                                (counts ? job : other)->name);
    }
}

enum status digests_read_one(struct listed_job *job, struct profile_file *file)
{
    job->digest = stored_digest(job);
    return job->digest ? STATUS_OK : digest_make(file, &job->digest);
}

enum status digests_choose(char *const *names, size_t count, bool whole_only, GPtrArray **profiles)
{
    *profiles = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) jobs = jobs_list(names, count);
    if (jobs->len > count + MOST_OPEN_JOBS)
        return status_fail(STATUS_BAD_INPUT,
                           "this view takes at most %d jobs from archives, not %u. Name some of "
                           "them, or try h5-report fleet",
                           MOST_OPEN_JOBS, jobs->len);
    read_some(jobs, false, false);
    digests_skip_copies(jobs, false);
    for (unsigned i = 0; i < jobs->len; i++) {
        struct listed_job *job = jobs_at(jobs, i);
        if (whole_only && job->digest && job->digest->complete != 1)
            job->fault = g_strdup_printf("%s: the job did not reach MPI_Finalize", job->name);
        if (!job->fault)
            g_ptr_array_add(*profiles, g_strdup(job->name));
    }
    return jobs_report_faults(jobs);
}
