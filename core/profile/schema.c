#include "core/profile/schema.h"

/* Spools hold the tables and their fields in this order, and with these codings: add at the end. */

static const struct table_field head_fields[] = {
    {"id", MEMBER(rank_head, id), "The world rank; ascending", .heading = "rank"},
    {"host", MEMBER(rank_head, host), .help = "The name of its host"},
    {"pid", MEMBER(rank_head, pid), .help = "Its process there"},
    {"finished", MEMBER(rank_head, finished), .help = "Its data runs to `MPI_Finalize`."},
    {"has_rows", MEMBER(rank_head, has_rows),
     .help = "False if its rows were dropped, past the limit on rows. It counts in every spread."},
    {"executable", MEMBER(rank_head, executable),
     "The name of its program, and for an interpreter that of the script too", .since = 2},
    {0},
};
const struct table_schema head_table = {"ranks", sizeof(struct rank_head), head_fields, "a rank"};

static const struct table_field row_fields[] = {
    {"node", INDEX(row, node), "In `nodes`", .target = TO_NODE, .order = ORDER_DISTINCT,
     .coding = CODE_STEP},
    {"visit_min", MEMBER(row, visit_min), "This rank's shortest visit", IN(NANOSECONDS)},
    {"visit_max", MEMBER(row, visit_max), "Its longest", IN(NANOSECONDS), .coding = CODE_EXCESS},
    {"visit_stddev", MEMBER(row, visit_deviation), "Their deviation", IN(NANOSECONDS)},
    {0},
};

static const struct table_field message_fields[] = {
    {"to", MEMBER(message, to), "Ascending; -1 outside the world", .heading = "receiver",
     .target = TO_RANK, .order = ORDER_RISES},
    {"count", MEMBER(message, count), "Messages", IN(COUNT)},
    {"bytes", MEMBER(message, bytes), "Their payload", IN(BYTES)},
    {0},
};

static const struct table_field position_fields[] = {
    {"thread", MEMBER(position, thread), .help = "Thread 0 started MPI."},
    {"node", INDEX(position, node), "The call in progress, or else the innermost open region",
     .target = TO_NODE_OR_NONE},
    {"in_call", MEMBER(position, in_call), .help = "The node is a call."},
    {"peer", MEMBER(position, peer), "A rank; or -1 outside the world, -2 any, -3 unknown",
     .target = TO_PEER},
    {"tag", MEMBER(position, tag), .help = "A tag; or -1 any, -2 unknown"},
    {"elapsed", MEMBER(position, nanoseconds),
     "Time in the call so far, or since the thread's latest MPI call", .heading = "seconds",
     IN(NANOSECONDS)},
    {0},
};

static const struct table_field timeline_fields[] = {
    {"traced", MEMBER(timeline, traced), .help = "False if the rank has no timeline"},
    {"aligned", MEMBER(timeline, aligned),
     .help = "Its clock was compared with rank 0's at both ends of the run."},
    {"clock_error", MEMBER(timeline, clock_error), "The most by which those comparisons can be off",
     IN(NANOSECONDS)},
    {"dropped_events", MEMBER(timeline, dropped), "Visits that did not fit", IN(COUNT)},
    {0},
};
const struct table_schema timeline_table = {"timelines", sizeof(struct timeline), timeline_fields,
                                            "a rank's timeline"};

static const struct table_field event_fields[] = {
    {"start", MEMBER(event, start), "Since 1970, without the Perfetto export's last correction",
     .heading = "start_ns", IN(NANOSECONDS), .is_date = true, .coding = CODE_STEP},
    {"duration", MEMBER(event, duration), "With any pause inside it", IN(NANOSECONDS)},
    {"node", INDEX(event, node), "In `nodes`", .target = TO_NODE},
    {"thread", MEMBER(event, thread),
     "Its visits are in the order in which they ended. Tracks of devices start at 1,000,000.",
     .coding = CODE_WITH_FLAG},
    {"open", MEMBER(event, open), .help = "It was still in progress where the data ends."},
    {"wait", MEMBER(event, wait), "How much of an MPI call passed before its partner was ready",
     IN(NANOSECONDS), .since = 2},
    {"waits_for", MEMBER(event, waits_for), "That partner's rank, if there was a wait",
     KNOWN_IF(event, wait), .since = 2},
    {0},
};

