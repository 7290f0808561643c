/* A library whose constructor runs before the profiler's, and visits a region. */
#include <pmpiprof.h>

__attribute__((constructor)) static void visit_early(void)
{
    pmpiprof_region_begin("early");
    pmpiprof_region_end("early");
}
