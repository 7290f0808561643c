#include "tools/archive/filing.h"

#include "core/live/place.h"
#include "core/settings.h"
#include "io/gaps.h"
#include "tools/analysis/digesting.h"
#include "tools/archive/drawer.h"
#include "tools/viewer/command.h"

#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LONGEST_PART = 48 };

char *filing_archive_of(const struct profile *profile)
{
    const char *archive = profile_fact_text(profile, FACT_SETTING, "archive");
    if (!*archive || strcmp(archive, SETTING_OFF) == 0)
        return NULL;
    const char *start =
        g_path_is_absolute(archive) ? "" : profile_fact_text(profile, FACT_RUN, "directory");
    return g_build_filename(start, archive, NULL);
}

bool filing_is_all(const struct profile *profile)
{
    g_autofree char *archive = filing_archive_of(profile);
    return archive && !*profile_fact_text(profile, FACT_SETTING, "output") &&
           strcmp(profile_fact_text(profile, FACT_SETTING, "archive_only"), SETTING_OFF) != 0;
}

static mode_t mode_of(const struct profile *profile)
{
    const char *readers = profile_fact_text(profile, FACT_SETTING, "archive_readers");
    bool all = strstr(readers, "all"), group = all || strstr(readers, "group");
    return S_IRUSR | S_IWUSR | (group ? S_IRGRP : 0) | (all ? S_IROTH : 0);
}

static GDateTime *date_of(const struct profile *profile)
{
    GDateTime *date =
        g_date_time_new_from_iso8601(profile_fact_text(profile, FACT_RUN, "date"), NULL);
    return date ? date : g_date_time_new_now_utc();
}

static void add_part(GString *stem, const char *text)
{
    if (*text && stem->len)
        g_string_append_c(stem, '-');
    for (size_t i = 0; text[i] && i < LONGEST_PART; i++)
        g_string_append_c(stem, g_ascii_isalnum(text[i]) ? text[i] : '_');
}

/* Without rank 0 the profile has no name, and in a container the user may have none. */
static void add_user(GString *stem, const char *name)
{
    const struct passwd *user = *name ? NULL : getpwuid(geteuid());
    if (*name || user)
        add_part(stem, user ? user->pw_name : name);
    else
        g_string_append_printf(stem, "%u", (unsigned)geteuid());
}

/* Others can list the names, so the program is no part of them. */
static char *stem_of(const struct profile *profile)
{
    const char *job = profile_fact_text(profile, FACT_RUN, "job");
    GString *stem = g_string_new(NULL);
    add_user(stem, profile_fact_text(profile, FACT_RUN, "user"));
    add_part(stem, profile_fact_text(profile, FACT_RUN, "batch_job"));
    /* A process that died before it joined a job has no id. */
    g_autofree char *random = g_uuid_string_random();
    add_part(stem, *job ? job : random);
    return g_string_free(stem, FALSE);
}

static bool has_more(const struct drawer *drawer, const char *name, const struct profile *profile)
{
    g_autofree char *path = g_build_filename(drawer->path, name, NULL);
    struct profile_file *file;
    if (profile_file_open(path, &file))
        return false;
    const struct profile *filed = profile_file_profile(file);
    bool more =
        filed->rank_count > profile->rank_count || filed->finished_count > profile->finished_count;
    profile_file_close(file);
    return more;
}

struct reading {
    struct profile_file *file;
    uint32_t next;
};

static enum status next_rank(void *context, struct rank *rank, bool *done)
{
    struct reading *reading = context;
    *done = reading->next == profile_file_profile(reading->file)->rank_count;
    return *done ? STATUS_OK
                 : profile_file_read_rank(reading->file, reading->next++,
                                          RANK_ALL | RANK_TRACING | RANK_TIMELINE, rank);
}

static enum status name_scratch_file(char **path)
{
    g_autofree struct settings *settings = g_new(struct settings, 1);
    settings_load(settings, &(struct settings_problems){0});
    char place[PATH_MAX];
    if (live_place_make(settings->live_dir, place) && live_place_make("", place))
        return STATUS_SYSTEM;
    *path = g_strdup_printf("%s/filing-%08x.h5", place, g_random_int());
    return STATUS_OK;
}

/* HDF5 makes many small writes, so it works on this host, and the archive gets one large one. */
static enum status put_compact(struct profile_file *file, const struct drawer *drawer,
                               const char *name)
{
    const struct profile *profile = profile_file_profile(file);
    g_autofree char *compact = NULL;
    enum status status = name_scratch_file(&compact);
    if (status)
        return status;
    struct reading reading = {.file = file};
    status =
        profile_file_write_compact(compact, profile, (struct rank_source){next_rank, &reading});
    if (!status) {
        digest_store(compact);
        status = drawer_put(drawer, name, compact, mode_of(profile));
    }
    unlink(compact);
    return status;
}

static enum status put(struct profile_file *file, const char *archive)
{
    const struct profile *profile = profile_file_profile(file);
    g_autoptr(GDateTime) date = date_of(profile);
    struct drawer drawer;
    enum status status = drawer_open(&drawer, archive, date);
    if (!status) {
        bool exists;
        g_autofree char *stem = stem_of(profile);
        g_autofree char *name = drawer_choose_name(&drawer, stem, &exists);
        if (!exists || !has_more(&drawer, name, profile))
            status = put_compact(file, &drawer, name);
    }
    drawer_close(&drawer);
    return status;
}

enum status filing_file(const char *name, const char *archive)
{
    struct profile_file *file;
    enum status status = command_open(name, &file);
    if (status)
        return status;
    g_autofree char *own = filing_archive_of(profile_file_profile(file));
    if (profile_is_imported(profile_file_profile(file)))
        status = status_fail(STATUS_BAD_INPUT,
                             "%s is a .cali file. Copy it into the archive as it is", name);
    else if (archive || own)
        status = put(file, archive ? archive : own);
    else
        status = status_fail(STATUS_BAD_INPUT, "%s ran without an archive. Name one with --archive",
                             name);
    profile_file_close(file);
    return status;
}
