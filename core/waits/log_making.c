#include "core/waits/log_making.h"

#include "core/compiler.h"

#include <stdlib.h>

void log_set_last_before(struct call_log *log, uint64_t nanoseconds)
{
    uint64_t last_end = log->call_count ? log->calls[log->call_count - 1].end : log->run_start;
    log->last_before =
        nanoseconds < log->run_end - last_end ? nanoseconds : log->run_end - last_end;
}

void log_make_one_window(struct call_log *log)
{
    log->windows[0] =
        (struct log_window){log->run_start, log->run_end, log->run_end - log->run_start};
    log->window_count = 1;
}

static int compare_operations(const struct logged_link *a, const struct logged_link *b)
{
    if (a->posted != b->posted)
        return COMPARE(a->posted, b->posted);
    if (a->kind != b->kind)
        return COMPARE(a->kind, b->kind);
    if (a->communicator != b->communicator)
        return COMPARE(a->communicator, b->communicator);
    if (a->peer != b->peer)
        return COMPARE(a->peer, b->peer);
    return a->tag != b->tag ? COMPARE(a->tag, b->tag) : COMPARE(a->number, b->number);
}

static int compare_by_operation(const void *left, const void *right)
{
    const struct logged_link *a = left, *b = right;
    int order = compare_operations(a, b);
    return order ? order : COMPARE(a->call, b->call);
}

static int compare_by_call(const void *left, const void *right)
{
    const struct logged_link *a = left, *b = right;
    return a->call != b->call ? COMPARE(a->call, b->call) : compare_operations(a, b);
}

/* Sends of one MPI_Startall look alike unless they are numbered. Then each completion takes the
 * place of one start. */
static void drop_completed_starts(struct call_log *log, bool are_numbered)
{
    uint32_t count = 0, completions = 0;
    struct logged_link previous = {0};
    qsort(log->links, log->link_count, sizeof *log->links, compare_by_operation);
    for (uint32_t i = 0; i < log->link_count; i++) {
        struct logged_link link = log->links[i];
        if (i == 0 || compare_operations(&previous, &link))
            completions = 0;
        else if (are_numbered && link.call == NONE)
            continue;
        previous = link;
        if (link.call == NONE && completions > 0) {
            completions--;
            continue;
        }
        completions += link.call != NONE;
        log->links[count++] = link;
    }
    log->link_count = count;
}

static void bound_link(const struct call_log *log, struct logged_link *link, uint32_t job_size)
{
    uint64_t latest = link->call == NONE ? log->run_end : log->calls[link->call].end;
    if (link->posted < log->run_start)
        link->posted = log->run_start;
    if (link->posted > latest)
        link->posted = latest;
    if (link->peer < PEER_UNKNOWN || (link->peer >= 0 && (uint32_t)link->peer >= job_size))
        link->peer = PEER_UNKNOWN;
    if (link->side > 2)
        link->side = 0;
    if (!link_is_message(link->kind) &&
        (link->total > job_size || link->tag < 0 || (uint32_t)link->tag >= link->total))
        link->communicator = 0;
}

void log_settle_links(struct call_log *log, uint32_t job_size, bool are_numbered)
{
    drop_completed_starts(log, are_numbered);
    for (uint32_t i = 0; i < log->link_count; i++)
        bound_link(log, &log->links[i], job_size);
    qsort(log->links, log->link_count, sizeof *log->links, compare_by_call);
}
