#include "tests/unit/fleet/made_up.h"

static const char *kept(char *text)
{
    const char *copy = digest_text(text);
    g_free(text);
    return copy;
}

struct digest *made_up_job(const char *user, const char *program, double hour, double seconds)
{
    static unsigned count;
    g_autoptr(GDateTime) date = g_date_time_new_from_unix_utc(1735689600 + (gint64)(hour * 3600));
    struct digest *job = digest_create();
    job->job = job->batch_job = kept(g_strdup_printf("%u", 100000 + count++));
    job->user = digest_text(user);
    job->program = job->executable = digest_text(program);
    job->command = kept(g_strdup_printf("./%s input", program));
    job->date = kept(g_date_time_format(date, "%Y-%m-%dT%H:%M:%SZ"));
    job->job_size = job->rank_count = job->cores = 32;
    job->host_count = job->complete = job->roles = 1;
    job->seconds = seconds;
    job->lost_seconds = 0;
    job->bytes_sent = 1e9;
    return job;
}

void made_up_host(struct digest *job, int number, double useful)
{
    struct digest_host host = {kept(g_strdup_printf("node%04d", number)), 16, useful};
    g_array_append_val(job->hosts, host);
    job->host_count = job->hosts->len;
}

struct digest_finding *made_up_finding(struct digest *job, const char *kind, const char *title,
                                       double gain)
{
    struct digest_finding finding = {
        .kind = digest_text(kind),
        .title = digest_text(title),
        .location = digest_text("solve"),
        .text = kept(g_strdup_printf("This finding is made up: it would gain %.3f s in solve. It "
                                     "has about the length of a real one, which says what is "
                                     "wrong, on which ranks, and what to try.",
                                     gain)),
        .gain = gain,
        .certain = 1,
        .reliable = 1};
    g_array_append_val(job->findings, finding);
    return &g_array_index(job->findings, struct digest_finding, job->findings->len - 1);
}
