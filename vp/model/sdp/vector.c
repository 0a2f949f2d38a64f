// SPDX-License-Identifier: MIT
/*
 * The common cases of stages.c as loops without branches, which the compiler vectorises once for
 * each instruction set. Everything else goes to the reference.
 *
 * Integers are computed as doubles: no product here has more than 49 bits, so that is exact, and
 * every instruction set has the operations. The host's floats stand in for fp32 only in blocks
 * whose numbers are far from both ends of its range, where the two agree.
 */
#include <math.h>

#include "vp/model/post/smallfloat.h"
#include "vp/model/sdp/sdp.h"

#define KERNEL static inline __attribute__((always_inline))

/* The fp32 pattern of two to the power of @exponent. */
#define POWER(exponent) ((u32)(FP32_BIAS + (exponent)) << FP32_MANTISSA_BITS)
/* fp32 has so many more bits of mantissa than fp16, and an exponent that is larger by this. */
#define EXTRA_BITS 13
#define REBIAS POWER(-15)
#define FP16_MANTISSA 0x3ffu

KERNEL float as_float(u32 bits)
{
	float value;

	memcpy(&value, &bits, sizeof(value));
	return value;
}

KERNEL u32 as_bits(float value)
{
	u32 bits;

	memcpy(&bits, &value, sizeof(bits));
	return bits;
}

KERNEL double clamp(double value, double low, double high)
{
	value = value > low ? value : low;
	return value < high ? value : high;
}

KERNEL s32 round_into(double value, double low, double high)
{
	return (s32)clamp(value + copysign(0.5, value), low, high);
}

KERNEL u32 widen_half(u32 half)
{
	u32 magnitude = half & ~FP16_SIGN;
	u32 denormal = as_bits((float)(s32)magnitude * 0x1p-24f);
	u32 bits = (magnitude << EXTRA_BITS) + REBIAS;

	bits = magnitude <= FP16_MANTISSA ? denormal : bits;
	bits = magnitude == FP16_INFINITY ? FP32_LARGEST : bits;
	bits = magnitude > FP16_INFINITY ? FP32_INFINITY | (half & FP16_MANTISSA) : bits;
	return bits | (half & FP16_SIGN) << 16;
}

KERNEL u32 narrow_to_half(u32 value)
{
	u32 magnitude = value & ~FP32_SIGN;
	u32 rounding = (1u << (EXTRA_BITS - 1)) - 1 + (magnitude >> EXTRA_BITS & 1);
	u32 half = (magnitude - REBIAS + rounding) >> EXTRA_BITS;
	/* Next to 0.5, the last bit of a float is worth as much as that of a denormal fp16. */
	u32 denormal = as_bits(as_float(magnitude) + 0.5f) - POWER(-1);

	half = half < FP16_LARGEST ? half : FP16_LARGEST;
	half = magnitude < POWER(-14) ? denormal : half;
	half = magnitude > FP32_INFINITY ? FP16_INFINITY | (value & FP16_MANTISSA) : half;
	return half | (value & FP32_SIGN) >> 16;
}

KERNEL void widen_every(s32 *restrict values, const void *restrict data, enum precision precision,
			size_t step, size_t count)
{
	if (precision == PRECISION_INT8) {
		for (size_t i = 0; i < count; i++)
			values[i] = (s32)((const s8 *)data)[i * step];
	} else if (precision == PRECISION_INT16) {
		for (size_t i = 0; i < count; i++)
			values[i] = ((const s16 *)data)[i * step];
	} else {
		for (size_t i = 0; i < count; i++)
			values[i] = (s32)widen_half(((const u16 *)data)[i * step]);
	}
}

KERNEL void widen(s32 *values, const void *data, enum precision precision, u32 step, u32 count)
{
	if (step == 1)
		widen_every(values, data, precision, 1, count);
	else
		widen_every(values, data, precision, 2, count);
}

KERNEL void x_integers(const struct sdp_unit *unit, s32 *restrict values,
		       const struct sdp_operands *restrict operands, size_t count)
{
	double alu_scale = (double)BIT_ULL(unit->alu_shift);
	double mul_scale = 1 / (double)BIT_ULL(unit->mul_shift);
	double lowest = unit->relu ? 0 : INT32_MIN;

	for (size_t i = 0; i < count; i++) {
		double sum = values[i] + clamp(operands->alu[i] * alu_scale, INT32_MIN, INT32_MAX);

		values[i] = round_into(sum * operands->mul[i] * mul_scale, lowest, INT32_MAX);
	}
}

/* Whether each is zero, or within a factor of two to the @range from one. */
KERNEL bool are_moderate(const s32 *values, size_t count, int range)
{
	u32 smallest = UINT32_MAX, largest = 0;

	for (size_t i = 0; i < count; i++) {
		u32 magnitude = values[i] & ~FP32_SIGN;

		smallest = magnitude - 1 < smallest ? magnitude - 1 : smallest;
		largest = magnitude > largest ? magnitude : largest;
	}
	return smallest >= POWER(-range) && largest <= POWER(range);
}

