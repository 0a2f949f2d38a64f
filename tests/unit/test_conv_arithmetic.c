// SPDX-License-Identifier: MIT
/* The model's convolution against plain C, and its vector code against its portable code. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include "tests/unit/conv_rig.h"

#include <cmocka.h>

#define ONE 0x3c00

static void run(struct rig *rig)
{
	rig_program(rig);
	if (!rig_run(rig))
		fail_msg("%s", rig->violation);
}

static s64 value_of(const struct rig *rig, u16 element)
{
	return rig->shape.precision == PRECISION_INT8 ? (s8)element : (s16)element;
}

/* @weights is [y][x][channel], for a kernel of @size. */
static s64 plain_sum(const struct rig *rig, const u16 *weights, struct extent size, u32 batch,
		     struct extent at)
{
	const struct shape *shape = &rig->shape;
	s64 sum = 0;

	for (u32 tap = 0; tap < size.x * size.y; tap++) {
		u32 x = at.x * shape->stride.x + tap % size.x * shape->dilation.x - shape->before.x;
		u32 y = at.y * shape->stride.y + tap / size.x * shape->dilation.y - shape->before.y;
		u32 first = ((batch * shape->size.y + y) * shape->size.x + x) * shape->channels;
		bool inside = x < shape->size.x && y < shape->size.y;

		for (u32 i = 0; i < shape->channels; i++)
			sum += value_of(rig, *weights++) *
			       value_of(rig, inside ? rig->input[first + i] : shape->pad_value);
	}
	return sum;
}

static void expect_plain_results(struct rig *rig, const u16 *weights, struct extent size, int gain)
{
	const struct shape *shape = &rig->shape;
	u32 pixels = rig->output.x * rig->output.y, saturated = 0;
	size_t elements = (size_t)size.x * size.y * shape->channels;

	for (u32 kernel = 0; kernel < align_up(shape->kernels, rig->cube.lanes); kernel++) {
		for (u32 i = 0; i < shape->batches * pixels; i++) {
			struct extent at = { i % rig->output.x, i % pixels / rig->output.x };
			s64 sum = 0;
			double exact, clamped;

			if (kernel < shape->kernels)
				sum = plain_sum(rig, weights + kernel * elements, size, i / pixels,
						at);
			exact = round(ldexp((double)(sum * gain), -(int)shape->shift));
			clamped = fmax(INT32_MIN, fmin(INT32_MAX, exact));
			saturated += clamped != exact;
			assert_int_equal((s32)rig_result(rig, i / pixels, kernel, at.y, at.x),
					 (s32)clamped);
		}
	}
	assert_int_equal(REG(&rig->regs.cacc, CACC_D_OUT_SATURATION), saturated);
}

static void check_random_layers(const char *config, enum precision precision)
{
	struct rig *rig = rig_create(config, "");

	for (int i = 0; i < 24; i++) {
		rig_set_shape(rig,
			      rig_random_shape(rig, i % 2 ? LAYER_IMAGE : LAYER_DIRECT, precision));
		rig_randomise(rig, 0xffff);
		run(rig);
		expect_plain_results(rig, rig->weights, rig->shape.kernel, 1);
	}
	rig_destroy(rig);
}

static void int8_equals_plain_c(void **state)
{
	(void)state;
	for (int i = 0; i < DLA_NUM_CONFIGS; i++)
		check_random_layers(dla_configs[i].name, PRECISION_INT8);
}

static void int16_equals_plain_c(void **state)
{
	(void)state;
	check_random_layers("nv_full", PRECISION_INT16);
}

/* Twice Winograd's matrix on both sides keeps the weights whole, and makes results 4 times larger. */
static void transform_weights(struct rig *rig, const u16 *plain)
{
	static const int twice[4][3] = { { 2, 0, 0 }, { 1, 1, 1 }, { 1, -1, 1 }, { 0, 0, 2 } };
	u32 channels = rig->shape.channels;
	struct extent stride = rig->shape.stride;

	for (u32 i = 0; i < rig_weight_count(rig); i++) {
		u32 position = i / channels % 16, phases = stride.x * stride.y;
		u32 phase = i / channels / 16 % phases, kernel = i / channels / 16 / phases;
		int sum = 0;

		for (u32 tap = 0; tap < 9; tap++) {
			u32 y = (kernel * 3 + tap / 3) * stride.y + phase / stride.x;
			u32 x = (y * 3 + tap % 3) * stride.x + phase % stride.x;

			sum += twice[position / 4][tap / 3] * twice[position % 4][tap % 3] *
			       (s16)plain[x * channels + i % channels];
		}
		rig->weights[i] = sum;
	}
}

