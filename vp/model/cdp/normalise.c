// SPDX-License-Identifier: MIT
/* CDP's arithmetic. With fp16 data, values are fp17 and squares are fp32. */
#include "vp/model/cdp/cdp.h"
#include "vp/model/post/feature.h"
#include "vp/model/post/smallfloat.h"

/* CDP keeps only so much of the fraction between two entries. */
#define FRACTION_BITS 16

/* Unlike SDP's, these counters never overlap: "hybrid" is what the other four leave. */
static struct lookup_place find(const struct lookup *lookup, s64 input,
				struct lookup_counts *counts)
{
	struct lookup_place place = lookup_find(lookup, input);
	bool le_hit = place.le_range == LOOKUP_HIT, lo_hit = place.lo_range == LOOKUP_HIT;

	if (le_hit != lo_hit) {
		counts->le_hit += le_hit;
		counts->lo_hit += lo_hit;
	} else if (le_hit || place.le_range != place.lo_range) {
		counts->hybrid++;
	} else {
		counts->underflow += place.range == LOOKUP_UNDER;
		counts->overflow += place.range == LOOKUP_OVER;
	}

	place.fraction >>= LOOKUP_FRACTION_BITS - FRACTION_BITS;
	return place;
}

/* CDP interpolates by adding a part of the difference to the lower entry. */
static s64 look_up_integer(const struct lookup *lookup, s64 input, struct lookup_counts *counts)
{
	struct lookup_place place = find(lookup, input, counts);
	const u16 *entry = &place.table->entries[place.index];
	s64 step;

	if (place.range != LOOKUP_HIT)
		return fixed_saturate(lookup_extrapolate(&place, input), 16);

	step = (s16)entry[1] - (s16)entry[0];
	return (s16)entry[0] + fixed_round(step * (s64)place.fraction, FRACTION_BITS);
}

static u32 look_up_float(const struct lookup *lookup, u32 input, struct lookup_counts *counts)
{
	struct lookup_place place = find(lookup, input, counts);
	const u16 *entry = &place.table->entries[place.index];
	u32 base, rise;

	if (place.range == LOOKUP_HIT) {
		u32 step = fp32_subtract(fp16_to_fp32(entry[1]), fp16_to_fp32(entry[0]));

		base = fp16_to_fp17(entry[0]);
		rise = fp17_multiply(fp32_to_fp17(step),
				     fp17_from_fixed(place.fraction, FRACTION_BITS));
	} else {
		lookup_line_fp17(&place, input, &base, &rise);
	}
	return fp17_add(rise, base);
}

static s32 normalise_integer(const struct cdp_program *program, s32 value, const s64 *square,
			     struct cdp_counts *counts)
{
	u32 bits = 8 * precision_bytes(program->cube.precision);
	s64 sum = *square, result;

	for (int i = 1; i <= (int)program->radius; i++)
		sum += square[-i] + square[i];

	result =
		look_up_integer(&program->lookup, program->sum_squares ? sum : value, &counts->lut);
	if (program->multiply)
		result *= value;

	counts->saturated += converter_clips(&program->output, result, bits);
	return converter_apply(&program->output, result, bits);
}

/* The neighbours are added in pairs, from the middle outwards. */
static u32 sum_floats(const s64 *square, int radius)
{
	u32 sum = fp32_add(fp32_add((u32)square[-1], (u32)square[1]), (u32)*square);

	for (int i = 2; i <= radius; i++)
		sum = fp32_add(sum, fp32_add((u32)square[-i], (u32)square[i]));
	return sum;
}

static s32 normalise_float(const struct cdp_program *program, u32 value, const s64 *square,
			   struct cdp_counts *counts)
{
	u32 wide = fp17_to_fp32(value);
	u32 input = program->sum_squares ? sum_floats(square, (int)program->radius) : wide;
	u32 result = look_up_float(&program->lookup, input, &counts->lut);

	if (program->multiply)
		result = fp17_multiply(value, result);
	else if (fp32_is_nan(wide))
		result = value;

	result = fp17_to_fp16(result);
	counts->saturated += fp16_is_largest(result);
	return (s32)result;
}

static void load_channel(const struct cdp_program *program, const void *data, size_t index,
			 s32 *value, s64 *square)
{
	if (program->cube.precision == PRECISION_FP16) {
		u32 wide;

		*value = (s32)fp16_to_fp17(((const u16 *)data)[index]);
		wide = fp17_to_fp32(*value);
		*square = fp32_multiply(wide, wide);
		return;
	}

	if (program->cube.precision == PRECISION_INT8)
		*value = converter_apply(&program->input, ((const s8 *)data)[index], 9);
	else
		*value = converter_apply(&program->input, ((const s16 *)data)[index], 17);
	*square = (s64)*value * *value;
}

/* Lanes past the last channel go in as zero, and come out computed like any other. */
static void normalise_pixel(const struct cdp_program *program, void *data, struct cdp_pixel *pixel,
			    struct cdp_counts *counts)
{
	const struct cube *cube = &program->cube;
	size_t skip = ((size_t)cube->width * cube->height - 1) * cube->lanes;
	u32 lanes = feature_surfaces(cube) * cube->lanes;
	s64 *squares = pixel->squares + CDP_MAX_RADIUS;

	for (u32 c = 0; c < cube->channels; c++)
		load_channel(program, data, c + c / cube->lanes * skip, &pixel->values[c],
			     &squares[c]);

	for (u32 c = 0; c < lanes; c++) {
		size_t index = c + c / cube->lanes * skip;
		s32 result;

		if (cube->precision == PRECISION_FP16)
			result = normalise_float(program, pixel->values[c], &squares[c], counts);
		else
			result = normalise_integer(program, pixel->values[c], &squares[c], counts);

		if (cube->precision == PRECISION_INT8)
			((u8 *)data)[index] = (u8)result;
		else
			((u16 *)data)[index] = (u16)result;
	}
}

void cdp_normalise(const struct cdp_program *program, void *data, struct cdp_pixel *pixel,
		   struct cdp_counts *counts)
{
	const struct cube *cube = &program->cube;
	size_t atom = (size_t)cube->lanes * precision_bytes(cube->precision);

	memset(pixel, 0, sizeof(*pixel));
	for (size_t i = 0; i < (size_t)cube->width * cube->height; i++)
		normalise_pixel(program, (u8 *)data + i * atom, pixel, counts);
}
