/* What may have bound this rank to its CPUs. */
#pragma once

/* Before the run: records the facts that core/profile/placement.h lists, and the launcher's CPUs.
 */
void pinning_record(void);
