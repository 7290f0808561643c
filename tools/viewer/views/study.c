#include "tools/viewer/views/study.h"

#include "core/spelling.h"
#include "io/gaps.h"
#include "io/rank_view.h"
#include "io/rank_walk.h"
#include "io/text/labels.h"
#include "tools/analysis/tree.h"
#include "tools/viewer/views/members.h"

#include <math.h>

#define FINALIZE "MPI_Finalize"

enum { FIRST_SET_ROW = FINALIZE_ROW + 1 };

static const enum metric_role roles[TALLY_COUNT] = {
    [TALLY_TIME] = ROLE_MAIN_TIME,
    [TALLY_BEFORE] = ROLE_TIME_BEFORE,
    [TALLY_WAIT] = ROLE_WAIT_TIME,
    [TALLY_WAIT_ERROR] = ROLE_WAIT_ERROR,
    [TALLY_LATE_RECEIVER] = ROLE_LATE_RECEIVER,
    [TALLY_CAUSED] = ROLE_CAUSED_WAIT,
    [TALLY_IN_TURN] = ROLE_CAUSED_IN_TURN,
    [TALLY_CRITICAL] = ROLE_CRITICAL_TIME,
    [TALLY_CRITICAL_BEFORE] = ROLE_CRITICAL_BEFORE,
};

struct reading {
    struct study *study;
    uint32_t metrics[TALLY_COUNT];  /* or NONE */
    double (*of_rank)[TALLY_COUNT]; /* by row: zeros between ranks */
    struct blame_list blame;
};

static uint32_t metric_at(const struct reading *reading, uint32_t row, enum tally tally)
{
    bool is_own = tally == TALLY_TIME && !reading->study->rows[row].is_call;
    return is_own ? METRIC_SELF_TIME : reading->metrics[tally];
}

static unsigned hash_node(const void *key)
{
    return g_str_hash(((const struct node *)key)->name);
}

static gboolean share_a_row(const void *left, const void *right)
{
    const struct node *a = left, *b = right;
    return a->kind == b->kind && strcmp(a->name, b->name) == 0;
}

static uint128 time_of(const struct profile *profile, uint32_t node)
{
    return profile_spread(profile, METRIC_MAIN_TIME, node).sum;
}

/* Other code than MPI's has a row only if it is on the path somewhere. */
static bool needs_row(const struct reading *reading, uint32_t index)
{
    const struct profile *profile = reading->study->profile;
    const struct node *node = &profile->nodes[index];
    uint32_t critical = reading->metrics[TALLY_CRITICAL];
    return node->kind != NODE_MPI && node_is_on_host(node) && critical != NONE &&
           profile_spread(profile, critical, index).max;
}

static uint32_t row_of_node(const struct study *study, GHashTable *rows, uint32_t node)
{
    const struct node *call = call_of(study->profile, &study->profile->nodes[node]);
    uint32_t set = study->callers.set_of[node];
    if (set != NONE)
        return node_starts_mpi(call) ? NONE : FIRST_SET_ROW + set;
    uint32_t row = GPOINTER_TO_UINT(g_hash_table_lookup(rows, call));
    return row ? row : NONE;
}

static void list_rows(struct reading *reading)
{
    struct study *study = reading->study;
    const struct profile *profile = study->profile;
    g_autoptr(GHashTable) rows = g_hash_table_new(hash_node, share_a_row);
    uint32_t call_rows = study->row_count = FIRST_SET_ROW + study->callers.sets->len;
    for (uint32_t i = 0; i < profile->node_count; i++)
        if (needs_row(reading, i) && !g_hash_table_contains(rows, &profile->nodes[i]))
            g_hash_table_insert(rows, &profile->nodes[i], GUINT_TO_POINTER(study->row_count++));
    study->rows = g_new0(struct study_row, study->row_count);
    for (uint32_t i = 0; i < study->row_count; i++)
        study->rows[i] = (struct study_row){.node = NONE, .is_call = i < call_rows};
    study->row_of = g_new(uint32_t, profile->node_count);
    for (uint32_t i = 0; i < profile->node_count; i++) {
        uint32_t index = study->row_of[i] = row_of_node(study, rows, i);
        if (index == NONE)
            continue;
        struct study_row *row = &study->rows[index];
        uint32_t node = MIN(node_part_of(&profile->nodes[i]), i);
        if (row->node == NONE || time_of(profile, node) > time_of(profile, row->node))
            row->node = node;
    }
}

