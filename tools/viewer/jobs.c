#include "tools/viewer/jobs.h"

#include "io/spool/folder.h"
#include "io/text/page.h"
#include "io/text/progress.h"
#include "tools/viewer/command.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_FAULTS_NAMED = 100, MOST_DEPTH = 32 };

static void clear_job(void *data)
{
    struct listed_job *job = data;
    g_free(job->name);
    g_free(job->fault);
    digest_destroy(job->digest);
}

/* `cause` is null for a job that may be sound. */
static void add_found(GArray *jobs, const char *path, const char *cause)
{
    struct listed_job job = {.name = g_strdup(path),
                             .fault = cause ? g_strdup_printf("%s: %s", path, cause) : NULL,
                             .is_archived = true};
    g_array_append_val(jobs, job);
}

static void add_failed(GArray *jobs, const char *path, int error)
{
    add_found(jobs, path, g_strerror(error));
    jobs_at(jobs, jobs->len - 1)->is_closed = error == EACCES;
}

static bool awaits_profile(const char *folder)
{
    return (folder_has(folder, FOLDER_NOTE) || folder_has(folder, FOLDER_SPOOL)) &&
           !folder_has(folder, FOLDER_PROFILE);
}

static void search(GArray *jobs, const char *folder, int depth);

static void consider_folder(GArray *jobs, const char *parent, const char *path, int depth)
{
    g_autofree char *base = g_path_get_basename(parent);
    if (g_str_has_prefix(base, FOLDER_UNFINISHED)) {
        add_found(jobs, path,
                  "the job died, and h5-report archive has not yet run on all its hosts");
        return;
    }
    if (awaits_profile(path))
        add_found(jobs, path, NULL);
    search(jobs, path, depth + 1);
}

static void consider(GArray *jobs, const char *folder, const char *name, int depth)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    /* Beside a profile of ours, a file of Caliper's is its export. */
    bool is_profile = g_str_has_suffix(name, ".h5") ||
                      (g_str_has_suffix(name, ".cali") && !folder_has(folder, FOLDER_PROFILE));
    struct stat about;
    if (lstat(path, &about) != 0) {
        /* A draft may have got its name meanwhile. */
        if (errno != ENOENT)
            add_failed(jobs, path, errno);
    } else if (S_ISDIR(about.st_mode)) {
        consider_folder(jobs, folder, path, depth);
    } else if (S_ISLNK(about.st_mode)) {
        if (is_profile || g_file_test(path, G_FILE_TEST_IS_DIR))
            add_found(jobs, path, "it is a link");
    } else if (is_profile) {
        add_found(jobs, path, NULL);
    } else if (strstr(name, ".h5.") &&
               (g_str_has_suffix(name, ".tmp") || g_str_has_suffix(name, ".part"))) {
        add_found(jobs, path, "it is still being written, or its writer died");
    }
}

static int is_child(const struct dirent *entry)
{
    return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

static void search(GArray *jobs, const char *folder, int depth)
{
    struct dirent **entries = NULL;
    int count = depth > MOST_DEPTH ? -1 : scandir(folder, &entries, is_child, alphasort);
    if (depth > MOST_DEPTH)
        add_found(jobs, folder, "it lies too deep");
    else if (count < 0)
        add_failed(jobs, folder, errno);
    for (int i = 0; i < count; i++) {
        consider(jobs, folder, entries[i]->d_name, depth);
        free(entries[i]);
    }
    free(entries);
}

/* In a folder that users share, anyone could hide the jobs behind a file called profile.h5. */
static bool is_archive(const char *name)
{
    struct stat about;
    return stat(name, &about) == 0 && S_ISDIR(about.st_mode) &&
           (about.st_mode & S_ISVTX ||
            (!folder_has(name, FOLDER_PROFILE) && !awaits_profile(name)));
}

GArray *jobs_list(char *const *names, size_t count)
{
    GArray *jobs = g_array_new(FALSE, FALSE, sizeof(struct listed_job));
    g_array_set_clear_func(jobs, clear_job);
    for (size_t i = 0; i < count; i++) {
        unsigned before = jobs->len;
        if (is_archive(names[i]))
            search(jobs, names[i], 0);
        if (jobs->len == before)
            g_array_append_vals(jobs, &(struct listed_job){.name = g_strdup(names[i])}, 1);
    }
    return jobs;
}

void job_skip(struct listed_job *job)
{
    g_free(job->fault);
    job->fault = g_strdup(status_message());
    g_clear_pointer(&job->digest, digest_destroy);
}

enum status jobs_spare(const GArray *jobs, const char *output)
{
    enum status status = STATUS_OK;
    for (unsigned i = 0; !status && i < jobs->len; i++)
        status = command_spare_input(jobs_at(jobs, i)->name, output);
    return status;
}

enum status jobs_report_faults(const GArray *jobs)
{
    if (jobs->len == 1 && jobs_at(jobs, 0)->fault)
        return status_fail(STATUS_BAD_INPUT, "%s", jobs_at(jobs, 0)->fault);
    const struct page page = {.out = stderr};
    unsigned count = 0, closed = 0;
    progress_end();
    for (unsigned i = 0; i < jobs->len; i++)
        if (jobs_at(jobs, i)->is_closed)
            closed++;
        else if (jobs_at(jobs, i)->fault && count++ < MOST_FAULTS_NAMED)
            page_line(&page, "h5-report: skipped: %s", jobs_at(jobs, i)->fault);
    if (count > MOST_FAULTS_NAMED)
        page_line(&page, "h5-report: skipped %u more, which h5-report fleet --all names",
                  count - MOST_FAULTS_NAMED);
    if (closed)
        page_line(&page, "h5-report: skipped %u that you may not read", closed);
    if (count + closed == jobs->len)
        return status_fail(STATUS_BAD_INPUT, "none of the %u jobs can be used", jobs->len);
    return STATUS_OK;
}
