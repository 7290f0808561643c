/* A collector for ITT that prints what it is given. It has no __itt_api_init, so ITT's library
 * looks its functions up by name, for the groups in INTEL_ITTNOTIFY_GROUPS. */
#define INTEL_NO_MACRO_BODY
#include <ittnotify.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): ITT's names
const char *__itt_api_version(void)
{
    return "printing";
}

__itt_domain *__itt_domain_create(const char *name)
{
    static __itt_domain domain = {.flags = 1};
    static char text[32];
    snprintf(text, sizeof text, "%s", name);
    domain.nameA = text;
    return &domain;
}

__itt_string_handle *__itt_string_handle_create(const char *name)
{
    __itt_string_handle *handle = calloc(1, sizeof *handle);
    handle->strA = strdup(name);
    return handle;
}

void __itt_task_begin(const __itt_domain *domain, __itt_id taskid, __itt_id parentid,
                      __itt_string_handle *name)
{
    (void)taskid, (void)parentid;
    printf("itt push %s@%s\n", domain->nameA, name->strA);
}

void __itt_task_end(const __itt_domain *domain)
{
    printf("itt pop %s\n", domain->nameA);
}

void __itt_task_begin_overlapped(const __itt_domain *domain, __itt_id taskid, __itt_id parentid,
                                 __itt_string_handle *name)
{
    (void)parentid;
    printf("itt start %llu %s@%s\n", taskid.d2, domain->nameA, name->strA);
}

void __itt_task_end_overlapped(const __itt_domain *domain, __itt_id taskid)
{
    (void)domain;
    printf("itt stop %llu\n", taskid.d2);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
