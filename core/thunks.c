#include "core/thunks.h"

struct thunks thunks;
