// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The dumps of CDP's descriptors. */
#include "debugfs/dump.h"

#if DEBUG_NETWORK_DATA

static const struct dump_field op_fields[] = {
#define DUMP_TYPE struct dla_cdp_op_desc
	NAMED(in_precision, dla_precision_names), NAMED(out_precision, dla_precision_names),
	NUMBER(lut_index), NESTED(in_cvt, dla_cvt_fields), NESTED(out_cvt, dla_cvt_fields),
	NUMBER(local_size), NUMBER(bypass_sqsum), NUMBER(bypass_out_mul),
	END_OF_FIELDS
#undef DUMP_TYPE
};

static const struct dump_field surface_fields[] = {
#define DUMP_TYPE struct dla_cdp_surface_desc
	NESTED(src_data, dla_cube_fields), NESTED(dst_data, dla_cube_fields),
	END_OF_FIELDS
#undef DUMP_TYPE
};

static const struct dump_field stat_fields[] = {
#define DUMP_TYPE struct dla_cdp_stat_desc
	NUMBER(nan_input_num), NUMBER(inf_input_num), NUMBER(nan_output_num), NUMBER(write_stall),
	NUMBER(lut_uflow), NUMBER(lut_oflow), NUMBER(lut_hybrid), NUMBER(lut_le_hit),
	NUMBER(lut_lo_hit), NUMBER(saturation_count), NUMBER(runtime),
	END_OF_FIELDS
#undef DUMP_TYPE
};

void dla_debug_cdp_op_desc(struct dla_sink *sink, const struct dla_cdp_op_desc *desc, int roi)
{
	dla_dump_struct(sink, "cdp_op_desc", roi, op_fields, desc);
}

void dla_debug_cdp_surface_desc(struct dla_sink *sink, const struct dla_cdp_surface_desc *desc,
				int roi)
{
	dla_dump_struct(sink, "cdp_surface_desc", roi, surface_fields, desc);
}

void dla_debug_cdp_stats(struct dla_sink *sink, const struct dla_cdp_stat_desc *stats)
{
	dla_dump_struct(sink, "cdp_stats", DLA_NO_ROI, stat_fields, stats);
}

#endif
