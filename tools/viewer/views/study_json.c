#include "tools/viewer/views/study_json.h"

#include <math.h>

static void put_leaders(struct json_writer *json, const char *key, const struct leaders *leaders)
{
    json_open(json, key, '[');
    for (uint32_t i = 0; i < leaders_kept(leaders); i++) {
        json_open(json, NULL, '{');
        json_put_integer(json, "rank", leaders->top[i].rank);
        json_put_seconds(json, "seconds", leaders->top[i].value);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void put_place(const struct study_output *output, uint32_t row)
{
    g_autoptr(GString) label = g_string_new(NULL);
    study_label(output->study, row, label);
    output->put_text(output->json, "where", label->str);
    uint32_t node = row == NONE ? NONE : output->study->rows[row].node;
    if (output->ids)
        json_put_cell(output->json, "node", cell_index(node == NONE ? NONE : output->ids[node]));
}

static void put_blame(const struct study_output *output, const struct blame *blame)
{
    struct json_writer *json = output->json;
    json_put_seconds(json, "listed", blame->listed);
    put_leaders(json, "waits_for", &blame->peers);
    json_open(json, "because_of", '[');
    for (uint32_t i = 0; i < MIN(blame->cause_count, CAUSES_KEPT); i++) {
        json_open(json, NULL, '{');
        put_place(output, blame->causes[i].row);
        json_put_bool(json, "is_transfer", blame->causes[i].is_transfer);
        json_put_seconds(json, "seconds", blame->causes[i].ranks.sum);
        put_leaders(json, "ranks", &blame->causes[i].ranks);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void put_row(const struct study_output *output, const struct list *list, uint32_t row)
{
    struct json_writer *json = output->json;
    json_open_line(json, NULL, '{');
    put_place(output, row);
    if (list_is_of_code(list)) {
        struct place place = study_place(output->study, row);
        place_put(json, &place);
        g_free(place.passage.text);
    }
    for (const struct list_column *column = list->kind->columns; column->key; column++)
        json_put_real(json, column->key,
                      list_value(list, column, row) / (column_is_share(column) ? 1 : 1e9));
    put_leaders(json, "ranks", list_leaders(list, row));
    const struct blame *blame = output->study->rows[row].blame;
    if (list->kind == &list_kinds[LIST_WAITS])
        put_blame(output, blame ? blame : &(struct blame){0});
    json_close(json, '}');
}

/* Null if it needs the path, and that is not known. */
static void put_list(const struct study_output *output, enum list_id id)
{
    if (id != LIST_WAITS && !output->study->has_path) {
        json_put_null(output->json, list_kinds[id].key);
        return;
    }
    struct list list = list_make(output->study, id, output->limits);
    g_autofree char *rest = g_strconcat(list.kind->key, "_left_out", NULL);
    json_open_line(output->json, list.kind->key, '[');
    for (unsigned i = 0; i < list.rows->len; i++)
        put_row(output, &list, list_row(&list, i));
    json_close(output->json, ']');
    json_put_integer(output->json, rest, list.left_out);
    list_clear(&list);
}

void study_put_certainty(const struct study_output *output)
{
    struct json_writer *json = output->json;
    const struct study *study = output->study;
    json_put_text(json, "absent", study->absent);
    if (study->absent)
        return;
    json_put_seconds(json, "run_seconds", study->run);
    json_put_integer(json, "ranks", study->ranks);
    json_put_integer(json, "ranks_not_analysed", study->other_ranks);
    json_put_bool(json, "measured", study->measured);
    json_put_bool(json, "has_path", study->has_path);
    json_put_amount(json, "calls", UNIT_COUNT, (uint128)study->calls);
    json_put_amount(json, "calls_seen", UNIT_COUNT, (uint128)study->calls_seen);
    json_put_amount(json, "calls_unmatched", UNIT_COUNT, (uint128)study->calls_unmatched);
}

void study_put_waits(const struct study_output *output)
{
    const struct study *study = output->study;
    json_put_seconds(output->json, "wait_time", study->wait.sum / study->ranks);
    json_put_seconds(output->json, "wait_error", study->wait_error / study->ranks);
    json_put_seconds(output->json, "final_wait", study->final_wait.sum / study->ranks);
    json_put_seconds(output->json, "caused_by_transfer",
                     study->has_path ? study->caused_by_transfer : NAN);
    put_list(output, LIST_WAITS);
    put_list(output, LIST_CAUSES);
}

static void put_path_ranks(const struct study_output *output)
{
    struct json_writer *json = output->json;
    const GArray *ranks = output->study->path_ranks;
    unsigned count = MIN(ranks->len, output->limits.top);
    json_open_line(json, "by_rank", '[');
    for (unsigned i = 0; i < count; i++) {
        const struct path_rank *rank = &g_array_index(ranks, struct path_rank, i);
        json_open_line(json, NULL, '{');
        json_put_integer(json, "rank", rank->rank);
        json_put_text(json, "host", rank->host);
        json_put_seconds(json, "on_path", rank->critical);
        json_close(json, '}');
    }
    json_close(json, ']');
    json_put_integer(json, "by_rank_left_out", ranks->len - count);
}

void study_put_path(const struct study_output *output)
{
    const struct study *study = output->study;
    double known = study->has_path ? 1 : NAN;
    json_put_seconds(output->json, "code_on_path",
                     known * study_calls_sum(study, TALLY_CRITICAL_BEFORE));
    json_put_seconds(output->json, "transfer_on_path",
                     known * study_calls_sum(study, TALLY_CRITICAL));
    json_put_seconds(output->json, "path_error", known * study->path_error);
    json_put_seconds(output->json, "ideal_run", study->ideal_run > 0 ? study->ideal_run : NAN);
    json_put_seconds(output->json, "ideal_error", study->ideal_run > 0 ? study->ideal_error : NAN);
    for (enum list_id id = LIST_PATH_CODE; id <= LIST_PATH_REGIONS; id++)
        put_list(output, id);
    if (study->has_path)
        put_path_ranks(output);
    else
        json_put_null(output->json, "by_rank");
}