static void winograd_equals_plain_c(void **state)
{
	struct rig *rig = rig_create("nv_full", "");
	static u16 plain[RIG_ELEMENTS];

	(void)state;
	for (int i = 0; i < 12; i++) {
		struct shape shape = rig_random_shape(rig, LAYER_WINOGRAD, i % 2);

		shape.pad_value %= 32;
		rig_set_shape(rig, shape);
		for (size_t j = 0; j < rig_input_count(rig); j++)
			rig->input[j] = rig_random(rig, 0, 62) - 31;
		for (size_t j = 0; j < rig_weight_count(rig); j++)
			plain[j] = rig_random(rig, 0, 28) - 14;
		transform_weights(rig, plain);
		rig_program(rig);
		/* Winograd takes the last atom whole, however few of its channels are declared. */
		REG(&rig->regs.cdma, CDMA_D_DATAIN_SIZE_1) -= i;
		assert_true(rig_run(rig));
		expect_plain_results(rig, plain,
				     (struct extent){ 3 * shape.stride.x, 3 * shape.stride.y }, 4);
	}
	rig_destroy(rig);
}

static void longest_int8_kernel_saturates(void **state)
{
	struct rig *rig = rig_create("nv_full", "");

	(void)state;
	rig_set_shape(rig, (struct shape){ .size = { 4, 4 },
					   .kernel = { 4, 4 },
					   .channels = 8192,
					   .kernels = 1 });
	for (size_t i = 0; i < rig_input_count(rig); i++)
		rig->input[i] = rig->weights[i] = 0x80;
	run(rig);
	assert_int_equal(rig_result(rig, 0, 0, 0, 0), INT32_MAX);
	assert_int_equal(REG(&rig->regs.cacc, CACC_D_OUT_SATURATION), 1);
	rig_destroy(rig);
}

struct product {
	u32 channel;
	u16 input, weight;
};

/* The fp32 bits of one output over three steps, in which all other channels hold zero. */
static u32 dot_product(const struct product *products, size_t count)
{
	struct rig *rig = rig_create("nv_full", "");
	u32 result;

	rig_set_shape(rig, (struct shape){ .precision = PRECISION_FP16,
					   .size = { 1, 1 },
					   .kernel = { 1, 1 },
					   .channels = 192,
					   .kernels = 1 });
	for (size_t i = 0; i < count; i++) {
		rig->input[products[i].channel] = products[i].input;
		rig->weights[products[i].channel] = products[i].weight;
	}
	run(rig);
	result = rig_result(rig, 0, 0, 0, 0);
	assert_int_equal(rig_result(rig, 0, 1, 0, 0), 0);
	rig_destroy(rig);
	return result;
}

#define DOT(...)                                                                                   \
	dot_product((struct product[]){ __VA_ARGS__ },                                             \
		    ARRAY_SIZE(((struct product[]){ __VA_ARGS__ })))

static u32 bits_of(float value)
{
	u32 bits;

	memcpy(&bits, &value, sizeof(bits));
	return bits;
}

static void fp16_keeps_denormals_and_counts_infinity_as_65536(void **state)
{
	(void)state;
	assert_int_equal(DOT({ 0, 0x3e00, 0xc100 }), bits_of(1.5F * -2.5F));
	assert_int_equal(DOT({ 0, 0x0001, 0x0003 }), bits_of(0x3p-48F));
	assert_int_equal(DOT({ 0, 0x7c00, 0xfc00 }), bits_of(-65536.0F * 65536));
	assert_int_equal(DOT({ 0, 0x7c00, 0x8000 }), bits_of(0));
}

