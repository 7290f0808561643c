#include "tools/viewer/views/study_lists.h"

#include <math.h>

const struct list_kind list_kinds[LIST_COUNT] = {
    [LIST_WAITS] = {"sites",
                    "Call site",
                    "",
                    TALLY_WAIT,
                    true,
                    {{"share", "% run", SHOW_SHARE_PER_RANK, TALLY_WAIT, NEED_ALWAYS},
                     {"wait_time", "Waiting", SHOW_MEAN, TALLY_WAIT, NEED_ALWAYS},
                     {"wait_error", "+/-", SHOW_MEAN, TALLY_WAIT_ERROR, NEED_IF_ANY},
                     {"late_receiver_wait", "Late recv", SHOW_MEAN, TALLY_LATE_RECEIVER,
                      NEED_IF_ANY},
                     {"transfer", "Transfer", SHOW_TRANSFER, TALLY_TIME, NEED_ALWAYS},
                     {"time", "Time", SHOW_MEAN, TALLY_TIME, NEED_IF_ROOM},
                     {"max", "Max", SHOW_MAX, TALLY_WAIT, NEED_ALWAYS}}},
    [LIST_CAUSES] = {"causes",
                     "The code before",
                     "Before ",
                     TALLY_CAUSED,
                     true,
                     {{"share", "% run", SHOW_SHARE_PER_RANK, TALLY_CAUSED, NEED_ALWAYS},
                      {"caused_wait", "Caused", SHOW_SUM, TALLY_CAUSED, NEED_ALWAYS},
                      {"caused_in_turn", "In turn", SHOW_SUM, TALLY_IN_TURN, NEED_IF_ANY},
                      {"time_before", "Before", SHOW_MEAN, TALLY_BEFORE, NEED_ALWAYS},
                      {"max", "Max", SHOW_MAX, TALLY_CAUSED, NEED_ALWAYS}}},
    [LIST_PATH_CODE] = {"code",
                        "The code before",
                        "Before ",
                        TALLY_CRITICAL_BEFORE,
                        true,
                        {{"share", "% run", SHOW_SHARE, TALLY_CRITICAL_BEFORE, NEED_ALWAYS},
                         {"on_path", "On path", SHOW_SUM, TALLY_CRITICAL_BEFORE, NEED_ALWAYS},
                         {"mean", "Mean", SHOW_MEAN, TALLY_BEFORE, NEED_ALWAYS},
                         {"excess", "Excess", SHOW_EXCESS, TALLY_BEFORE, NEED_ALWAYS},
                         {"max", "Max", SHOW_MAX, TALLY_CRITICAL_BEFORE, NEED_ALWAYS}}},
    [LIST_PATH_CALLS] = {"transfer",
                         "Transfer in",
                         "",
                         TALLY_CRITICAL,
                         true,
                         {{"share", "% run", SHOW_SHARE, TALLY_CRITICAL, NEED_ALWAYS},
                          {"on_path", "On path", SHOW_SUM, TALLY_CRITICAL, NEED_ALWAYS},
                          {"mean", "Mean", SHOW_TRANSFER, TALLY_TIME, NEED_ALWAYS},
                          {"excess", "Excess", SHOW_EXCESS, TALLY_TIME, NEED_ALWAYS},
                          {"max", "Max", SHOW_MAX, TALLY_CRITICAL, NEED_ALWAYS}}},
    [LIST_PATH_REGIONS] = {"regions",
                           "Region",
                           "",
                           TALLY_CRITICAL,
                           false,
                           {{"share", "% run", SHOW_SHARE, TALLY_CRITICAL, NEED_ALWAYS},
                            {"on_path", "On path", SHOW_SUM, TALLY_CRITICAL, NEED_ALWAYS},
                            {"mean", "Mean", SHOW_MEAN, TALLY_TIME, NEED_ALWAYS},
                            {"excess", "Excess", SHOW_EXCESS, TALLY_TIME, NEED_ALWAYS},
                            {"max", "Max", SHOW_MAX, TALLY_CRITICAL, NEED_ALWAYS}}},
};

/* Unlike fmax(), it keeps a NaN. */
static double not_negative(double value)
{
    return value < 0 ? 0 : value;
}

static double mean_without_waiting(const struct study *study, uint32_t row, enum tally tally)
{
    double waiting = tally == TALLY_TIME ? study_mean(study, row, TALLY_WAIT) : 0;
    return not_negative(study_mean(study, row, tally) - waiting);
}

double list_value(const struct list *list, const struct list_column *column, uint32_t row)
{
    const struct study *study = list->study;
    const struct leaders *tally = &study->rows[row].tallies[column->tally];
    switch (column->show) {
    case SHOW_SHARE:
        return tally->sum / study->run;
    case SHOW_SHARE_PER_RANK:
        /* Any rank may be the one that waits for the scope's code. */
        return tally->sum / study->run /
               (column->tally == TALLY_CAUSED ? study->profile->rank_count : study->ranks);
    case SHOW_SUM:
        /* The totals do not say how much of what MPI_Finalize's code caused was in turn. */
        return row == FINALIZE_ROW && column->tally == TALLY_IN_TURN ? NAN : tally->sum;
    case SHOW_MEAN:
        return tally->sum / study->ranks;
    case SHOW_MAX:
        return tally->count || tally->sum == 0 ? tally->top[0].value : NAN;
    case SHOW_TRANSFER:
        return mean_without_waiting(study, row, column->tally);
    default:
        if (study->scope.one_rank)
            return NAN;
        return not_negative(list_leaders(list, row)->sum -
                            mean_without_waiting(study, row, column->tally));
    }
}

/* What says whether a row is small. A call that only transfers belongs among the waits, to say so,
 * and one rank of thousands that waits long does too. */
static double size_of(const struct list *list, uint32_t row)
{
    const struct leaders *leaders = list_leaders(list, row);
    if (list->kind->tally != TALLY_WAIT)
        return leaders->sum;
    return fmax(fmax(leaders->top[0].value, study_mean(list->study, row, TALLY_WAIT)),
                study_mean(list->study, row, TALLY_TIME));
}

static int largest_first(const void *left, const void *right, void *context)
{
    const struct list *list = context;
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    int order = COMPARE(list_leaders(list, b)->sum, list_leaders(list, a)->sum);
    return order ? order : COMPARE(size_of(list, b), size_of(list, a));
}

struct list list_make(const struct study *study, enum list_id id, struct list_limits limits)
{
    struct list list = {.study = study,
                        .kind = &list_kinds[id],
                        .rows = g_array_new(FALSE, FALSE, sizeof(uint32_t))};
    bool is_known = id == LIST_WAITS || study->has_path;
    for (uint32_t row = 0; is_known && row < study->row_count; row++)
        if (study->rows[row].is_call == list.kind->of_calls && size_of(&list, row) > 0)
            g_array_append_val(list.rows, row);
    g_array_sort_with_data(list.rows, largest_first, &list);
    unsigned kept = 0;
    for (unsigned i = 0; i < list.rows->len; i++) {
        uint32_t row = list_row(&list, i);
        if (kept < limits.top &&
            (i == 0 || size_of(&list, row) >= limits.least_share * study->run)) {
            g_array_index(list.rows, uint32_t, kept++) = row;
        } else {
            list.left_out++;
            list.left_out_sum += list_leaders(&list, row)->sum;
        }
    }
    g_array_set_size(list.rows, kept);
    return list;
}

void list_clear(struct list *list)
{
    g_clear_pointer(&list->rows, g_array_unref);
}
