// Written for Caliper alone: prints what its classes answer. With an argument, starts one channel.
#include <caliper/common/cali_types.h>

namespace cali
{
class Annotation;
class ChannelController;
class ConfigManager;
class Function;
class Loop;
class ScopeAnnotation;
class Variant;
} // namespace cali

static void show_active(const cali::ConfigManager &manager, const char *after);

#include <caliper/cali-manager.h>
#include <caliper/cali.h>
#include <thread>

// An option and a config of Caliper's that pmpiprof knows only by name.
#ifndef OTHER_NAMES
#define OTHER_NAMES "cuda.gputime=false, nvtx"
#endif

using cali::Variant;
using std::cout;

static void show_active(const cali::ConfigManager &manager, const char *after)
{
    for (const auto &channel : manager.get_all_channels())
        cout << " " << channel->is_active();
    cout << after;
}

static void channels()
{
    cali::ConfigManager manager;
    cali::ConfigManager::argmap_t extras{{"kept", "mine"}};
    manager.add("runtime-report, size=1, kept=theirs, mpi-report(), size=\"a, b\", flag", extras);
    cali::ConfigManager copy(manager);
    copy.add(OTHER_NAMES, extras);
    cout << "extras:";
    for (const auto &extra : extras)
        cout << " " << extra.first << "=" << extra.second;
    cout << "\nchannels:";
    for (const auto &channel : manager.get_all_channels())
        cout << " " << channel->name();
    auto second = manager.get_channel("mpi-report");
    cout << (manager.get_channel("spot") ? ", a" : ", no") << " spot, "
         << (second == copy.get_all_channels()[1] ? "one" : "another") << " mpi-report\nactive:";
    second->start();
    show_active(manager, ",");
    manager.start();
    show_active(manager, ",");
    manager.get_channel("runtime-report")->stop();
    show_active(manager, ",");
    cali::Function("one stopped");
    manager.stop();
    show_active(manager, "\n");
    second->start();
}

static void show_region()
{
    // Caliper gives the fallback to a thread that has not called it before.
    cali_find_attribute("region");
    cout << " " << cali_get_current_region_or("none");
}

static void regions()
{
    cout << "regions:";
    show_region();
    {
        cali::ScopeAnnotation outer("outer");
        show_region();
        cali::Loop inner("inner");
        show_region();
        inner.end();
        show_region();
    }
    show_region();
    cout << ", thread";
    CALI_WRAP_STATEMENT("own", std::thread(show_region).join());
    cout << ", shared";
    cali::Annotation stage("stage", CALI_ATTR_NESTED | CALI_ATTR_SCOPE_PROCESS);
    cali::Annotation::Guard guard(stage.begin("shared"));
    std::thread(show_region).join();
    cout << "\n";
}

template <class Number>
static void convert(Variant value, Number (Variant::*to)(bool *) const, const char *after)
{
    bool ok;
    Number number = (value.*to)(&ok);
    cout << " " << number << " " << ok << after;
}

static void variants()
{
    const uint64_t largest = UINT64_MAX, address = 255;
    const int64_t wide = -7, odd = (INT64_C(1) << 53) + 1;
    const Variant text(CALI_TYPE_STRING, "abcdef", 3);
    cout << "variants: ";
    for (Variant value : {Variant(), Variant(-3), Variant(largest), Variant(0.5), Variant(true),
                          text, Variant(CALI_TYPE_DOUBLE), Variant(CALI_TYPE_ADDR, &address, 8),
                          Variant(CALI_TYPE_INT, &wide, 8)})
        cout << value << "|";
    cout << "\nconversions:";
    convert(Variant(-3), &Variant::to_int, ",");
    convert(Variant(-3), &Variant::to_uint, ",");
    convert(Variant(largest), &Variant::to_int64, ",");
    convert(Variant(2.5), &Variant::to_int, ",");
    convert(Variant(2.5), &Variant::to_bool, ",");
    convert(text, &Variant::to_double, "\n");
    cout << "order: " << (text == Variant("abc")) << " " << (text < Variant("abcd")) << " "
         << (Variant(2) > Variant(-3)) << " " << (Variant(1) == Variant(1U)) << " " << !Variant();
    cout << "\ntypes: " << cali_type2string(Variant(1U).type()) << " " << cali_string2type("double")
         << " " << cali_string2type("other") << "\n";

    cali::Annotation name("name", CALI_ATTR_NESTED), number("number", CALI_ATTR_NESTED);
    name.begin(text);
    number.begin(Variant(cali_make_variant_from_int64(odd))).end();
    name.end();
    cali::Annotation("large", CALI_ATTR_GLOBAL).set(Variant(largest));
    cali::Annotation("negative", CALI_ATTR_GLOBAL).set(Variant(cali_make_variant_from_int64(-odd)));
    cali::Annotation("real", CALI_ATTR_GLOBAL).set(Variant(0.5));
}

static void one_channel()
{
    cali::ConfigManager manager("mpi-report(mem.highwatermark),runtime-report,output=tree.txt");
    auto channel = manager.get_channel("runtime-report");
    channel->start();
    CALI_WRAP_STATEMENT("recorded", channel->flush());
    channel->stop();
    CALI_WRAP_STATEMENT("paused", channel->flush());
}

static void step(cali::Loop copy) // NOLINT(performance-unnecessary-value-param)
{
    auto iteration = copy.iteration(0);
    enum Phase { START, SOLVE };
    cali::Annotation("phase", CALI_ATTR_NESTED).begin(SOLVE).end();
}

static void loops()
{
    cali::Loop loop("steps");
    step(loop);
    step(loop);
}

static void conversions()
{
// Caliper itself refuses these.
#ifdef PMPIPROF_CALIPER_CALI_H
    cali::ChannelController unused;
    unused.start();
    cali::ConfigManager manager("runtime-report,output=tree.txt");
    cali::ChannelController &all = manager;
    all.start();
    {
        cali::ScopeAnnotation scope = cali::Function("converted");
        cali::Function function = std::move(scope);
        loops();
    }
    all.stop();
    CALI_WRAP_STATEMENT("paused", all.flush());
#else
    loops();
#endif
}

int main(int argc, char **)
{
    cali_config_allow_read_env(0);
    if (argc > 2) {
        conversions();
        return 0;
    }
    if (argc > 1) {
        one_channel();
        return 0;
    }
    channels();
    regions();
    variants();
}
