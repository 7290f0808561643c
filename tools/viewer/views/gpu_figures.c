#include "tools/viewer/views/gpu_figures.h"

#include "io/text/units.h"

enum { MOST_LISTED = 4 };

char *gpu_figures_share(struct bounds time, double run)
{
    struct figure least = units_percent(time.least, run), most = units_percent(time.most, run);
    return strcmp(least.text, most.text) ? g_strconcat(least.text, " to ", most.text, NULL)
                                         : g_strdup(least.text);
}

static void append_gpu(GString *text, const char *before, const struct gpu *gpu, double run)
{
    g_autofree char *share = gpu_figures_share(gpu->busy, run);
    g_string_append_printf(text, "%s%s (%s", before, share,
                           gpu->users->len > 1 ? "shared by " : "");
    label_gpu_users(text, gpu);
    g_string_append_c(text, ')');
}

static void list_each(GString *text, const struct gpus *gpus, double run)
{
    g_string_append(text, gpus->used > 1 ? "GPUs busy:" : "GPU busy:");
    for (unsigned i = 0, listed = 0; i < gpus->all->len; i++)
        if (gpus_at(gpus, i)->users->len)
            append_gpu(text, listed++ ? ", " : " ", gpus_at(gpus, i), run);
}

static void list_extremes(GString *text, const struct gpus *gpus, double run)
{
    struct bounds sum = {0};
    const struct gpu *least = NULL, *most = NULL;
    for (unsigned i = 0; i < gpus->all->len; i++) {
        const struct gpu *gpu = gpus_at(gpus, i);
        if (!gpu->users->len)
            continue;
        sum = (struct bounds){sum.least + gpu->busy.least, sum.most + gpu->busy.most};
        least = !least || gpu->busy.most < least->busy.most ? gpu : least;
        most = !most || gpu->busy.most > most->busy.most ? gpu : most;
    }
    g_autofree char *mean = gpu_figures_share(sum, run * gpus->used);
    g_string_append_printf(text, "%s busy: mean %s", units_counted(gpus->used, "GPU").text, mean);
    if (least && most) {
        append_gpu(text, ", least ", least, run);
        append_gpu(text, ", most ", most, run);
    }
}

void gpu_figures_print(const struct gpus *gpus, double run, const struct page *page)
{
    if (!gpus->used)
        return;
    g_autoptr(GString) text = g_string_new(NULL);
    (gpus->used <= MOST_LISTED ? list_each : list_extremes)(text, gpus, run);
    if (gpus->all->len > gpus->used)
        g_string_append_printf(text, "; %s unused", units_count(gpus->all->len - gpus->used).text);
    if (gpus->dropped)
        g_string_append_printf(text, "; too low, with %s dropped",
                               units_counted(gpus->dropped, "record").text);
    page_line(page, "%s", text->str);
}

void gpu_figures_print_rank(const struct rank *rank, const struct page *page)
{
    for (uint32_t i = 0; i < rank->device_count; i++) {
        const struct device *device = &rank->devices[i];
        if (device->busy_time)
            page_line(
                page, "GPU %d (%s) worked for it for %s of its run: %s in kernels, %s in copies.",
                device->index, *device->name ? device->name : device->runtime,
                units_percent((double)device->busy_time, (double)rank->totals[TOTAL_RUN]).text,
                units_time((double)device->kernel_time).text,
                units_time((double)device->copy_time).text);
    }
}

static void put_bounds(struct json_writer *json, const char *key, struct bounds time, double unit)
{
    json_open(json, key, '{');
    json_put_real(json, "least", time.least / unit);
    json_put_real(json, "most", time.most / unit);
    json_close(json, '}');
}

void gpu_figures_put(struct json_writer *json, const struct gpus *gpus, double run)
{
    json_open_line(json, "gpus", '[');
    for (unsigned i = 0; i < gpus->all->len; i++) {
        const struct gpu *gpu = gpus_at(gpus, i);
        json_open_line(json, NULL, '{');
        json_put_text(json, "host", gpu->host);
        json_put_integer(json, "ordinal", gpu->index);
        json_put_text(json, "runtime", gpu->runtime);
        json_put_text(json, "name", gpu->name);
        json_put_text(json, "identity", gpu->identity);
        json_open(json, "ranks", '[');
        for (unsigned k = 0; k < gpu->users->len; k++)
            json_put_integer(json, NULL, gpu_user(gpu, k)->rank);
        json_close(json, ']');
        put_bounds(json, "busy_share", gpu->busy, run);
        put_bounds(json, "kernel_seconds", gpu->kernels, 1e9);
        put_bounds(json, "copy_seconds", gpu->copies, 1e9);
        json_close(json, '}');
    }
    json_close(json, ']');
    json_put_amount(json, "gpu_records_dropped", UNIT_COUNT, gpus->dropped);
}
