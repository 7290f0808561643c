/* Symbols as compilers and linkers leave them. It is only listed, and never run. */
volatile int sink;

#define FUNCTION(name, symbol, number) \
    void name(void) __asm__(symbol);   \
    void name(void)                    \
    {                                  \
        sink = number;                 \
    }

FUNCTION(whole, "relax", 1)
FUNCTION(narrowed, "relax.isra.0", 2)
FUNCTION(propagated, "relax.constprop.0.isra.0", 3)
FUNCTION(split, "relax.part.0", 4)
FUNCTION(cold, "relax.cold", 5)
FUNCTION(outlined, "relax._omp_fn.0", 6)
FUNCTION(only_part, "check.part.0", 7)
FUNCTION(intel, "waves_mp_travel_", 8)
FUNCTION(flang, "_QMtidesPturn", 9)
FUNCTION(first_name, "first_name", 10)
void second_name(void) __attribute__((alias("first_name")));

__attribute__((used)) static void (*pick(void))(void)
{
    return whole;
}
void picked(void) __attribute__((ifunc("pick")));

__attribute__((target_clones("avx2", "default"))) void versioned(void)
{
    sink = 11;
}

int main(void)
{
    return 0;
}
