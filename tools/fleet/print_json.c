/* A fleet for programs. Its lists are whole. */
#include "io/export/json_writer.h"
#include "io/export/relations.h"
#include "tools/fleet/print.h"

#include <math.h>

static void put_fields(struct json_writer *json, const struct digest_field *fields,
                       const void *record)
{
    for (const struct digest_field *field = fields; field->name; field++) {
        if (field->type == DIGEST_FLAG && *field->name)
            json_put_bool(json, field->name, digest_field_number(field, record) > 0);
        else if (*field->name)
            json_put_cell(json, field->name, cell_of_digest(field, record));
    }
}

static void put_job(struct json_writer *json, const char *key, const struct fleet_job *job)
{
    json_open_line(json, key, '{');
    json_put_text(json, "profile", job->name);
    put_fields(json, digest_job_fields, job->digest);
    json_close(json, '}');
}

static void put_sums(struct json_writer *json, const struct tally *tally)
{
    json_put_integer(json, "jobs", tally->jobs);
    json_put_real(json, "core_hours", tally->core_hours);
    json_put_real(json, "lost_core_hours", tally->lost_hours);
    json_put_real(json, "parallel_efficiency", tally_efficiency(tally));
}

static void put_tallies(struct json_writer *json, const char *key, const GPtrArray *tallies)
{
    json_open_line(json, key, '[');
    for (unsigned i = 0; i < tallies->len; i++) {
        const struct tally *tally = tallies->pdata[i];
        json_open_line(json, NULL, '{');
        json_put_cell(json, "name", cell_known_text(tally->name));
        put_sums(json, tally);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void put_causes(struct json_writer *json, const GPtrArray *causes)
{
    json_open_line(json, "worth_a_look", '[');
    for (unsigned i = 0; i < causes->len; i++) {
        const struct tally *cause = causes->pdata[i];
        json_open_line(json, NULL, '{');
        put_sums(json, cause);
        put_job(json, "worst", cause->worst);
        json_open_line(json, "finding", '{');
        put_fields(json, digest_finding_fields, digest_main_finding(cause->worst->digest));
        json_close(json, '}');
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void put_trends(struct json_writer *json, const struct fleet *fleet)
{
    json_put_integer(json, "series_compared", fleet->series_compared);
    json_open_line(json, "slower", '[');
    for (unsigned i = 0; i < fleet->trends->len; i++) {
        const struct trend *trend = &g_array_index(fleet->trends, struct trend, i);
        json_open_line(json, NULL, '{');
        json_put_text(json, "since", fleet_job_at(trend->series, trend->first_slow)->digest->date);
        json_put_integer(json, "jobs_before", trend->first_slow);
        json_put_integer(json, "jobs_after", trend->series->len - trend->first_slow);
        json_put_real(json, "seconds_before", trend->before);
        json_put_real(json, "seconds_after", trend->after);
        json_put_real(json, "extra_core_hours", trend->extra_hours);
        json_put_bool(json, "one_folder", fleet_series_has_one_folder(trend->series));
        put_job(json, "fast", trend->fast);
        put_job(json, "slow", trend->slow);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void put_hosts(struct json_writer *json, const struct fleet *fleet)
{
    json_put_integer(json, "hosts_compared", fleet->hosts_compared);
    json_open_line(json, "slow_hosts", '[');
    for (unsigned i = 0; i < fleet->slow_hosts->len; i++) {
        const struct slow_host *host = &g_array_index(fleet->slow_hosts, struct slow_host, i);
        json_open_line(json, NULL, '{');
        json_put_text(json, "name", host->name);
        json_put_real(json, "ratio", host->ratio);
        json_put_integer(json, "jobs", host->jobs);
        json_put_integer(json, "slow_jobs", host->slow_jobs);
        json_put_integer(json, "programs", host->programs);
        put_job(json, "latest", host->latest);
        json_close(json, '}');
    }
    json_close(json, ']');
}

enum status fleet_print_json(FILE *out, void *context)
{
    const struct fleet *fleet = ((const struct fleet_report *)context)->fleet;
    struct json_writer json = {.out = out};
    json_open(&json, NULL, '{');
    put_sums(&json, &fleet->total);
    json_put_cell(&json, "first_date", cell_known_text(fleet->first_date));
    json_put_cell(&json, "last_date", cell_known_text(fleet->last_date));
    json_put_real(&json, "energy_joules", fleet->energy_jobs ? fleet->energy_joules : NAN);
    json_put_integer(&json, "energy_jobs", fleet->energy_jobs);
    json_put_integer(&json, "unjudged_jobs", fleet->unjudged_jobs);
    put_tallies(&json, "programs", fleet->programs);
    put_tallies(&json, "users", fleet->users);
    put_tallies(&json, "kinds", fleet->kinds);
    put_causes(&json, fleet->causes);
    put_trends(&json, fleet);
    put_hosts(&json, fleet);
    json_open_line(&json, "incomplete", '[');
    for (unsigned i = 0; i < fleet->incomplete->len; i++)
        put_job(&json, NULL, fleet_job_at(fleet->incomplete, i));
    json_close(&json, ']');
    json_open_line(&json, "skipped", '[');
    for (unsigned i = 0; i < fleet->skipped->len; i++) {
        json_break(&json);
        json_put_text(&json, NULL, fleet->skipped->pdata[i]);
    }
    json_close(&json, ']');
    json_close(&json, '}');
    fputc('\n', out);
    return STATUS_OK;
}
