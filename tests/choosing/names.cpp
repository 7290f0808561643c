// Functions whose names are awkward to match. It is only listed, and never run.
volatile int sink;
#define KEPT __attribute__((noinline, used))
#define BODY(number)   \
    {                  \
        sink = number; \
    }

struct __attribute__((abi_tag("v2"))) Tagged {
};

namespace flow
{
struct Vec {
    KEPT Vec() BODY(1) KEPT ~Vec() BODY(2) KEPT void operator[](int) BODY(3) KEPT void operator*(double) BODY(4) KEPT void operator+(double) BODY(5) KEPT void operator<(int) BODY(6) KEPT void operator<<(int) BODY(7) KEPT void operator>(int) BODY(8) KEPT void operator,(
        int) BODY(9) KEPT void
    operator()(int, int) const BODY(10) KEPT
    operator unsigned long()
    {
        return sink = 11;
    }
    KEPT void size() const BODY(12)
};

template <typename A, typename B> struct Grid {
    KEPT void sweep(A, B) BODY(13 + sizeof(A))
};
template struct Grid<int, double>;
template struct Grid<char, char>;

template <typename T, int N> KEPT unsigned long fill(T)
{
    return sink = 30 + N;
}
template unsigned long fill<double, 3>(double);
template unsigned long fill<char, 4>(char);

KEPT void solve(int, int) BODY(40) KEPT Tagged label()
{
    return sink = 41, Tagged{};
}

KEPT void advance(const char *, unsigned)
{
    sink = 49;
}
} // namespace flow

namespace
{
KEPT void hidden(int) BODY(42)
}

KEPT void solve(int, double) BODY(43) KEPT void scale(double *) BODY(44) KEPT
    void scale(double *, int) BODY(45) KEPT void scale(double) BODY(46) extern "C" KEPT
    void plain_c(int) BODY(47)

        static inline __attribute__((always_inline)) void melted_away() BODY(48)

            int main()
{
    melted_away();
    flow::Vec vec;
}
