#include "core/record/history.h"

uint64_t history_note(struct thread *thread, uint64_t now)
{
    (void)thread, (void)now;
    return UINT64_MAX;
}
