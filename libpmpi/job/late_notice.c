#include "libpmpi/job/late_notice.h"

#include "core/event/threads.h"
#include "core/own_stack.h"
#include "core/prefix.h"
#include "io/spool/folder.h"
#include "libpmpi/job/guest.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define NOTICE                                                                                  \
    "the %s '%.200s' came after the end of MPI, when the profile was already made. It and all " \
    "that follows are not recorded. To record them, call MPI_Finalize later"

struct late_event {
    enum node_kind kind;
    const char *name;
};

static const char *output_folder;
static atomic_bool given;

static const char *word_for(enum node_kind kind)
{
    return kind == NODE_PARALLEL ? "OpenMP region" : node_kind_name(kind);
}

/* The rank that makes the file is the one that speaks. */
static void give(void *context)
{
    const struct late_event *event = context;
    struct guest guest;
    guest_enter(&guest);
    char path[PATH_MAX];
    int file = -1;
    errno = 0;
    if (folder_path(path, output_folder, FOLDER_LATE) == STATUS_OK)
        file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file >= 0 || errno != EEXIST)
        guest_say(NOTICE, word_for(event->kind), event->name);
    if (file >= 0) {
        dprintf(file, NOTICE ".\n", word_for(event->kind), event->name);
        close(file);
    }
    guest_leave(&guest);
}

/* Kokkos fences as it frees a View and as it ends, and names such fences after its functions. */
static bool is_kokkos_tidying_up(enum node_kind kind, const char *name)
{
    static const char programs[] = "Kokkos::fence";
    return kind == NODE_FENCE && strstr(name, "::") && !has_prefix(name, programs);
}

static void on_late_event(enum node_kind kind, const char *name)
{
    if (!given && !is_kokkos_tidying_up(kind, name) && !atomic_exchange(&given, true))
        own_stack_run_open(give, &(struct late_event){kind, name});
}

void late_notice_arm(const char *folder)
{
    output_folder = folder;
    late_listen(on_late_event);
}
