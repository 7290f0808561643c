#include "tools/viewer/reports.h"

#include "core/settings.h"
#include "io/digest_file.h"
#include "io/spool/folder.h"
#include "io/text/progress.h"
#include "tools/analysis/digesting.h"
#include "tools/viewer/command.h"
#include "tools/viewer/views/caveats.h"
#include "tools/viewer/views/summary.h"
#include "tools/viewer/views/summary_parts.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct reports {
    const char *folder;
    struct profile_file *file;
    struct analysis analysis;
    struct rank_view view;
    struct announcement *announcement;
    bool keeps_earlier; /* those are of this very profile */
    GHashTable
        *earlier; /* the names of the rank reports that were there, and have not come up yet */
};

static enum status write_summary(FILE *out, void *context)
{
    const struct reports *reports = context;
    return summary_print_analysed(reports->file, &reports->analysis, reports->folder, SUMMARY_FULL,
                                  &(struct page){.out = out});
}

struct rank_report {
    const char *folder;
    const struct rank_view *view;
};

static enum status write_rank(FILE *out, void *context)
{
    const struct rank_report *report = context;
    return summary_print_rank(report->view, report->folder, false, &(struct page){.out = out});
}

static char *name_report(int32_t id)
{
    return g_strdup_printf("rank-%" PRId32 ".txt", id);
}

enum status reports_write_rank(const char *folder, const struct rank_view *view)
{
    g_autofree char *ranks = g_build_filename(folder, FOLDER_RANKS, NULL);
    g_autofree char *name = name_report(view->rank.id);
    g_autofree char *path = g_build_filename(ranks, name, NULL);
    if (access(ranks, F_OK) != 0 && mkdir(ranks, 0777) != 0 && errno != EEXIST)
        return status_fail(STATUS_SYSTEM, "cannot make %s: %s", ranks, g_strerror(errno));
    return command_write(path, write_rank, &(struct rank_report){folder, view});
}

static enum status report_rank(struct reports *reports, uint32_t index, int32_t id)
{
    g_autofree char *name = name_report(id);
    if (g_hash_table_remove(reports->earlier, name) && reports->keeps_earlier)
        return STATUS_OK;
    enum status status = rank_view_load(&reports->view, reports->file, index);
    return status ? status : reports_write_rank(reports->folder, &reports->view);
}

const char *reports_rank_choice(const struct profile *profile)
{
    const struct fact *choice = profile_find_fact(profile, FACT_SETTING, "report_ranks");
    return choice ? choice->text : "";
}

static GHashTable *list_reports(const char *folder)
{
    GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GRegex) report = g_regex_new("^rank-[0-9]+\\.txt$", G_REGEX_RAW, 0, NULL);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));)
        if (g_regex_match(report, name, 0, NULL))
            g_hash_table_add(names, g_strdup(name));
    return names;
}

static void remove_report(void *name, void *unused, void *folder)
{
    (void)unused;
    g_autofree char *path = g_build_filename(folder, name, NULL);
    unlink(path);
}

static enum status report_ranks(struct reports *reports)
{
    const struct profile *profile = profile_file_profile(reports->file);
    const char *choice = reports_rank_choice(profile);
    g_autofree char *folder = g_build_filename(reports->folder, FOLDER_RANKS, NULL);
    reports->earlier = list_reports(folder);
    struct rank rank = {0};
    enum status status = STATUS_OK;
    for (uint32_t i = 0; !status && i < profile->rank_count; i++) {
        progress_show("Writing the ranks' reports", i, profile->rank_count);
        status = profile_file_read_rank(reports->file, i, 0, &rank);
        if (!status && settings_chooses_rank(choice, rank.id))
            status = report_rank(reports, i, rank.id);
    }
    progress_end();
    rank_clear(&rank);
    if (!status)
        g_hash_table_foreach(reports->earlier, remove_report, folder);
    g_hash_table_unref(reports->earlier);
    return status;
}

/* The job names its folder in full. The commands in the summary are shorter without that. */
static const char *relative_name(const char *folder)
{
    g_autofree char *here = g_get_current_dir();
    size_t length = strlen(here);
    bool inside = strncmp(folder, here, length) == 0 && folder[length] == '/';
    return inside && g_ascii_isalnum(folder[length + 1]) ? folder + length + 1 : folder;
}

static enum status prepare_announcement(const struct reports *reports)
{
    struct announcement *announcement = reports->announcement;
    struct page page = page_of(stderr);
    size_t size;
    g_clear_pointer(&announcement->text, free);
    page.out = open_memstream(&announcement->text, &size);
    if (!page.out)
        return status_no_memory();
    enum status status = STATUS_OK;
    if (announcement->quiet)
        caveats_print_warnings(profile_file_profile(reports->file), &page);
    else
        status = summary_print_analysed(
            reports->file, &reports->analysis, relative_name(reports->folder),
            announcement->places_follow ? SUMMARY_NO_PLACES : SUMMARY_SCREEN, &page);
    fclose(page.out);
    return status;
}

/* `digest` may be null. Readers do without one that cannot be made. */
static enum status report_job(struct reports *reports, struct digest **digest)
{
    g_autofree char *summary = g_build_filename(reports->folder, FOLDER_SUMMARY, NULL);
    enum status status = analysis_make(&reports->analysis, reports->file);
    if (!status && digest)
        digest_of_analysis(reports->file, &reports->analysis, digest);
    if (!status)
        status = command_write(summary, write_summary, reports);
    if (!status)
        status = prepare_announcement(reports);
    analysis_clear(&reports->analysis);
    return status;
}

enum status reports_write(const char *folder, enum profile_age age,
                          struct announcement *announcement)
{
    struct reports reports = {.folder = folder,
                              .view.spoils_nodes = true,
                              .announcement = announcement,
                              .keeps_earlier = age == PROFILE_JOINED};
    enum status status = command_open(folder, &reports.file);
    if (status)
        return status;
    g_autofree char *profile = g_build_filename(folder, FOLDER_PROFILE, NULL);
    struct digest *digest = NULL;
    profile_file_drop_node_index(reports.file);
    status =
        report_job(&reports, age != PROFILE_OLD && digest_suits_file(profile) ? &digest : NULL);
    profile_file_drop_node_values(reports.file);
    if (!status)
        status = report_ranks(&reports);
    rank_view_clear(&reports.view);
    profile_file_close(reports.file);
    if (digest)
        digest_append(profile, digest);
    digest_destroy(digest);
    return status;
}
