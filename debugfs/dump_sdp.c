// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The dumps of SDP's descriptors. */
#include "debugfs/dump.h"

#if DEBUG_NETWORK_DATA

static const struct dump_names alu_names = DUMP_NAMES("MAX", "MIN", "SUM", "EQL");
static const struct dump_names type_names = DUMP_NAMES("NONE", "MUL", "ADD", "BOTH");
static const struct dump_names mode_names = DUMP_NAMES("PER_LAYER", "PER_KERNEL", "PER_POINT");
static const struct dump_names activation_names = DUMP_NAMES("NONE", "RELU", "LUT", "PRELU");

static const struct dump_field unit_cvt_fields[] = {
#define DUMP_TYPE struct dla_sdp_cvt
	NESTED(alu_cvt, dla_cvt_fields), NESTED(mul_cvt, dla_cvt_fields),
	END_OF_FIELDS
#undef DUMP_TYPE
};

static const struct dump_field unit_fields[] = {
#define DUMP_TYPE struct dla_sdp_op
	NUMBER(enable), NAMED(alu_type, alu_names), NAMED(type, type_names),
	NAMED(mode, mode_names), NAMED(act, activation_names), NUMBER(shift_value),
	NUMBER(truncate), NAMED(precision, dla_precision_names), NUMBER(alu_operand),
	NUMBER(mul_operand), NESTED(cvt, unit_cvt_fields),
	END_OF_FIELDS
#undef DUMP_TYPE
};

static const struct dump_field op_fields[] = {
#define DUMP_TYPE struct dla_sdp_op_desc
	NAMED(src_precision, dla_precision_names), NAMED(dst_precision, dla_precision_names),
	NUMBER(lut_index), NESTED(out_cvt, dla_cvt_fields), NAMED(conv_mode, dla_conv_mode_names),
	NUMBER(batch_num), NUMBER(batch_stride), NESTED(x1_op, unit_fields),
	NESTED(x2_op, unit_fields), NESTED(y_op, unit_fields),
	END_OF_FIELDS
#undef DUMP_TYPE
};

static const struct dump_field surface_fields[] = {
#define DUMP_TYPE struct dla_sdp_surface_desc
	NESTED(src_data, dla_cube_fields), NESTED(x1_data, dla_cube_fields),
	NESTED(x2_data, dla_cube_fields), NESTED(y_data, dla_cube_fields),
	NESTED(dst_data, dla_cube_fields),
	END_OF_FIELDS
#undef DUMP_TYPE
};

static const struct dump_field stat_fields[] = {
#define DUMP_TYPE struct dla_sdp_stat_desc
	NUMBER(nan_input_num), NUMBER(inf_input_num), NUMBER(nan_output_num),
	NUMBER(wdma_write_stall), NUMBER(lut_underflow), NUMBER(lut_overflow), NUMBER(lut_hybrid),
	NUMBER(lut_le_hit), NUMBER(lut_lo_hit), NUMBER(saturation_count), NUMBER(runtime),
	END_OF_FIELDS
#undef DUMP_TYPE
};

void dla_debug_sdp_op_desc(struct dla_sink *sink, const struct dla_sdp_op_desc *desc, int roi)
{
	dla_dump_struct(sink, "sdp_op_desc", roi, op_fields, desc);
}

void dla_debug_sdp_surface_desc(struct dla_sink *sink, const struct dla_sdp_surface_desc *desc,
				int roi)
{
	dla_dump_struct(sink, "sdp_surface_desc", roi, surface_fields, desc);
}

void dla_debug_sdp_stats(struct dla_sink *sink, const struct dla_sdp_stat_desc *stats)
{
	dla_dump_struct(sink, "sdp_stats", DLA_NO_ROI, stat_fields, stats);
}

#endif
