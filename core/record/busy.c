#include "core/record/busy.h"

THREAD_LOCAL uintptr_t busy_frame;
