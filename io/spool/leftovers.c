#include "io/spool/leftovers.h"

#include "io/spool/folder.h"
#include "io/spool/live_file.h"
#include "io/spool/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <poll.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define DRAFT ".??????.tmp" /* see io/draft.h */

enum { SECONDS_UNTIL_STALE = 3600 };

static bool is_stale(int folder, const char *name)
{
    struct stat file;
    return fstatat(folder, name, &file, AT_SYMLINK_NOFOLLOW) == 0 &&
           time(NULL) - file.st_mtime > SECONDS_UNTIL_STALE;
}

/* `patterns` ends with null. */
static void sweep_in(const char *parent, const char *child, const char *const *patterns,
                     bool has_turn)
{
    char path[PATH_MAX];
    if (folder_path(path, parent, child))
        return;
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (folder < 0)
        return;
    DIR *listing = listing_start(folder);
    for (const char *name; (name = listing_next(listing));)
        for (const char *const *pattern = patterns; *pattern; pattern++)
            if (fnmatch(*pattern, name, 0) == 0 && (has_turn || is_stale(folder, name)))
                unlinkat(folder, name, strcmp(name, FOLDER_TURN) == 0 ? AT_REMOVEDIR : 0);
    close(folder);
}

void leftovers_remove(const char *folder, bool has_turn)
{
    static const char *const outputs[] = {FOLDER_PROFILE DRAFT, FOLDER_SUMMARY DRAFT,
                                          FOLDER_SHELF DRAFT, NULL};
    static const char *const reports[] = {"rank-[0-9]*.txt" DRAFT, NULL};
    static const char *const of_jobs[] = {FOLDER_NOTE_DRAFT, FOLDER_TURN,
                                          FOLDER_SPOOL SPOOL_PARTIAL_SUFFIX, NULL};
    static const char *const copies[] = {"*" LIVE_SUFFIX "*" LIVE_PART_SUFFIX, NULL};
    sweep_in(folder, ".", outputs, has_turn);
    sweep_in(folder, FOLDER_RANKS, reports, has_turn);
    sweep_in(folder, ".", of_jobs, false);
    sweep_in(folder, FOLDER_LIVE, copies, false);
}

static bool take_lock(int folder, int seconds)
{
    for (int pauses = 0; flock(folder, LOCK_EX | LOCK_NB) != 0; pauses++) {
        if (errno != EWOULDBLOCK || pauses == 100 * seconds)
            return false;
        poll(NULL, 0, 10);
    }
    return true;
}

void leftovers_tidy(const char *folder, int seconds)
{
    int lock = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (lock < 0)
        return;
    leftovers_remove(folder, take_lock(lock, seconds));
    close(lock);
}
