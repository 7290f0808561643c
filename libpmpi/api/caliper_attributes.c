/* Caliper's attributes. A nested one's values become regions; other text becomes intervals, which
 * need not nest; a global one's become metadata. */
#include "core/array.h"
#include "core/hash.h"
#include "core/index.h"
#include "core/live/store.h"
#include "core/prefix.h"
#include "core/record/process_regions.h"
#include "core/record/recorder.h"
#include "libpmpi/api/formatted.h"
#include "libpmpi/include/pmpiprof.h"
#include "libpmpi/include/pmpiprof/compat/bridge.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ATTRIBUTES = 4096 };

static const char ITERATION[] = "iteration#";

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pmpiprof_caliper_attribute attributes[MOST_ATTRIBUTES];
static atomic_bool was_refused[MOST_ATTRIBUTES];
static _Atomic uint32_t attribute_count;
static struct index by_name;

/* A value that was begun. Caliper's end names only the attribute. */
struct open_value {
    cali_id_t attribute;
    char *name; /* of its region or interval; null if it has neither */
    pmpiprof_interval interval;
};

struct open_values {
    struct open_value *values;
    size_t count, capacity;
};

static pthread_key_t open_values_key;
static bool has_key;

static void free_open_values(void *context)
{
    struct open_values *open = context;
    for (size_t i = 0; i < open->count; i++)
        free(open->values[i].name);
    free(open->values);
    free(open);
}

/* With the lock held. */
static cali_id_t find_or_add(const char *name, cali_attr_type type, int properties)
{
    uint64_t hash = hash_text(name);
    for (struct index_search search = index_search(&by_name, hash); index_next(&search);)
        if (strcmp(attributes[search.position].name, name) == 0)
            return search.position;
    char *copy = type != CALI_TYPE_INV && attribute_count < MOST_ATTRIBUTES ? strdup(name) : NULL;
    if (!copy || !index_add(&by_name, hash, attribute_count)) {
        free(copy);
        return CALI_INV_ID;
    }
    attributes[attribute_count] = (pmpiprof_caliper_attribute){copy, type, properties};
    return attribute_count++;
}

static void add_built_ins(void)
{
    static const char *const names[] = {[PMPIPROF_CALIPER_LOOP] = "loop",
                                        [PMPIPROF_CALIPER_REGION] = "region",
                                        "phase",
                                        "comm.region"};
    int saved_errno = errno;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        find_or_add(names[i], CALI_TYPE_STRING, CALI_ATTR_NESTED | CALI_ATTR_SCOPE_THREAD);
    has_key = pthread_key_create(&open_values_key, free_open_values) == 0;
    errno = saved_errno;
}

static void prepare(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, add_built_ins);
}

EXPORT cali_id_t pmpiprof_caliper_attribute_id(const char *name, cali_attr_type type,
                                               int properties)
{
    if (!name || !*name)
        return CALI_INV_ID;
    prepare();
    int saved_errno = errno;
    pthread_mutex_lock(&lock);
    cali_id_t id = find_or_add(name, type, properties);
    pthread_mutex_unlock(&lock);
    errno = saved_errno;
    if (id == CALI_INV_ID && type != CALI_TYPE_INV)
        recorder_warn("some Caliper attributes and loops were ignored: there is room for %d",
                      MOST_ATTRIBUTES);
    return id;
}

EXPORT cali_id_t pmpiprof_caliper_iteration_id(const char *loop)
{
    char *name = formatted("%s%.*s", ITERATION, NAME_LIMIT, loop ? loop : "");
    cali_id_t id = pmpiprof_caliper_attribute_id(name, CALI_TYPE_INT, CALI_ATTR_ASVALUE);
    free(name);
    return id;
}

EXPORT const pmpiprof_caliper_attribute *pmpiprof_caliper_attribute_of(cali_id_t id)
{
    static const pmpiprof_caliper_attribute none;
    prepare();
    return id < attribute_count ? &attributes[id] : &none;
}

static const pmpiprof_caliper_attribute *checked(cali_id_t id)
{
    const pmpiprof_caliper_attribute *attribute = pmpiprof_caliper_attribute_of(id);
    if (!attribute->name)
        recorder_warn("a Caliper attribute that does not exist was used; the call was ignored");
    return attribute->name ? attribute : NULL;
}

/* The loop whose iterations the attribute stands for, or null. */
static const char *loop_of(const pmpiprof_caliper_attribute *attribute)
{
    return has_prefix(attribute->name, ITERATION) ? attribute->name + strlen(ITERATION) : NULL;
}

static struct open_values *own_open_values(void)
{
    struct open_values *open = has_key ? pthread_getspecific(open_values_key) : NULL;
    if (!open && has_key && (open = calloc(1, sizeof *open)))
        pthread_setspecific(open_values_key, open);
    return open;
}

static struct open_value *innermost(const struct open_values *open, cali_id_t id)
{
    for (size_t i = open ? open->count : 0; i-- > 0;)
        if (open->values[i].attribute == id)
            return &open->values[i];
    return NULL;
}

static void end_value(struct open_values *open, struct open_value *place)
{
    struct open_value value = *place;
    memmove(place, place + 1, (size_t)(&open->values[--open->count] - place) * sizeof *place);
    if (!value.name || !(attributes[value.attribute].properties & CALI_ATTR_NESTED))
        pmpiprof_interval_end(value.interval);
    else if (value.attribute == PMPIPROF_CALIPER_LOOP)
        pmpiprof_loop_end(value.name);
    else
        pmpiprof_region_end(value.name);
    free(value.name);
}

