#pragma once
#include <stdbool.h>
struct bulletin {
    bool goes_on;
};
