#include "tools/archive/signposts.h"

#include "io/spool/collect.h"
#include "tools/archive/work.h"

#include <stdlib.h>
#include <unistd.h>

static GPtrArray *links_of(const struct live_folder *place, const char *job)
{
    GPtrArray *links = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *start = g_strconcat(job, ".", NULL);
    g_auto(GStrv) names = work_list(place->path);
    for (char **name = names; *name; name++)
        if (g_str_has_prefix(*name, start) && g_str_has_suffix(*name, LIVE_SIGNPOST_SUFFIX))
            g_ptr_array_add(links, g_strdup(*name));
    return links;
}

static enum status copy_rank(const struct job_files *files, const char *link,
                             const struct live_folder *to)
{
    int32_t rank = (int32_t)strtol(strchr(link, '.') + 1, NULL, 10);
    struct live_file file;
    if (!job_files_load(files, rank, &file, &(bool){0}))
        return STATUS_OK;
    char name[LIVE_NAME_SIZE];
    enum status status = live_file_save(&file, to, live_name(name, files->note.job, rank));
    live_file_clear(&file);
    return status;
}

static enum status copy_ranks(const struct job_files *files, const GPtrArray *links,
                              const struct live_folder *place)
{
    g_autofree char *work = g_strconcat(place->path, "/" FOLDER_WORK, files->note.job, NULL);
    struct live_folder copies;
    if (work_make_folder(work) || work_open_copies(&copies, work))
        return STATUS_SYSTEM;
    enum status status = STATUS_OK;
    for (unsigned i = 0; !status && i < links->len; i++)
        status = copy_rank(files, links->pdata[i], &copies);
    close(copies.descriptor);
    return status;
}

/* The work folder comes last: filing it would take away any live file that is still here. */
static enum status gather(struct job_files *files, const GPtrArray *links,
                          const struct live_folder *place, const char *live_dir)
{
    enum status status = job_files_find(files, live_dir);
    if (!status)
        status = job_files_collect(files, &(size_t){0});
    if (!status)
        status = copy_ranks(files, links, place);
    job_files_close(files);
    return status;
}

/* Its user may have moved the folder away, or made a complete profile of it. */
static bool has_lost_note(const char *folder)
{
    return folder_lacks(folder, FOLDER_NOTE);
}

enum status signposts_follow(const struct live_folder *place, const char *job, const char *live_dir)
{
    g_autoptr(GPtrArray) links = links_of(place, job);
    char folder[PATH_MAX] = "";
    if (!links->len || readlinkat(place->descriptor, links->pdata[0], folder, PATH_MAX - 1) < 0)
        return STATUS_OK;
    struct job_files files = {.folder = folder};
    enum status status = has_lost_note(folder) ? STATUS_OK : folder_read_note(folder, &files.note);
    if (!status && strcmp(files.note.job, job) == 0) {
        if (folder_job_state(folder, &files.note) == JOB_RUNNING)
            return STATUS_OK;
        status = gather(&files, links, place, live_dir);
    }
    for (unsigned i = 0; !status && i < links->len; i++)
        unlinkat(place->descriptor, links->pdata[i], 0);
    return status;
}
