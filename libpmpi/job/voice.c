/* Lets the recorder print what cannot wait for the end of the job. */
#include "core/record/runaway.h"
#include "libpmpi/job/guest.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static void say(const char *line)
{
    struct guest guest;
    guest_enter(&guest);
    (void)!TEMP_FAILURE_RETRY(write(STDERR_FILENO, line, strlen(line)));
    guest_leave(&guest);
}

__attribute__((constructor)) static void lend_voice(void)
{
    runaway_speak_through(say);
}
