/* Who waits, and the critical path, as the views of those names give them in JSON. */
#include "tools/html/parts.h"
#include "tools/viewer/views/study_json.h"

enum { MOST_ROWS = 200 };

enum status html_put_waiting(struct sketch *sketch)
{
    struct study study;
    enum status status = study_make(&study, sketch->source.file, (struct study_scope){0});
    const struct study_output output = {.json = sketch->json,
                                        .study = &study,
                                        .limits = {.least_share = 0.001, .top = MOST_ROWS},
                                        .ids = sketch->targets->nodes,
                                        .put_text = html_put_text};
    if (!status) {
        json_open_line(sketch->json, "waiting", '{');
        study_put_certainty(&output);
        if (!study.absent) {
            study_put_waits(&output);
            study_put_path(&output);
        }
        json_close(sketch->json, '}');
    }
    study_clear(&study);
    return status;
}