static enum status pick_scope(struct study *study)
{
    const struct profile *profile = study->profile;
    const char *text = study->scope.node;
    study->picked = g_new0(bool, profile->node_count + 1UL);
    g_autofree char *bare = text ? g_strstrip(g_strdup(text)) : NULL;
    if (!text || spelling_matches(bare, strlen(bare), FINALIZE)) {
        memset(study->picked, !text, profile->node_count);
        study->picked[profile->node_count] = true;
        return STATUS_OK;
    }
    struct pick pick;
    enum status status = pick_nodes(&pick, profile, text, NULL);
    for (uint32_t i = 0; !status && i < profile->node_count; i++) {
        uint32_t parent = profile->nodes[i].parent;
        study->picked[i] = pick.nodes[i] || (parent != NONE && study->picked[parent]);
    }
    pick_clear(&pick);
    return status;
}

static bool counts_whole(const struct study *study, uint32_t node)
{
    return study->picked[node] && !study->callers.is_split[node];
}

/* A call's values count either as they are, or as those of its paths. */
static uint32_t picked_row(const struct study *study, uint32_t node)
{
    uint32_t call = node_part_of(&study->profile->nodes[node]);
    return counts_whole(study, node) && (call == NONE || !counts_whole(study, call))
               ? study->row_of[node]
               : NONE;
}

static void add_rows(struct reading *reading, const struct rank *rank)
{
    struct study *study = reading->study;
    for (uint32_t i = 0; i < rank->row_count; i++) {
        uint32_t row = picked_row(study, rank->rows[i].node);
        for (enum tally tally = 0; row != NONE && tally < TALLY_COUNT; tally++)
            reading->of_rank[row][tally] +=
                (double)rank_value(rank, metric_at(reading, row, tally), i);
    }
    for (uint32_t i = 0; i < rank->row_count; i++) {
        uint32_t row = picked_row(study, rank->rows[i].node);
        for (enum tally tally = 0; row != NONE && tally < TALLY_COUNT; tally++) {
            leaders_add(&study->rows[row].tallies[tally], rank->id, reading->of_rank[row][tally]);
            reading->of_rank[row][tally] = 0;
        }
    }
}

static void add_finalize(struct study *study, int32_t rank, const struct wait_total *total)
{
    const uint64_t values[TALLY_COUNT] = {[TALLY_TIME] = total->final_wait,
                                          [TALLY_WAIT] = total->final_wait,
                                          [TALLY_BEFORE] = total->final_before,
                                          [TALLY_CAUSED] = total->final_caused,
                                          [TALLY_CRITICAL_BEFORE] = total->final_critical};
    for (enum tally tally = 0; tally < TALLY_COUNT; tally++)
        leaders_add(&study->rows[FINALIZE_ROW].tallies[tally], rank, (double)values[tally]);
}

