#include "libpmpi/calls/files.h"

#include "core/live/file_names.h"
#include "core/record/nodes.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

/* By number. Beyond the bounded ones there are number 0 and OTHER_FILES. */
static char *kept[EXACT_FILE_NAMES + FILE_NAME_PATTERNS + 2];
static struct file_names bounds;
static struct handle_table table = NO_HANDLES; /* an entry's flags are the number */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* With the lock held. */
static uint32_t number_of(const char *name)
{
    for (uint32_t number = 1; number < COUNT_OF(kept); number++) {
        if (!kept[number] && !(kept[number] = strdup(name)))
            break;
        if (strcmp(kept[number], name) == 0)
            return number;
    }
    return 0;
}

static char *copy_of(const char *name, size_t length)
{
    if (length != C_STRING) {
        for (; length && *name == ' '; length--)
            name++;
        while (length && name[length - 1] == ' ')
            length--;
    }
    return strndup(name, length < NAME_LIMIT ? length : NAME_LIMIT);
}

static struct file_use begin_use(const struct scope *scope, uint32_t name)
{
    const struct live_call *node = scope->call.node;
    return node ? (struct file_use){name, node->bytes[BYTES_WRITTEN], node->bytes[BYTES_READ]}
                : (struct file_use){.name = name};
}

struct file_use file_use_named(const struct scope *scope, const char *name, size_t length)
{
    int saved_errno = errno;
    char *copy = name ? copy_of(name, length) : NULL;
    pthread_mutex_lock(&lock);
    uint32_t number = copy ? number_of(file_names_bound(&bounds, copy)) : 0;
    pthread_mutex_unlock(&lock);
    if (name && !number)
        warn_of_short_memory();
    free(copy);
    errno = saved_errno;
    return begin_use(scope, number);
}

struct file_use file_use_open(const struct scope *scope, MPI_File file, bool closes)
{
    pthread_mutex_lock(&lock);
    struct handle_entry *entry = handle_find(&table, sizeof *entry, HANDLE_KEY(file));
    uint32_t number = entry ? entry->flags : 0;
    if (entry && closes)
        entry->flags = 0;
    pthread_mutex_unlock(&lock);
    return begin_use(scope, number);
}

void file_opened(MPI_File file, const struct file_use *use)
{
    pthread_mutex_lock(&lock);
    struct handle_entry *entry = handle_find(&table, sizeof *entry, HANDLE_KEY(file));
    if (entry || (entry = handle_add(&table, sizeof *entry, HANDLE_KEY(file))))
        entry->flags = use->name;
    pthread_mutex_unlock(&lock);
}

static struct live_call *row_of(struct thread *thread, uint32_t name)
{
    return name ? (struct live_call *)nodes_find_row(thread, NODE_FILE, kept[name], 0) : NULL;
}

void file_use_end(const struct scope *scope, const struct file_use *use)
{
    struct live_call *row = scope_is_recorded(scope) ? row_of(scope->call.thread, use->name) : NULL;
    if (!row)
        return;
    node_count_visit(&row->node, scope->ticks);
    row->bytes[BYTES_WRITTEN] += scope->call.node->bytes[BYTES_WRITTEN] - use->written;
    row->bytes[BYTES_READ] += scope->call.node->bytes[BYTES_READ] - use->read;
}

void file_count_completion(struct thread *thread, uint32_t name, uint64_t ticks, uint64_t read)
{
    struct live_call *row = row_of(thread, name);
    if (row && ticks)
        node_count_visit(&row->node, ticks);
    if (row)
        row->bytes[BYTES_READ] += read;
}
