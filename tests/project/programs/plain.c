/* Needs no MPI. */
int main(void)
{
    return 7;
}
