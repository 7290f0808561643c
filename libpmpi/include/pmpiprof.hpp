// pmpiprof for C++11 and later: guards that end what they began when they go out of scope, by an
// exception too. pmpiprof.h says what each marker means, and PMPIPROF_DISABLE works here as there.
#ifndef PMPIPROF_HPP
#define PMPIPROF_HPP

#include "pmpiprof.h"

#include <cstddef>
#include <string>
#include <type_traits>
#include <utility>

namespace pmpiprof
{
// Files that were compiled with and without the switch can be linked together.
#ifdef PMPIPROF_DISABLE
inline namespace disabled
{
#else
inline namespace v1
{
#endif

// A name that lasts as long as its guard. A literal is kept by address; all else is copied.
class Name
{
  public:
    template <std::size_t N> Name(const char (&literal)[N]) noexcept : kept_(literal)
    {
    }
    template <std::size_t N> Name(char (&buffer)[N])
    {
        copy(buffer);
    }
    template <class Text> Name(const Text &text)
    {
        copy(text);
    }

    const char *c_str() const noexcept
    {
        return kept_ ? kept_ : copy_.c_str();
    }

    // The same text with no copy, for as long as this name stays where it is.
    Name borrowed() const noexcept
    {
        Name name("");
        name.kept_ = c_str();
        return name;
    }

  private:
#ifdef PMPIPROF_DISABLE
    template <class Text> void copy(const Text &) noexcept
    {
    }
#else
    void copy(const char *text)
    {
        copy_ = text ? text : "";
    }
    template <class Text, class = decltype(std::declval<Text>().size())> void copy(const Text &text)
    {
        copy_.assign(text.data(), text.size());
    }
#endif

    const char *kept_ = nullptr;
    std::string copy_;
};

namespace detail
{

template <class Marker> class Guard
{
  public:
    explicit Guard(Name name) noexcept
        : name_(std::move(name)), open_(Marker::begin(name_.c_str()) != PMPIPROF_ERROR_NAME)
    {
    }
    Guard(Guard &&other) noexcept : name_(std::move(other.name_)), open_(other.open_)
    {
        other.open_ = false;
    }
    Guard(const Guard &) = delete;
    Guard &operator=(const Guard &) = delete;
    ~Guard()
    {
        end();
    }

    // Ends it before the scope does.
    void end() noexcept
    {
        if (open_)
            Marker::end(name_.c_str());
        open_ = false;
    }

    const Name &name() const noexcept
    {
        return name_;
    }

  protected:
    // For a guard that shares another's name, and neither begins nor ends anything.
    struct Unopened {
    };
    Guard(Name name, Unopened) noexcept : name_(std::move(name)), open_(false)
    {
    }

  private:
    Name name_;
    bool open_;
};

#define PMPIPROF_MARKER_(marker)                    \
    struct marker {                                 \
        static int begin(const char *name) noexcept \
        {                                           \
            return pmpiprof_##marker##_begin(name); \
        }                                           \
        static int end(const char *name) noexcept   \
        {                                           \
            return pmpiprof_##marker##_end(name);   \
        }                                           \
    }
PMPIPROF_MARKER_(region);
PMPIPROF_MARKER_(process_region);
PMPIPROF_MARKER_(loop);
PMPIPROF_MARKER_(iteration);
#undef PMPIPROF_MARKER_

} // namespace detail

using Region = detail::Guard<detail::region>;
using ProcessRegion = detail::Guard<detail::process_region>;
using Iteration = detail::Guard<detail::iteration>; // takes the name of its loop

class Loop : public detail::Guard<detail::loop>
{
  public:
    explicit Loop(Name loop) noexcept : Guard(std::move(loop))
    {
    }

    // Keep the result in the loop's body: auto iteration = loop.iteration();
    Iteration iteration() const noexcept
    {
        return Iteration(name().borrowed());
    }

  protected:
    Loop(Name loop, Unopened tag) noexcept : Guard(std::move(loop), tag)
    {
    }
};

// Move it to wherever the task ends, on any thread.
class Interval
{
  public:
    Interval() noexcept = default;
    explicit Interval(const Name &name) noexcept
    {
        pmpiprof_interval_begin(name.c_str(), &id_);
    }
    Interval(Interval &&other) noexcept : id_(other.id_)
    {
        other.id_ = 0;
    }
    Interval &operator=(Interval &&other) noexcept
    {
        Interval taken(std::move(other));
        std::swap(id_, taken.id_);
        return *this;
    }
    ~Interval()
    {
        end();
    }

    void end() noexcept
    {
        pmpiprof_interval_end(id_);
        id_ = 0;
    }

  private:
    pmpiprof_interval id_ = 0;
};

// Pauses do not nest: the first of two guards to end resumes.
class Pause
{
  public:
    Pause() noexcept
    {
        pmpiprof_pause();
    }
    Pause(const Pause &) = delete;
    Pause &operator=(const Pause &) = delete;
    ~Pause()
    {
        pmpiprof_resume();
    }
};

class ThreadPause
{
  public:
    ThreadPause() noexcept
    {
        pmpiprof_thread_pause();
    }
    ThreadPause(const ThreadPause &) = delete;
    ThreadPause &operator=(const ThreadPause &) = delete;
    ~ThreadPause()
    {
        pmpiprof_thread_resume();
    }
};

// Runs from its construction.
class Timer
{
  public:
    explicit Timer(int clock_id = PMPIPROF_CLOCK_WALL) noexcept : timer_()
    {
        pmpiprof_timer_init(&timer_, clock_id);
        start();
    }

    void start() noexcept
    {
        pmpiprof_timer_start(&timer_);
    }
    void stop() noexcept
    {
        pmpiprof_timer_stop(&timer_);
    }
    double read() const noexcept
    {
        return pmpiprof_timer_read(&timer_);
    }

  private:
    pmpiprof_timer timer_;
};

inline int counter_add(const Name &name, int64_t amount) noexcept
{
    return pmpiprof_counter_add(name.c_str(), amount);
}

inline int metadata_set(const Name &key, const Name &text) noexcept
{
    return pmpiprof_metadata_set_string(key.c_str(), text.c_str());
}

// A number keeps its kind: real, signed or unsigned.
template <class Number>
typename std::enable_if<std::is_arithmetic<Number>::value, int>::type
metadata_set(const Name &key, Number value) noexcept
{
    if (std::is_floating_point<Number>::value)
        return pmpiprof_metadata_set_double(key.c_str(), static_cast<double>(value));
    if (std::is_signed<Number>::value)
        return pmpiprof_metadata_set_int(key.c_str(), static_cast<int64_t>(value));
    return pmpiprof_metadata_set_uint(key.c_str(), static_cast<uint64_t>(value));
}

} // inline namespace
} // namespace pmpiprof

// Declarations that open a region until the end of the block.
#define PMPIPROF_SCOPE(name)                                           \
    const ::pmpiprof::Region PMPIPROF_JOIN_(pmpiprof_scope_, __LINE__) \
    {                                                                  \
        name                                                           \
    }
#define PMPIPROF_FUNCTION() PMPIPROF_SCOPE(__func__)

#endif
