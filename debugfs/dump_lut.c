// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The dump of a lookup table. A union is shown both ways: the operation decides which holds. */
#include "debugfs/dump.h"

#if DEBUG_NETWORK_DATA

static const struct dump_names method_names = DUMP_NAMES("EXPONENTIAL", "LINEAR");
static const struct dump_names table_names = DUMP_NAMES("LINEAR_EXP", "LINEAR_ONLY");

static const struct dump_field offset_fields[] = {
#define DUMP_TYPE union dla_lut_offset
	NUMBER(exp_offset), NUMBER(frac_bits),
	END_OF_FIELDS
#undef DUMP_TYPE
};

static const struct dump_field float_fields[] = {
#define DUMP_TYPE struct dla_float_data
	NUMBER(scale), NUMBER(shifter),
	END_OF_FIELDS
#undef DUMP_TYPE
};

static const struct dump_field slope_fields[] = {
#define DUMP_TYPE union dla_slope
	NESTED(data_i, float_fields), NUMBER(data_f),
	END_OF_FIELDS
#undef DUMP_TYPE
};

static const struct dump_field lut_fields[] = {
#define DUMP_TYPE struct dla_lut_param
	NUMBERS(linear_exp_table), NUMBERS(linear_only_table),
	NESTED(linear_exp_offset, offset_fields), NESTED(linear_only_offset, offset_fields),
	NUMBER(linear_exp_start), NUMBER(linear_exp_end), NUMBER(linear_only_start),
	NUMBER(linear_only_end), NESTED(linear_exp_underflow_slope, slope_fields),
	NESTED(linear_exp_overflow_slope, slope_fields),
	NESTED(linear_only_underflow_slope, slope_fields),
	NESTED(linear_only_overflow_slope, slope_fields), NAMED(hybrid_priority, table_names),
	NAMED(underflow_priority, table_names), NAMED(overflow_priority, table_names),
	NAMED(method, method_names),
	END_OF_FIELDS
#undef DUMP_TYPE
};

void dla_debug_lut_params(struct dla_sink *sink, const struct dla_lut_param *lut)
{
	dla_dump_struct(sink, "lut_params", DLA_NO_ROI, lut_fields, lut);
}

#endif
