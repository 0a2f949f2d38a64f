// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The dumps of RUBIK's descriptors. */
#include "debugfs/dump.h"

#if DEBUG_NETWORK_DATA

static const struct dump_names mode_names = DUMP_NAMES("CONTRACT", "SPLIT", "MERGE");

static const struct dump_field op_fields[] = {
#define DUMP_TYPE struct dla_rubik_op_desc
	NAMED(mode, mode_names), NAMED(precision, dla_precision_names), NUMBER(stride_x),
	NUMBER(stride_y),
	END_OF_FIELDS
#undef DUMP_TYPE
};

static const struct dump_field surface_fields[] = {
#define DUMP_TYPE struct dla_rubik_surface_desc
	NESTED(src_data, dla_cube_fields), NESTED(dst_data, dla_cube_fields),
	END_OF_FIELDS
#undef DUMP_TYPE
};

static const struct dump_field stat_fields[] = {
#define DUMP_TYPE struct dla_rubik_stat_desc
	NUMBER(read_stall), NUMBER(write_stall), NUMBER(runtime),
	END_OF_FIELDS
#undef DUMP_TYPE
};

void dla_debug_rubik_op_desc(struct dla_sink *sink, const struct dla_rubik_op_desc *desc, int roi)
{
	dla_dump_struct(sink, "rubik_op_desc", roi, op_fields, desc);
}

void dla_debug_rubik_surface_desc(struct dla_sink *sink, const struct dla_rubik_surface_desc *desc,
				  int roi)
{
	dla_dump_struct(sink, "rubik_surface_desc", roi, surface_fields, desc);
}

void dla_debug_rubik_stats(struct dla_sink *sink, const struct dla_rubik_stat_desc *stats)
{
	dla_dump_struct(sink, "rubik_stats", DLA_NO_ROI, stat_fields, stats);
}

#endif