static const struct table_field transfer_fields[] = {
    {"posted", MEMBER(transfer, posted),
     "Orders a rank's sends, and its receives, as MPI matches them", .coding = CODE_STEP},
    {"bytes", MEMBER(transfer, bytes), "The payload", IN(BYTES)},
    {"event", INDEX(transfer, event), "The call, counted from the rank's first event; ascending",
     .target = TO_EVENT, .order = ORDER_NEVER_FALLS, .coding = CODE_RISE},
    {"communicator", MEMBER(transfer, communicator),
     "The same number on all of its ranks; 0 if unknown", .coding = CODE_CHANGE},
    {"peer", MEMBER(transfer, peer), .help = "As in `positions`"},
    {"tag", MEMBER(transfer, tag), .help = "As in `positions`"},
    {"is_receive", MEMBER(transfer, is_receive), .help = "False for a send"},
    {0},
};

static const struct table_field link_fields[] = {
    {"posted", MEMBER(link, posted), "When the operation began, since 1970", .heading = "posted_ns",
     IN(NANOSECONDS), .is_date = true, .coding = CODE_STEP},
    {"event", INDEX(link, event), "The call that completed it; ascending", .target = TO_EVENT,
     .order = ORDER_NEVER_FALLS, .coding = CODE_RISE},
    {"kind", MEMBER(link, kind),
     .help = "0 a send, 2 a probe. Collectives: 3 all need all, 4 from a root, 5 to a root, 6 a "
             "scan, 7 with neighbours, 8 one of those neighbours."},
    {"communicator", MEMBER(link, communicator),
     "The same number on all of its ranks; 0 if unknown", .coding = CODE_CHANGE},
    {"number", MEMBER(link, number), .help = "How many collectives came before it there"},
    {"members", MEMBER(link, members), .help = "The ranks of a collective"},
    {"peer", MEMBER(link, peer), "As in `positions`; a collective's root", .target = TO_PEER},
    {"tag", MEMBER(link, tag),
     .help = "As in `positions`; in a collective, this rank's place in its group"},
    {"side", MEMBER(link, side), .help = "1 or 2 for the groups of an intercommunicator"},
    {0},
};

static const struct table_field stretch_fields[] = {
    {"start", MEMBER(stretch, start), "As in `events`", .heading = "start_ns", IN(NANOSECONDS),
     .is_date = true, .coding = CODE_STEP},
    {"duration", MEMBER(stretch, duration), "With any pause inside it", IN(NANOSECONDS)},
    {0},
};

static const struct table_field wait_total_fields[] = {
    {"wait", MEMBER(wait_total, wait), "The rank's `wait_time` in all calls", IN(NANOSECONDS)},
    {"wait_error", MEMBER(wait_total, wait_error), "How far off that may be", IN(NANOSECONDS)},
    {"caused", MEMBER(wait_total, caused), "All waiting that its code caused", IN(NANOSECONDS),
     KNOWN_IF(wait_total, has_path)},
    {"critical", MEMBER(wait_total, critical), "Its time on the critical path", IN(NANOSECONDS),
     KNOWN_IF(wait_total, has_path)},
    {"caused_by_transfer", MEMBER(wait_total, caused_by_transfer),
     "The waiting that its time inside MPI calls caused", IN(NANOSECONDS),
     KNOWN_IF(wait_total, has_path)},
    {"final_wait", MEMBER(wait_total, final_wait),
     "From its `MPI_Finalize` to that of the last rank", IN(NANOSECONDS)},
    {"final_before", MEMBER(wait_total, final_before), "The code before its `MPI_Finalize`",
     IN(NANOSECONDS)},
    {"final_caused", MEMBER(wait_total, final_caused), "That code's `caused_wait`", IN(NANOSECONDS),
     KNOWN_IF(wait_total, has_path)},
    {"final_critical", MEMBER(wait_total, final_critical), "That code's `critical_before`",
     IN(NANOSECONDS), KNOWN_IF(wait_total, has_path)},
    {"calls_seen", MEMBER(wait_total, calls_seen), "The calls that the analysis had", IN(COUNT)},
    {"calls_unmatched", MEMBER(wait_total, calls_unmatched), "Those whose partners it had not",
     IN(COUNT)},
    {"ideal_run", MEMBER(wait_total, ideal_run),
     "The job's run on a network with no cost; 0 if unknown", IN(NANOSECONDS),
     KNOWN_IF(wait_total, ideal_run)},
    {"ideal_error", MEMBER(wait_total, ideal_error), "How far off that may be", IN(NANOSECONDS),
     KNOWN_IF(wait_total, ideal_run)},
    {"path_error", MEMBER(wait_total, path_error),
     "How far off the job's critical time in a piece of code may be", IN(NANOSECONDS),
     KNOWN_IF(wait_total, has_path)},
    {"measured", MEMBER(wait_total, measured), .help = "False if the job's figures are estimates"},
    {"has_path", MEMBER(wait_total, has_path),
     .help = "The critical path and the causes are known."},
    {0},
};

