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
#include "common/Variant.h"

extern "C++" {
namespace cali
{

class Function : public ::pmpiprof::Region
{
  public:
    CALI_OWN_ explicit Function(::pmpiprof::Name marked) : ::pmpiprof::Region(std::move(marked))
    {
    }
    CALI_OWN_ Function(::pmpiprof::Region &&other) : ::pmpiprof::Region(std::move(other))
    {
    }
    CALI_OWN_ Function(Function &&) = default;
    CALI_OWN_ ~Function() = default;
};

class ScopeAnnotation : public ::pmpiprof::Region
{
  public:
    CALI_OWN_ explicit ScopeAnnotation(::pmpiprof::Name marked)
        : ::pmpiprof::Region(std::move(marked))
    {
    }
    CALI_OWN_ ScopeAnnotation(::pmpiprof::Region &&other) : ::pmpiprof::Region(std::move(other))
    {
    }
    CALI_OWN_ ScopeAnnotation(ScopeAnnotation &&) = default;
    CALI_OWN_ ~ScopeAnnotation() = default;
};

class Loop : public ::pmpiprof::Loop
{
  public:
    CALI_OWN_ explicit Loop(::pmpiprof::Name marked) : ::pmpiprof::Loop(std::move(marked))
    {
    }
    // The original ends the loop.
    CALI_OWN_ Loop(const Loop &other) : ::pmpiprof::Loop(other.name().c_str(), Unopened())
    {
    }
    CALI_OWN_ Loop(Loop &&) = default;
    CALI_OWN_ ~Loop() = default;

    using Iteration = ::pmpiprof::Iteration;
    CALI_OWN_ Iteration iteration(int) const
    {
        return ::pmpiprof::Loop::iteration();
    }
};

class Annotation
{
    template <class Type>
    using IfNumber =
        typename std::enable_if<std::is_arithmetic<Type>::value || std::is_enum<Type>::value>::type;

  public:
    using MetadataListType = std::map<const char *, Variant>;

    CALI_OWN_ Annotation(const char *name, int properties = CALI_ATTR_DEFAULT)
        : name_(name ? name : ""), properties_(properties)
    {
    }
    CALI_OWN_ Annotation(const char *name, const MetadataListType &metadata,
                         int properties = CALI_ATTR_DEFAULT)
        : Annotation(name, properties)
    {
        if (!metadata.empty())
            pmpiprof_caliper_lacks("metadata of an attribute");
    }
    CALI_OWN_ Annotation(const Annotation &) = default;
    CALI_OWN_ Annotation &operator=(const Annotation &) = default;
    CALI_OWN_ ~Annotation() = default;

    CALI_OWN_ Annotation &begin()
    {
        return mark(false, Variant(true));
    }

    CALI_OWN_ Annotation &begin(const char *text)
    {
        return mark(false, CALI_TYPE_STRING, text, 0);
    }
    CALI_OWN_ Annotation &set(const char *text)
    {
        return mark(true, CALI_TYPE_STRING, text, 0);
    }

    CALI_OWN_ Annotation &begin(const Variant &value)
    {
        return mark(false, value);
    }
    CALI_OWN_ Annotation &set(const Variant &value)
    {
        return mark(true, value);
    }

    CALI_OWN_ Annotation &begin(cali_attr_type type, const void *data, uint64_t size)
    {
        return mark(false, Variant(type, data, size));
    }
    CALI_OWN_ Annotation &set(cali_attr_type type, const void *data, uint64_t size)
    {
        return mark(true, Variant(type, data, size));
    }

    template <class Number, class = IfNumber<Number>> CALI_OWN_ Annotation &begin(Number number)
    {
        return mark(false, variant_of(number));
    }
    template <class Number, class = IfNumber<Number>> CALI_OWN_ Annotation &set(Number number)
    {
        return mark(true, variant_of(number));
    }

    CALI_OWN_ void end()
    {
        pmpiprof_caliper_end(id(CALI_TYPE_INV), nullptr);
    }

    // Ends the annotation's innermost value with the scope.
    class Guard
    {
      public:
        CALI_OWN_ Guard(Annotation &annotation) : id_(annotation.id(CALI_TYPE_INV))
        {
        }
        Guard(const Guard &) = delete;
        Guard &operator=(const Guard &) = delete;
        CALI_OWN_ ~Guard()
        {
            pmpiprof_caliper_end(id_, nullptr);
        }

      private:
        cali_id_t id_;
    };
    using AutoScope = Guard;

  private:
    template <class Number> CALI_OWN_ static Variant variant_of(Number number)
    {
        if (std::is_floating_point<Number>::value)
            return Variant(static_cast<double>(number));
        if (std::is_unsigned<Number>::value)
            return Variant(static_cast<uint64_t>(number));
        return cali_make_variant_from_int64(static_cast<int64_t>(number));
    }

    CALI_OWN_ cali_id_t id(cali_attr_type type) const
    {
        return pmpiprof_caliper_attribute_id(name_.c_str(), type, properties_);
    }

    CALI_OWN_ Annotation &mark(bool replaces, cali_attr_type type, const char *text, double number)
    {
        pmpiprof_caliper_begin(id(type), replaces, type, text, number);
        return *this;
    }

    // What is no number is recorded as its text.
    CALI_OWN_ Annotation &mark(bool replaces, const Variant &value)
    {
        cali_attr_type type = value.type();
        if (type == CALI_TYPE_DOUBLE || type == CALI_TYPE_BOOL || type == CALI_TYPE_INV)
            return mark(replaces, type, nullptr, value.to_double());
        bool is_integer = type == CALI_TYPE_INT || type == CALI_TYPE_UINT;
        return mark(replaces, is_integer ? type : CALI_TYPE_STRING, value.to_string().c_str(),
                    value.to_double());
    }

    std::string name_;
    int properties_;
};

} // namespace cali
}

#endif
