// Written for Caliper alone. Arguments: a config string, and "mpi" to start MPI.
#include <caliper/ConfigManager.h>
#include <caliper/cali.h>
#include <mpi.h>

extern "C" void markers_of_c(void);

static void solve(int step)
{
    CALI_CXX_MARK_FUNCTION;
    CALI_CXX_MARK_SCOPE(("colour " + std::to_string(step % 2)).c_str());
}

static void annotations()
{
    cali::Annotation stage("stage", CALI_ATTR_NESTED);
    cali::Annotation::Guard guard(stage.begin("first"));
    stage.set("second");
    cali::Annotation level("level", CALI_ATTR_NESTED);
    level.begin(3).end();
    cali::Annotation("kind").begin("not nested").end();
    cali::Annotation("size", CALI_ATTR_GLOBAL).set(12);
}

int main(int argc, char **argv)
{
    if (argc > 2)
        MPI_Init(&argc, &argv);
    cali::ConfigManager manager;
    manager.set_default_parameter("output", "stdout");
    manager.set_default_parameter_for_config("loop-report", "output", "loops.txt");
    if (!manager.add(argv[1]) && manager.error())
        std::cout << "error: " << manager.error_msg() << std::endl;
    manager.start();

    CALI_CXX_MARK_LOOP_BEGIN(steps, "steps");
    for (int step = 0; step < 5; step++) {
        CALI_CXX_MARK_LOOP_ITERATION(steps, step);
        solve(step);
    }
    CALI_CXX_MARK_LOOP_END(steps);
    annotations();
    markers_of_c();

    manager.stop();
    CALI_WRAP_STATEMENT("stopped", solve(0));
    manager.start();
    CALI_WRAP_STATEMENT("restarted", int declared = 0);
    manager.flush();
    if (argc > 2)
        MPI_Finalize();
    return declared;
}