static void add_total(struct study *study, const struct rank *rank)
{
    const struct wait_total *total = rank->wait_total;
    study->ranks++;
    study->measured &= total->measured;
    study->has_path &= total->has_path;
    study->has_rows &= rank->has_rows;
    study->ideal_run = fmax(study->ideal_run, (double)total->ideal_run);
    study->ideal_error = fmax(study->ideal_error, (double)total->ideal_error);
    study->path_error = fmax(study->path_error, (double)total->path_error);
    study->wait_error += (double)total->wait_error;
    study->caused_by_transfer += (double)total->caused_by_transfer;
    study->calls += (double)rank->totals[TOTAL_MPI_CALLS];
    study->calls_seen += (double)total->calls_seen;
    study->calls_unmatched += (double)total->calls_unmatched;
    leaders_add(&study->wait, rank->id, (double)total->wait);
    leaders_add(&study->final_wait, rank->id, (double)total->final_wait);
    leaders_add(&study->caused, rank->id, (double)total->caused);
    leaders_add(&study->critical, rank->id, (double)total->critical);
    if (total->critical) {
        struct path_rank entry = {rank->id, g_intern_string(rank->host), (double)total->critical};
        g_array_append_val(study->path_ranks, entry);
    }
    if (study->picked[study->profile->node_count])
        add_finalize(study, rank->id, total);
}

static enum status read_ranks(struct reading *reading, struct profile_file *file)
{
    struct study *study = reading->study;
    uint32_t first = 0, count = study->scope.one_rank ? 1 : study->profile->rank_count;
    enum status status =
        study->scope.one_rank ? profile_file_find_rank(file, study->scope.rank, &first) : STATUS_OK;
    if (status)
        return status;
    struct rank_walk walk = rank_walk_some(
        file, first, count, RANK_WAIT_TOTAL | RANK_WAITS | RANK_PREDECESSORS | RANK_ROWS);
    while (rank_walk_next(&walk)) {
        if (!walk.rank.wait_total_count)
            continue;
        add_total(study, &walk.rank);
        add_rows(reading, &walk.rank);
        blame_list_add(&reading->blame, &walk.rank);
        pairs_add(study->pairs, &walk.rank, 1);
        if (!study->has_rows)
            walk.parts &= ~(unsigned)RANK_ROWS;
    }
    study->other_ranks = count - study->ranks;
    return rank_walk_end(&walk);
}

/* The rank with the most is known only while one path has it all. */
static void add_spread(struct leaders *leaders, struct spread spread)
{
    if (!spread.max)
        return;
    double sum = leaders->sum;
    *leaders = (struct leaders){0};
    if (sum == 0)
        leaders_add(leaders, spread.max_rank, (double)spread.max);
    leaders->sum = sum + (double)spread.sum;
}

/* For a job that passed the limit on rows. */
static void use_spreads(const struct reading *reading)
{
    struct study *study = reading->study;
    for (uint32_t row = FINALIZE_ROW + 1; row < study->row_count; row++)
        memset(study->rows[row].tallies, 0, sizeof study->rows[row].tallies);
    for (uint32_t node = 0; node < study->profile->node_count; node++) {
        uint32_t row = picked_row(study, node);
        for (enum tally tally = 0; row != NONE && tally < TALLY_COUNT; tally++) {
            struct leaders *leaders = &study->rows[row].tallies[tally];
            uint32_t metric = metric_at(reading, row, tally);
            /* These two also hold the time of the ranks that were not analysed. */
            if (study->other_ranks && (tally == TALLY_TIME || tally == TALLY_BEFORE))
                leaders->sum = NAN;
            else if (metric != NONE)
                add_spread(leaders, profile_spread(study->profile, metric, node));
        }
    }
}

static const char *why_absent(const struct profile *profile)
{
    if (profile_is_imported(profile))
        return "A .cali file does not hold who waited for whom, or a critical path.";
    if (profile->job_size == 1)
        return "The job had one rank, so no rank waited for another, and the whole run is its "
               "critical path.";
    if (!profile_find_fact(profile, FACT_SETTING, "waits"))
        return "The profile was made by a release of pmpiprof that did not analyse waiting. Run "
               "the job again.";
    if (profile_has_setting(profile, "waits", "off"))
        return "Waiting was not analysed, because the setting waits was off.";
    if (profile->warning_count)
        return "Waiting was not analysed: there was too little data for it, unless a warning gives "
               "another reason.";
    return profile_is_complete(profile)
               ? "Waiting was not analysed, because the ranks had too little data for it."
               : "Waiting was not analysed, because the job left too little data for it.";
}

