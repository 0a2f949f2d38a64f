// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The dumps of PDP's descriptors. */
#include "debugfs/dump.h"

#if DEBUG_NETWORK_DATA

static const struct dump_names pool_names = DUMP_NAMES("AVG", "MAX", "MIN");
static const struct dump_names size_names = DUMP_NAMES
	("SIZE_1", "SIZE_2", "SIZE_3", "SIZE_4", "SIZE_5", "SIZE_6", "SIZE_7", "SIZE_8");

static const struct dump_field op_fields[] = {
#define DUMP_TYPE struct dla_pdp_op_desc
	NUMBER(partial_in_width_first), NUMBER(partial_in_width_mid), NUMBER(partial_in_width_last),
	NUMBER(partial_width_first), NUMBER(partial_width_mid), NUMBER(partial_width_last),
	NUMBER(split_num), NAMED(pool_mode, pool_names), NAMED(pool_width, size_names),
	NAMED(pool_height, size_names), NUMBER(stride_x), NUMBER(stride_y), NUMBER(pad_left),
	NUMBER(pad_right), NUMBER(pad_top), NUMBER(pad_bottom),
	NAMED(precision, dla_precision_names), NUMBERS(padding_value),
	END_OF_FIELDS
#undef DUMP_TYPE
};

static const struct dump_field surface_fields[] = {
#define DUMP_TYPE struct dla_pdp_surface_desc
	NESTED(src_data, dla_cube_fields), NESTED(dst_data, dla_cube_fields),
	END_OF_FIELDS
#undef DUMP_TYPE
};

static const struct dump_field stat_fields[] = {
#define DUMP_TYPE struct dla_pdp_stat_desc
	NUMBER(inf_input_num), NUMBER(nan_input_num), NUMBER(nan_output_num), NUMBER(write_stall),
	NUMBER(runtime),
	END_OF_FIELDS
#undef DUMP_TYPE
};

void dla_debug_pdp_op_desc(struct dla_sink *sink, const struct dla_pdp_op_desc *desc, int roi)
{
	dla_dump_struct(sink, "pdp_op_desc", roi, op_fields, desc);
}

void dla_debug_pdp_surface_desc(struct dla_sink *sink, const struct dla_pdp_surface_desc *desc,
				int roi)
{
	dla_dump_struct(sink, "pdp_surface_desc", roi, surface_fields, desc);
}

void dla_debug_pdp_stats(struct dla_sink *sink, const struct dla_pdp_stat_desc *stats)
{
	dla_dump_struct(sink, "pdp_stats", DLA_NO_ROI, stat_fields, stats);
}

#endif
