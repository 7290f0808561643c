/* The five functions that both of AMD's libraries have. */
#pragma once

#include <stdint.h>

void roctxMarkA(const char *name);
int roctxRangePushA(const char *name);
int roctxRangePop(void);
uint64_t roctxRangeStartA(const char *name);
void roctxRangeStop(uint64_t id);
