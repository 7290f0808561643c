/* An HDF5 file that is not trusted. It keeps its first failure, whose message names the file. */
#pragma once

#include "core/status.h"
#include "io/hdf5/types.h"

#include <glib.h>

struct input {
    char *path;
    uint64_t size;
    hid_t file;
    hid_t dataset_access; /* its properties refuse a link to another file, */
    const char *opening;  /* and blame this dataset */
    enum status status;
    GPtrArray *columns, *tables; /* each frees its entries */
};

/* Never null: see its status. */
struct input *input_open(const char *path);

/* One with a name, and no file. */
struct input *input_create(const char *path);

/* Also frees the columns and tables that were opened. */
void input_close(struct input *input);

bool input_ok(const struct input *input);

/* Takes a failure from elsewhere, whose message is set, for the input's own. Accepts STATUS_OK. */
void input_note(struct input *input, enum status status);

/* Forgets a failure, so that damage in one place does not hide the rest. Returns it. */
enum status input_take_status(struct input *input);

/* Fails unless `valid`, because of a bad entry in `group`. Returns whether all is still well. */
bool input_require(struct input *input, bool valid, const char *group, uint64_t entry);

/* Whether a group that must be there has this member. */
bool input_has(struct input *input, const char *group, const char *name);

/* Follows no link to another file. The caller has a WATCH. */
hid_t input_open_dataset(struct input *input, const char *path);

/* Of the root. An attribute is a number or a flag. */
bool input_has_attribute(struct input *input, const char *name);
void input_attribute(struct input *input, const char *name, enum field_type type, void *value);

/* Fails unless `valid`, as damage at `where`. Returns whether all is still well. */
bool input_expect(struct input *input, bool valid, const char *where, const char *cause);

/* Passes on what HDF5 returned. */
hid_t input_check(struct input *input, hid_t result, const char *where);

/* Any byte but 0 and 1 is undefined as a bool. */
void input_mend_flags(void *flags, size_t count);

const char *input_start_watch(const char *path);
void input_end_watch(const char *const *path);

/* Tells the watcher that HDF5 works on the file until the end of the block. They do not nest. */
#define WATCH(input)                                                              \
    __attribute__((cleanup(input_end_watch), unused)) const char *const watched = \
        input_start_watch((input)->path)
