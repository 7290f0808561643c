/* Text views as lines and tables, for page/printed.js. */
#include "tools/html/parts.h"
#include "tools/viewer/views/device_tables.h"
#include "tools/viewer/views/files.h"
#include "tools/viewer/views/resources.h"
#include "tools/viewer/views/summary_parts.h"

#define MOST_ROWS 200

static const char *const style_words[] = {[STYLE_PLAIN] = "plain",
                                          [STYLE_STRONG] = "strong",
                                          [STYLE_FAINT] = "faint",
                                          [STYLE_WARNING] = "warning"};

static void put_texts(struct json_writer *json, const char *key, const char *const *texts,
                      unsigned count)
{
    json_open(json, key, '[');
    for (unsigned i = 0; i < count; i++)
        html_put_text(json, NULL, texts[i]);
    json_close(json, ']');
}

static void take_line(void *json, enum style style, const char *text)
{
    json_open_line(json, NULL, '{');
    json_put_text(json, "style", style_words[style]);
    html_put_text(json, "text", text);
    json_close(json, '}');
}

static void start_table(void *json, const char *const *headings, const bool *are_text,
                        unsigned count)
{
    json_open_line(json, NULL, '{');
    put_texts(json, "headings", headings, count);
    json_open(json, "is_text", '[');
    for (unsigned i = 0; i < count; i++)
        json_put_bool(json, NULL, are_text[i]);
    json_close(json, ']');
    json_close(json, '}');
}

static void take_row(void *json, enum style style, const char *const *cells, unsigned count)
{
    json_open_line(json, NULL, '{');
    json_put_text(json, "style", style_words[style]);
    put_texts(json, "cells", cells, count);
    json_close(json, '}');
}

static enum status print_files(struct profile_file *file, const struct page *page)
{
    struct wait_total job;
    enum status status = job_waits_read(file, &job);
    const struct listing listing = {.shape = SHAPE_FILES,
                                    .file = file,
                                    .profile = profile_file_profile(file),
                                    .has_estimates = !job.measured};
    char top[] = G_STRINGIFY(MOST_ROWS);
    return status ? status : files_print(&listing, &(struct listing_options){.top = top}, page);
}

static enum status print_devices(struct profile_file *file, const struct page *page)
{
    struct device_tables tables;
    enum status status = device_tables_read(&tables, file, MOST_ROWS);
    if (!status)
        device_tables_print(&tables, page);
    device_tables_clear(&tables);
    return status;
}

enum status html_put_printed(struct sketch *sketch, const struct analysis *analysis)
{
    static const struct {
        const char *name;
        enum status (*print)(struct profile_file *file, const struct page *page);
    } views[] = {{"binding", binding_print},
                 {"devices", print_devices},
                 {"files", print_files},
                 {"memory", memory_print}};
    struct json_writer *json = sketch->json;
    const struct page page = {.reader =
                                  &(struct page_reader){take_line, start_table, take_row, json}};
    json_open_line(json, "printed", '{');
    json_open(json, "checks", '[');
    summary_print_checks(analysis, &page);
    json_close(json, ']');
    json_open(json, "threads", '[');
    threads_print(sketch->profile, analysis, MOST_ROWS, &page);
    json_close(json, ']');
    enum status status = STATUS_OK;
    for (size_t i = 0; !status && i < COUNT_OF(views); i++) {
        json_open_line(json, views[i].name, '[');
        status = views[i].print(sketch->source.file, &page);
        json_close(json, ']');
    }
    json_close(json, '}');
    return status;
}
