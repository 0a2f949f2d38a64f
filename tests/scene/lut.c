// SPDX-License-Identifier: MIT
/* What SDP and CDP make of a lookup table whose two parts are both linear. */
#include "tests/scene/parts.h"

enum range {
	BELOW,
	INSIDE,
	ABOVE
};

struct part {
	s16 entries[257];
	int last;
	int frac_bits;
	s64 start, end;
	s64 slope_below, slope_above;
};

/* A part's first and last points already count as outside it. */
static enum range classify(const struct part *part, s64 x)
{
	if (x <= part->start)
		return BELOW;
	return x >= part->end ? ABOVE : INSIDE;
}

static s64 evaluate(const struct part *part, s64 x)
{
	s64 index, fraction;

	if (classify(part, x) == BELOW)
		return part->entries[0] + (x - part->start) * part->slope_below;
	if (classify(part, x) == ABOVE)
		return part->entries[part->last] + (x - part->end) * part->slope_above;

	index = (x - part->start) >> part->frac_bits;
	fraction = x - part->start - (index << part->frac_bits);
	return shift_right(part->entries[index] * ((1LL << part->frac_bits) - fraction) +
				   part->entries[index + 1] * fraction,
			   part->frac_bits);
}

#define PART(lut, name)                                                                            \
	{                                                                                          \
		.last = ARRAY_SIZE((lut)->name##_table) - 1,                                       \
		.frac_bits = (lut)->name##_offset.frac_bits, .start = (s64)(lut)->name##_start,    \
		.end = (s64)(lut)->name##_end,                                                     \
		.slope_below = (lut)->name##_underflow_slope.data_i.scale,                         \
		.slope_above = (lut)->name##_overflow_slope.data_i.scale,                          \
	}

s64 scene_look_up(const struct dla_lut_param *lut, s64 x, struct lut_counts *counts)
{
	struct part parts[] = { PART(lut, linear_exp), PART(lut, linear_only) };
	enum range small = classify(&parts[0], x);
	enum range large = classify(&parts[1], x);
	int chosen = lut->hybrid_priority;

	memcpy(parts[0].entries, lut->linear_exp_table, sizeof(lut->linear_exp_table));
	memcpy(parts[1].entries, lut->linear_only_table, sizeof(lut->linear_only_table));
	if (small == BELOW && large == BELOW) {
		counts->underflow++;
		chosen = lut->underflow_priority;
	} else if (small == ABOVE && large == ABOVE) {
		counts->overflow++;
		chosen = lut->overflow_priority;
	} else if (small == INSIDE && large == INSIDE) {
		counts->both++;
	} else if (small != INSIDE && large != INSIDE) {
		counts->between_under += classify(&parts[chosen], x) == BELOW;
		counts->between_over += classify(&parts[chosen], x) == ABOVE;
	} else if (small == INSIDE) {
		counts->le_hit++;
		chosen = LUT_PRI_LINEAR_EXP;
	} else {
		counts->lo_hit++;
		chosen = LUT_PRI_LINEAR_ONLY;
	}
	return evaluate(&parts[chosen], x);
}
