/* Lists the live files on this host by job, and removes those of dead jobs. */
#include "core/array.h"
#include "core/live/place.h"
#include "core/live/writer.h"
#include "core/read/read.h"
#include "core/settings.h"
#include "io/spool/strays.h"
#include "tools/launcher/collect.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* A process locks its file just after making it, and before giving it a size. */
enum { SECONDS_TO_LOCK = 60 };

struct entry {
    char name[NAME_MAX + 1];
    char job[NAME_MAX + 1]; /* for a stray, the one that it planned */
    bool in_use;
    off_t size;
};

struct sweep {
    char **jobs; /* to remove; if empty, all that are dead; if null, none */
    size_t listed, removed, running;
    off_t removed_size;
    enum status status;

    struct live_folder folder;
    struct entry *entries;
    size_t count, capacity;
};

static bool examine(const struct live_folder *folder, struct entry *entry)
{
    int file =
        openat(folder->descriptor, entry->name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (file < 0)
        return false;
    struct stat facts;
    bool plain = fstat(file, &facts) == 0 && S_ISREG(facts.st_mode);
    if (plain) {
        entry->size = facts.st_size;
        entry->in_use = live_file_in_use(file) ||
                        (facts.st_size == 0 && time(NULL) - facts.st_mtime < SECONDS_TO_LOCK);
    }
    close(file);
    return plain;
}

static void add_entry(struct sweep *sweep, const char *name)
{
    struct entry entry;
    snprintf(entry.name, sizeof entry.name, "%s", name);
    snprintf(entry.job, sizeof entry.job, "%s", name);
    char *dot = strrchr(entry.job, '.');
    if (!dot || strcmp(dot, LIVE_SUFFIX) != 0 || !examine(&sweep->folder, &entry))
        return;
    *dot = '\0';
    if ((dot = strrchr(entry.job, '.')))
        *dot = '\0';
    static struct stray stray;
    if (stray_read(&sweep->folder, name, &stray))
        snprintf(entry.job, sizeof entry.job, "%s", stray.plan.job);
    struct entry *entries =
        array_reserve(sweep->entries, &sweep->capacity, sweep->count + 1, sizeof entry);
    if (!entries) {
        sweep->status = status_no_memory();
        return;
    }
    sweep->entries = entries;
    entries[sweep->count++] = entry;
}

static int compare_entries(const void *a, const void *b)
{
    return strcmp(((const struct entry *)a)->job, ((const struct entry *)b)->job);
}

static void print_plain(const char *label, const char *text)
{
    fputs(label, stdout);
    for (; *text; text++)
        printf(*text >= ' ' && *text <= '~' ? "%c" : "\\x%02x", (unsigned char)*text);
}

static void print_fact(const struct profile *profile, const char *label, enum fact_scope scope,
                       const char *key)
{
    const char *text = profile_fact_text(profile, scope, key);
    if (*text) {
        print_plain(label, text);
        putchar('\n');
    }
}

static void print_output(const struct live_folder *folder, const char *name,
                         const struct profile *profile)
{
    static struct stray stray;
    char destination[PATH_MAX];
    if (stray_read(folder, name, &stray)) {
        stray_destination(&stray, destination);
        print_plain("  output:    ", destination);
        putchar('\n');
    } else {
        print_fact(profile, "  output:    ", FACT_SETTING, "output");
    }
}

static void print_facts(const struct live_folder *folder, const char *name)
{
    struct live_file file;
    struct profile *profile;
    struct rank rank;
    if (!live_file_load(folder, name, &file) &&
        !live_read(file.header, file.size, 0, &profile, &rank)) {
        print_fact(profile, "  started:   ", FACT_RUN, "date");
        print_fact(profile, "  command:   ", FACT_RUN, "command");
        print_fact(profile, "  directory: ", FACT_RUN, "directory");
        print_output(folder, name, profile);
        profile_destroy(profile);
        rank_clear(&rank);
    }
    live_file_clear(&file);
}

static bool is_chosen(char **jobs, const char *job)
{
    bool chosen = !jobs[0];
    for (; *jobs; jobs++)
        chosen |= strcmp(*jobs, job) == 0;
    return chosen;
}

static void remove_entry(struct sweep *sweep, const struct entry *entry)
{
    if (unlinkat(sweep->folder.descriptor, entry->name, 0) == 0) {
        sweep->removed++;
        sweep->removed_size += entry->size;
    } else if (errno != ENOENT) {
        sweep->status = status_fail(STATUS_SYSTEM, "cannot remove %s/%s: %s", sweep->folder.path,
                                    entry->name, strerror(errno));
    }
}

/* A dead rank's file belongs to its job for as long as any other rank runs. */
static void sweep_job(struct sweep *sweep, const struct entry *entries, size_t count)
{
    bool running = false;
    off_t size = 0;
    for (size_t i = 0; i < count; i++) {
        running |= entries[i].in_use;
        size += entries[i].size;
    }
    if (sweep->jobs && !is_chosen(sweep->jobs, entries->job))
        return;
    sweep->listed++;
    sweep->running += running;
    if (sweep->jobs) {
        for (size_t i = 0; !running && i < count; i++)
            remove_entry(sweep, &entries[i]);
        return;
    }
    print_plain("", entries->job);
    printf(": %s, %zu file%s, %lld KiB", running ? "running" : "dead", count, count == 1 ? "" : "s",
           (long long)size / 1024);
    print_plain(" in ", sweep->folder.path);
    putchar('\n');
    print_facts(&sweep->folder, entries->name);
}

static void sweep_place(const char *path, void *context)
{
    struct sweep *sweep = context;
    snprintf(sweep->folder.path, sizeof sweep->folder.path, "%s", path);
    sweep->folder.descriptor = live_place_open(path);
    if (sweep->folder.descriptor < 0) {
        fprintf(stderr, "pmpiprof: passed over %s\n", status_message());
        return;
    }
    sweep->count = 0;
    DIR *listing = listing_start(sweep->folder.descriptor);
    for (const char *name; (name = listing_next(listing));)
        add_entry(sweep, name);
    if (sweep->count)
        qsort(sweep->entries, sweep->count, sizeof *sweep->entries, compare_entries);
    for (size_t first = 0, end = 0; !sweep->status && first < sweep->count; first = end) {
        while (end < sweep->count && !compare_entries(&sweep->entries[first], &sweep->entries[end]))
            end++;
        sweep_job(sweep, &sweep->entries[first], end - first);
    }
    close(sweep->folder.descriptor);
}

static enum status sweep_host(struct sweep *sweep)
{
    static struct settings settings;
    static struct settings_problems problems;
    settings_load(&settings, &problems);
    if (*settings.live_dir && access(settings.live_dir, F_OK) != 0)
        return status_fail(STATUS_BAD_INPUT, "live_dir %s: %s", settings.live_dir, strerror(errno));
    live_place_visit(settings.live_dir, sweep_place, sweep);
    free(sweep->entries);
    return sweep->status;
}

enum status collect_list(char **words)
{
    if (words[0])
        return status_fail(STATUS_BAD_INPUT,
                           "--list-live takes no argument. To look elsewhere, give --live-dir");
    struct sweep sweep = {0};
    enum status status = sweep_host(&sweep);
    if (!status && !sweep.listed)
        puts("No live files were found on this host.");
    return status;
}

enum status collect_clean(char **words)
{
    struct sweep sweep = {.jobs = words};
    enum status status = sweep_host(&sweep);
    if (status)
        return status;
    if (words[0] && !sweep.listed)
        return status_fail(STATUS_BAD_INPUT,
                           "no such job has live files on this host. Try: pmpiprof --list-live");
    printf("Removed %zu file%s, %lld KiB.", sweep.removed, sweep.removed == 1 ? "" : "s",
           (long long)sweep.removed_size / 1024);
    if (sweep.running)
        printf(" Kept those of %zu running job%s.", sweep.running, sweep.running == 1 ? "" : "s");
    putchar('\n');
    return STATUS_OK;
}
