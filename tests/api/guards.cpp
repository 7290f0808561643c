// The C++ header. With PMPIPROF_DISABLE it must link without the library.
#include <cstring>
#include <pmpiprof.hpp>
#include <thread>
#include <vector>

static pmpiprof::Region open_elsewhere()
{
    char buffer[] = "buffer";
    pmpiprof::Region region(buffer);
    std::strcpy(buffer, "other");
    return region;
}

static void names()
{
    PMPIPROF_FUNCTION();
    const char *pointer = "pointer";
    PMPIPROF_SCOPE(std::string(pointer));
    PMPIPROF_SCOPE((std::string("a temporary that is too long for ") + "a short string").c_str());
    auto moved = open_elsewhere();
    moved.end();
    PMPIPROF_SCOPE(pointer);
}

static void tasks()
{
    std::vector<pmpiprof::Interval> intervals;
    for (int i = 0; i < 9; i++)
        intervals.emplace_back("task");
    intervals[0] = pmpiprof::Interval("replacement");
    pmpiprof::ProcessRegion phase("phase");
    std::thread([&] {
        intervals.clear();
        pmpiprof::counter_add(std::string("done"), 9);
    }).join();
}

int main()
{
    names();
    tasks();
    {
        pmpiprof::Pause pause;
        PMPIPROF_SCOPE("paused");
    }
    {
        pmpiprof::ThreadPause pause;
        PMPIPROF_SCOPE("paused");
    }
    pmpiprof::Loop loop(std::string("steps"));
    for (int i = 0; i < 3; i++)
        auto iteration = loop.iteration();
    pmpiprof::metadata_set("int", -1);
    pmpiprof::metadata_set("size", ~size_t(0));
    pmpiprof::metadata_set("float", 0.5f);
    pmpiprof::metadata_set("text", std::string("a"));
#ifndef PMPIPROF_DISABLE
    pmpiprof::Timer timer;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
    return timer.read() < 0.002;
#endif
}
