/* The digests of jobs that never ran. */
#pragma once

#include "io/digest.h"

/* A complete job of 32 ranks on one host, that starts `hour` hours into 2025. */
struct digest *made_up_job(const char *user, const char *program, double hour, double seconds);

/* Adds a host of 16 ranks. */
void made_up_host(struct digest *job, int number, double useful);

/* Adds a sure finding, and returns it. `lost_seconds` is the caller's to set. */
struct digest_finding *made_up_finding(struct digest *job, const char *kind, const char *title,
                                       double gain);
