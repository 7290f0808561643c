/* Ranks that run the same code have one role, and are compared only with each other. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Its text holds the user's bytes. */
struct rank_role {
    GArray *ranks; /* of int32_t, ascending: those that were read */
    double size;   /* an estimate, unless all of the job's ranks were read */
    double work;   /* nanoseconds, as a mean over its ranks: see struct panelist */
    bool is_idle;  /* it is a minority that does next to no work, such as a manager */
    char *executable;
    char *code; /* the region or function of its own in which it spends most; or empty */
};

struct rank_roles {
    struct rank_role *roles; /* by their lowest ranks */
    uint32_t count;          /* 0 where ranks cannot be compared */
    bool is_whole;           /* all of the job's ranks were read */
};

void rank_roles_clear(struct rank_roles *roles);

/* Appends "ranks 0-2", then what tells them from the others: "ranks 0-2 (solve)". */
void label_rank_role(GString *label, const struct rank_roles *roles, uint32_t index);
