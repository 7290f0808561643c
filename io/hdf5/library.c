#include "io/hdf5/library.h"

#include <glib.h>
#include <string.h>

static struct hdf5_failure failure;

/* Goes from the innermost cause outward. */
static herr_t note_cause(unsigned depth, const H5E_error2_t *error, void *unused)
{
    (void)unused;
    static const char errno_label[] = "errno = ";
    const char *text = error->desc ? error->desc : "";
    const char *label = g_strrstr(text, errno_label);
    if (depth == 0)
        g_strlcpy(failure.text, text, sizeof failure.text);
    if (error->min_num == H5E_NOTHDF5) {
        failure.kind = HDF5_FOREIGN;
    } else if (error->min_num == H5E_TRUNCATED) {
        failure.kind = HDF5_CUT;
    } else if (label) {
        /* By the time that HDF5 returns, its text is the only sure record of errno. */
        int number = (int)g_ascii_strtoll(label + strlen(errno_label), NULL, 10);
        failure.kind = HDF5_SYSTEM;
        g_strlcpy(failure.text, strerror(number), sizeof failure.text);
    }
    return 0;
}

static herr_t note_failure(hid_t stack, void *unused)
{
    failure = (struct hdf5_failure){.kind = HDF5_OTHER};
    return H5Ewalk2(stack, H5E_WALK_UPWARD, note_cause, unused);
}

void hdf5_start(void)
{
    /* A profile gets its name only when it is whole, so it needs no lock, and many cluster file
     * systems have none. The variable overrides H5Pset_file_locking(), and is older. */
    g_setenv("HDF5_USE_FILE_LOCKING", "FALSE", TRUE);
    /* HDF5's exit handler crashes on a file that could not be closed, as on a full disk. */
    H5dont_atexit();
    H5Eset_auto2(H5E_DEFAULT, note_failure, NULL);
    H5PLset_loading_state(0);
}

const struct hdf5_failure *hdf5_failure(void)
{
    return &failure;
}

void hdf5_release(const hid_t *id)
{
    if (*id > 0)
        H5Idec_ref(*id);
}
