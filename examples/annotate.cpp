// Scope guards end their regions, even when an exception leaves them.
//
//   mpicxx annotate.cpp -o annotate -lpmpiprof && PMPIPROF_OUTPUT=run1 mpirun -n 2 ./annotate
//   h5-report tree --all run1
#include <mpi.h>
#include <numeric>
#include <pmpiprof.hpp>
#include <stdexcept>
#include <vector>

static double advance(const std::string &species, int step)
{
    pmpiprof::Region region("advance " + species);
    std::vector<double> particles(10000, 1.0);
    if (step % 5 == 4)
        throw std::range_error("the step was too long");
    pmpiprof::counter_add("particles", static_cast<int64_t>(particles.size()));
    return std::accumulate(particles.begin(), particles.end(), 0.0);
}

static void simulate(int steps)
{
    PMPIPROF_FUNCTION();
    pmpiprof::Loop loop("steps");
    for (int step = 0; step < steps; step++) {
        auto iteration = loop.iteration();
        double charge = 0;
        try {
            charge = advance("ions", step) - advance("electrons", step);
        } catch (const std::range_error &) {
            PMPIPROF_SCOPE("retry");
            charge = advance("ions", 0);
        }
        MPI_Allreduce(MPI_IN_PLACE, &charge, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    }
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    pmpiprof::metadata_set("time step", 0.25);
    simulate(10);
    MPI_Finalize();
}
