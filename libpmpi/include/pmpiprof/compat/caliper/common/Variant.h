/* cali::Variant, which is cali_variant_t for C++. */
#ifndef PMPIPROF_CALIPER_VARIANT_H
#define PMPIPROF_CALIPER_VARIANT_H

#include "cali_variant.h"

extern "C++" {
#include <cstdio>
#include <iostream>
#include <string>
#include <type_traits>

namespace cali
{

class Variant
{
  public:
    CALI_OWN_ constexpr Variant() : value_{0, {0}}
    {
    }
    CALI_OWN_ Variant(const cali_variant_t &value) : value_(value)
    {
    }
    CALI_OWN_ explicit Variant(bool value) : value_(cali_make_variant_from_bool(value))
    {
    }
    CALI_OWN_ explicit Variant(int value) : value_(cali_make_variant_from_int(value))
    {
    }
    CALI_OWN_ explicit Variant(double value) : value_(cali_make_variant_from_double(value))
    {
    }
    CALI_OWN_ explicit Variant(const char *value) : value_(cali_make_variant_from_string(value))
    {
    }
    CALI_OWN_ explicit Variant(cali_attr_type value) : value_(cali_make_variant_from_type(value))
    {
    }
    template <class Natural,
              class = typename std::enable_if<std::is_unsigned<Natural>::value>::type>
    CALI_OWN_ explicit Variant(Natural value) : value_(cali_make_variant_from_uint(value))
    {
    }
    CALI_OWN_ Variant(cali_attr_type kind, const void *bytes, std::size_t length)
        : value_(cali_make_variant(kind, bytes, length))
    {
    }

    CALI_OWN_ bool empty() const
    {
        return cali_variant_is_empty(value_);
    }
    CALI_OWN_ operator bool() const
    {
        return !empty();
    }
    CALI_OWN_ bool has_unmanaged_data() const
    {
        return pmpiprof_caliper_is_borrowed_(type());
    }
    CALI_OWN_ cali_variant_t c_variant() const
    {
        return value_;
    }
    CALI_OWN_ cali_attr_type type() const
    {
        return cali_variant_get_type(value_);
    }
    CALI_OWN_ const void *data() const
    {
        return cali_variant_get_data(&value_);
    }
    CALI_OWN_ std::size_t size() const
    {
        return cali_variant_get_size(value_);
    }
    CALI_OWN_ void *get_ptr() const
    {
        return cali_variant_get_ptr(value_);
    }

    CALI_OWN_ int to_int(bool *ok = nullptr) const
    {
        return cali_variant_to_int(value_, ok);
    }
    CALI_OWN_ int64_t to_int64(bool *ok = nullptr) const
    {
        return cali_variant_to_int64(value_, ok);
    }
    CALI_OWN_ uint64_t to_uint(bool *ok = nullptr) const
    {
        return cali_variant_to_uint(value_, ok);
    }
    CALI_OWN_ bool to_bool(bool *ok = nullptr) const
    {
        return cali_variant_to_bool(value_, ok);
    }
    CALI_OWN_ double to_double(bool *ok = nullptr) const
    {
        return cali_variant_to_double(value_, ok);
    }
    CALI_OWN_ cali_attr_type to_attr_type(bool *ok = nullptr) const
    {
        return cali_variant_to_type(value_, ok);
    }
    CALI_OWN_ cali_id_t to_id(bool *ok = nullptr) const
    {
        bool converts;
        cali_id_t id = to_uint(&converts);
        return pmpiprof_caliper_tell_(ok, converts) ? id : CALI_INV_ID;
    }

    CALI_OWN_ std::string to_string() const
    {
        const char *bytes = static_cast<const char *>(data());
        std::string text;
        switch (type()) {
        case CALI_TYPE_INV:
            break;
        case CALI_TYPE_USR:
            for (std::size_t i = 0; i < size(); i++)
                text += in_hexadecimal(static_cast<unsigned char>(bytes[i]), i ? 1 : 2) + ":";
            break;
        case CALI_TYPE_STRING:
            return size() ? std::string(bytes, size() - !bytes[size() - 1]) : text;
        case CALI_TYPE_INT:
            return std::to_string(to_int64());
        case CALI_TYPE_UINT:
            return std::to_string(to_uint());
        case CALI_TYPE_DOUBLE:
            return std::to_string(to_double());
        case CALI_TYPE_BOOL:
            return to_bool() ? "true" : "false";
        case CALI_TYPE_TYPE:
            return cali_type2string(to_attr_type());
        case CALI_TYPE_ADDR:
        case CALI_TYPE_PTR:
            return in_hexadecimal(value_.value.v_uint, 1);
        }
        return text;
    }

  private:
    CALI_OWN_ static std::string in_hexadecimal(unsigned long long number, int digits)
    {
        char text[17];
        std::snprintf(text, sizeof text, "%0*llx", digits, number);
        return text;
    }

    cali_variant_t value_;
};

CALI_OWN_ inline bool operator==(const Variant &a, const Variant &b)
{
    return cali_variant_eq(a.c_variant(), b.c_variant());
}
CALI_OWN_ inline bool operator!=(const Variant &a, const Variant &b)
{
    return !(a == b);
}
CALI_OWN_ inline bool operator<(const Variant &a, const Variant &b)
{
    return cali_variant_compare(a.c_variant(), b.c_variant()) < 0;
}
CALI_OWN_ inline bool operator>(const Variant &a, const Variant &b)
{
    return b < a;
}
CALI_OWN_ inline std::ostream &operator<<(std::ostream &out, const Variant &value)
{
    return out << value.to_string();
}

} // namespace cali
}

#endif
