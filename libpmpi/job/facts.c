#include "libpmpi/job/facts.h"

#include "core/clock.h"
#include "core/live/format.h"
#include "core/record/recorder.h"
#include "io/spool/process.h"
#include "libpmpi/binding/newer.h"
#include "libpmpi/job/batch.h"
#include "libpmpi/job/executable.h"
#include "libpmpi/job/guest.h"
#include "reduce/pmpi.h"

#include <errno.h>
#include <pwd.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { COMMAND_SIZE = 4096, VERSION_SIZE = 8192 /* MPICH's, the largest of any MPI */ };

static void record_setting(const char *name, const char *value, void *context)
{
    (void)context;
    recorder_set_fact(&(struct fact){.scope = FACT_SETTING, .key = name, .text = value});
}

void facts_record_settings(const struct settings *settings)
{
    settings_each(settings, record_setting, NULL);
}

static void record_command(void)
{
    char words[COMMAND_SIZE], command[COMMAND_SIZE] = "";
    size_t size = process_read(getpid(), "cmdline", words, sizeof words), length = 0;
    for (size_t at = 0; at < size && length + 1 < sizeof command; at += strlen(words + at) + 1) {
        if (at)
            command[length++] = ' ';
        length += guest_quote(command + length, sizeof command - length, words + at);
    }
    recorder_note("command", command);
    executable_name(program_invocation_short_name, words, size, command, EXECUTABLE_SIZE);
    recorder_note(LIVE_EXECUTABLE_KEY, command);
}

static void record_user(void)
{
    char room[4096];
    struct passwd entry, *found = NULL;
    getpwuid_r(getuid(), &entry, room, sizeof room, &found);
    if (found)
        recorder_note("user", found->pw_name);
}

void facts_mpi_library(int (*get_version)(char *, int *), char *text, size_t size)
{
    char version[VERSION_SIZE] = "";
    get_version(version, &(int){0});
    version[strcspn(version, ",\n")] = '\0';
    size_t length = 0;
    text[0] = '\0';
    char *rest = version;
    for (const char *word; length < size && (word = strtok_r(rest, " \t", &rest));)
        if (strcmp(word, "Version:") != 0)
            length += (size_t)snprintf(text + length, size - length, length ? " %s" : "%s", word);
}

void facts_record_process(const struct settings *settings)
{
    char text[PATH_MAX];
    recorder_note("version", PMPIPROF_VERSION);
    recorder_note("program", program_invocation_short_name);
    record_command();
    batch_record();
    if (getcwd(text, sizeof text))
        recorder_note("directory", text);
    time_t now = time(NULL);
    strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &(struct tm){0}));
    recorder_note("date", text);
    recorder_note("clock", clock_uses_counter ? "cycle counter" : "CLOCK_MONOTONIC");
    facts_record_settings(settings);
}

void facts_record(const char *job, int rank, const struct settings *settings)
{
    char text[PATH_MAX];
    recorder_note("job", job);
    facts_record_process(settings);
    /* This may ask a directory server, which all ranks at once would flood. */
    if (rank == 0)
        record_user();
    snprintf(text, sizeof text, "%s", PMPIPROF_MPI); /* for a process that calls no MPI */
    if (pmpi.Get_library_version)
        facts_mpi_library(pmpi.Get_library_version, text, sizeof text);
    recorder_note("mpi_library", text);
    newer_functions_warn(text);
}
