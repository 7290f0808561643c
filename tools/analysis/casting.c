#include "tools/analysis/casting.h"

#include "tools/analysis/habits.h"
#include "tools/analysis/median.h"

/* The analyzer does not see that g_autofree frees. NOLINTBEGIN(clang-analyzer-unix.Malloc) */

enum { MOST_GROUPS = 16 };

/* Of the work of the ranks that it is compared with. A light rank is apart only if its sites are.
 */
static const double idle_share = 0.05, light_share = 1.0 / 3;
static const double least_usual_work = 0.2; /* of the run */

/* A role in the making. One with no size has been joined to another. */
struct group {
    struct habit habit;
    const char *executable;
    double size, work; /* a mean */
};

struct casting {
    struct panel *panel;
    struct habits habits;
    struct group groups[2 * MOST_GROUPS]; /* each may lose its idle ranks to a new one */
    uint32_t count;
};

static void group_add(struct group *sum, const struct group *part)
{
    habit_add(&sum->habit, &part->habit);
    sum->executable = part->executable;
    sum->work = (sum->work * sum->size + part->work * part->size) / (sum->size + part->size);
    sum->size += part->size;
}

static struct group group_of(const struct casting *casting, uint32_t index)
{
    const struct panelist *member = &casting->panel->members[index];
    return (struct group){casting->habits.members[index], member->rank.executable, member->weight,
                          member->work};
}

static void join(struct casting *casting, uint32_t into, uint32_t from)
{
    group_add(&casting->groups[into], &casting->groups[from]);
    casting->groups[from] = (struct group){0};
    for (uint32_t i = 0; i < casting->panel->count; i++)
        if (casting->panel->members[i].role == from)
            casting->panel->members[i].role = into;
}

enum likeness { BY_HABIT, BY_EXECUTABLE, BY_NOTHING };

static bool are_alike(const struct group *a, const struct group *b, enum likeness likeness)
{
    return likeness == BY_NOTHING ||
           (strcmp(a->executable, b->executable) == 0 &&
            (likeness != BY_HABIT || !habits_differ(&a->habit, &b->habit)));
}

/* A rank that is like two groups joins them, as the middle of a chain does its ends. False if there
 * are too many groups, or one for each rank, to be roles. */
static bool gather(struct casting *casting, enum likeness likeness)
{
    struct panel *panel = casting->panel;
    for (uint32_t i = 0; i < panel->count; i++)
        panel->members[i].role = NONE;
    casting->count = 0;
    for (uint32_t i = 0; i < panel->count; i++) {
        struct group alone = group_of(casting, i);
        uint32_t first = NONE;
        for (uint32_t k = 0; k < casting->count; k++) {
            if (casting->groups[k].size == 0 || !are_alike(&casting->groups[k], &alone, likeness))
                continue;
            if (first == NONE)
                first = k;
            else
                join(casting, first, k);
        }
        if (first == NONE && casting->count == MOST_GROUPS)
            return false;
        if (first == NONE)
            casting->groups[first = casting->count++] = (struct group){0};
        group_add(&casting->groups[first], &alone);
        panel->members[i].role = first;
    }
    return likeness != BY_HABIT || panel->count <= 2 || casting->count < panel->count;
}

/* The lower median, so that fewer than half are far below it. */
static double usual_work(const struct panel *panel, uint32_t group)
{
    g_autoptr(GArray) works = g_array_new(FALSE, FALSE, sizeof(double));
    for (uint32_t i = 0; i < panel->count; i++)
        if (panel->members[i].role == group)
            g_array_append_val(works, panel->members[i].work);
    return works->len ? lower_median_of(&g_array_index(works, double, 0), works->len) : 0;
}

static bool has_own_sites(const struct panel *panel, const struct panelist *member,
                          const bool *of_workers)
{
    double apart = 0;
    for (uint32_t column = 0; column < panel->column_count; column++)
        if (!of_workers[column])
            apart += member->values[column][SITE_TIME] + member->values[column][SITE_BEFORE];
    return apart > (double)member->rank.totals[TOTAL_RUN] / 2;
}

/* A manager may well be in the same function as its workers. Sites of its own tell nothing where
 * the others have theirs too. */
