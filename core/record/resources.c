#include "core/record/resources.h"

#include "core/kernel_counts.h"
#include "core/live/store.h"

static _Atomic live_ref record;

struct live_resources *resources_record(void)
{
    if (!record && store_lock()) {
        struct live_resources *made =
            record ? NULL : store_new_record(LIVE_RESOURCES, sizeof *made);
        if (made)
            record = store_publish(made);
        store_unlock();
    }
    return record ? store_at(record) : NULL;
}

void resources_note_peak(void)
{
    if (!record || store_header->run_end)
        return;
    struct live_resources *resources = store_at(record);
    uint64_t peak = kernel_peak_resident();
    if (peak != NO_COUNT && peak > resources->peak_resident)
        resources->peak_resident = peak;
}
