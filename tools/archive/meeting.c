#include "tools/archive/meeting.h"

#include "core/live/place.h"
#include "io/spool/live_file.h"
#include "tools/archive/work.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define TAKEN ".taken-"

/* After that, whoever took a job is thought to have been killed. */
enum { SECONDS_TO_FILE = 3600 };

static char *name_room(const char *archive)
{
    return g_strdup_printf("%s/" FOLDER_UNFINISHED "%u", archive, (unsigned)geteuid());
}

/* Another user may have put something under its name. */
static enum status check_room(const char *room)
{
    int descriptor = live_place_open(room);
    if (descriptor < 0)
        return STATUS_SYSTEM;
    close(descriptor);
    return STATUS_OK;
}

/* An empty room may be removed at any moment, so only one that holds the folder is sure to stay. */
static enum status enter_room(const char *room, const char *folder)
{
    enum { ATTEMPTS = 5 };
    for (int i = 0; i < ATTEMPTS; i++)
        if (!work_make_folder(room) && !check_room(room) && !work_make_folder(folder))
            return check_room(room);
    return STATUS_SYSTEM;
}

/* Passes over what is damaged. A file that cannot be read just now is an error, so that it stays.
 */
static enum status load_rank(const struct live_folder *folder, const char *name,
                             struct live_file *file)
{
    *file = (struct live_file){0};
    if (!g_str_has_suffix(name, LIVE_SUFFIX))
        return STATUS_OK;
    enum status status = live_file_load(folder, name, file);
    return status == STATUS_BAD_DATA ? STATUS_OK : status;
}

static enum status copy_each(const struct live_folder *from, const struct live_folder *to)
{
    enum status status = STATUS_OK;
    g_auto(GStrv) names = work_list(from->path);
    for (char **name = names; !status && *name; name++) {
        struct live_file file;
        status = load_rank(from, *name, &file);
        if (file.header)
            status = live_file_save(&file, to, *name);
        live_file_clear(&file);
    }
    return status;
}

static enum status copy_ranks(const char *work, const char *folder)
{
    struct live_folder from, to;
    enum status status = work_open_copies(&from, work);
    if (status)
        return status;
    status = work_open_copies(&to, folder);
    if (!status) {
        status = copy_each(&from, &to);
        close(to.descriptor);
    }
    close(from.descriptor);
    return status;
}

static int count_ranks(const char *folder)
{
    g_autofree char *copies = g_build_filename(folder, FOLDER_LIVE, NULL);
    g_auto(GStrv) names = work_list(copies);
    int count = 0;
    for (char **name = names; *name; name++)
        count += g_str_has_suffix(*name, LIVE_SUFFIX);
    return count;
}

/* Says in `*found` whether any rank is sound. All are tried, since filing removes them. */
static enum status write_note(const char *folder, bool *found)
{
    struct live_folder copies;
    enum status status = work_open_copies(&copies, folder);
    if (status)
        return status;
    g_auto(GStrv) names = work_list(copies.path);
    for (char **name = names; !status && *name; name++) {
        struct live_file file;
        status = load_rank(&copies, *name, &file);
        if (file.header && !*found)
            status = work_write_note(folder, file.header);
        *found |= file.header != NULL;
        live_file_clear(&file);
    }
    close(copies.descriptor);
    return status;
}

static enum status take_and_file(const char *archive, const char *room, const char *name)
{
    g_autofree char *folder = g_build_filename(room, name, NULL);
    g_autofree char *job = g_strdup_printf("%s/%.*s", room, (int)strcspn(name, "."), name);
    g_autofree char *taken = g_strdup_printf("%s" TAKEN "%08x", job, g_random_int());
    if (rename(folder, taken) != 0)
        return errno == ENOENT ? STATUS_OK /* another host has it */
                               : status_fail(STATUS_SYSTEM, "%s: %s", folder, g_strerror(errno));
    bool has_data = work_is_whole(taken);
    enum status status = has_data ? STATUS_OK : write_note(taken, &has_data);
    if (!status && has_data)
        status = work_file(taken, archive, NULL);
    else if (!status)
        work_remove(taken);
    if (status)
        (void)rename(taken, job);
    else
        rmdir(room);
    return status;
}

enum status meeting_bring(const char *archive, const char *job, int ranks, const char *work)
{
    g_autofree char *room = name_room(archive), *folder = g_build_filename(room, job, NULL);
    if (enter_room(room, folder) || copy_ranks(work, folder))
        return STATUS_SYSTEM;
    work_remove(work);
    return count_ranks(folder) < ranks ? STATUS_OK : take_and_file(archive, room, job);
}

static int64_t seconds_untouched(const char *room, const char *name)
{
    g_autofree char *folder = g_build_filename(room, name, NULL);
    g_autofree char *copies = g_build_filename(folder, FOLDER_LIVE, NULL);
    struct stat outer, inner = {0};
    if (lstat(folder, &outer) != 0 || !S_ISDIR(outer.st_mode))
        return -1;
    lstat(copies, &inner);
    return MAX(0, time(NULL) - MAX(outer.st_ctime, inner.st_mtime));
}

void meeting_close_overdue(const char *archive, int64_t seconds, void (*complain)(void *context),
                           void *context)
{
    g_autofree char *room = name_room(archive);
    if (check_room(room))
        return;
    g_auto(GStrv) names = work_list(room);
    for (char **name = names; *name; name++) {
        int64_t patience = strstr(*name, TAKEN) ? SECONDS_TO_FILE : seconds;
        if (seconds_untouched(room, *name) >= patience && take_and_file(archive, room, *name))
            complain(context);
    }
}
