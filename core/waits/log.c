#include "core/waits/log.h"

#include <stdlib.h>

void log_clear(struct call_log *log)
{
    free(log->calls);
    free(log->links);
    free(log->windows);
    *log = (struct call_log){0};
}
