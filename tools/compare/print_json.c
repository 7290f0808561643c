#include "tools/compare/print.h"
#include "tools/compare/words.h"

static void put_optional(struct json_writer *json, const char *key, bool known, int64_t value)
{
    json_put_cell(json, key, known ? cell_integer(value) : cell_null());
}

static void put_run(struct json_writer *json, const struct run *run)
{
    json_put_text(json, "profile", run->name);
    json_put_integer(json, "ranks", run->profile->job_size);
    json_put_bool(json, "complete", profile_is_complete(run->profile));
    json_put_seconds(json, "seconds", run_time(run));
    json_put_bool(json, "shared_cores", run_shared_cores(run));
    uint64_t peak = run->profile->totals[TOTAL_PEAK_RESIDENT].max;
    put_optional(json, "peak_resident", peak > 0, (int64_t)peak);
}

/* Takes over `statements`. */
static void put_explanation(struct json_writer *json, const struct lineup *lineup,
                            GArray *statements)
{
    json_put_text(json, "evidence", evidence_words[lineup->evidence]);
    json_open(json, "statements", '[');
    for (unsigned i = 0; i < statements->len; i++) {
        const struct statement *statement = &g_array_index(statements, struct statement, i);
        json_open_line(json, NULL, '{');
        json_put_text(json, "heading", statement->heading);
        json_put_text(json, "text", statement->text);
        json_close(json, '}');
    }
    json_close(json, ']');
    g_array_unref(statements);
}

static void put_term(struct json_writer *json, const struct term *term)
{
    g_autofree char *label = term_label(term);
    json_put_text(json, "where", label);
    json_put_text(json, "part", part_words[term->part]);
    const char *name = term->part == PART_BEFORE ? "MPI_Finalize" : NULL;
    json_put_text(json, "name", term->profile ? term->profile->nodes[term->node].name : name);
}

static void put_count(struct json_writer *json, const char *key, bool is_known, uint128 count)
{
    if (is_known)
        json_put_amount(json, key, UNIT_COUNT, count);
    else
        json_put_null(json, key);
}

static void put_share(struct json_writer *json, const char *key, const struct lineup *lineup,
                      const struct run *run, const struct term *term, const struct share *share)
{
    if (share->node == NONE && term->profile) {
        json_put_null(json, key);
        return;
    }
    json_open(json, key, '{');
    json_put_seconds(json, "seconds", share->time);
    json_put_seconds(json, "waiting_seconds", share->waiting);
    put_count(json, term->part == PART_SAMPLED ? "samples" : "calls", lineup->knows_calls,
              share->calls);
    put_count(json, "bytes", lineup->knows_bytes, share->bytes);
    uint32_t index = share->node == NONE ? NONE : run->profile->nodes[share->node].site;
    if (index != NONE && run->profile->sites[index].line) {
        json_put_text(json, "file", run->profile->sites[index].file);
        json_put_integer(json, "line", run->profile->sites[index].line);
    }
    json_close(json, '}');
}

static void put_change(struct json_writer *json, const char *key, const struct diff *diff,
                       const struct change *change)
{
    json_break(json);
    if (!change) {
        json_put_null(json, key);
        return;
    }
    const struct term *term = change->term;
    json_open(json, key, '{');
    put_term(json, term);
    json_put_seconds(json, "change_seconds", change->time);
    json_put_seconds(json, "shift_seconds", change->shift);
    json_put_seconds(json, "caused_seconds", change->caused);
    json_put_seconds(json, "moved_seconds", term->shares[OLD].moved);
    g_autofree char *verdict = change_verdict(change);
    json_put_text(json, "verdict", verdict);
    json_put_bool(json, "guess", change->is_guess);
    json_put_text(json, "trend", trend_words[change->trend]);
    json_put_bool(json, "waiting", change->waiting);
    put_optional(json, "rank", change->rank >= 0, change->rank);
    json_put_bool(json, "counts_changed", change->counts_changed);
    put_share(json, "old", &diff->lineup, &diff->lineup.runs[OLD], term, &term->shares[OLD]);
    put_share(json, "new", &diff->lineup, &diff->lineup.runs[NEW], term, &term->shares[NEW]);
    json_close(json, '}');
}

