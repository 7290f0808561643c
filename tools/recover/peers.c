#include "tools/recover/peers.h"

#include <string.h>

int peers_compare(const struct peers *a, const struct peers *b)
{
    if (a->count != b->count)
        return a->count - b->count;
    int order = memcmp(a->ranks, b->ranks, a->count * sizeof *a->ranks);
    return order ? order : a->has_more - b->has_more;
}

static char *label_one(const struct sighting *sighting, bool relative, int64_t job_size)
{
    int32_t peer = sighting->position.peer;
    struct peers peers = peer >= 0 ? (struct peers){{peer}, .count = 1} : sighting->position.peers;
    if (!peers.count)
        return g_strdup(peer == PEER_ANY ? "any" : peer == PEER_OUTSIDE ? "outside" : "-");
    GString *label = g_string_new(relative ? "rank" : NULL);
    for (int i = 0; i < peers.count; i++) {
        int64_t step = ((int64_t)peers.ranks[i] - sighting->rank + job_size) % job_size;
        g_string_append(label, i ? "," : "");
        if (relative)
            g_string_append_printf(label, "%+d",
                                   (int)(step > job_size / 2 ? step - job_size : step));
        else
            g_string_append_printf(label, "%d", peers.ranks[i]);
    }
    g_string_append(label, peers.has_more ? ",..." : "");
    return g_string_free(label, FALSE);
}

/* Null if the sightings differ. */
static char *label_alike(const struct sighting *sightings, size_t count, bool relative,
                         int64_t job_size)
{
    char *label = label_one(sightings, relative, job_size);
    for (size_t i = 1; label && i < count; i++) {
        g_autofree char *other = label_one(&sightings[i], relative, job_size);
        if (strcmp(label, other) != 0)
            g_clear_pointer(&label, g_free);
    }
    return label;
}

char *peers_label(const struct sighting *sightings, size_t count, int64_t job_size)
{
    char *label = label_alike(sightings, count, false, job_size);
    if (!label)
        label = label_alike(sightings, count, true, job_size);
    return label ? label : g_strdup("various");
}
