#include "tools/archive/work.h"

#include "io/spool/leftovers.h"
#include "io/spool/spool.h"
#include "tools/archive/filing.h"
#include "tools/recover/commands.h"
#include "tools/recover/survey.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

char **work_list(const char *folder)
{
    GPtrArray *names = g_ptr_array_new();
    int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    DIR *listing = listing_start(descriptor);
    for (const char *name; (name = listing_next(listing));)
        if (*name != '.')
            g_ptr_array_add(names, g_strdup(name));
    if (descriptor >= 0)
        close(descriptor);
    g_ptr_array_add(names, NULL);
    return (char **)g_ptr_array_free(names, FALSE);
}

enum status work_make_folder(const char *path)
{
    if (mkdir(path, S_IRWXU) == 0 || errno == EEXIST)
        return STATUS_OK;
    return status_fail(STATUS_SYSTEM, "cannot make %s: %s", path, g_strerror(errno));
}

enum status work_open_copies(struct live_folder *copies, const char *folder)
{
    copies->descriptor = -1;
    if (folder_path(copies->path, folder, FOLDER_LIVE) || work_make_folder(copies->path))
        return STATUS_SYSTEM;
    copies->descriptor = open(copies->path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (copies->descriptor >= 0)
        return STATUS_OK;
    return status_fail(STATUS_SYSTEM, "%s: %s", copies->path, g_strerror(errno));
}

bool work_is_whole(const char *folder)
{
    return folder_has_last_profile(folder) || folder_has(folder, FOLDER_SPOOL);
}

bool work_is_busy(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, FOLDER_BUSY, NULL);
    int mark = open(path, O_RDONLY | O_CLOEXEC);
    if (mark < 0)
        return false;
    bool busy = flock(mark, LOCK_SH | LOCK_NB) != 0;
    close(mark);
    return busy;
}

enum status work_write_note(const char *folder, const struct live_header *header)
{
    struct job_note note = {.ranks = header->job_size, .pid = header->pid};
    memcpy(note.job, header->job, sizeof note.job);
    memcpy(note.host, header->host, sizeof note.host);
    return folder_write_note(folder, &note);
}

enum status work_file(const char *folder, const char *archive, const char *live_dir)
{
    enum status status =
        folder_has_last_profile(folder) ? STATUS_OK : recover_profile(folder, live_dir);
    if (!status)
        status = filing_file(folder, archive);
    if (!status)
        work_remove(folder);
    return status;
}

void work_remove(const char *folder)
{
    g_autofree char *copies = g_build_filename(folder, FOLDER_LIVE, NULL);
    g_auto(GStrv) names = work_list(copies);
    for (char **name = names; *name; name++)
        if (g_str_has_suffix(*name, LIVE_SUFFIX) || g_str_has_suffix(*name, LIVE_PART_SUFFIX))
            folder_remove(copies, *name);
    leftovers_remove(folder, true);
    static const char *const own[] = {
        FOLDER_LIVE,       FOLDER_SPOOL, FOLDER_SPOOL SPOOL_PARTIAL_SUFFIX,
        FOLDER_NOTE_DRAFT, FOLDER_NOTE,  FOLDER_PROFILE,
        FOLDER_BUSY};
    for (size_t i = 0; i < COUNT_OF(own); i++)
        folder_remove(folder, own[i]);
    rmdir(folder);
}
