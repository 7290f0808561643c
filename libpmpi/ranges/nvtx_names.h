/* NVTX's domains and registered strings, whose handles the tool makes. Equal texts get one handle,
 * in every module, and a handle lasts as long as the process. Nothing here locks or changes errno.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* With its domain's, and its end. A longer name is cut. */
enum { NVTX_NAME_SIZE = 1024 };

struct nvtx_name {
    struct nvtx_name *next;
    uint32_t stack;           /* of a domain: see stacks.h. 0 in a string. */
    _Atomic uint32_t verdict; /* of a domain: twice the settings' version, and 1 if it is skipped */
    size_t length;
    char text[];
};

/* Null if there is no room. To NVTX that is the default domain, or no string. */
struct nvtx_name *nvtx_names_domain(const char *text);
struct nvtx_name *nvtx_names_string(const char *text);

/* Whether the setting `skip_domains` names it. */
bool nvtx_names_is_skipped(struct nvtx_name *domain);

/* Writes a wide text, which may be null, as UTF-8 in at most `size` bytes. Returns `text`. */
char *nvtx_names_narrow(char *text, size_t size, const wchar_t *wide);