static void put_facts(struct json_writer *json, const struct diff *diff)
{
    json_open(json, "metadata", '[');
    for (unsigned i = 0; i < diff->facts->len; i++) {
        const struct fact_change *fact = &g_array_index(diff->facts, struct fact_change, i);
        json_open_line(json, NULL, '{');
        json_put_text(json, "scope", fact_scope_words[fact->scope]);
        json_put_text(json, "key", fact->key);
        json_put_text(json, "old", fact->texts[OLD]);
        json_put_text(json, "new", fact->texts[NEW]);
        json_close(json, '}');
    }
    json_close(json, ']');
}

void diff_put_json(struct json_writer *json, const char *key, const struct diff *diff, size_t most)
{
    json_open(json, key, '{');
    json_put_bool(json, "regression", diff->regression);
    json_put_text(json, "trend", trend_words[diff->trend]);
    for (size_t run = OLD; run <= NEW; run++) {
        json_open(json, run == OLD ? "old" : "new", '{');
        put_run(json, &diff->lineup.runs[run]);
        json_close(json, '}');
    }
    put_change(json, "cause", diff, diff->cause);
    put_change(json, "detail", diff, diff->detail);
    json_put_seconds(json, "waiting_seconds", diff->waiting.time);
    put_explanation(json, &diff->lineup, diff_statements(diff));
    put_facts(json, diff);
    json_open(json, "changes", '[');
    for (size_t i = 0; i < MIN(most, diff->changes->len); i++)
        put_change(json, NULL, diff, &g_array_index(diff->changes, struct change, i));
    json_close(json, ']');
    json_close(json, '}');
}

static void put_loss(struct json_writer *json, const struct lineup *lineup, const struct loss *loss)
{
    json_open_line(json, NULL, '{');
    put_term(json, loss->term);
    json_put_seconds(json, "lost_seconds", loss->time);
    json_put_seconds(json, "caused_seconds", loss->caused);
    put_optional(json, "rank", loss->rank >= 0, loss->rank);
    json_put_bool(json, "guess", loss->is_guess);
    json_put_real(json, "efficiency", loss->efficiency);
    put_optional(json, "stops_at", loss->stops_at, loss->stops_at);
    json_open(json, "seconds", '[');
    for (size_t run = 0; run < lineup->run_count; run++)
        json_put_seconds(json, NULL, loss->term->shares[run].time);
    json_close(json, ']');
    json_open(json, "waiting_seconds", '[');
    for (size_t run = 0; run < lineup->run_count; run++)
        json_put_seconds(json, NULL, loss->term->shares[run].waiting);
    json_close(json, ']');
    json_close(json, '}');
}

void scaling_put_json(struct json_writer *json, const char *key, const struct scaling *scaling,
                      size_t most)
{
    json_open(json, key, '{');
    json_put_text(json, "scaling", scaling->options.weak ? "weak" : "strong");
    put_optional(json, "stops_at", scaling->stops_at, scaling->stops_at);
    json_open(json, "runs", '[');
    for (size_t run = 0; run < scaling->lineup.run_count; run++) {
        json_open_line(json, NULL, '{');
        put_run(json, &scaling->runs[run]);
        json_put_integer(json, "repeats", scaling->points[run].repeats);
        json_put_real(json, "speedup", scaling->points[run].speedup);
        json_put_real(json, "efficiency", scaling->points[run].efficiency);
        json_close(json, '}');
    }
    json_close(json, ']');
    put_explanation(json, &scaling->lineup, scaling_statements(scaling));
    json_open(json, "nodes", '[');
    for (size_t i = 0; i < MIN(most, scaling->losses->len); i++)
        put_loss(json, &scaling->lineup, &g_array_index(scaling->losses, struct loss, i));
    json_close(json, ']');
    json_close(json, '}');
}
