// SPDX-License-Identifier: MIT
#include "umd/tensor/layout.h"

#include <inttypes.h>
#include <math.h>

/* Where one channel of one batch item lies. Each value is @bits of the @step-spaced @bytes. */
struct channel {
	uint64_t offset;
	uint32_t line_stride;
	uint32_t step;
	unsigned int bytes, shift, bits;
};

static struct channel pixel_channel(const struct layout *layout, uint32_t c)
{
	const struct pixel_component *component = &layout->pixel.components[c];
	struct channel channel = {
		.offset = component->shift / 8,
		.line_stride = component->plane ? layout->chroma_stride : layout->line_stride,
		.step = layout->pixel.bytes[component->plane],
		.shift = component->shift % 8,
		.bits = component->bits,
	};

	channel.bytes = (channel.shift + channel.bits + 7) / 8;
	if (component->plane)
		channel.offset += (uint64_t)layout->line_stride * layout->shape.h;
	return channel;
}

static struct channel feature_channel(const struct layout *layout, uint32_t c)
{
	unsigned int bytes = elements[layout->element].bytes;

	return (struct channel){
		.offset = (uint64_t)(c / layout->atom) * layout->surface_stride +
			  (uint64_t)(c % layout->atom) * bytes,
		.line_stride = layout->line_stride,
		.step = layout->atom * bytes,
		.bytes = bytes,
		.bits = bytes * 8,
	};
}

static struct channel find_channel(const struct layout *layout, uint32_t n, uint32_t c)
{
	struct channel channel =
		layout->atom ? feature_channel(layout, c) : pixel_channel(layout, c);

	channel.offset += n * layout->batch_stride;
	return channel;
}

static uint64_t value_offset(const struct channel *channel, uint32_t y, uint32_t x)
{
	return channel->offset + (uint64_t)y * channel->line_stride + (uint64_t)x * channel->step;
}

int layout_check(const struct layout *layout, struct failure *failure)
{
	struct shape shape = layout->shape;

	if (shape_check(shape, failure))
		return -1;
	if (!layout->atom && shape.c > layout->pixel.channels)
		return fail(failure, "%s pixels cannot hold %u channels", layout->pixel.name,
			    shape.c);
	if (layout->batch_stride > UINT32_MAX)
		return fail(failure, "a batch item is larger than 4 GiB");
	for (uint32_t c = 0; c < shape.c; c++) {
		struct channel channel = find_channel(layout, shape.n - 1, c);

		if (value_offset(&channel, shape.h - 1, shape.w - 1) + channel.bytes > layout->size)
			return fail(failure,
				    "with its strides, the shape " SHAPE_FORMAT
				    " does not fit its %" PRIu64 " bytes",
				    SHAPE_ARGS(shape), layout->size);
	}
	return 0;
}

struct range {
	double low, high;
	bool whole;
};

static struct range channel_range(enum element element, unsigned int bits)
{
	double half = ldexp(1, (int)bits - 1);

	if (element == ELEMENT_FP16)
		return (struct range){ -65504, 65504, false };
	if (elements[element].kind == 'f')
		return (struct range){ -0x1.fffffep127, 0x1.fffffep127, false };
	if (elements[element].kind == 'i')
		return (struct range){ -half, half - 1, true };
	return (struct range){ bits % 8 ? 0 : -half, 2 * half - 1, true };
}

static double fit(double value, const struct range *range, struct losses *losses)
{
	if (!range->whole && !isfinite(value))
		return value;
	if (range->whole && rint(value) != value) {
		losses->rounded++;
		value = isnan(value) ? 0 : rint(value);
	}
	if (value >= range->low && value <= range->high)
		return value;
	losses->clamped++;
	return value < range->low ? range->low : range->high;
}

static uint64_t channel_mask(const struct channel *channel)
{
	return UINT64_MAX >> (64 - channel->bits) << channel->shift;
}

static void pack_channel(const struct layout *layout, const struct channel *channel,
			 const double *values, uint8_t *data, struct losses *losses)
{
	struct range range = channel_range(layout->element, channel->bits);
	uint64_t mask = channel_mask(channel);

	for (uint32_t y = 0; y < layout->shape.h; y++) {
		for (uint32_t x = 0; x < layout->shape.w; x++) {
			uint8_t *at = data + value_offset(channel, y, x);
			uint64_t bits =
				element_encode(layout->element, fit(*values++, &range, losses));
			uint64_t others = load_le(at, channel->bytes) & ~mask;

			store_le(at, channel->bytes, others | (bits << channel->shift & mask));
		}
	}
}

void layout_pack(const struct layout *layout, const struct array *array, uint32_t first, void *data,
		 struct losses *losses)
{
	const double *values = array->values;

	for (uint32_t n = 0; n < array->shape.n; n++) {
		for (uint32_t c = 0; c < layout->shape.c; c++) {
			struct channel channel = find_channel(layout, first + n, c);

			pack_channel(layout, &channel, values, data, losses);
			values += (size_t)layout->shape.h * layout->shape.w;
		}
	}
}

static void unpack_channel(const struct layout *layout, const struct channel *channel,
			   const uint8_t *data, double *values)
{
	uint64_t mask = channel_mask(channel);

	for (uint32_t y = 0; y < layout->shape.h; y++) {
		for (uint32_t x = 0; x < layout->shape.w; x++) {
			uint64_t bits = load_le(data + value_offset(channel, y, x), channel->bytes);

			*values++ =
				element_decode(layout->element, (bits & mask) >> channel->shift);
		}
	}
}

int layout_unpack(const struct layout *layout, const void *data, struct array *array,
		  struct failure *failure)
{
	double *values;

	if (array_create(array, layout->element, layout->shape, failure))
		return -1;
	values = array->values;
	for (uint32_t n = 0; n < layout->shape.n; n++) {
		for (uint32_t c = 0; c < layout->shape.c; c++) {
			struct channel channel = find_channel(layout, n, c);

			unpack_channel(layout, &channel, data, values);
			values += (size_t)layout->shape.h * layout->shape.w;
		}
	}
	return 0;
}
