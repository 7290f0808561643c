#include "tools/analysis/inquiry.h"

#include "io/text/labels.h"
#include "io/text/safe.h"

#include <string.h>

enum { WIDEST_LABEL = 90 };

static void finding_clear(struct finding *finding)
{
    g_free(finding->where);
    g_free(finding->text);
    g_free(finding->evidence);
}

void analysis_clear(struct analysis *analysis)
{
    for (size_t i = 0; i < analysis->count; i++)
        finding_clear(&analysis->findings[i]);
    g_free(analysis->findings);
    *analysis = (struct analysis){0};
}

bool inquiry_add(struct inquiry *inquiry, struct finding finding)
{
    if (finding.gain < inquiry->least_gain) {
        finding_clear(&finding);
        return false;
    }
    for (unsigned i = 0; i < inquiry->findings->len; i++) {
        struct finding *old = &g_array_index(inquiry->findings, struct finding, i);
        if (old->kind != finding.kind || strcmp(old->where, finding.where) != 0)
            continue;
        if (old->gain >= finding.gain) {
            finding_clear(&finding);
        } else {
            finding_clear(old);
            *old = finding;
        }
        return true;
    }
    g_array_append_val(inquiry->findings, finding);
    return true;
}

double inquiry_mean_total(const struct inquiry *inquiry, enum total total)
{
    return spread_mean(inquiry->profile->totals[total], inquiry->profile->rank_count);
}

double inquiry_site_mean(const struct inquiry *inquiry, uint32_t metric, uint32_t site)
{
    return spread_mean(profile_spread(inquiry->sites.profile, metric, site),
                       inquiry->profile->rank_count);
}

char *inquiry_site_label(const struct inquiry *inquiry, uint32_t site)
{
    g_autoptr(GString) label = g_string_new(NULL);
    label_group(label, inquiry->profile, &inquiry->sites.profile->nodes[site]);
    g_autofree char *safe = text_safe(label->str);
    return text_shorten(safe, WIDEST_LABEL);
}

const struct node *inquiry_site_node(const struct inquiry *inquiry, uint32_t site, uint32_t metric)
{
    const struct node *node = NULL;
    uint128 most = 0;
    for (uint32_t i = 0; i < inquiry->profile->node_count; i++) {
        uint128 sum = profile_spread(inquiry->profile, metric, i).sum;
        if (inquiry->sites.group_of[i] == site && sum >= most) {
            node = &inquiry->profile->nodes[i];
            most = sum;
        }
    }
    return node;
}

char *inquiry_site_word(const struct inquiry *inquiry, uint32_t site)
{
    const struct node *node = &inquiry->sites.profile->nodes[site];
    g_autoptr(GString) label = g_string_new(node->site == NONE ? node->name : NULL);
    label_place(label, inquiry->profile, node->site);
    return text_quote(label->str);
}