KERNEL void x_floats(const struct sdp_unit *unit, s32 *restrict values,
		     const struct sdp_operands *restrict operands, size_t count)
{
	s32 lowest = unit->relu ? 0 : INT32_MIN;

	for (size_t i = 0; i < count; i++) {
		u32 sum = as_bits(as_float(values[i]) + as_float(operands->alu[i]));
		s32 product;

		sum = sum & ~FP32_SIGN ? sum : values[i] & FP32_SIGN;
		product = (s32)as_bits(as_float(sum) * as_float(operands->mul[i]));
		values[i] = product > lowest ? product : lowest;
	}
}

KERNEL void x_unit(const struct sdp_program *program, const struct sdp_unit *unit, s32 *values,
		   const struct sdp_operands *operands, u32 count)
{
	bool plain = unit->algorithm == SDP_SUM && !unit->prelu;

	if (plain && !program->floating)
		x_integers(unit, values, operands, count);
	else if (plain && are_moderate(values, count, 60) &&
		 are_moderate(operands->alu, count, 30) && are_moderate(operands->mul, count, 30))
		x_floats(unit, values, operands, count);
	else
		sdp_portable_stages.x_unit(program, unit, values, operands, count);
}

KERNEL u32 convert_integers(const struct sdp_program *program, void *restrict output,
			    const s32 *restrict values, size_t count, bool bytes)
{
	double offset = program->converter.offset;
	double scale = program->converter.scale / (double)BIT_ULL(program->converter.shift);
	s32 limit = bytes ? INT8_MAX : INT16_MAX;
	s32 low, high;
	u64 saturated = 0;

	sdp_clip_limits(program, &low, &high);
	for (size_t i = 0; i < count; i++) {
		double value = (values[i] - offset) * scale;
		s32 result = round_into(value, -limit - 1, limit);

		saturated += value < 0.5 * low ? 1 : 0;
		saturated += value >= 0.5 * high ? 1 : 0;
		if (bytes)
			((s8 *)output)[i] = (s8)result;
		else
			((s16 *)output)[i] = (s16)result;
	}
	return (u32)saturated;
}

KERNEL void convert_floats(u16 *restrict output, const s32 *restrict values, size_t count,
			   struct sdp_counts *counts)
{
	u32 saturated = 0, nan = 0;

	for (size_t i = 0; i < count; i++) {
		u32 half = narrow_to_half(values[i]);

		saturated += fp16_is_largest(half);
		nan += fp16_is_nan(half);
		output[i] = (u16)half;
	}
	counts->saturated += saturated;
	counts->nan += nan;
}

KERNEL void convert(const struct sdp_program *program, void *output, const s32 *values, u32 count,
		    struct sdp_counts *counts)
{
	if (program->floating != (program->output == PRECISION_FP16))
		sdp_portable_stages.convert(program, output, values, count, counts);
	else if (program->floating)
		convert_floats(output, values, count, counts);
	else if (program->output == PRECISION_INT8)
		counts->saturated += convert_integers(program, output, values, count, true);
	else
		counts->saturated += convert_integers(program, output, values, count, false);
}

#define DEFINE_STAGES(name, ...)                                                                   \
	__attribute__((__VA_ARGS__)) static void name##_widen(                                     \
		s32 *values, const void *data, enum precision precision, u32 step, u32 count)      \
	{                                                                                          \
		widen(values, data, precision, step, count);                                       \
	}                                                                                          \
	__attribute__((__VA_ARGS__)) static void name##_x_unit(                                    \
		const struct sdp_program *program, const struct sdp_unit *unit, s32 *values,       \
		const struct sdp_operands *operands, u32 count)                                    \
	{                                                                                          \
		x_unit(program, unit, values, operands, count);                                    \
	}                                                                                          \
	__attribute__((__VA_ARGS__)) static void name##_convert(                                   \
		const struct sdp_program *program, void *output, const s32 *values, u32 count,     \
		struct sdp_counts *counts)                                                         \
	{                                                                                          \
		convert(program, output, values, count, counts);                                   \
	}                                                                                          \
	static const struct sdp_stages name = { name##_widen, name##_x_unit, name##_convert }

#if defined(__x86_64__)
DEFINE_STAGES(avx2, target("avx2,fma"));
DEFINE_STAGES(avx512, target("avx512f,avx512bw,avx512dq,avx512vl"));
#elif defined(__aarch64__)
DEFINE_STAGES(neon, hot);
#endif

const struct sdp_stages *sdp_stages_for(enum isa isa)
{
	switch (isa) {
#if defined(__x86_64__)
	case ISA_AVX2:
		return &avx2;
	case ISA_AVX512:
		return &avx512;
#elif defined(__aarch64__)
	case ISA_NEON:
		return &neon;
#endif
	default:
		return &sdp_portable_stages;
	}
}
