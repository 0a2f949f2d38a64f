/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* C++ types for describing tensors. Those that only NVIDIA's compiler uses are left out. */
#ifndef NVDLA_ITYPE_H
#define NVDLA_ITYPE_H

/* Existing programs count on getting these three from here. */
#include <map>
#include <stdexcept>
#include <string>

#include "nvdla/c/NvDlaType.h"

namespace nvdla
{
namespace detail
{

/* A byte that holds one of Set::Enum. Set::names() lists their names in order. */
template <class Set> class Choice : public Set
{
public:
	typedef NvU8 UnderlyingType;

	Choice() : value(0)
	{
	}

	Choice(typename Set::Enum choice) : value(static_cast<NvU8>(choice))
	{
	}

	Choice(UnderlyingType number) : value(number)
	{
#ifdef __EXCEPTIONS
		if (number > max())
			throw std::out_of_range("nvdla: no enumerator has this value");
#endif
	}

	static UnderlyingType max()
	{
		UnderlyingType last = 0;

		while (Set::names()[last + 1])
			last++;
		return last;
	}

	static UnderlyingType getEnum(const std::string &name)
	{
		for (UnderlyingType i = 0; i <= max(); i++)
			if (name == Set::names()[i])
				return i;
		return Set::UNKNOWN;
	}

	const char *c_str() const
	{
		return value <= max() ? Set::names()[value] : "UNKNOWN";
	}

	UnderlyingType v() const
	{
		return value;
	}

	operator UnderlyingType() const
	{
		return value;
	}

private:
	UnderlyingType value;
};

#define NVDLA_ENUMERATOR(prefix, name) name = prefix##name,
#define NVDLA_NAME(prefix, name) #name,
#define NVDLA_SET(set, list, prefix)                                                               \
	struct set {                                                                               \
		enum Enum {                                                                        \
			list(NVDLA_ENUMERATOR, prefix)                                             \
		};                                                                                 \
		static const char *const *names()                                                  \
		{                                                                                  \
			static const char *const all[] = { list(NVDLA_NAME, prefix) 0 };           \
			return all;                                                                \
		}                                                                                  \
	}

/* clang-format off */
#define NVDLA_TYPES(X, p) \
	X(p, UNKNOWN) X(p, FLOAT) X(p, HALF) X(p, INT16) X(p, INT8) X(p, UINT8) X(p, UINT16)
#define NVDLA_CATEGORIES(X, p) X(p, IMAGE) X(p, WEIGHT) X(p, FEATURE) X(p, PLANAR) X(p, BIAS)
#define NVDLA_ORDERS(X, p) X(p, UNKNOWN) X(p, NCHW) X(p, NHWC) X(p, NCxHWx)
#define NVDLA_MAPPINGS(X, p) X(p, PITCH_LINEAR)
#define NVDLA_PIXELS(X, p) \
	X(p, R8) X(p, R10) X(p, R12) X(p, R16) X(p, R16_I) X(p, R16_F) X(p, A16B16G16R16) \
	X(p, X16B16G16R16) X(p, A16B16G16R16_F) X(p, A16Y16U16V16) X(p, V16U16Y16A16) \
	X(p, A16Y16U16V16_F) X(p, A8B8G8R8) X(p, A8R8G8B8) X(p, B8G8R8A8) X(p, R8G8B8A8) \
	X(p, X8B8G8R8) X(p, X8R8G8B8) X(p, B8G8R8X8) X(p, R8G8B8X8) X(p, A2B10G10R10) \
	X(p, A2R10G10B10) X(p, B10G10R10A2) X(p, R10G10B10A2) X(p, A2Y10U10V10) \
	X(p, V10U10Y10A2) X(p, A8Y8U8V8) X(p, V8U8Y8A8) X(p, Y8___U8V8_N444) \
	X(p, Y8___V8U8_N444) X(p, Y10___U10V10_N444) X(p, Y10___V10U10_N444) \
	X(p, Y12___U12V12_N444) X(p, Y12___V12U12_N444) X(p, Y16___U16V16_N444) \
	X(p, Y16___V16U16_N444) X(p, FEATURE) X(p, FEATURE_X8) X(p, UNKNOWN)
/* clang-format on */

NVDLA_SET(Types, NVDLA_TYPES, NVDLA_DATA_TYPE_);
NVDLA_SET(Categories, NVDLA_CATEGORIES, NVDLA_DATA_CATEGORY_);
NVDLA_SET(Orders, NVDLA_ORDERS, NVDLA_DATA_FORMAT_);
NVDLA_SET(Mappings, NVDLA_MAPPINGS, NVDLA_PIXEL_MAPPING_);
NVDLA_SET(Pixels, NVDLA_PIXELS, NVDLA_PIXEL_FORMAT_);

#undef NVDLA_ENUMERATOR
#undef NVDLA_NAME
#undef NVDLA_SET
#undef NVDLA_TYPES
#undef NVDLA_CATEGORIES
#undef NVDLA_ORDERS
#undef NVDLA_MAPPINGS
#undef NVDLA_PIXELS

} // namespace detail

typedef detail::Choice<detail::Types> DataType;
typedef detail::Choice<detail::Categories> DataCategory;
typedef detail::Choice<detail::Orders> DataFormat;
typedef detail::Choice<detail::Mappings> PixelMapping;
typedef detail::Choice<detail::Pixels> PixelFormat;

struct Dims2 {
	NvS32 h, w;

	Dims2() : h(0), w(0)
	{
	}
	Dims2(NvS32 height, NvS32 width) : h(height), w(width)
	{
	}
};

struct Dims3 {
	NvS32 c, h, w;

	Dims3() : c(0), h(0), w(0)
	{
	}
	Dims3(NvS32 channels, NvS32 height, NvS32 width) : c(channels), h(height), w(width)
	{
	}
};

struct Dims4 {
	NvS32 n, c, h, w;

	Dims4() : n(1), c(0), h(0), w(0)
	{
	}
	Dims4(NvS32 channels, NvS32 height, NvS32 width) : n(1), c(channels), h(height), w(width)
	{
	}
	Dims4(NvS32 batch, NvS32 channels, NvS32 height, NvS32 width)
		: n(batch), c(channels), h(height), w(width)
	{
	}
};

inline bool operator==(const Dims2 &a, const Dims2 &b)
{
	return a.h == b.h && a.w == b.w;
}

inline bool operator!=(const Dims2 &a, const Dims2 &b)
{
	return !(a == b);
}

inline bool operator==(const Dims4 &a, const Dims4 &b)
{
	return a.n == b.n && a.c == b.c && a.h == b.h && a.w == b.w;
}

inline bool operator!=(const Dims4 &a, const Dims4 &b)
{
	return !(a == b);
}

} // namespace nvdla

#endif
