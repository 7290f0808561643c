#include "tests/unit/simulation/witness.h"

#include "core/array.h"
#include "core/profile/accumulate.h"

static unsigned classes_of(const char *name)
{
    static const struct {
        const char *names;
        unsigned classes;
    } rows[] = {
        {"MPI_Comm_rank ", 0},
        {"MPI_Send ", CALL_SEND},
        {"MPI_Recv MPI_Probe ", CALL_RECEIVE},
        {"MPI_Sendrecv ", CALL_SEND | CALL_RECEIVE},
        {"MPI_Isend ", CALL_SEND | CALL_NONBLOCKING},
        {"MPI_Irecv ", CALL_RECEIVE | CALL_NONBLOCKING},
        {"MPI_Iprobe ", CALL_RECEIVE | CALL_POLL},
        {"MPI_Wait MPI_Waitall ", CALL_WAIT},
        {"MPI_Test MPI_Testall ", CALL_POLL},
    };
    g_autofree char *word = g_strconcat(name, " ", NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        if (strstr(rows[i].names, word))
            return rows[i].classes;
    return CALL_COLLECTIVE | (g_str_has_prefix(name, "MPI_I") ? CALL_NONBLOCKING : 0);
}

static uint32_t add_node(struct witness *witness, const struct run *run, uint32_t site)
{
    struct profile *profile = witness->profile;
    struct site place = {.module = profile_add_module(profile, "/app", ""),
                         .caller = NONE,
                         .offset = 0x1000 + site,
                         .function = "step",
                         .file = "app.c",
                         .line = run->sites[site].line};
    uint32_t node =
        profile_add_node(profile, &(struct node){.name = run->sites[site].name,
                                                 .parent = NONE,
                                                 .site = profile_add_resolved_site(profile, &place),
                                                 .kind = NODE_MPI,
                                                 .classes = classes_of(run->sites[site].name)});
    witness->rank.rows[witness->rank.row_count++] =
        (struct row){.node = node, .visit_min = UINT64_MAX};
    return node;
}

static void add_call(struct rank *rank, uint32_t node, const struct call *call, uint64_t resumed)
{
    uint64_t inside = call_inside_until(call, call->end), last = call->end - call_last_start(call);
    struct row *row = &rank->rows[node];
    row->visit_min = MIN(row->visit_min, call->failed_polls ? POLL_TIME : last);
    row->visit_max = MAX(row->visit_max, last);
    rank->columns[METRIC_CALLS].values[node] += 1 + call->failed_polls;
    for (int metric = METRIC_TIME; metric <= METRIC_SELF_TIME; metric++)
        rank->columns[metric].values[node] += inside;
    rank->columns[METRIC_TIME_BEFORE].values[node] += call->end - resumed - inside;
    rank->totals[TOTAL_MPI] += inside;
    rank->totals[TOTAL_MPI_CALLS] += 1 + call->failed_polls;
}

static uint64_t end_after(const struct run *run, int32_t rank, uint32_t calls)
{
    bool finished = calls == run_call_count(run, rank);
    return finished ? run->players[rank].now : run_resumed(run, rank, calls);
}

void witness_open(struct witness *witness, const struct run *run, int32_t id)
{
    uint32_t calls = run_lived(run, id);
    struct rank *rank = &witness->rank;
    witness->profile = profile_create();
    witness->profile->job_size = (uint32_t)run->size;
    *rank = (struct rank){.id = id,
                          .finished = calls == run_call_count(run, id),
                          .has_rows = true,
                          .rows = array_create(run->site_count, sizeof(struct row)),
                          .columns = array_create(BUILT_IN_METRICS, sizeof(struct column)),
                          .column_count = BUILT_IN_METRICS};
    g_snprintf(rank->host, sizeof rank->host, "node%d", id);
    for (int metric = 0; metric < BUILT_IN_METRICS; metric++)
        rank->columns[metric] =
            (struct column){true, array_create(run->site_count, sizeof(uint64_t))};
    memset(witness->nodes, 0xff, sizeof witness->nodes);
    for (uint32_t index = 0; index < calls; index++) {
        const struct call *call = run_call(run, id, index);
        if (witness->nodes[call->site] == NONE)
            witness->nodes[call->site] = add_node(witness, run, call->site);
    }
}

void witness_count(struct witness *witness, const struct run *run)
{
    struct rank *rank = &witness->rank;
    int32_t id = rank->id;
    uint32_t calls = run_lived(run, id);
    for (uint32_t index = 0; index < calls; index++) {
        const struct call *call = run_call(run, id, index);
        add_call(rank, witness->nodes[call->site], call, run_resumed(run, id, index));
    }
    rank->totals[TOTAL_RUN] = end_after(run, id, calls) - run->players[id].start;
    rank->totals[TOTAL_USEFUL] = rank->totals[TOTAL_RUN] - rank->totals[TOTAL_MPI];
    rank->totals[TOTAL_THREADS] = 1;
    g_assert_true(rank_summarize(rank, witness->profile) == STATUS_OK);
}

static void describe_collective(struct logged_link *link, const struct run *run, uint32_t operation)
{
    const struct meeting *meeting = run_meeting(run, run_operation(run, operation)->other);
    uint32_t place = operation - meeting->first, split = meeting->first_group;
    bool is_rooted = link->kind == LINK_FROM_ROOT || link->kind == LINK_TO_ROOT;
    /* The others of the root's group pass MPI_PROC_NULL, and do not know the root. */
    bool is_idle = split && place != meeting->root && (place < split) == (meeting->root < split);
    link->number = meeting->number;
    link->total = meeting->count;
    link->side = split ? 1 + (place >= split) : 0;
    link->tag = (int32_t)(place >= split ? place - split : place);
    link->peer = is_rooted && !is_idle ? run_operation(run, meeting->first + meeting->root)->rank
                                       : PEER_UNKNOWN;
}

static struct logged_link link_of(const struct run *run, uint32_t operation)
{
    const struct operation *own = run_operation(run, operation);
    struct logged_link link = {.posted = run_posted(run, operation),
                               .communicator = own->communicator,
                               .tag = own->tag,
                               .total = NONE,
                               .kind = own->kind};
    if (link_is_message(own->kind))
        link.peer = run_operation(run, own->other)->rank;
    else
        describe_collective(&link, run, operation);
    return link;
}

uint32_t links_of(const struct run *run, uint32_t operation, struct logged_link links[3])
{
    links[0] = link_of(run, operation);
    if (links[0].kind != LINK_NEIGHBOURS)
        return 1;
    uint32_t neighbours[2];
    run_neighbours(run, operation, neighbours);
    for (int i = 1; i < 3; i++) {
        links[i] = links[0];
        links[i].kind = LINK_NEIGHBOUR;
        links[i].peer = run_operation(run, neighbours[i - 1])->rank;
    }
    return 3;
}

static void add_links(GArray *all, const struct run *run, const struct call *call, uint32_t index)
{
    for (uint32_t at = call->completes; at != NONE; at = run_operation(run, at)->next) {
        struct logged_link links[3];
        for (uint32_t i = 0, count = links_of(run, at, links); i < count; i++) {
            links[i].call = index;
            g_array_append_val(all, links[i]);
        }
    }
}

/* A timeline has a send that began, though its rank died before it was completed. */
static void add_open_sends(GArray *all, const struct run *run, int32_t rank)
{
    for (uint32_t index = 0; run->players[rank].lost && index < run_lived(run, rank); index++) {
        uint32_t at = run_call(run, rank, index)->posts;
        if (at == NONE || run_operation(run, at)->kind != LINK_SEND ||
            run_operation(run, at)->completed_in < run_lived(run, rank))
            continue;
        struct logged_link link = link_of(run, at);
        link.call = NONE;
        g_array_append_val(all, link);
    }
}

static void add_entries(GArray *entries, const struct call *call, uint32_t node, uint64_t resumed)
{
    struct logged_call entry = {.node = node, .window = 1, .follows = true};
    if (call->failed_polls) {
        entry.start = call->start;
        entry.end = call_last_start(call) - (POLL_PERIOD - POLL_TIME);
        entry.before = entry.start - resumed;
        entry.inside = (uint64_t)call->failed_polls * POLL_TIME;
        g_array_append_val(entries, entry);
        resumed = entry.end;
    }
    entry.start = call_last_start(call);
    entry.end = call->end;
    entry.before = entry.start - resumed;
    entry.inside = entry.end - entry.start;
    g_array_append_val(entries, entry);
}

void witness_trace(struct witness *witness, const struct run *run)
{
    int32_t id = witness->rank.id;
    uint32_t calls = run_lived(run, id);
    GArray *entries = g_array_new(false, false, sizeof(struct logged_call));
    GArray *links = g_array_new(false, false, sizeof(struct logged_link));
    for (uint32_t index = 0; index < calls; index++) {
        const struct call *call = run_call(run, id, index);
        add_entries(entries, call, witness->nodes[call->site], run_resumed(run, id, index));
        add_links(links, run, call, entries->len - 1);
    }
    add_open_sends(links, run, id);
    struct call_log *log = &witness->log;
    *log = (struct call_log){.run_start = run->players[id].start,
                             .run_end = end_after(run, id, calls),
                             .is_whole = true,
                             .has_all_messages = true,
                             .finished = witness->rank.finished,
                             .windows = array_create(1, sizeof *log->windows),
                             .call_count = entries->len,
                             .link_count = links->len,
                             .window_count = 1};
    log->last_before = log->run_end - run_resumed(run, id, calls);
    log->windows[0] =
        (struct log_window){log->run_start, log->run_end, log->run_end - log->run_start};
    /* GLib allocates with malloc. */
    log->calls = (void *)g_array_free(entries, false);
    log->links = (void *)g_array_free(links, false);
}

void witness_clear(struct witness *witness)
{
    profile_destroy(witness->profile);
    rank_clear(&witness->rank);
    log_clear(&witness->log);
    witness->profile = NULL;
}
