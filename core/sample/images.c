#include "core/sample/images.h"

#include "core/hash.h"
#include "core/live/modules.h"
#include "core/live/store.h"
#include "core/mappings.h"
#include "core/mpi_library.h"
#include "core/prefix.h"
#include "core/runtime_library.h"

#include <string.h>

enum {
    MOST_IMAGES = 4096,
    FINGERPRINTED = 1024, /* the headers, and in practice the build ID */
    MISSES_PER_SEARCH = 64,
};

static struct image images[MOST_IMAGES];
static _Atomic size_t image_count;

static uint64_t fingerprint_at(struct pages *pages, uintptr_t start)
{
    const void *bytes = memory_at(pages, start, FINGERPRINTED);
    return bytes ? hash_bytes(bytes, FINGERPRINTED) : 0;
}

/* A library may have been closed since, and another opened in its place. */
static const struct image *find_known(struct pages *pages, uintptr_t address, bool *replaced)
{
    for (struct image *image = images, *end = images + image_count; image < end; image++) {
        if (address < image->start || address >= image->end || image->unloaded)
            continue;
        if (fingerprint_at(pages, image->start) == image->fingerprint)
            return image;
        image->unloaded = *replaced = true;
    }
    return NULL;
}

static enum image_role role_of(const char *path)
{
    const char *name = basename(path);
    if (modules_name_is_profiler(name))
        return IMAGE_PROFILER;
    if (library_is_mpi(name))
        return IMAGE_MPI;
    static const struct {
        const char *prefix;
        enum image_role role;
    } known[] = {{"libc.so", IMAGE_STARTUP},    {"libc-2.", IMAGE_STARTUP},
                 {"libpthread", IMAGE_STARTUP}, {"[vdso]", IMAGE_HELPER},
                 {"ld-linux", IMAGE_HELPER},    {"libpapi", IMAGE_HELPER},
                 {"libpfm", IMAGE_HELPER},      {"libunwind", IMAGE_HELPER}};
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (has_prefix(name, known[i].prefix))
            return known[i].role;
    return IMAGE_PROGRAM;
}

static bool read_headers(struct pages *pages, uintptr_t start, struct loaded *headers)
{
    const ElfW(Ehdr) *file = memory_at(pages, start, sizeof *file);
    if (!file || memcmp(file->e_ident, ELFMAG, SELFMAG) != 0)
        return false;
    headers->segment_count = file->e_phnum;
    headers->segments =
        memory_at(pages, start + file->e_phoff, file->e_phnum * sizeof *headers->segments);
    const ElfW(Phdr) *first = headers->segments ? loaded_segment(*headers, PT_LOAD) : NULL;
    if (first)
        headers->base = start - (first->p_vaddr - first->p_offset);
    return first != NULL;
}

/* With the lock held. */
static const struct image *add_image(struct pages *pages, const struct mapping *mapping)
{
    struct loaded headers = {0};
    if (image_count == MOST_IMAGES || !read_headers(pages, mapping->file_start, &headers))
        return NULL;
    struct image *image = &images[image_count];
    *image = (struct image){.start = mapping->file_start,
                            .bias = headers.base,
                            .fingerprint = fingerprint_at(pages, mapping->file_start),
                            .module = modules_record(mapping->path, headers),
                            .role = role_of(mapping->path),
                            .is_runtime = library_is_runtime(basename(mapping->path))};
    for (unsigned i = 0; i < headers.segment_count; i++) {
        const ElfW(Phdr) *segment = &headers.segments[i];
        if (segment->p_type == PT_LOAD)
            image->end = image->bias + segment->p_vaddr + segment->p_memsz;
        else if (segment->p_type == PT_GNU_EH_FRAME)
            image->frame_header = image->bias + segment->p_vaddr;
    }
    return image;
}

/* With the lock held. Generated code is in no image, and a search is too slow for every sample. */
static const struct image *search(struct pages *pages, uintptr_t address)
{
    static struct mapping mapping;
    static uintptr_t missed_start, missed_end;
    static unsigned misses;
    if (address >= missed_start && address < missed_end && ++misses % MISSES_PER_SEARCH)
        return NULL;
    const struct image *image =
        mappings_find(address, &mapping) ? add_image(pages, &mapping) : NULL;
    if (image && address < image->end) {
        image_count++;
        return image;
    }
    missed_start = mapping.start;
    missed_end = mapping.end;
    return NULL;
}

const struct image *images_find(struct pages *pages, uintptr_t address, bool *replaced)
{
    const struct image *image = find_known(pages, address, replaced);
    if (image || !memory_at(pages, address, 1) || !store_try_lock())
        return image;
    image = find_known(pages, address, replaced);
    if (!image)
        image = search(pages, address);
    store_unlock();
    return image;
}
