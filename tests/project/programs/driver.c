/* Names neither MPI nor the profiler, so --as-needed sees no use for them here. */
int solve(void);

int main(void)
{
    return solve();
}
