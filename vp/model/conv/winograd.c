// SPDX-License-Identifier: MIT
/* The additions that CSC applies to each 4x4 tile of input before Winograd's multiplications. */
#include "vp/model/conv/job.h"

/*
 * For fp16 the adders have its precision and one more bit of exponent. Their values are kept
 * here as multiples of 2^-24, where an infinity becomes the largest of them.
 */
#define WIDE_LARGEST (0x7ffLL << 45)

struct term {
	s64 value;
	u16 nan; /* the NaN that it is, or 0 */
};

static struct term term_from_half(u16 half)
{
	s64 magnitude = (s64)half_significand(half) << half_scale(half) >> 1;

	if (half_is_nan(half))
		return (struct term){ .nan = half };
	if ((half & HALF_MAGNITUDE) == HALF_INFINITY)
		magnitude = WIDE_LARGEST;
	return (struct term){ .value = half & HALF_SIGN ? -magnitude : magnitude };
}

static struct term add(struct term a, struct term b, bool fp16)
{
	s64 sum = a.value + b.value, magnitude = sum < 0 ? -sum : sum;

	if (a.nan || b.nan)
		return a.nan ? a : b;
	if (fp16)
		magnitude = magnitude < WIDE_LARGEST ? (s64)round_to_half_precision(magnitude) :
						       WIDE_LARGEST;
	return (struct term){ .value = sum < 0 ? -magnitude : magnitude };
}

static struct term subtract(struct term a, struct term b, bool fp16)
{
	return add(a, (struct term){ -b.value, b.nan ? b.nan ^ HALF_SIGN : 0 }, fp16);
}

/* One row or column of a tile, whose terms are @stride apart. */
static void transform_line(struct term *terms, size_t stride, bool fp16)
{
	struct term a = terms[0], b = terms[stride], c = terms[2 * stride], d = terms[3 * stride];

	terms[0] = subtract(a, c, fp16);
	terms[stride] = add(b, c, fp16);
	terms[2 * stride] = subtract(c, b, fp16);
	terms[3 * stride] = subtract(b, d, fp16);
}

static u16 term_to_element(const struct layer *layer, struct term term)
{
	if (layer->precision == PRECISION_FP16)
		return term.nan ? term.nan : half_from_fixed(term.value);
	return (u16)saturate_to_bits(shift_rounded(term.value, layer->winograd_shift),
				     8 * layer->element_bytes);
}

/* One channel of the tile whose first element is input->data[@from]. */
static void transform_tile(const struct layer *layer, const struct store *input, size_t from,
			   void *windows, size_t to)
{
	bool fp16 = layer->precision == PRECISION_FP16;
	struct term tile[WINOGRAD_POSITIONS];

	for (size_t i = 0; i < WINOGRAD_POSITIONS; i++) {
		size_t index = from + (i / 4 * input->size.x + i % 4) * input->lanes;
		s32 element = integer_at(input->data, index, input->element_bytes);

		tile[i] = fp16 ? term_from_half(element) : (struct term){ .value = element };
	}
	for (size_t column = 0; column < 4; column++)
		transform_line(tile + column, 4, fp16);
	for (size_t row = 0; row < 4; row++)
		transform_line(tile + 4 * row, 1, fp16);
	for (size_t i = 0; i < WINOGRAD_POSITIONS; i++)
		element_set(windows, to + i * WINOGRAD_CHANNELS, input->element_bytes,
			    term_to_element(layer, tile[i]));
}

void winograd_transform(const struct layer *layer, const struct store *input, void *windows)
{
	size_t surface = (size_t)input->size.y * input->size.x, window = 0;

	for (size_t y = 0; y < layer->output.y; y += 2) {
		for (size_t x = 0; x < layer->output.x; x += 2) {
			for (size_t channel = 0; channel < layer->kernel_channels; channel++) {
				size_t atom =
					channel / input->lanes * surface + y * input->size.x + x;
				size_t step = channel / WINOGRAD_CHANNELS;

				transform_tile(layer, input,
					       atom * input->lanes + channel % input->lanes,
					       windows,
					       window + step * MAX_STEP_ELEMENTS +
						       channel % WINOGRAD_CHANNELS);
			}
			window += (size_t)layer->kernel_channels * WINOGRAD_POSITIONS;
		}
	}
}
