/* An archive of libotf2's, which is written beside its place and moved there once it is whole.
 * libotf2 reports every failure to one handler, so only one archive is open at a time, and what
 * writes to it need not check each call. */
#pragma once

#include "core/status.h"

#include <glib.h>
#include <otf2/otf2.h>

struct archive {
    OTF2_Archive *handle;
    OTF2_GlobalDefWriter *definitions;
    const char *folder;
    char *draft;
    bool made_folder;
    OTF2_ErrorCode error; /* the first */
    GHashTable *strings;
};

/* Fails if the folder has a file by one of the archive's names. */
enum status archive_check_place(const char *folder);

/* Makes the folder if need be. `archive` must not move, and is closed after a failure too. */
enum status archive_open(struct archive *archive, const char *folder, size_t ranks);

/* Whether all has been written so far. */
enum status archive_status(const struct archive *archive);

/* Defines the text on its first use, made safe to show. */
OTF2_StringRef archive_string(struct archive *archive, const char *text);

/* Moves the archive to its place if `status` is good, and otherwise removes all that it made. */
enum status archive_close(struct archive *archive, enum status status);
