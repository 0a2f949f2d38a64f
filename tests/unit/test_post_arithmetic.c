// SPDX-License-Identifier: MIT
/* The arithmetic that SDP, PDP and CDP share, and SDP's vector stages against its reference. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "vp/model/core.h"
#include "vp/model/post/smallfloat.h"
#include "vp/model/sdp/sdp.h"

#define ROUNDS 4000

static u32 random_bits(void)
{
	static u64 state = 1;

	state = state * 6364136223846793005u + 1442695040888963407u;
	return state >> 32;
}

/* Any magnitude up to @bits is as likely as any other. */
static s32 random_integer(u32 bits)
{
	return (s32)random_bits() >> (31 - random_bits() % bits);
}

/* Short mantissas make ties and cancellation common. */
static s32 random_float(u32 range)
{
	u32 exponent = (FP32_BIAS - range + random_bits() % (2 * range + 1)) & 0xff;
	u32 mantissa = (random_bits() << random_bits() % 24) & (BIT(FP32_MANTISSA_BITS) - 1);
	u32 sign = random_bits() & FP32_SIGN;

	return (s32)(random_bits() % 16 ? sign | exponent << FP32_MANTISSA_BITS | mantissa : sign);
}

static void shifts_round_half_away_from_zero(void **state)
{
	(void)state;
	assert_int_equal(fixed_round(5, 1), 3);
	assert_int_equal(fixed_round(-5, 1), -3);
	assert_int_equal(fixed_round(-5, 2), -1);
	assert_int_equal(fixed_round(INT64_MAX, 1000), 0);
	assert_int_equal(fixed_scale(-1, -63), INT32_MIN);
	assert_int_equal(fixed_scale(1, -31), INT32_MAX);
}

static void floats_differ_from_ieee_as_documented(void **state)
{
	const u32 minus_one = FP32_ONE | FP32_SIGN, tiny = 0x00800000, half = 0x3f000000;

	(void)state;
	assert_int_equal(fp16_to_fp32(FP16_INFINITY), FP32_LARGEST);
	assert_int_equal(fp32_to_fp16(0x47800000), FP16_LARGEST);
	assert_int_equal(fp32_add(FP32_LARGEST, FP32_LARGEST), FP32_LARGEST);
	assert_int_equal(fp32_multiply(tiny, half), 0);
	assert_int_equal(fp32_add(minus_one, FP32_ONE), FP32_SIGN);
	assert_int_equal(fp32_add(FP32_ONE, minus_one), 0);
	assert_int_equal(fp16_to_fp32(0x7e01), 0x7f800201);
	assert_int_equal(fp32_multiply(0x7f800001, 0x7f800002), 0x7f800001);
	assert_int_equal(fp16_to_int16(0xc100), -3); /* -2.5 */
	assert_int_equal(fp16_to_int16(0x7e00), INT16_MIN);
	assert_int_equal(fp16_from_integer(2049), 0x6800); /* a tie, to even */
	assert_int_equal(fp16_from_integer(-65536), FP16_SIGN | FP16_LARGEST);
}

static void every_fp16_survives_widening(void **state)
{
	(void)state;
	for (u32 value = 0; value <= UINT16_MAX; value++) {
		u32 expected = fp16_is_infinite(value) ? value - 1 : value;

		assert_int_equal(fp32_to_fp16(fp16_to_fp32(value)), expected);
		assert_int_equal(fp17_to_fp16(fp16_to_fp17(value)), expected);
	}
}

static void ordinary_fp32_is_ieee(void **state)
{
	(void)state;
	for (int i = 0; i < 50 * ROUNDS; i++) {
		union {
			s32 bits;
			float value;
		} a = { random_float(20) }, b = { random_float(20) }, sum, product;

		sum.value = a.value + b.value;
		product.value = a.value * b.value;
		if (sum.value != 0)
			assert_int_equal((s32)fp32_add(a.bits, b.bits), sum.bits);
		assert_int_equal((s32)fp32_multiply(a.bits, b.bits), product.bits);
	}
}

/* Runs @compare for each instruction set of this CPU. */
static void for_each_isa(void (*compare)(const struct sdp_stages *stages))
{
	if (best_isa() == ISA_PORTABLE)
		skip();
	assert_ptr_not_equal(sdp_stages_for(best_isa()), &sdp_portable_stages);
	for (enum isa isa = ISA_NEON; isa <= best_isa(); isa++)
		if (sdp_stages_for(isa) != &sdp_portable_stages)
			compare(sdp_stages_for(isa));
}

