#include "io/draft.h"

#include <fcntl.h>
#include <glib.h>

static char *watched;

int draft_create(const char *path, char **name)
{
    *name = g_strconcat(path, ".XXXXXX.tmp", NULL);
    int descriptor = g_mkstemp_full(*name, O_RDWR | O_CLOEXEC, 0666);
    if (descriptor >= 0 && watched)
        g_strlcpy(watched, *name, PATH_MAX);
    return descriptor;
}

void draft_watch(char name[PATH_MAX])
{
    watched = name;
}
