// SPDX-License-Identifier: MIT
#include "vp/model/post/smallfloat.h"

#include "vp/model/post/fixed.h"

/* The format is a constant in every caller, so each gets code of its own. */
#define GENERIC static inline __attribute__((always_inline))

struct format {
	int exponent_bits;
	int mantissa_bits;
	bool denormals;
};

static const struct format fp16 = { 5, 10, true };
static const struct format fp17 = { 6, 10, false };
static const struct format fp32 = { 8, 23, false };

/* A number's value is its significand times two to the power of its scale. */
struct number {
	bool negative;
	u64 significand;
	int scale;
};

GENERIC u32 sign_bit(struct format format)
{
	return 1u << (format.exponent_bits + format.mantissa_bits);
}

GENERIC u32 mantissa_mask(struct format format)
{
	return (1u << format.mantissa_bits) - 1;
}

GENERIC u32 infinity(struct format format)
{
	return (sign_bit(format) - 1) & ~mantissa_mask(format);
}

GENERIC u32 absolute(struct format format, u32 value)
{
	return value & (sign_bit(format) - 1);
}

GENERIC bool is_nan(struct format format, u32 value)
{
	return absolute(format, value) > infinity(format);
}

/* The scale of a number whose exponent field is zero. */
GENERIC int base_scale(struct format format)
{
	return 1 - (1 << (format.exponent_bits - 1)) - format.mantissa_bits;
}

GENERIC struct number unpack(struct format format, u32 value)
{
	int exponent = (int)(absolute(format, value) >> format.mantissa_bits);
	struct number number = {
		.negative = value & sign_bit(format),
		.significand = value & mantissa_mask(format),
		.scale = base_scale(format) + exponent,
	};

	if (format.denormals && !exponent)
		number.scale++;
	else if (absolute(format, value))
		number.significand |= 1u << format.mantissa_bits;
	return number;
}

GENERIC u64 round_to_even(u64 value, int shift)
{
	if (shift <= 0)
		return value << -shift;
	if (shift > 62)
		return 0;
	return (value + ((u64)1 << (shift - 1)) - 1 + (value >> shift & 1)) >> shift;
}

GENERIC u32 pack(struct format format, struct number number)
{
	u32 sign = number.negative ? sign_bit(format) : 0;
	s64 one = (s64)1 << format.mantissa_bits;
	int excess, exponent;
	s64 bits;

	if (!number.significand)
		return sign;

	excess = 63 - __builtin_clzll(number.significand) - format.mantissa_bits;
	exponent = number.scale + excess - base_scale(format);
	if (format.denormals && exponent < 1) {
		excess += 1 - exponent;
		exponent = 1;
	}

	/* The leading one adds to the exponent field, and so does a carry out of the rounding. */
	bits = (exponent - 1) * one + (s64)round_to_even(number.significand, excess);
	if (!format.denormals && bits < one)
		return sign;
	return sign | (bits < infinity(format) ? (u32)bits : infinity(format) - 1);
}

GENERIC u32 convert(struct format to, struct format from, u32 value)
{
	u32 sign = value & sign_bit(from) ? sign_bit(to) : 0;

	if (is_nan(from, value))
		return sign | infinity(to) | (value & mantissa_mask(from) & mantissa_mask(to));
	if (absolute(from, value) == infinity(from))
		return sign | (infinity(to) - 1);
	return pack(to, unpack(from, value));
}

GENERIC u32 add(struct format format, u32 a, u32 b)
{
	bool a_leads = absolute(format, a) >= absolute(format, b);
	struct number sum = unpack(format, a_leads ? a : b);
	struct number addend = unpack(format, a_leads ? b : a);
	int guard_bits = format.mantissa_bits + 2;
	int gap = sum.scale - addend.scale;

	if (is_nan(format, a))
		return a;
	if (is_nan(format, b))
		return b;
	/* Beyond the guard bits, the smaller operand cannot change the rounded result. */
	if (gap > guard_bits)
		return a_leads ? a : b;

	sum.significand <<= gap;
	sum.scale -= gap;
	if (sum.negative == addend.negative)
		sum.significand += addend.significand;
	else
		sum.significand -= addend.significand;
	return pack(format, sum);
}

GENERIC u32 multiply(struct format format, u32 a, u32 b)
{
	struct number product = unpack(format, a);
	struct number factor = unpack(format, b);

	if (is_nan(format, a))
		return a;
	if (is_nan(format, b))
		return b;

	product.negative ^= factor.negative;
	product.significand *= factor.significand;
	product.scale += factor.scale;
	return pack(format, product);
}

u32 fp16_to_fp17(u32 value)
{
	return convert(fp17, fp16, value);
}

u32 fp16_to_fp32(u32 value)
{
	return convert(fp32, fp16, value);
}

u32 fp17_to_fp16(u32 value)
{
	return convert(fp16, fp17, value);
}

u32 fp17_to_fp32(u32 value)
{
	return convert(fp32, fp17, value);
}

u32 fp32_to_fp16(u32 value)
{
	return convert(fp16, fp32, value);
}

u32 fp32_to_fp17(u32 value)
{
	/* This one rounds as if fp17 had denormals, and only then drops them. */
	const struct format gradual = { fp17.exponent_bits, fp17.mantissa_bits, true };
	u32 result = convert(gradual, fp32, value);

	return result & infinity(fp17) ? result : result & sign_bit(fp17);
}

u32 fp16_from_integer(s32 value)
{
	struct number number = { value < 0, value < 0 ? -(s64)value : value, 0 };

	return pack(fp16, number);
}

s16 fp16_to_int16(u32 value)
{
	struct number number = unpack(fp16, value);
	s64 magnitude = fixed_scale((s64)number.significand, -number.scale);

	if (fp16_is_nan(value))
		return INT16_MIN;
	return (s16)fixed_saturate(number.negative ? -magnitude : magnitude, 16);
}

u32 fp17_from_fixed(u64 value, int fraction_bits)
{
	struct number number = { false, value, -fraction_bits };

	return pack(fp17, number);
}

u32 fp17_add(u32 a, u32 b)
{
	return add(fp17, a, b);
}

u32 fp17_multiply(u32 a, u32 b)
{
	return multiply(fp17, a, b);
}

u32 fp32_add(u32 a, u32 b)
{
	return add(fp32, a, b);
}

u32 fp32_multiply(u32 a, u32 b)
{
	return multiply(fp32, a, b);
}