static void fp16_drops_what_is_far_below_a_step(void **state)
{
	(void)state;
	/* 2^30 - 2^30 + 2^-20, in one step and then in two. */
	assert_int_equal(DOT({ 0, 0x7800, 0x7800 }, { 1, 0x7800, 0xf800 }, { 2, 0x1400, 0x1400 }),
			 0);
	assert_int_equal(DOT({ 0, 0x7800, 0x7800 }, { 1, 0x7800, 0xf800 }, { 64, 0x1400, 0x1400 }),
			 bits_of(0x1p-20F));
}

static void fp16_rounds_half_away_from_zero(void **state)
{
	(void)state;
	/* 1 + 2^-24 on the way out, then 1 + 2^-39 - 1 in the running sum. */
	assert_int_equal(DOT({ 0, ONE, ONE }, { 64, 0x0001, ONE }), bits_of(1 + 0x1p-23F));
	assert_int_equal(DOT({ 0, ONE, ONE }, { 64, 0x0001, 0x0200 }, { 128, ONE, 0xbc00 }),
			 bits_of(0x1p-38F));
	assert_int_equal(DOT({ 0, ONE, ONE }, { 64, 0x0001, 0x01ff }, { 128, ONE, 0xbc00 }), 0);
}

static void first_nan_wins(void **state)
{
	(void)state;
	assert_int_equal(DOT({ 5, 0xfc01, 0 }, { 6, 0x7c02, ONE }), 0xff800001);
	assert_int_equal(DOT({ 5, 0xfc01, ONE }, { 63, 0, 0x7e03 }), 0x7f800203);
	assert_int_equal(DOT({ 5, 0xfc01, ONE }, { 64, 0, 0x7e03 }), 0xff800001);
}

static void compare_layer(struct rig *portable, struct rig *vector, enum layer_mode mode,
			  enum precision precision, u16 mask)
{
	struct rig *const rigs[] = { portable, vector };

	for (size_t i = 0; i < ARRAY_SIZE(rigs); i++) {
		rig_set_shape(rigs[i], rig_random_shape(rigs[i], mode, precision));
		rig_randomise(rigs[i], mask);
		run(rigs[i]);
	}
	assert_memory_equal(portable->cube.data, vector->cube.data, rig_result_bytes(portable));
}

/* Returns false if the CPU lacks the instructions. */
static bool compare_with_portable(const char *isa)
{
	/* Any bits; then without NaNs: all scales, small ones and the largest apart. */
	static const u16 fp16_masks[] = { 0xffff, 0xfbff, 0xbfff, 0x8fff, 0xfc00 };

	for (int config = 0; config < DLA_NUM_CONFIGS; config++) {
		struct rig *vector = rig_create(dla_configs[config].name, isa), *portable;

		if (!vector)
			return false;
		assert_true(model_isa(vector->model) != ISA_PORTABLE);
		portable = rig_create(dla_configs[config].name, "isa=portable");
		for (int i = 0; i < 16; i++)
			compare_layer(portable, vector, i % 2, PRECISION_INT8, 0xff);
		for (size_t i = 0; dla_configs[config].features & DLA_HAS_FP16 && i < 30; i++)
			compare_layer(portable, vector, i % 3, PRECISION_FP16,
				      fp16_masks[i % ARRAY_SIZE(fp16_masks)]);
		rig_destroy(portable);
		rig_destroy(vector);
	}
	return true;
}

static void vector_code_equals_portable(void **state)
{
	static const char *const options[] = { "isa=avx2", "isa=avx512", "isa=neon" };
	bool compared = false;

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(options); i++)
		compared |= compare_with_portable(options[i]);
	if (!compared)
		skip();
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(int8_equals_plain_c),
		cmocka_unit_test(int16_equals_plain_c),
		cmocka_unit_test(winograd_equals_plain_c),
		cmocka_unit_test(longest_int8_kernel_saturates),
		cmocka_unit_test(fp16_keeps_denormals_and_counts_infinity_as_65536),
		cmocka_unit_test(fp16_drops_what_is_far_below_a_step),
		cmocka_unit_test(fp16_rounds_half_away_from_zero),
		cmocka_unit_test(first_nan_wins),
		cmocka_unit_test(vector_code_equals_portable),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
