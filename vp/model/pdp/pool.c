// SPDX-License-Identifier: MIT
/* PDP's arithmetic. Partial results are integers, fp16 for max and min, or fp17 for averages. */
#include "vp/model/pdp/pdp.h"
#include "vp/model/post/fixed.h"
#include "vp/model/post/smallfloat.h"

#define RECIPROCAL_BITS 16
/* Each direction's sum is this much wider than what it adds up, and wraps beyond that. */
#define SUM_BITS 3

/* The part of a window that is not padding. */
struct span {
	s32 first, count;
};

static struct span window(const struct pdp_axis *axis, s32 index)
{
	s32 first = index * axis->stride - axis->pad_before;
	s32 end = first + axis->kernel;

	first = first < 0 ? 0 : first;
	return (struct span){ first, (end < axis->input ? end : axis->input) - first };
}

static void load(const struct pdp_strip *strip, s32 *restrict values, const void *restrict data,
		 size_t count)
{
	if (strip->precision == PRECISION_INT8) {
		for (size_t i = 0; i < count; i++)
			values[i] = (s32)((const s8 *)data)[i];
	} else if (strip->precision == PRECISION_FP16 && strip->method == PDP_AVERAGE) {
		for (size_t i = 0; i < count; i++)
			values[i] = (s32)fp16_to_fp17(((const u16 *)data)[i]);
	} else {
		for (size_t i = 0; i < count; i++)
			values[i] = ((const s16 *)data)[i];
	}
}

static s32 pick_fp16(s32 a, s32 b, bool largest)
{
	s32 pick = (fp16_rank(a) > fp16_rank(b)) == largest ? a : b;

	pick = fp16_is_nan(b) ? b : pick;
	return fp16_is_nan(a) ? a : pick;
}

/* @result is @a or @b. In fp16 their order decides which NaN and which zero comes out. */
static void combine(const struct pdp_strip *strip, s32 *result, const s32 *a, const s32 *b,
		    size_t count)
{
	bool floating = strip->precision == PRECISION_FP16;
	bool largest = strip->method == PDP_MAX;

	if (floating && strip->method == PDP_AVERAGE) {
		for (size_t i = 0; i < count; i++)
			result[i] = (s32)fp17_add(a[i], b[i]);
	} else if (floating) {
		for (size_t i = 0; i < count; i++)
			result[i] = pick_fp16(a[i], b[i], largest);
	} else if (strip->method == PDP_AVERAGE) {
		for (size_t i = 0; i < count; i++)
			result[i] = a[i] + b[i];
	} else if (largest) {
		for (size_t i = 0; i < count; i++)
			result[i] = a[i] > b[i] ? a[i] : b[i];
	} else {
		for (size_t i = 0; i < count; i++)
			result[i] = a[i] < b[i] ? a[i] : b[i];
	}
}

static void pad_line_sums(const struct pdp_strip *strip, s32 *sums, s32 missing)
{
	u32 bits = 8 * precision_bytes(strip->precision) + SUM_BITS;
	u32 padding = strip->padding[missing];

	for (u32 i = 0; i < strip->lanes; i++) {
		if (strip->precision == PRECISION_FP16)
			sums[i] = (s32)fp17_add(sums[i], padding & FP17_BITS);
		else
			sums[i] = (s32)fixed_wrap(sums[i] + padding, bits);
	}
}

static void pool_line(const struct pdp_strip *strip, const u8 *input, s32 *results)
{
	size_t lanes = strip->lanes, atom = lanes * precision_bytes(strip->precision);
	s32 values[PDP_MAX_KERNEL * PDP_MAX_LANES];

	for (s32 x = 0; x < strip->x.output; x++, results += lanes) {
		struct span span = window(&strip->x, x);

		load(strip, values, input + span.first * atom, span.count * lanes);
		memcpy(results, values, lanes * sizeof(*results));
		for (s32 i = 1; i < span.count; i++)
			combine(strip, results, results, values + i * lanes, lanes);
		if (strip->method == PDP_AVERAGE && span.count < strip->x.kernel)
			pad_line_sums(strip, results, strip->x.kernel - span.count);
	}
}

/* Both kinds round twice: after the width's reciprocal, and after the height's. */
static void average_integers(const struct pdp_strip *strip, s32 *sums, size_t count, s32 missing)
{
	u32 bits = 8 * precision_bytes(strip->precision) + SUM_BITS;
	s64 padding = fixed_wrap((u64)strip->padding[missing] * strip->x.kernel, bits + SUM_BITS);

	for (size_t i = 0; i < count; i++) {
		s64 mean = fixed_round((sums[i] + padding) * strip->x.reciprocal, RECIPROCAL_BITS);

		sums[i] = (s32)fixed_round(fixed_wrap(mean, bits) * strip->y.reciprocal,
					   RECIPROCAL_BITS);
	}
}

static void average_floats(const struct pdp_strip *strip, s32 *sums, size_t count, s32 missing)
{
	u32 width = fp17_from_fixed(strip->x.kernel, 0);
	u32 padding = fp17_multiply(strip->padding[missing] & FP17_BITS, width);

	for (size_t i = 0; i < count; i++) {
		u32 mean = fp17_multiply(fp17_add(sums[i], padding), strip->x.reciprocal);

		sums[i] = (s32)fp17_to_fp16(fp17_multiply(mean, strip->y.reciprocal));
	}
}

static void pool_columns(const struct pdp_strip *strip, const struct pdp_lines *lines,
			 struct span span, void *restrict output)
{
	size_t count = (size_t)strip->x.output * strip->lanes;
	s32 results[PDP_MAX_WIDTH * PDP_MAX_LANES];

	memcpy(results, lines->line[span.first % PDP_MAX_KERNEL], count * sizeof(*results));
	for (s32 y = span.first + 1; y < span.first + span.count; y++)
		combine(strip, results, lines->line[y % PDP_MAX_KERNEL], results, count);

	if (strip->method == PDP_AVERAGE && strip->precision == PRECISION_FP16)
		average_floats(strip, results, count, strip->y.kernel - span.count);
	else if (strip->method == PDP_AVERAGE)
		average_integers(strip, results, count, strip->y.kernel - span.count);

	if (strip->precision == PRECISION_INT8) {
		for (size_t i = 0; i < count; i++)
			((u8 *)output)[i] = (u8)results[i];
	} else {
		for (size_t i = 0; i < count; i++)
			((u16 *)output)[i] = (u16)results[i];
	}
}

static void pool_surface(const struct pdp_strip *strip, const u8 *input, u8 *output,
			 struct pdp_lines *lines)
{
	size_t atom = (size_t)strip->lanes * precision_bytes(strip->precision);
	s32 next = 0;

	for (s32 y = 0; y < strip->y.output; y++, output += strip->x.output * atom) {
		struct span span = window(&strip->y, y);

		for (next = next > span.first ? next : span.first; next < span.first + span.count;
		     next++)
			pool_line(strip, input + next * atom * strip->x.input,
				  lines->line[next % PDP_MAX_KERNEL]);
		pool_columns(strip, lines, span, output);
	}
}

void pdp_pool(const struct pdp_strip *strip, const void *input, void *output,
	      struct pdp_lines *lines)
{
	size_t atom = (size_t)strip->lanes * precision_bytes(strip->precision);
	size_t input_size = atom * strip->x.input * strip->y.input;
	size_t output_size = atom * strip->x.output * strip->y.output;

	for (u32 surface = 0; surface < strip->surfaces; surface++)
		pool_surface(strip, (const u8 *)input + surface * input_size,
			     (u8 *)output + surface * output_size, lines);
}
