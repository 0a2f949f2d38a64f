// SPDX-License-Identifier: MIT
/* What CDMA does to each element on its way into the convolution buffer. */
#include "vp/model/conv/layer.h"
#include "vp/model/conv/numbers.h"

static s32 extend(const struct converter *converter, u16 raw)
{
	if (converter->from == PRECISION_INT8)
		return converter->is_signed ? (s8)raw : (u8)raw;
	return converter->is_signed ? (s16)raw : raw;
}

u16 converter_apply(const struct converter *converter, u16 raw, u32 component)
{
	s64 value;

	if (!converter->enabled || converter->from == PRECISION_FP16)
		return raw;
	value = extend(converter, raw) - converter->offsets[component];
	value = shift_rounded(value * converter->scale, converter->shift);
	if (converter->to == PRECISION_FP16)
		return half_from_fixed(saturate_to_bits(value, 17) * (1 << 24));
	return (u16)saturate_to_bits(value, 8 * precision_bytes(converter->to));
}

/* NVIDIA's compiler switches the converter on for most int8 layers, with nothing to do. */
static bool is_identity(const struct converter *converter)
{
	if (!converter->enabled || converter->from == PRECISION_FP16)
		return true;
	return converter->from == converter->to && converter->is_signed && !converter->offsets[0] &&
	       converter->scale == 1 && !converter->shift;
}

/* For feature data. @from and @to may be the same if their elements are of one size. */
void converter_apply_all(const struct converter *converter, const void *from, void *to, u64 count)
{
	u32 from_bytes = precision_bytes(converter->from),
	    to_bytes = precision_bytes(converter->to);

	if (from == to && is_identity(converter))
		return;
	for (size_t i = 0; i < count; i++)
		element_set(to, i, to_bytes,
			    converter_apply(converter, integer_at(from, i, from_bytes), 0));
}

/* Looks at four halves at once: only an exponent of all ones carries into the sign's place. */
static bool any_special(const u16 *values)
{
	const u64 each = 0x0001000100010001ULL;
	u64 word;

	memcpy(&word, values, sizeof(word));
	return ((word & each * HALF_INFINITY) + each * 0x400) & each * HALF_SIGN;
}

void specials_scan(struct specials *specials, u16 *values, u64 count, bool flush_nan)
{
	for (size_t i = 0; i < count; i++) {
		while (i + 4 < count && !any_special(values + i))
			i += 4;
		specials->infinities += (values[i] & HALF_MAGNITUDE) == HALF_INFINITY;
		if (half_is_nan(values[i])) {
			specials->nans++;
			if (flush_nan)
				values[i] = 0;
		}
	}
}

/* Returns the end of what it wrote. */
void *elements_fill(void *to, u16 value, u64 count, u32 element_bytes)
{
	if (element_bytes == 1 || !value) {
		memset(to, (u8)value, count * element_bytes);
	} else {
		for (size_t i = 0; i < count; i++)
			((u16 *)to)[i] = value;
	}
	return (u8 *)to + count * element_bytes;
}
