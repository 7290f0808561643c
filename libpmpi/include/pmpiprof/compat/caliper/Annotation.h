/* Caliper's C++ annotations, recorded by pmpiprof. */
#ifndef PMPIPROF_CALIPER_ANNOTATION_H
#define PMPIPROF_CALIPER_ANNOTATION_H

extern "C++" {
#include "../../../pmpiprof.hpp"

// Caliper's headers include these, and programs have come to depend on that.
#include <iostream>
#include <map>
#include <string>
}

#include "cali.h"

extern "C++" {
namespace cali
{
// Keeps these symbols apart from those of a real Caliper.
inline namespace pmpiprof_compat
{

using Function = ::pmpiprof::Region;
using ScopeAnnotation = ::pmpiprof::Region;

class Loop : public ::pmpiprof::Loop
{
  public:
    using Iteration = ::pmpiprof::Iteration;

    explicit Loop(::pmpiprof::Name loop) : ::pmpiprof::Loop(std::move(loop))
    {
    }
    Iteration iteration(int) const
    {
        return ::pmpiprof::Loop::iteration();
    }
};

class Annotation
{
  public:
    Annotation(const char *name, int properties = CALI_ATTR_DEFAULT)
        : name_(name ? name : ""), properties_(properties)
    {
    }

    Annotation &begin()
    {
        return mark(false, CALI_TYPE_BOOL, nullptr, 1);
    }
    Annotation &begin(const char *text)
    {
        return mark(false, CALI_TYPE_STRING, text, 0);
    }
    Annotation &set(const char *text)
    {
        return mark(true, CALI_TYPE_STRING, text, 0);
    }

    template <class Number,
              class = typename std::enable_if<std::is_arithmetic<Number>::value>::type>
    Annotation &begin(Number number)
    {
        return mark(false, type_of<Number>(), nullptr, static_cast<double>(number));
    }

    template <class Number,
              class = typename std::enable_if<std::is_arithmetic<Number>::value>::type>
    Annotation &set(Number number)
    {
        return mark(true, type_of<Number>(), nullptr, static_cast<double>(number));
    }

    void end()
    {
        pmpiprof_caliper_end(id(CALI_TYPE_INV), nullptr);
    }

    // Ends the annotation's innermost value with the scope.
    class Guard
    {
      public:
        Guard(Annotation &annotation) : id_(annotation.id(CALI_TYPE_INV))
        {
        }
        Guard(const Guard &) = delete;
        Guard &operator=(const Guard &) = delete;
        ~Guard()
        {
            pmpiprof_caliper_end(id_, nullptr);
        }

      private:
        cali_id_t id_;
    };
    using AutoScope = Guard;

  private:
    template <class Number> static cali_attr_type type_of()
    {
        return std::is_integral<Number>::value ? CALI_TYPE_INT : CALI_TYPE_DOUBLE;
    }

    cali_id_t id(cali_attr_type type) const
    {
        return pmpiprof_caliper_attribute_id(name_.c_str(), type, properties_);
    }

    Annotation &mark(bool replaces, cali_attr_type type, const char *text, double number)
    {
        pmpiprof_caliper_begin(id(type), replaces, type, text, number);
        return *this;
    }

    std::string name_;
    int properties_;
};

} // namespace pmpiprof_compat
} // namespace cali
}

#endif
