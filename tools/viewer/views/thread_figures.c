#include "tools/viewer/views/thread_figures.h"

#include "io/text/units.h"

void thread_figures_print(const struct thread_efficiency *efficiency, const struct page *page)
{
    if (efficiency->is_known)
        page_line(page, "OpenMP efficiency %s = serial code %s x barriers %s x locks %s",
                  units_percent(efficiency->whole, 1).text,
                  units_percent(efficiency->serial_code, 1).text,
                  units_percent(efficiency->barriers, 1).text,
                  units_percent(efficiency->locks, 1).text);
}

void thread_figures_put(struct json_writer *json, const struct thread_efficiency *efficiency)
{
    json_break(json);
    if (!efficiency->is_known) {
        json_put_null(json, "openmp_efficiency");
        return;
    }
    json_open(json, "openmp_efficiency", '{');
    json_put_real(json, "parallel", efficiency->whole);
    json_put_real(json, "serial_code", efficiency->serial_code);
    json_put_real(json, "barriers", efficiency->barriers);
    json_put_real(json, "locks", efficiency->locks);
    json_put_real(json, "threads", efficiency->threads);
    json_close(json, '}');
}
