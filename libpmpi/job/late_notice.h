/* Tells the user, once for the whole job, of kernels and regions that come after the end of MPI. By
 * then the profile can take no warning, and ranks can exchange no message. */
#pragma once

/* `folder` is the job's output folder, and must stay valid. */
void late_notice_arm(const char *folder);
