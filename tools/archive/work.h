/* The folder in which a job's data waits on its host until it is filed. */
#pragma once

#include "io/spool/folder.h"
#include "io/spool/live_file.h"

#include <glib.h>

/* The names in a folder, which is no link; none if it cannot be read. The caller frees them. */
char **work_list(const char *folder);

/* A private folder, which may be there already. */
enum status work_make_folder(const char *path);

/* Makes and opens the folder's FOLDER_LIVE. The caller closes the descriptor. */
enum status work_open_copies(struct live_folder *copies, const char *folder);

/* Whether the folder holds a whole job: its profile, or the spool of a job that finished. */
bool work_is_whole(const char *folder);

/* Whether the job is filing itself. Its note goes first, so ask after reading that. */
bool work_is_busy(const char *folder);

/* Writes the note that rank 0 would have, from the live file of any rank. */
enum status work_write_note(const char *folder, const struct live_header *header);

/* Makes the profile unless it is there, files it as filing_file() does, and removes the folder. */
enum status work_file(const char *folder, const char *archive, const char *live_dir);

/* Removes pmpiprof's own files, and then the folder if that has no others. */
void work_remove(const char *folder);
