/* Prints the two logs of a live file as JSON, and fails if either breaks a promise. */
#include "core/waits/log.h"
#include "io/spool/live_file.h"
#include "tests/unit/log_check.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>

static void print_calls(const struct call_log *log, const struct profile *profile)
{
    for (uint32_t i = 0; i < log->call_count; i++) {
        const struct logged_call *call = &log->calls[i];
        const struct node *node = &profile->nodes[call->node];
        node = kind_is(node->kind, KIND_PART) ? &profile->nodes[node->parent] : node;
        printf("%s{\"name\":\"%s\",\"start\":%" PRIu64 ",\"end\":%" PRIu64 ",\"before\":%" PRIu64
               ",\"inside\":%" PRIu64 ",\"window\":%d,\"follows\":%d,\"is_long\":%d}\n",
               i ? "," : "", node->name, call->start, call->end, call->before, call->inside,
               call->window, call->follows, call->is_long);
    }
}

static void print_links(const struct call_log *log)
{
    for (uint32_t i = 0; i < log->link_count; i++) {
        const struct logged_link *link = &log->links[i];
        printf("%s{\"posted\":%" PRIu64 ",\"call\":%d,\"communicator\":%u,\"number\":%u,"
               "\"peer\":%d,\"tag\":%d,\"total\":%d,\"kind\":%d,\"side\":%d}\n",
               i ? "," : "", link->posted, (int)link->call, link->communicator, link->number,
               link->peer, link->tag, (int)link->total, link->kind, link->side);
    }
}

static bool print_log(const struct call_log *log, const struct profile *profile)
{
    const char *fault = log_fault(log, profile->node_count, profile->job_size);
    if (fault) {
        fprintf(stderr, "%s\n", fault);
        return false;
    }
    printf("{\"run_start\":%" PRIu64 ",\"run_end\":%" PRIu64 ",\"last_before\":%" PRIu64
           ",\"is_whole\":%d,\"has_all_messages\":%d,\"finished\":%d,\"paused\":%d,\"calls\":[",
           log->run_start, log->run_end, log->last_before, log->is_whole, log->has_all_messages,
           log->finished, log->paused);
    print_calls(log, profile);
    printf("],\"links\":[");
    print_links(log);
    printf("],\"windows\":[");
    for (uint32_t i = 0; i < log->window_count; i++)
        printf("%s{\"start\":%" PRIu64 ",\"end\":%" PRIu64 ",\"stands_for\":%" PRIu64 "}\n",
               i ? "," : "", log->windows[i].start, log->windows[i].end,
               log->windows[i].stands_for);
    printf("]}");
    return true;
}

int main(int count, char **words)
{
    struct live_folder folder = {.descriptor = open(".", O_RDONLY | O_DIRECTORY), .path = "."};
    struct live_file file;
    struct profile *profile;
    struct rank rank;
    struct rank_logs logs;
    if (count != 2 || live_file_load(&folder, words[1], &file) ||
        live_file_read(&file, 0, &profile, &rank, &logs)) {
        fprintf(stderr, "print_logs: %s\n", count != 2 ? "name a live file" : status_message());
        return 1;
    }
    printf("{\"rank\":%d,\"bytes\":%u,\"excerpt\":", rank.id, file.header->used);
    bool is_sound = print_log(&logs.excerpt, profile);
    printf(",\"timeline\":");
    is_sound &= print_log(&logs.timeline, profile);
    printf("}\n");
    rank_logs_clear(&logs);
    rank_clear(&rank);
    profile_destroy(profile);
    live_file_clear(&file);
    return !is_sound;
}
