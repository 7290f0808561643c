/* A rank as the relay between those that waited for one call and the rank that made it. */
#pragma once

#include "core/waits/claims.h"

/* Starts zeroed. */
struct relay {
    struct group *groups; /* by subject */
    struct claimant *claimants;
    size_t group_count;
};

/* The relay for a wait. Few wait for a message, so that needs no third. */
int32_t relay_of(const struct analyst *analyst, struct subject subject, bool collective);

/* Turns the claims among the notes into charges. */
void relay_take_claims(struct analyst *analyst, struct relay *relay, const struct notes *notes);

void relay_take_label(struct analyst *analyst, const struct relay *relay,
                      const struct labelling *labelling);
void relay_take_debt(struct analyst *analyst, struct relay *relay, const struct payment *payment);

/* Passes on what it has, without waiting for the rest. */
void relay_flush(struct analyst *analyst, struct relay *relay);
void relay_clear(struct relay *relay);
