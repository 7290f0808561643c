/* Follows each wait back to the code that caused it. See claims.h. */
#pragma once

#include "core/waits/claims.h"

/* One wait of this rank, and all waiting of others that it led to. */
struct debt {
    double amount;
    struct label label;
    uint32_t call;
    uint32_t missing;      /* the charges that are yet to add to it */
    uint32_t first_charge; /* of those that wait for its label */
    bool is_paid;
};

/* Starts zeroed. */
struct blame {
    struct debt *debts;
    struct charge *charges; /* by relay and group */
    struct part *parts;
    size_t debt_count, charge_count, part_count, part_room;
};

/* The steps, in order. Between them, notes travel until there are none. */
void blame_claim(struct analyst *analyst, struct blame *blame);
void blame_take_charges(struct analyst *analyst, struct blame *blame, const struct notes *notes);
void blame_take_label(struct analyst *analyst, struct blame *blame,
                      const struct labelling *labelling);
void blame_pay(struct analyst *analyst, struct blame *blame);
void blame_take_debt(struct analyst *analyst, struct blame *blame,
                     const struct settlement *settlement);

/* Pays what is left, without waiting for the rest. Returns whether there was any. */
bool blame_flush(struct analyst *analyst, struct blame *blame);
void blame_clear(struct blame *blame);
