/* Preloaded beside a tool, it starts one that waits for the program's first call, as Caliper does.
 */
#include "tests/benchmarks/programs/measure.h"