static int most_critical_first(const void *left, const void *right)
{
    const struct path_rank *a = left, *b = right;
    return COMPARE(b->critical, a->critical);
}

static enum status read_study(struct study *study, struct profile_file *file)
{
    struct reading reading = {.study = study};
    for (enum tally tally = 0; tally < TALLY_COUNT; tally++)
        reading.metrics[tally] = profile_find_role(study->profile, roles[tally]);
    study->callers = callers_sort(study->profile);
    study->pairs = pairs_create();
    list_rows(&reading);
    reading.of_rank = g_malloc0_n(study->row_count, sizeof *reading.of_rank);
    reading.blame =
        (struct blame_list){study->row_of, study->picked, study->profile->node_count, NULL};
    enum status status = read_ranks(&reading, file);
    g_free(reading.of_rank);
    struct blame **blames = g_new0(struct blame *, study->row_count);
    blame_list_finish(&reading.blame, study->has_path, blames);
    for (uint32_t row = 0; row < study->row_count; row++)
        study->rows[row].blame = blames[row];
    g_free(blames);
    g_array_sort(study->path_ranks, most_critical_first);
    if (status || study->has_rows)
        return status;
    if (study->scope.one_rank)
        return rank_view_refuse(study->scope.rank);
    use_spreads(&reading);
    return STATUS_OK;
}

enum status study_make(struct study *study, struct profile_file *file, struct study_scope scope)
{
    const struct profile *profile = profile_file_profile(file);
    *study = (struct study){.profile = profile,
                            .scope = scope,
                            .run = (double)profile->totals[TOTAL_RUN].max,
                            .measured = true,
                            .has_path = true,
                            .has_rows = true,
                            .path_ranks = g_array_new(FALSE, FALSE, sizeof(struct path_rank))};
    uint32_t wait_time = profile_find_role(profile, ROLE_WAIT_TIME);
    if (profile->job_size == 1 || !profile_measured(profile, wait_time)) {
        study->absent = why_absent(profile);
        return STATUS_OK;
    }
    enum status status = pick_scope(study);
    if (!status)
        status = read_study(study, file);
    if (!study->ranks)
        study->absent = scope.one_rank ? "This rank's waiting was not analysed, because it had too "
                                         "little data for it."
                                       : why_absent(profile);
    return status;
}

void study_clear(struct study *study)
{
    for (uint32_t row = 0; row < study->row_count; row++)
        g_free(study->rows[row].blame);
    g_free(study->rows);
    g_free(study->row_of);
    g_free(study->picked);
    callers_clear(&study->callers);
    g_clear_pointer(&study->pairs, g_hash_table_unref);
    g_clear_pointer(&study->path_ranks, g_array_unref);
}

double study_calls_sum(const struct study *study, enum tally tally)
{
    double sum = 0;
    for (uint32_t row = 0; row < study->row_count; row++)
        sum += study->rows[row].is_call ? study_sum(study, row, tally) : 0;
    return sum;
}

void study_label(const struct study *study, uint32_t row, GString *label)
{
    if (row == NONE || row == FINALIZE_ROW) {
        g_string_append(label, row == NONE ? "an unknown call" : FINALIZE);
        return;
    }
    if (study->rows[row].is_call) {
        callers_label(label, &study->callers, row - FIRST_SET_ROW);
        return;
    }
    struct node node = study->profile->nodes[study->rows[row].node];
    node.site = NONE;
    label_row(label, study->profile, &node);
}

struct place study_place(const struct study *study, uint32_t row)
{
    return place_before(study->pairs, &study->callers,
                        row == FINALIZE_ROW ? NONE : row - FIRST_SET_ROW,
                        fmax(study_sum(study, row, TALLY_BEFORE), 0));
}
