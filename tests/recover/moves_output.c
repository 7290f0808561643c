/* Records a region, chooses another output folder, and dies. */
#include <pmpiprof.h>
#include <signal.h>

int main(void)
{
    pmpiprof_region_begin("work");
    pmpiprof_region_end("work");
    if (pmpiprof_configure("output=second") == PMPIPROF_SUCCESS)
        raise(SIGKILL);
    return 1;
}
