// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The dumps of CONV's descriptors. */
#include "debugfs/dump.h"

#if DEBUG_NETWORK_DATA

static const struct dump_names format_names = DUMP_NAMES
	("T_R8", "T_R10", "T_R12", "T_R16", "T_R16_I", "T_R16_F", "T_A16B16G16R16", "T_X16B16G16R16",
	 "T_A16B16G16R16_F", "T_A16Y16U16V16", "T_V16U16Y16A16", "T_A16Y16U16V16_F", "T_A8B8G8R8",
	 "T_A8R8G8B8", "T_B8G8R8A8", "T_R8G8B8A8", "T_X8B8G8R8", "T_X8R8G8B8", "T_B8G8R8X8",
	 "T_R8G8B8X8", "T_A2B10G10R10", "T_A2R10G10B10", "T_B10G10R10A2", "T_R10G10B10A2",
	 "T_A2Y10U10V10", "T_V10U10Y10A2", "T_A8Y8U8V8", "T_V8U8Y8A8", "T_Y8___U8V8_N444",
	 "T_Y8___V8U8_N444", "T_Y10___U10V10_N444", "T_Y10___V10U10_N444", "T_Y12___U12V12_N444",
	 "T_Y12___V12U12_N444", "T_Y16___U16V16_N444", "T_Y16___V16U16_N444", "FEATURE");
static const struct dump_names mapping_names = DUMP_NAMES("PITCH_LINEAR");
static const struct dump_names weight_format_names = DUMP_NAMES("UNCOMPRESSED", "COMPRESSED");
static const struct dump_names override_names = DUMP_NAMES("UINT", "INT");
static const struct dump_names mean_names = DUMP_NAMES("DISABLE", "ENABLE");

static const struct dump_field op_fields[] = {
#define DUMP_TYPE struct dla_conv_op_desc
	NAMED(conv_mode, dla_conv_mode_names), NUMBER(data_reuse), NUMBER(weight_reuse),
	NUMBER(skip_data_rls), NUMBER(skip_weight_rls), NUMBER(entry_per_slice),
	NAMED(data_format, format_names), NAMED(pixel_mapping, mapping_names), NUMBER(fetch_grain),
	NUMBER(batch), NAMED(weight_format, weight_format_names), NUMBER(data_bank),
	NUMBER(weight_bank), NUMBER(batch_stride), NUMBER(post_extension),
	NAMED(pixel_override, override_names), NUMBER(release), NUMBER(input_width_csc),
	NUMBER(input_height_csc), NUMBER(input_channel_csc), NUMBER(kernel_width_csc),
	NUMBER(kernel_height_csc), NUMBER(kernel_channel_csc), NUMBER(input_width_cmac),
	NUMBER(input_height_cmac), NUMBER(bytes_per_kernel), NUMBER(mean_ry), NUMBER(mean_gu),
	NUMBER(mean_bv), NUMBER(mean_ax), NAMED(mean_format, mean_names), NUMBER(conv_stride_x),
	NUMBER(conv_stride_y), NUMBER(pad_x_left), NUMBER(pad_x_right), NUMBER(pad_y_top),
	NUMBER(pad_y_bottom), NUMBER(dilation_x), NUMBER(dilation_y), NUMBER(pra_truncate),
	NAMED(in_precision, dla_precision_names), NAMED(out_precision, dla_precision_names),
	NUMBER(pad_val), NESTED(in_cvt, dla_cvt_fields), NESTED(out_cvt, dla_cvt_fields),
	END_OF_FIELDS
#undef DUMP_TYPE
};

static const struct dump_field surface_fields[] = {
#define DUMP_TYPE struct dla_conv_surface_desc
	NESTED(weight_data, dla_cube_fields), NESTED(wmb_data, dla_cube_fields),
	NESTED(wgs_data, dla_cube_fields), NESTED(src_data, dla_cube_fields),
	NESTED(dst_data, dla_cube_fields), NUMBER(offset_u), NUMBER(in_line_uv_stride),
	END_OF_FIELDS
#undef DUMP_TYPE
};

static const struct dump_field stat_fields[] = {
#define DUMP_TYPE struct dla_conv_stat_desc
	NUMBER(data_read_stall), NUMBER(weight_read_stall), NUMBER(data_read_latency),
	NUMBER(weight_read_latency), NUMBER(saturation_count), NUMBER(nan_data_num),
	NUMBER(nan_weight_num), NUMBER(inf_data_num), NUMBER(inf_weight_num), NUMBER(runtime),
	END_OF_FIELDS
#undef DUMP_TYPE
};

void dla_debug_conv_op_desc(struct dla_sink *sink, const struct dla_conv_op_desc *desc, int roi)
{
	dla_dump_struct(sink, "conv_op_desc", roi, op_fields, desc);
}

void dla_debug_conv_surface_desc(struct dla_sink *sink, const struct dla_conv_surface_desc *desc,
				 int roi)
{
	dla_dump_struct(sink, "conv_surface_desc", roi, surface_fields, desc);
}

void dla_debug_conv_stats(struct dla_sink *sink, const struct dla_conv_stat_desc *stats)
{
	dla_dump_struct(sink, "conv_stats", DLA_NO_ROI, stat_fields, stats);
}

#endif