/* What a value is called in the profile; null if it is left out. */
static char *name_value(cali_id_t id, cali_attr_type type, const char *text, double number)
{
    const pmpiprof_caliper_attribute *attribute = &attributes[id];
    bool nested = attribute->properties & CALI_ATTR_NESTED;
    if (type == CALI_TYPE_BOOL)
        return strdup(attribute->name);
    if (nested && (type == CALI_TYPE_STRING || *text))
        return strndup(text, NAME_LIMIT + 1);
    if (type == CALI_TYPE_STRING)
        return formatted("%s=%s", attribute->name, text);
    if (nested)
        return formatted("%.15g", number);
    if (!atomic_exchange(&was_refused[id], true))
        recorder_warn("Caliper's attribute '%.200s' has no equivalent: it holds numbers and is "
                      "neither nested nor global. See pmpiprof_counter_add",
                      attribute->name);
    return NULL;
}

static void begin_value(struct open_values *open, cali_id_t id, char *name)
{
    struct open_value *larger =
        array_reserve(open->values, &open->capacity, open->count + 1, sizeof *larger);
    if (!larger) {
        free(name);
        return;
    }
    open->values = larger;
    struct open_value *value = &open->values[open->count++];
    *value = (struct open_value){.attribute = id, .name = name};
    int properties = attributes[id].properties;
    if (!name)
        return;
    if (!(properties & CALI_ATTR_NESTED))
        pmpiprof_interval_begin(name, &value->interval);
    else if ((properties & CALI_ATTR_SCOPE_MASK) == CALI_ATTR_SCOPE_PROCESS)
        pmpiprof_process_region_begin(name);
    else
        pmpiprof_region_begin(name);
}

static void set_global(const char *key, cali_attr_type type, const char *text, double number)
{
    if (type == CALI_TYPE_STRING)
        pmpiprof_metadata_set_string(key, text);
    else if (text && (*text == '-' || number < 0x1p63))
        pmpiprof_metadata_set_int(key, strtoll(text, NULL, 10));
    else if (text)
        pmpiprof_metadata_set_uint(key, strtoull(text, NULL, 10));
    else if (type == CALI_TYPE_DOUBLE || number <= -0x1p63 || number >= 0x1p63)
        pmpiprof_metadata_set_double(key, number);
    else
        pmpiprof_metadata_set_int(key, (int64_t)number);
}

static void push(cali_id_t id, bool replaces, cali_attr_type type, const char *text, double number)
{
    int saved_errno = errno;
    struct open_values *open = own_open_values();
    struct open_value *previous = replaces ? innermost(open, id) : NULL;
    if (previous)
        end_value(open, previous);
    if (open)
        begin_value(open, id, name_value(id, type, text ? text : "", number));
    errno = saved_errno;
}

EXPORT void pmpiprof_caliper_begin(cali_id_t id, int replaces, cali_attr_type type,
                                   const char *text, double number)
{
    const pmpiprof_caliper_attribute *attribute = checked(id);
    if (!attribute)
        return;
    if (loop_of(attribute))
        pmpiprof_iteration_begin(loop_of(attribute));
    else if (attribute->properties & CALI_ATTR_GLOBAL)
        set_global(attribute->name, type, text, number);
    else
        push(id, replaces, type, text, number);
}

static bool is_value(const struct open_value *value, const char *text)
{
    const pmpiprof_caliper_attribute *attribute = &attributes[value->attribute];
    if (!text || !value->name || attribute->type != CALI_TYPE_STRING)
        return true;
    const char *own = attribute->properties & CALI_ATTR_NESTED ? NULL : strchr(value->name, '=');
    return strncmp(own ? own + 1 : value->name, text, NAME_LIMIT) == 0;
}

static void pop(cali_id_t id, const char *text)
{
    int saved_errno = errno;
    struct open_values *open = own_open_values();
    struct open_value *value = innermost(open, id);
    if (value && is_value(value, text))
        end_value(open, value);
    else
        recorder_warn("Caliper's attribute '%.200s' was ended, but %s%.200s%s is open on that "
                      "thread; the end was ignored",
                      attributes[id].name, value ? "'" : "none", value ? value->name : "",
                      value ? "'" : "");
    errno = saved_errno;
}

EXPORT void pmpiprof_caliper_end(cali_id_t id, const char *text)
{
    const pmpiprof_caliper_attribute *attribute = checked(id);
    if (attribute && loop_of(attribute))
        pmpiprof_iteration_end(loop_of(attribute));
    else if (attribute && !(attribute->properties & CALI_ATTR_GLOBAL))
        pop(id, text);
}

EXPORT const char *pmpiprof_caliper_region(void)
{
    const struct thread *thread = this_thread;
    live_ref ref = 0;
    if (thread != &thread_stand_in) {
        if (thread->live.hidden_count)
            return NULL;
        const struct live_node *node = thread_at(thread, thread->live.current);
        while (node->record.type != LIVE_ANCHOR && node->kind != NODE_REGION)
            node = thread_at(thread, node->parent);
        ref = node->record.type == LIVE_ANCHOR ? 0 : thread_ref(thread, node);
    }
    ref = ref ? ref : process_regions_innermost();
    return ref ? store_at(((const struct live_node *)store_at(ref))->name) : NULL;
}
