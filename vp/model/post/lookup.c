// SPDX-License-Identifier: MIT
#include "vp/model/post/lookup.h"

#include "vp/model/post/fixed.h"
#include "vp/model/post/smallfloat.h"

#define SLOPE_SHIFT_BITS 5

static struct lookup_table decode_table(const struct lookup_table_registers *registers,
					const u16 *entries, u32 count, int shift)
{
	return (struct lookup_table){
		.entries = entries,
		.last = count - 1,
		.start = registers->start,
		.shift = shift,
		.slope[LOOKUP_UNDER] = {
			.origin = registers->start,
			.scale = (u16)registers->scale,
			.shift = (int)fixed_wrap(registers->shift, SLOPE_SHIFT_BITS),
		},
		.slope[LOOKUP_OVER] = {
			.origin = registers->end,
			.scale = registers->scale >> 16,
			.shift = (int)fixed_wrap(registers->shift >> SLOPE_SHIFT_BITS,
						 SLOPE_SHIFT_BITS),
		},
	};
}

/* The first entry of an exponential table lies two to the power of @offset past its start. */
static void make_exponential(struct lookup_table *table, int offset, bool floating, int bits)
{
	s64 *origin = &table->slope[LOOKUP_UNDER].origin;

	table->exponential = true;
	table->shift = offset;
	if (floating && offset > -FP32_BIAS)
		*origin = fp32_add((u32)*origin, (u32)(offset + FP32_BIAS) << FP32_MANTISSA_BITS);
	else if (!floating && offset >= 0 && offset < bits)
		*origin += (s64)1 << offset;
}

void lookup_init(struct lookup *lookup, const struct lookup_registers *registers,
		 const struct lut *lut, bool floating)
{
	u32 offset = dla_field_get(SDP_S_LUT_INFO__LUT_LE_INDEX_OFFSET, registers->info);
	u32 le_select = dla_field_get(SDP_S_LUT_INFO__LUT_LE_INDEX_SELECT, registers->info);
	u32 lo_select = dla_field_get(SDP_S_LUT_INFO__LUT_LO_INDEX_SELECT, registers->info);

	lookup->le = decode_table(&registers->le, lut->le, LUT_LE_ENTRIES,
				  (int)fixed_wrap(le_select, registers->select_bits));
	lookup->lo = decode_table(&registers->lo, lut->lo, LUT_LO_ENTRIES,
				  (int)fixed_wrap(lo_select, registers->select_bits));
	if (!(registers->config & SDP_S_LUT_CFG__LUT_LE_FUNCTION))
		make_exponential(&lookup->le, (int)fixed_wrap(offset, 8), floating,
				 (int)registers->origin_bits);

	lookup->floating = floating;
	lookup->prefer_lo[LOOKUP_UNDER] = registers->config & SDP_S_LUT_CFG__LUT_UFLOW_PRIORITY;
	lookup->prefer_lo[LOOKUP_OVER] = registers->config & SDP_S_LUT_CFG__LUT_OFLOW_PRIORITY;
	lookup->prefer_lo[LOOKUP_HIT] = registers->config & SDP_S_LUT_CFG__LUT_HYBRID_PRIORITY;
}

/* How far @input is past the start: the result times two to the @scale. Zero if it is not. */
static u64 distance(const struct lookup_table *table, bool floating, s64 input, int *scale)
{
	u32 difference, one = 1u << FP32_MANTISSA_BITS;

	*scale = 0;
	if (!floating)
		return input > table->start ? input - table->start : 0;

	difference = fp32_subtract((u32)input, (u32)table->start);
	if (!difference || difference > FP32_INFINITY) /* zero, NaN or negative */
		return 0;

	*scale = (int)(difference >> FP32_MANTISSA_BITS) - FP32_BIAS - FP32_MANTISSA_BITS;
	return one | (difference & (one - 1));
}

static struct lookup_place locate(const struct lookup_table *table, bool floating, s64 input)
{
	struct lookup_place place = { .table = table, .range = LOOKUP_UNDER };
	int scale, top, shift, index;
	u64 steps = distance(table, floating, input, &scale);

	if (!steps)
		return place;

	/* Bring the fraction's bits into place. A linear table has its index above them. */
	top = 63 - __builtin_clzll(steps);
	shift = LOOKUP_FRACTION_BITS + (table->exponential ? -top : scale - table->shift);
	if (top + shift > 62)
		steps = INT64_MAX;
	else if (shift >= 0)
		steps <<= shift;
	else
		steps = shift < -63 ? 0 : steps >> -shift;

	if (table->exponential)
		index = top + scale - table->shift;
	else
		index = (int)(steps >> LOOKUP_FRACTION_BITS);
	if (index < 0)
		return place;

	place.range = index < (int)table->last ? LOOKUP_HIT : LOOKUP_OVER;
	place.index = place.range == LOOKUP_HIT ? (u32)index : table->last;
	place.fraction = steps & (BIT_ULL(LOOKUP_FRACTION_BITS) - 1);
	return place;
}

struct lookup_place lookup_find(const struct lookup *lookup, s64 input)
{
	struct lookup_place le = locate(&lookup->le, lookup->floating, input);
	struct lookup_place lo = locate(&lookup->lo, lookup->floating, input);
	struct lookup_place place;
	bool use_lo;

	if (le.range == lo.range)
		use_lo = lookup->prefer_lo[le.range];
	else if (le.range == LOOKUP_HIT || lo.range == LOOKUP_HIT)
		use_lo = lo.range == LOOKUP_HIT;
	else
		use_lo = lookup->prefer_lo[LOOKUP_HIT];

	place = use_lo ? lo : le;
	place.le_range = le.range;
	place.lo_range = lo.range;
	return place;
}

s64 lookup_extrapolate(const struct lookup_place *place, s64 input)
{
	const struct lookup_slope *slope = &place->table->slope[place->range];
	s64 rise = fixed_scale((input - slope->origin) * (s16)slope->scale, slope->shift);

	return (s16)place->table->entries[place->index] + rise;
}

void lookup_line_fp17(const struct lookup_place *place, u32 input, u32 *entry, u32 *rise)
{
	const struct lookup_slope *slope = &place->table->slope[place->range];
	u32 run = fp32_to_fp17(fp32_subtract(input, (u32)slope->origin));

	*entry = fp16_to_fp17(place->table->entries[place->index]);
	*rise = fp17_multiply(run, fp16_to_fp17(slope->scale));
}