static void set_managers_apart(struct casting *casting, uint32_t group, double run, bool by_sites)
{
    struct panel *panel = casting->panel;
    double usual = usual_work(panel, group);
    if (usual < least_usual_work * run)
        return;
    bool of_workers[MOST_COLUMNS] = {false};
    for (const struct panelist *m = panel->members; m < panel->members + panel->count; m++)
        for (uint32_t column = 0; column < panel->column_count; column++)
            of_workers[column] |= m->role == group && m->work >= light_share * usual &&
                                  m->values[column][SITE_CALLS] > 0;
    uint32_t managers = casting->count++;
    casting->groups[group] = casting->groups[managers] = (struct group){0};
    for (uint32_t i = 0; i < panel->count; i++) {
        struct panelist *member = &panel->members[i];
        if (member->role != group)
            continue;
        if (member->work < idle_share * usual || (by_sites && member->work < light_share * usual &&
                                                  has_own_sites(panel, member, of_workers)))
            member->role = managers;
        struct group alone = group_of(casting, i);
        group_add(&casting->groups[member->role], &alone);
    }
}

static uint32_t busiest_group(const struct casting *casting)
{
    uint32_t busiest = casting->panel->members[0].role;
    for (uint32_t k = 0; k < casting->count; k++)
        if (casting->groups[k].work > casting->groups[busiest].work)
            busiest = k;
    return busiest;
}

/* Where most ranks of a program only wait, they have no role of their own: its work is serial. */
static void join_idle_majority(struct casting *casting, double ranks)
{
    uint32_t busiest = busiest_group(casting);
    for (uint32_t k = 0; k < casting->count; k++) {
        const struct group *group = &casting->groups[k];
        if (group->size >= ranks / 2 && group->work < idle_share * casting->groups[busiest].work &&
            are_alike(group, &casting->groups[busiest], BY_EXECUTABLE))
            join(casting, busiest, k);
    }
}

static const char *own_code(const struct casting *casting, uint32_t group)
{
    const struct habit *habit = &casting->groups[group].habit;
    const char *name = "";
    double most = habit->run / 10;
    for (uint32_t place = 0; place < HABIT_PLACES; place++) {
        bool is_own = habit->times[place] > most && *casting->habits.names[place];
        for (uint32_t k = 0; is_own && k < casting->count; k++)
            is_own = k == group || !casting->groups[k].habit.reached[place];
        if (is_own) {
            most = habit->times[place];
            name = casting->habits.names[place];
        }
    }
    return name;
}

/* Numbers the groups that have members, in the order of those. */
static struct rank_roles list_roles(struct casting *casting, double ranks)
{
    struct panel *panel = casting->panel;
    struct rank_roles roles = {g_new0(struct rank_role, casting->count), 0, panel->is_whole};
    double most_work = casting->groups[busiest_group(casting)].work;
    uint32_t numbers[COUNT_OF(casting->groups)] = {0}; /* plus one */
    for (struct panelist *m = panel->members; m < panel->members + panel->count; m++) {
        const struct group *group = &casting->groups[m->role];
        if (!numbers[m->role]) {
            roles.roles[roles.count] = (struct rank_role){
                .ranks = g_array_new(FALSE, FALSE, sizeof(int32_t)),
                .size = group->size,
                .work = group->work,
                .is_idle = group->work < idle_share * most_work && group->size < ranks / 2,
                .executable = g_strdup(group->executable),
                .code = g_strdup(own_code(casting, m->role))};
            numbers[m->role] = ++roles.count;
        }
        m->role = numbers[m->role] - 1;
        g_array_append_val(roles.roles[m->role].ranks, m->rank.id);
    }
    return roles;
}

struct rank_roles cast_roles(struct inquiry *inquiry)
{
    g_autofree struct casting *casting = g_new0(struct casting, 1);
    casting->panel = inquiry->panel;
    casting->habits = habits_read(inquiry);
    enum likeness likeness = BY_HABIT;
    while (!gather(casting, likeness))
        likeness++;
    join_idle_majority(casting, inquiry->profile->rank_count);
    for (uint32_t group = casting->count; group-- > 0;)
        set_managers_apart(casting, group, inquiry->run, likeness == BY_HABIT);
    struct rank_roles roles = list_roles(casting, inquiry->profile->rank_count);
    g_free(casting->habits.members);
    return roles;
}

/* NOLINTEND(clang-analyzer-unix.Malloc) */
