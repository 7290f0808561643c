#include "tools/recover/shelf.h"

#include "core/profile/encoding.h"
#include "io/draft.h"
#include "io/profile_file.h"
#include "io/spool/folder.h"
#include "reduce/row_choice.h"
#include "tools/recover/topology.h"

#include <errno.h>
#include <glib.h>
#include <stdio.h>
#include <unistd.h>

struct slot {
    int32_t rank;
    off_t offset;
    size_t size;
};

struct shelf {
    char *folder;
    FILE *file;
    GArray *slots;
    struct bytes record;

    /* While the profile is written. */
    const struct profile *profile;
    struct row_choice choice;
    unsigned next;
};

static enum status fail_in(const char *folder)
{
    return status_fail(STATUS_SYSTEM, "cannot write in %s: %s", folder, g_strerror(errno));
}

enum status shelf_create(const char *folder, struct shelf **shelf)
{
    g_autofree char *stem = g_build_filename(folder, FOLDER_SHELF, NULL);
    g_autofree char *path = NULL;
    int descriptor = draft_create(stem, &path);
    if (descriptor < 0)
        return fail_in(folder);
    unlink(path);
    *shelf = g_new0(struct shelf, 1);
    (*shelf)->folder = g_strdup(folder);
    (*shelf)->slots = g_array_new(FALSE, FALSE, sizeof(struct slot));
    (*shelf)->file = fdopen(descriptor, "w+");
    return (*shelf)->file ? STATUS_OK : status_no_memory();
}

void shelf_destroy(struct shelf *shelf)
{
    if (!shelf)
        return;
    if (shelf->file)
        fclose(shelf->file);
    g_array_unref(shelf->slots);
    bytes_clear(&shelf->record);
    g_free(shelf->folder);
    g_free(shelf);
}

enum status shelf_put(struct shelf *shelf, const struct rank *rank)
{
    enum status status = rank_encode(rank, &shelf->record);
    if (status)
        return status;
    struct slot slot = {rank->id, ftello(shelf->file), shelf->record.size};
    g_array_append_val(shelf->slots, slot);
    return fwrite(shelf->record.data, slot.size, 1, shelf->file) ? STATUS_OK
                                                                 : fail_in(shelf->folder);
}

static enum status next_rank(void *context, struct rank *rank, bool *done)
{
    struct shelf *shelf = context;
    *done = shelf->next == shelf->slots->len;
    if (*done)
        return STATUS_OK;
    struct slot slot = g_array_index(shelf->slots, struct slot, shelf->next++);
    /* The record has kept the room of the largest. */
    if (fseeko(shelf->file, slot.offset, SEEK_SET) != 0 ||
        !fread(shelf->record.data, slot.size, 1, shelf->file))
        return fail_in(shelf->folder);
    enum status status = rank_decode(shelf->record.data, slot.size, shelf->profile, rank);
    if (!status && !row_choice_keeps(&shelf->choice, rank->id))
        rank_drop_rows(rank);
    return status;
}

static int compare_slots(const void *a, const void *b)
{
    return ((const struct slot *)a)->rank - ((const struct slot *)b)->rank;
}

enum status shelf_write_profile(struct shelf *shelf, struct profile *profile, struct causes *causes,
                                const char *path)
{
    g_autofree struct settings *settings = g_new(struct settings, 1);
    settings_reset(settings);
    for (uint32_t i = 0; i < profile->fact_count; i++) {
        const struct fact *fact = &profile->facts[i];
        /* One that this version does not know keeps its default. */
        if (fact->scope == FACT_SETTING && fact->type == FACT_TEXT)
            settings_set(settings, fact->key, fact->text);
    }
    enum status status = row_choice_make(&shelf->choice, profile, settings);
    if (status)
        return status;
    g_array_sort(shelf->slots, compare_slots);
    shelf->profile = profile;
    shelf->next = 0;
    struct topology_source ranks = {
        .ranks = causes_name(causes, (struct rank_source){next_rank, shelf})};
    return profile_file_write(path, profile, topology_add(&ranks), NULL);
}
