#include "tools/html/html.h"

#include "tools/analysis/gpus.h"
#include "tools/compare/print.h"
#include "tools/html/parts.h"

enum { MOST_TERMS = 2000, MOST_PROFILES = 64 };

/* The page offers both kinds of scaling, since the profiles do not say which was meant.
 * Whatever was not made stays zeroed. */
struct comparison {
    struct diff diff;
    struct scaling strong, weak;
};

static enum status compare(struct comparison *comparison, const struct run *runs, size_t count,
                           bool force)
{
    bool one_size = true;
    for (size_t i = 1; i < count; i++)
        one_size &= runs[i].profile->job_size == runs->profile->job_size;
    if (count == 1)
        return STATUS_OK;
    if (one_size && count > 2)
        return status_fail(STATUS_BAD_INPUT,
                           "%s and the others ran on the same number of ranks. Give two of them "
                           "for a diff, or runs of several sizes for their scaling",
                           runs->name);
    if (one_size) {
        struct diff_limits limits = DIFF_DEFAULT_LIMITS;
        limits.force = force;
        return diff_make(&comparison->diff, runs, limits);
    }
    struct scaling_options options = SCALING_DEFAULT_OPTIONS;
    options.force = force;
    enum status status = scaling_make(&comparison->strong, runs, count, options);
    options.weak = true;
    return status ? status : scaling_make(&comparison->weak, runs, count, options);
}

/* The profile, id and metric that show a term; or null. */
static void put_link(struct json_writer *json, const struct export_request *request,
                     const struct targets *targets, const struct term *term)
{
    size_t run = 0;
    while (run < request->count && profile_file_profile(request->files[run]) != term->profile)
        run++;
    uint32_t node = term->last->path == NONE ? term->node : term->last->path;
    uint32_t id = run < request->count ? targets[run].nodes[node] : NONE;
    const char *metric = term->part == PART_CALL ? "time" : "self_time";
    if (run < request->count && term->part == PART_BEFORE) {
        uint32_t before = targets[run].befores[node];
        metric = before == NONE ? "time_before" : "time";
        id = before == NONE ? id : before;
    }
    if (id == NONE) {
        json_put_null(json, NULL);
        return;
    }
    json_open(json, NULL, '[');
    json_put_integer(json, NULL, (int64_t)run);
    json_put_integer(json, NULL, id);
    json_put_text(json, NULL, metric);
    json_close(json, ']');
}

static void put_links(struct json_writer *json, const struct export_request *request,
                      const struct targets *targets, const struct comparison *comparison)
{
    const GArray *changes = comparison->diff.changes;
    json_open(json, "links", '{');
    json_open(json, "diff", '[');
    for (unsigned i = 0; changes && i < MIN(changes->len, MOST_TERMS); i++)
        put_link(json, request, targets, g_array_index(changes, struct change, i).term);
    json_close(json, ']');
    for (int weak = 0; weak <= 1; weak++) {
        const GArray *losses = weak ? comparison->weak.losses : comparison->strong.losses;
        json_open(json, weak ? "weak" : "strong", '[');
        for (unsigned i = 0; losses && i < MIN(losses->len, MOST_TERMS); i++)
            put_link(json, request, targets, g_array_index(losses, struct loss, i).term);
        json_close(json, ']');
    }
    json_close(json, '}');
}

static void put_contents(struct json_writer *json, const struct export_request *request,
                         const struct targets *targets, const struct comparison *comparison)
{
    json_open(json, NULL, '{');
    put_links(json, request, targets, comparison);
    bool has_devices = false;
    for (size_t i = 0; i < request->count; i++)
        has_devices |= profile_has_device_work(profile_file_profile(request->files[i]));
    json_put_bool(json, "has_devices", has_devices);
    json_open(json, "names", '[');
    for (size_t i = 0; i < request->count; i++)
        html_put_text(json, NULL, request->names[i]);
    json_close(json, ']');
    if (comparison->diff.changes) {
        json_put_integer(json, "terms", comparison->diff.changes->len);
        diff_put_json(json, "diff", &comparison->diff, MOST_TERMS);
    } else if (comparison->strong.losses) {
        json_put_integer(json, "terms", comparison->strong.losses->len);
        json_put_real(json, "least_efficiency", comparison->strong.options.efficiency);
        scaling_put_json(json, "strong", &comparison->strong, MOST_TERMS);
        scaling_put_json(json, "weak", &comparison->weak, MOST_TERMS);
    }
    json_close(json, '}');
}

/* Each profile has an element of its own, which the page parses only when it is shown. */
static enum status put_page(const struct export_request *request,
                            const struct comparison *comparison)
{
    FILE *out = request->out;
    fputs((const char *)html_head, out);
    struct targets targets[MOST_PROFILES] = {0};
    enum status status = STATUS_OK;
    for (size_t i = 0; !status && i < request->count; i++) {
        fprintf(out, "<script type=\"application/json\" id=\"run-%zu\">", i);
        status = html_put_run(&(struct json_writer){.out = out}, request, i, &targets[i]);
        fputs("</script>\n", out);
    }
    if (!status) {
        fputs("<script type=\"application/json\" id=\"contents\">", out);
        put_contents(&(struct json_writer){.out = out}, request, targets, comparison);
        fputs("</script>", out);
        fputs((const char *)html_tail, out);
    }
    for (size_t i = 0; i < request->count; i++) {
        g_free(targets[i].nodes);
        g_free(targets[i].befores);
    }
    return status;
}

enum status export_html(const struct export_request *request)
{
    if (request->count > MOST_PROFILES)
        return status_fail(STATUS_BAD_INPUT,
                           "a page holds at most %d profiles, not %zu. h5-report scaling takes "
                           "any number",
                           MOST_PROFILES, request->count);
    struct run runs[MOST_PROFILES] = {0};
    enum status status = STATUS_OK;
    for (size_t i = 0; !status && request->count > 1 && i < request->count; i++)
        status = run_read(&runs[i], request->names[i], request->files[i]);
    struct comparison comparison = {0};
    if (!status)
        status = compare(&comparison, runs, request->count, request->force);
    if (!status)
        status = put_page(request, &comparison);
    diff_clear(&comparison.diff);
    scaling_clear(&comparison.strong);
    scaling_clear(&comparison.weak);
    return status;
}
