#include "tests/unit/log_check.h"

static const char *call_fault(const struct call_log *log, const struct logged_call *call,
                              uint64_t previous_end)
{
    if (call->start < previous_end || call->end < call->start || call->end > log->run_end)
        return "a call overlaps another, or lies outside the run";
    if (call->before > call->start - previous_end || call->inside > call->end - call->start)
        return "a call has more time than there is";
    if (call->window > log->window_count || (!call->window && !call->is_long))
        return "a call is neither long nor in a window";
    const struct log_window *window = call->window ? &log->windows[call->window - 1] : NULL;
    if (window && (call->start < window->start || call->end > window->end))
        return "a call lies outside its window";
    return log->is_whole && !(call->follows && window) ? "a whole log has a gap" : NULL;
}

static const char *link_fault(const struct call_log *log, const struct logged_link *link,
                              uint32_t job_size)
{
    if (link > log->links && link->call < link[-1].call)
        return "the links are not in order";
    if (link->call != NONE && link->call >= log->call_count)
        return "a link names a call that is not there";
    if (link->posted < log->run_start ||
        link->posted > (link->call == NONE ? log->run_end : log->calls[link->call].end))
        return "a link was posted after it completed, or outside the run";
    if (link->kind >= LINK_KINDS || link->side > 2 || link->peer < PEER_UNKNOWN ||
        link->peer >= (int64_t)job_size)
        return "a link's kind, side or peer is out of range";
    return NULL;
}

static const char *windows_fault(const struct call_log *log)
{
    uint64_t previous_end = log->run_start;
    for (uint32_t i = 0; i < log->window_count; i++) {
        const struct log_window *window = &log->windows[i];
        if (window->start < previous_end || window->end < window->start ||
            window->end > log->run_end || window->stands_for < window->end - window->start)
            return "a window overlaps another, or stands for less than itself";
        previous_end = window->end;
    }
    return log->is_whole && log->window_count != 1 ? "a whole log has not one window" : NULL;
}

const char *log_fault(const struct call_log *log, uint32_t node_count, uint32_t job_size)
{
    const char *fault = windows_fault(log);
    uint64_t previous_end = log->run_start;
    for (uint32_t i = 0; i < log->call_count && !fault; i++) {
        fault = log->calls[i].node < node_count ? call_fault(log, &log->calls[i], previous_end)
                                                : "a call names a node that is not there";
        previous_end = log->calls[i].end;
    }
    for (uint32_t i = 0; i < log->link_count && !fault; i++)
        fault = link_fault(log, &log->links[i], job_size);
    if (!fault && (log->run_end < previous_end || log->last_before > log->run_end - previous_end))
        return "the run ends too early";
    return fault;
}
