/* All ranks over time. */
#include "io/text/table.h"
#include "tools/viewer/views/history_parts.h"
#include "tools/viewer/views/shades.h"

#include <glib.h>
#include <math.h>

enum { MARGIN = 6, WIDEST_CELL = 3, TICK_WIDTH = 12 };

static void print_axis(const struct history_grid *grid, int width, const struct page *page)
{
    g_autoptr(GString) ticks = g_string_new(NULL);
    uint32_t step = (uint32_t)(TICK_WIDTH / width);
    for (uint32_t column = 0; column < grid->columns; column += step)
        g_string_append_printf(ticks, "%-*s", TICK_WIDTH,
                               units_time(column * grid->column_time).text);
    fprintf(page->out, "%*s  %s\n", MARGIN, "Rank", g_strchomp(ticks->str));
}

static void print_heat(const struct history_grid *grid, enum gauge_id gauge,
                       const struct page *page)
{
    double most = gauges[gauge].unit == UNIT_NANOSECONDS ? 1 : grid_most(grid, gauge);
    int room = page->width ? (page->width - MARGIN - 3) / (int)grid->columns : WIDEST_CELL;
    int width = CLAMP(room, 1, WIDEST_CELL);
    print_axis(grid, width, page);
    for (uint32_t row = 0; row < grid->rows; row++) {
        fprintf(page->out, "%*u |", MARGIN, row * grid->ranks_per_row);
        for (uint32_t column = 0; column < grid->columns; column++) {
            double value = grid_cell(grid, gauge, row, column)->most;
            if (value > 0)
                shade_print((size_t)CLAMP(ceil(value / most * SHADE_COUNT), 1, SHADE_COUNT) - 1,
                            width, page);
            else
                fprintf(page->out, "%*s", width, "");
        }
        fputs("|\n", page->out);
    }
    struct figure limits[SHADE_COUNT];
    for (int shade = 0; shade < SHADE_COUNT; shade++)
        limits[shade] = gauge_figure(gauge, most * (shade + 1) / SHADE_COUNT);
    shades_print_legend(limits, page);
}

static bool has_column(const struct history_grid *grid, enum gauge_id gauge, enum gauge_id chosen)
{
    double least = gauges[gauge].unit == UNIT_NANOSECONDS ? 0.05 : 0;
    return gauge != chosen && gauge != GAUGE_USEFUL &&
           (gauge_is_usual(gauge) || grid_most(grid, gauge) > least);
}

static void add_row(struct table *table, const struct history_grid *grid, enum gauge_id chosen,
                    uint32_t column)
{
    const struct grid_cell *cell = grid_cell(grid, chosen, grid->rows, column);
    table_add(table, units_time(column * grid->column_time).text);
    table_add(table, gauge_figure(chosen, grid_mean(cell)).text);
    table_add(table, gauge_figure(chosen, cell->ranks ? cell->most : NAN).text);
    table_add(table, cell->most > 0 ? units_fixed((uint32_t)cell->most_rank, 0).text : "");
    for (enum gauge_id gauge = 0; gauge < GAUGE_COUNT; gauge++)
        if (has_column(grid, gauge, chosen))
            table_add(
                table,
                gauge_figure(gauge, grid_mean(grid_cell(grid, gauge, grid->rows, column))).text);
}

static void print_table(const struct history_grid *grid, enum gauge_id chosen,
                        const struct page *page)
{
    struct table *table = table_create();
    table_add_column(table, "From", TABLE_NUMBER);
    table_add_column(table, gauges[chosen].heading, TABLE_NUMBER);
    table_add_column(table, "Max", TABLE_NUMBER);
    table_add_column(table, "On rank", TABLE_NUMBER);
    for (enum gauge_id gauge = 0; gauge < GAUGE_COUNT; gauge++)
        if (has_column(grid, gauge, chosen))
            table_add_optional_column(table, gauges[gauge].heading, TABLE_NUMBER,
                                      gauges[gauge].order);
    for (uint32_t column = 0; column < grid->columns; column++)
        add_row(table, grid, chosen, column);
    table_print(table, page);
    table_destroy(table);
}

void history_print_job(const struct history_grid *grid, enum gauge_id gauge,
                       const struct page *page)
{
    page_styled(page, STYLE_STRONG, "%s, for each rank (down) over the run (across)",
                gauges[gauge].title);
    if (grid->ranks_per_row > 1)
        page_line(page, "Each row has the largest value of %s.",
                  units_counted(grid->ranks_per_row, "rank").text);
    if (grid_most(grid, gauge) > 0)
        print_heat(grid, gauge, page);
    else
        page_line(page, isnan(grid_most(grid, gauge)) ? "It was not measured." : "There is none.");
    print_table(grid, gauge, page);
    page_blank(page);
    page_note(page, "Values are means over the ranks that have one. Written and Read are all of a "
                    "process's files, pipes and sockets. For one rank's own bins: --rank N");
}
