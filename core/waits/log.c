#include "core/waits/log.h"

#include <stdlib.h>

void log_clear(struct call_log *log)
{
    free(log->calls);
    free(log->links);
    free(log->windows);
    *log = (struct call_log){0};
}

void rank_logs_clear(struct rank_logs *logs)
{
    log_clear(&logs->excerpt);
    log_clear(&logs->timeline);
}
