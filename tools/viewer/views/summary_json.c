/* The summary for programs. */
#include "io/export/json.h"
#include "io/gaps.h"
#include "tools/viewer/views/gpu_figures.h"
#include "tools/viewer/views/summary_parts.h"
#include "tools/viewer/views/thread_figures.h"

#include <math.h>

static void put_efficiency(struct json_writer *json, const struct efficiency *efficiency)
{
    json_break(json);
    if (efficiency->absent) {
        json_put_null(json, "efficiency");
        json_put_text(json, "efficiency_absent", efficiency->absent);
        return;
    }
    json_open(json, "efficiency", '{');
    json_put_real(json, "parallel", efficiency->parallel);
    json_put_real(json, "load_balance", efficiency->load_balance);
    json_put_real(json, "communication", efficiency->communication);
    if (efficiency->is_split) {
        json_put_real(json, "serialization", efficiency->serialization);
        json_put_real(json, "transfer", efficiency->transfer);
    } else {
        json_put_null(json, "serialization");
        json_put_null(json, "transfer");
    }
    json_close(json, '}');
    if (efficiency->is_split && efficiency->is_estimated)
        json_put_real(json, "transfer_error", efficiency->transfer_error);
}

static void put_memory(struct json_writer *json, const struct profile *profile)
{
    struct spread peak = profile->totals[TOTAL_PEAK_RESIDENT];
    json_put_cell(json, "peak_resident", peak.max ? cell_integer((int64_t)peak.max) : cell_null());
    json_put_cell(json, "peak_resident_rank", peak.max ? cell_integer(peak.max_rank) : cell_null());
}

static void put_roles(struct json_writer *json, const struct rank_roles *roles)
{
    json_open_line(json, "roles", '[');
    for (uint32_t i = 0; roles->count > 1 && i < roles->count; i++) {
        const struct rank_role *role = &roles->roles[i];
        json_open_line(json, NULL, '{');
        json_put_integer(json, "size", lround(role->size));
        json_put_text(json, "executable", role->executable);
        json_put_text(json, "code", role->code);
        json_put_seconds(json, "useful_seconds", role->work);
        json_open(json, "ranks", '[');
        for (unsigned k = 0; k < role->ranks->len; k++)
            json_put_integer(json, NULL, g_array_index(role->ranks, int32_t, k));
        json_close(json, ']');
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void put_finding(struct json_writer *json, const struct finding *finding, const char *name)
{
    g_autofree char *command = finding_command(finding, name);
    json_open_line(json, NULL, '{');
    json_put_text(json, "kind", finding->kind->name);
    json_put_integer(json, "rank", finding->rank);
    json_put_text(json, "where", finding->where);
    place_put(json, &finding->place);
    json_put_seconds(json, "gain_seconds", finding->gain);
    json_put_bool(json, "has_gain", !finding->kind->has_no_gain);
    json_put_bool(json, "gain_is_bound", finding->kind->is_bound);
    json_put_bool(json, "certain", !finding->uncertain);
    if (finding->from > 0)
        json_put_seconds(json, "from_seconds", finding->from);
    json_put_bool(json, "reliable", !finding->unreliable);
    json_put_text(json, "text", finding->text);
    json_put_text(json, "evidence", command);
    json_close(json, '}');
}

static void put_total(struct json_writer *json, const char *key, const struct profile *profile,
                      enum total total)
{
    if (profile_lacks(profile, total_name(total)))
        json_put_null(json, key);
    else
        json_put_amount(json, key, total_unit(total), profile->totals[total].sum);
}

void summary_put_verdict(struct json_writer *json, struct profile_file *file,
                         const struct analysis *analysis, const char *name)
{
    const struct profile *profile = profile_file_profile(file);
    json_put_bool(json, "complete", profile_is_complete(profile));
    json_put_integer(json, "ranks", profile->rank_count);
    json_put_cell(
        json, "hosts",
        cell_if(!profile_lacks(profile, GAP_HOSTS), cell_integer(profile_file_host_count(file))));
    json_put_amount(json, "run_seconds", UNIT_NANOSECONDS, profile->totals[TOTAL_RUN].max);
    put_total(json, "events", profile, TOTAL_EVENTS);
    put_total(json, "profiler_seconds", profile, TOTAL_PROFILER);
    json_put_bool(json, "healthy", analysis->healthy);
    put_memory(json, profile);
    put_efficiency(json, &analysis->efficiency);
    thread_figures_put(json, &analysis->thread_efficiency);
    gpu_figures_put(json, &analysis->gpus, (double)profile->totals[TOTAL_RUN].max);
    put_roles(json, &analysis->roles);
    summary_put_outside(json, &analysis->outside);
    json_open_line(json, "findings", '[');
    for (size_t i = 0; i < analysis->count; i++)
        put_finding(json, &analysis->findings[i], name);
    json_close(json, ']');
    summary_put_checks(json, analysis);
}

void summary_print_json(struct profile_file *file, const struct analysis *analysis,
                        const char *name, FILE *out)
{
    struct json_writer json = {.out = out};
    json_open(&json, NULL, '{');
    summary_put_verdict(&json, file, analysis, name);
    json_put_metadata(&json, profile_file_profile(file));
    json_put_warnings(&json, profile_file_profile(file));
    json_close(&json, '}');
    fputc('\n', out);
}
