#include "io/otf2/archive.h"

#include "io/text/safe.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A definition must fit in one chunk. A group takes up to ten bytes for each member. */
enum { BYTES_PER_MEMBER = 10, LONGEST_STRING = 1 << 15 };

/* Readers start from the last, so it is moved last. */
static const char *const parts[] = {"traces", "traces.def", "traces.otf2"};

static enum status cannot_write(const char *folder, const char *cause)
{
    return status_fail(STATUS_SYSTEM, "cannot write a trace in %s: %s", folder, cause);
}

enum status archive_check_place(const char *folder)
{
    for (size_t i = COUNT_OF(parts); i-- > 0;) {
        g_autofree char *path = g_build_filename(folder, parts[i], NULL);
        struct stat about;
        if (lstat(path, &about) == 0)
            return status_fail(STATUS_BAD_INPUT,
                               "%s exists, and an export to OTF2 replaces nothing. Name another "
                               "folder, or remove traces.otf2, traces.def and traces from this one",
                               path);
        if (errno != ENOENT)
            return cannot_write(folder, strerror(errno));
    }
    return STATUS_OK;
}

static OTF2_ErrorCode note_error(void *context, const char *file, uint64_t line,
                                 const char *function, OTF2_ErrorCode error, const char *format,
                                 va_list arguments)
{
    (void)file, (void)line, (void)function, (void)format, (void)arguments;
    struct archive *archive = context;
    if (!archive->error && error > OTF2_SUCCESS)
        archive->error = error;
    return error;
}

static OTF2_FlushType always_flush(void *context, OTF2_FileType type, OTF2_LocationRef location,
                                   void *caller, bool is_final)
{
    (void)context, (void)type, (void)location, (void)caller, (void)is_final;
    return OTF2_FLUSH;
}

enum status archive_open(struct archive *archive, const char *folder, size_t ranks)
{
    static const OTF2_FlushCallbacks flushing = {always_flush, NULL};
    *archive = (struct archive){
        .folder = folder,
        .made_folder = mkdir(folder, 0777) == 0,
        .strings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    if (!archive->made_folder && errno != EEXIST)
        return cannot_write(folder, strerror(errno));
    g_autofree char *draft = g_build_filename(folder, "traces.XXXXXX.tmp", NULL);
    if (!g_mkdtemp(draft))
        return cannot_write(folder, strerror(errno));
    archive->draft = g_steal_pointer(&draft);

    OTF2_Error_RegisterCallback(note_error, archive);
    uint64_t chunk = MIN(OTF2_CHUNK_SIZE_MIN + ranks * BYTES_PER_MEMBER, OTF2_CHUNK_SIZE_MAX);
    archive->handle =
        OTF2_Archive_Open(archive->draft, parts[0], OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN, chunk,
                          OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    if (archive->error)
        return archive_status(archive);
    OTF2_Archive_SetFlushCallbacks(archive->handle, &flushing, NULL);
    OTF2_Archive_SetSerialCollectiveCallbacks(archive->handle);
    OTF2_Archive_SetCreator(archive->handle, "pmpiprof " PMPIPROF_VERSION);
    OTF2_Archive_OpenEvtFiles(archive->handle);
    OTF2_Archive_OpenDefFiles(archive->handle);
    archive->definitions = OTF2_Archive_GetGlobalDefWriter(archive->handle);
    return archive_status(archive);
}

enum status archive_status(const struct archive *archive)
{
    return archive->error ? cannot_write(archive->folder, OTF2_Error_GetDescription(archive->error))
                          : STATUS_OK;
}

OTF2_StringRef archive_string(struct archive *archive, const char *text)
{
    void *known;
    if (g_hash_table_lookup_extended(archive->strings, text, NULL, &known))
        return GPOINTER_TO_UINT(known);
    OTF2_StringRef string = g_hash_table_size(archive->strings);
    g_hash_table_insert(archive->strings, g_strdup(text), GUINT_TO_POINTER(string));
    g_autofree char *start = g_strndup(text, MIN(strlen(text), LONGEST_STRING));
    g_autofree char *safe = text_safe(start);
    OTF2_GlobalDefWriter_WriteString(archive->definitions, string, safe);
    return string;
}

static enum status move_parts(const struct archive *archive)
{
    enum status status = archive_check_place(archive->folder);
    for (size_t i = 0; !status && i < COUNT_OF(parts); i++) {
        g_autofree char *from = g_build_filename(archive->draft, parts[i], NULL);
        g_autofree char *to = g_build_filename(archive->folder, parts[i], NULL);
        if (rename(from, to) != 0)
            status = cannot_write(archive->folder, strerror(errno));
    }
    return status;
}

/* A folder that holds no other. */
static void remove_folder(const char *folder)
{
    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
    for (const char *name; files && (name = g_dir_read_name(files));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        unlink(path);
    }
    rmdir(folder);
}

enum status archive_close(struct archive *archive, enum status status)
{
    if (archive->handle) {
        OTF2_Archive_CloseEvtFiles(archive->handle);
        OTF2_Archive_CloseDefFiles(archive->handle);
        OTF2_Archive_Close(archive->handle);
    }
    if (!status)
        status = archive_status(archive);
    if (!status)
        status = move_parts(archive);
    if (archive->draft) {
        g_autofree char *locations = g_build_filename(archive->draft, parts[0], NULL);
        remove_folder(locations);
        remove_folder(archive->draft);
    }
    if (status && archive->made_folder)
        rmdir(archive->folder);
    OTF2_Error_RegisterCallback(NULL, NULL);
    g_free(archive->draft);
    g_hash_table_destroy(archive->strings);
    return status;
}
