/* Finds the job that a folder belongs to. */
#include "core/settings.h"
#include "core/settings_path.h"
#include "tools/recover/survey.h"
#include "tools/recover/waiting.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { MOST_COMPLAINTS = 16 };

static void complain(const char *message, void *context)
{
    GPtrArray *complaints = context;
    g_autofree char *sentence = complaints->len < MOST_COMPLAINTS
                                    ? g_strconcat("passed over ", message, NULL)
                                    : g_strdup("more files were passed over");
    if (!g_ptr_array_find_with_equal_func(complaints, sentence, g_str_equal, NULL))
        g_ptr_array_add(complaints, g_steal_pointer(&sentence));
}

/* Any one copy says what the note would have. */
static bool guess_note(const char *folder, struct job_note *note)
{
    struct live_folder copies;
    *note = (struct job_note){0};
    if (folder_path(copies.path, folder, FOLDER_LIVE))
        return false;
    copies.descriptor = open(copies.path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (copies.descriptor < 0)
        return false;
    DIR *listing = listing_start(copies.descriptor);
    for (const char *name; (name = listing_next(listing));) {
        struct live_file file;
        if (note->ranks || live_file_load(&copies, name, &file))
            continue;
        if (file.header->job[0] && g_str_has_prefix(name, file.header->job)) {
            note->ranks = file.header->job_size;
            memcpy(note->job, file.header->job, sizeof note->job);
            memcpy(note->host, file.header->host, sizeof note->host);
        }
        live_file_clear(&file);
    }
    close(copies.descriptor);
    return note->ranks > 0;
}

static enum status find_note(struct survey *survey)
{
    const char *folder = survey->files.folder;
    if (access(folder, F_OK) != 0)
        return status_fail(STATUS_BAD_INPUT, "%s: %s", folder, g_strerror(errno));
    if (!g_file_test(folder, G_FILE_TEST_IS_DIR))
        return status_fail(STATUS_BAD_INPUT, "%s is not a folder. Name the job's output folder",
                           folder);
    enum status status = folder_read_note(folder, &survey->files.note);
    if (!status)
        return STATUS_OK;
    g_autofree char *cause = g_strdup(status_message());
    if (guess_note(folder, &survey->files.note)) {
        complain(cause, survey->complaints);
        return STATUS_OK;
    }
    if (folder_has(folder, FOLDER_NOTE))
        return status_fail(status, "%s", cause);
    return status_fail(STATUS_BAD_INPUT,
                       "%s has no %s: it is not the output folder of a job, or the job has not "
                       "passed MPI_Init" SURVEY_EARLY_DEATH,
                       folder, FOLDER_NOTE);
}

enum status survey_expand_live_dir(char **option)
{
    if (!*option)
        return STATUS_OK;
    g_autofree char *given = g_steal_pointer(option);
    char path[PATH_MAX];
    if (settings_path_expand(phrase_of(given), PATH_START, path))
        return status_fail(STATUS_BAD_INPUT, "--live-dir %s", status_message());
    *option = g_strdup(path);
    return STATUS_OK;
}

char *survey_live_dir(const char *option)
{
    g_autofree struct settings *settings = g_new(struct settings, 1);
    settings_load(settings, &(struct settings_problems){0});
    return g_strdup(option ? option : settings->live_dir);
}

enum status survey_open(struct survey *survey, const char *folder, const char *live_dir)
{
    GPtrArray *complaints = g_ptr_array_new_with_free_func(g_free);
    *survey = (struct survey){
        .files = {.folder = folder,
                  .complain = complain,
                  .context = complaints,
                  .copies.descriptor = -1},
        .live_dir = live_dir,
        .complaints = complaints,
        .wait_memory = USUAL_WAIT_MEMORY,
        .ranks = g_array_new(FALSE, FALSE, sizeof(int32_t)),
        .sightings = g_array_new(FALSE, FALSE, sizeof(struct sighting)),
    };
    if (live_dir && access(live_dir, F_OK) != 0)
        return status_fail(STATUS_BAD_INPUT, "--live-dir %s: %s", live_dir, g_strerror(errno));
    enum status status = find_note(survey);
    if (status)
        return status;
    survey->state = folder_job_state(folder, &survey->files.note);
    g_autofree char *chosen = survey_live_dir(live_dir);
    return job_files_find(&survey->files, chosen);
}

void survey_clear(struct survey *survey)
{
    job_files_close(&survey->files);
    g_ptr_array_unref(survey->complaints);
    g_array_unref(survey->ranks);
    g_array_unref(survey->sightings);
    profile_destroy(survey->profile);
    shelf_destroy(survey->shelf);
    causes_destroy(survey->causes);
}