static const struct table_field wait_fields[] = {
    {"node", INDEX(wait, node), "The call that waits; none for `MPI_Finalize`",
     .target = TO_NODE_OR_NONE},
    {"peer", MEMBER(wait, peer), "The rank that came last; -3 if unknown", .target = TO_PEER},
    {"time", MEMBER(wait, time), "The waiting", IN(NANOSECONDS)},
    {"late_receiver", MEMBER(wait, late_receiver), .help = "A send waited for its receive."},
    {"cause_rank", MEMBER(wait, cause_rank), "Where most of that delay began; -3 if unknown",
     .target = TO_PEER},
    {"cause_node", INDEX(wait, cause_node),
     "The cause is the code before this call. With none, it is that before `MPI_Finalize` if "
     "`cause_key` is 0.",
     .target = TO_NODE_OR_NONE},
    {"cause_is_transfer", MEMBER(wait, cause_is_transfer),
     .help = "The cause is the time inside that call instead."},
    {"cause_key", MEMBER(wait, cause_key), .help = "A hash of that call's path"},
    {0},
};

/* Where a rank keeps a table. */
#define KEPT_IN(entries, count) offsetof(struct rank, entries), offsetof(struct rank, count)

const struct rank_table rank_tables[TABLE_COUNT] = {
    [TABLE_ROWS] = {{"rows", sizeof(struct row), row_fields, "a node on one rank that reached it"},
                    KEPT_IN(rows, row_count),
                    .entry = "row"},
    [TABLE_MESSAGES] = {{"messages", sizeof(struct message), message_fields,
                         "the point-to-point sends from one rank to another"},
                        KEPT_IN(messages, message_count),
                        .entry = "message",
                        .in_json = true,
                        .owner = &(const struct table_field){"from", .heading = "sender"}},
    [TABLE_POSITIONS] = {{"positions", sizeof(struct position), position_fields,
                          "where a thread was when its data ended"},
                         KEPT_IN(positions, position_count),
                         .entry = "position"},
    [TABLE_EVENTS] = {{"events", sizeof(struct event), event_fields, "a visit on the timeline"},
                      KEPT_IN(timeline.events, timeline.event_count),
                      .entry = "event",
                      .in_timeline = true,
                      .is_numbered = true},
    [TABLE_TRANSFERS] = {{"transfers", sizeof(struct transfer), transfer_fields,
                          "a send that started, or a receive that completed"},
                         KEPT_IN(timeline.transfers, timeline.transfer_count),
                         .entry = "transfer",
                         .in_timeline = true},
    [TABLE_LINKS] = {{"links", sizeof(struct link), link_fields,
                      "a collective, a probe, or a nonblocking send that completed"},
                     KEPT_IN(timeline.links, timeline.link_count),
                     .entry = "link",
                     .in_timeline = true,
                     .since = 2},
    [TABLE_PATH] = {{"critical_path", sizeof(struct stretch), stretch_fields,
                     "a stretch of the timeline that is on the critical path"},
                    KEPT_IN(timeline.path, timeline.stretch_count),
                    .entry = "stretch",
                    .in_timeline = true,
                    .since = 2},
    [TABLE_WAIT_TOTALS] = {{"wait_totals", sizeof(struct wait_total), wait_total_fields,
                            "a rank whose waiting was analysed"},
                           KEPT_IN(wait_total, wait_total_count),
                           .entry = "wait_total",
                           .in_json = true,
                           .since = 2},
    [TABLE_WAITS] = {{"waits", sizeof(struct wait), wait_fields,
                      "a rank's waiting in one call, for one peer and one cause"},
                     KEPT_IN(waits, wait_count),
                     .entry = "wait",
                     .in_json = true,
                     .since = 2},
};