static void compare_widen(const struct sdp_stages *stages)
{
	s32 expected[SDP_BLOCK], values[SDP_BLOCK];
	u16 data[2 * SDP_BLOCK];

	for (u32 first = 0; first <= UINT16_MAX; first += SDP_BLOCK) {
		for (u32 i = 0; i < ARRAY_SIZE(data); i++)
			data[i] = first + i;
		for (u32 mode = 0; mode < 6; mode++) {
			sdp_portable_stages.widen(expected, data, mode / 2, 1 + mode % 2,
						  SDP_BLOCK);
			stages->widen(values, data, mode / 2, 1 + mode % 2, SDP_BLOCK);
			assert_memory_equal(values, expected, sizeof(values));
		}
	}
}

static void random_block(s32 *values, u32 count, bool floating, u32 bits)
{
	static const u32 ranges[] = { 1, 12, 29, 59, 128 };
	u32 range = ranges[random_bits() % (bits > 16 ? 5 : 3)];

	for (u32 i = 0; i < count; i++)
		values[i] = floating ? random_float(range) : random_integer(bits);
}

static void compare_x_unit(const struct sdp_stages *stages)
{
	s32 expected[SDP_BLOCK], values[SDP_BLOCK];
	struct sdp_operands operands;

	for (u32 round = 0; round < ROUNDS; round++) {
		const struct sdp_program program = { .floating = round & 1 };
		const struct sdp_unit unit = {
			.alu.enabled = true,
			.mul.enabled = true,
			.algorithm = random_bits() % 4 ? SDP_SUM : random_bits() % 4,
			.alu_shift = random_integer(7) & 63,
			.mul_shift = random_integer(7) & 63,
			.relu = round & 2,
		};
		u32 count = 8 * (1 + random_bits() % 16);

		random_block(values, count, program.floating, 32);
		random_block(operands.alu, count, program.floating, 16);
		random_block(operands.mul, count, program.floating, 16);
		memcpy(expected, values, count * sizeof(*values));
		sdp_portable_stages.x_unit(&program, &unit, expected, &operands, count);
		stages->x_unit(&program, &unit, values, &operands, count);
		assert_memory_equal(values, expected, count * sizeof(*values));
	}
}

static void compare_convert(const struct sdp_stages *stages)
{
	s16 expected[SDP_BLOCK], output[SDP_BLOCK];
	s32 values[SDP_BLOCK];

	for (u32 round = 0; round < ROUNDS; round++) {
		struct sdp_counts expected_counts = { 0 }, counts = { 0 };
		const struct sdp_program program = {
			.output = round % 3,
			.floating = round % 3 == PRECISION_FP16,
			.exact_saturation = round & 1,
			.converter.offset = random_integer(32),
			.converter.scale = (s16)random_integer(16),
			.converter.shift = random_integer(7) & 63,
		};
		u32 count = 8 * (1 + random_bits() % 16);

		random_block(values, count, program.floating, 32);
		sdp_portable_stages.convert(&program, expected, values, count, &expected_counts);
		stages->convert(&program, output, values, count, &counts);
		assert_memory_equal(output, expected, (size_t)count * precision_bytes(round % 3));
		assert_int_equal(counts.saturated, expected_counts.saturated);
		assert_int_equal(counts.nan, expected_counts.nan);
	}
}

static void vector_widening_equals_portable(void **state)
{
	(void)state;
	for_each_isa(compare_widen);
}

static void vector_x_unit_equals_portable(void **state)
{
	(void)state;
	for_each_isa(compare_x_unit);
}

static void vector_converter_equals_portable(void **state)
{
	(void)state;
	for_each_isa(compare_convert);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(shifts_round_half_away_from_zero),
		cmocka_unit_test(floats_differ_from_ieee_as_documented),
		cmocka_unit_test(every_fp16_survives_widening),
		cmocka_unit_test(ordinary_fp32_is_ieee),
		cmocka_unit_test(vector_widening_equals_portable),
		cmocka_unit_test(vector_x_unit_equals_portable),
		cmocka_unit_test(vector_converter_equals_portable),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
