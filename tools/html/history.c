/* The heat map of ranks over time, for page/history.js. */
#include "tools/html/parts.h"
#include "tools/viewer/views/history_grid.h"

#include <math.h>

enum { MOST_ROWS = 128, LEAST_ROWS = 16, COLUMNS = 64, LEVELS = 9999 };

/* By row, then column: the largest value, as a number of steps. Zeros alone are left out. */
static void put_levels(struct json_writer *json, const struct history_grid *grid,
                       enum gauge_id gauge, double step)
{
    json_open(json, "levels", '[');
    for (uint32_t row = 0; step > 0 && row < grid->rows; row++) {
        json_break(json);
        for (uint32_t column = 0; column < grid->columns; column++) {
            const struct grid_cell *cell = grid_cell(grid, gauge, row, column);
            json_put_cell(json, NULL,
                          cell->ranks ? cell_integer(llround(cell->most / step)) : cell_null());
        }
    }
    json_close(json, ']');
}

static void put_gauge(struct json_writer *json, const struct history_grid *grid,
                      enum gauge_id gauge)
{
    double most = grid_most(grid, gauge);
    json_open_line(json, NULL, '{');
    json_put_text(json, "title", gauges[gauge].title);
    json_put_text(json, "unit", unit_words[gauges[gauge].unit]);
    json_put_bool(json, "is_level", gauges[gauge].is_level);
    json_put_real(json, "most", most);
    json_put_real(json, "step", most / LEVELS);
    put_levels(json, grid, gauge, most / LEVELS);
    json_close(json, '}');
}

enum status html_put_history(struct sketch *sketch)
{
    struct json_writer *json = sketch->json;
    struct history_grid grid;
    enum status status = history_grid_read(&grid, sketch->source.file,
                                           MAX(MOST_ROWS / sketch->sharers, LEAST_ROWS), COLUMNS);
    if (!status && grid.ranks_with_history) {
        json_open_line(json, "history", '{');
        json_put_integer(json, "rows", grid.rows);
        json_put_integer(json, "ranks_per_row", grid.ranks_per_row);
        json_put_integer(json, "columns", grid.columns);
        json_put_real(json, "column_time", grid.column_time);
        json_open(json, "gauges", '[');
        for (enum gauge_id gauge = 0; gauge < GAUGE_COUNT; gauge++)
            put_gauge(json, &grid, gauge);
        json_close(json, ']');
        json_close(json, '}');
    } else if (!status) {
        json_put_text(json, "why_no_history",
                      history_why_absent(profile_file_profile(sketch->source.file)));
    }
    g_free(grid.cells);
    return status;
}
