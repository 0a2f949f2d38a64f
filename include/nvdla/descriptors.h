/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The descriptors that make up a hardware task, in the layout of 2019.
 *
 * Names and offsets are fixed by the loadables and programs that exist. An "address" or "_index"
 * field selects an entry of the task's address list, or nothing when it is -1. Sizes count from
 * one unless a comment says otherwise, and strides are in bytes.
 */
#ifndef NVDLA_DESCRIPTORS_H
#define NVDLA_DESCRIPTORS_H

#include <linux/types.h>

/* The 64-bit members lie on four-byte boundaries. */
#define DLA_LAYOUT __attribute__((packed, aligned(4)))

/* Engines */
#define DLA_OP_BDMA	0
#define DLA_OP_CONV	1
#define DLA_OP_SDP	2
#define DLA_OP_PDP	3
#define DLA_OP_CDP	4
#define DLA_OP_RUBIK	5
#define DLA_OP_NUM	6
#define DLA_NUM_GROUPS	2

/* Where data lies: system memory, CV-SRAM, or on the fly between two engines */
#define DLA_MEM_MC	0
#define DLA_MEM_CV	1
#define DLA_MEM_HW	2

/* What a consumer waits for */
#define DLA_EVENT_OP_COMPLETED	1
#define DLA_EVENT_OP_PROGRAMMED	2
#define DLA_EVENT_OP_ENABLED	3
#define DLA_EVENT_CDMA_WT_DONE	4
#define DLA_EVENT_CDMA_DT_DONE	5

/* Element types, and their bytes */
#define BPE_PRECISION_INT8	1
#define BPE_PRECISION_INT16	2
#define BPE_PRECISION_FP16	2
#define PRECISION_INT8		0
#define PRECISION_INT16		1
#define PRECISION_FP16		2

/* Entry 0 of the address list. It says where the other lists are. */
struct dla_network_desc {
	__s16 operation_desc_index;
	__s16 surface_desc_index;
	__s16 dependency_graph_index;
	__s16 lut_data_index;
	__s16 roi_array_index;		/* with dynamic_roi: the ROI array */
	__s16 surface_index;		/* with dynamic_roi: the whole image */
	__s16 stat_list_index;
	__s16 reserved1;
	__s16 op_head[DLA_OP_NUM];	/* each engine's first operation */
	__u16 num_rois;
	__u16 num_operations;		/* for each ROI */
	__u16 num_luts;
	__u16 num_addresses;
	__s16 input_layer;		/* the operation that reads the ROI */
	__u8 dynamic_roi;
	__u8 reserved0;
};

struct dla_consumer {
	__s16 index;
	__u8 event;			/* DLA_EVENT_ */
	__u8 res;
};

/* A node of the dependency graph. */
struct dla_common_op_desc {
	__s16 index;
	__s8 roi_index;
	__u8 op_type;			/* DLA_OP_ */
	__u8 dependency_count;		/* events that this operation waits for */
	__u8 reserved0[3];
	struct dla_consumer consumers[DLA_OP_NUM];	/* by engine; its own engine's runs next */
	struct dla_consumer fused_parent;	/* what feeds it on the fly */
};

/* The ROI array is this header, then a struct dla_roi_desc for each region. */
struct dla_roi_array_desc {
	__u32 array_length;
	__u32 array_reserved;
};

struct dla_roi_desc {
	__u32 left;
	__u32 top;
	__u32 right;
	__u32 bottom;
};

struct dla_data_cube {
	__u16 type;			/* DLA_MEM_ */
	__s16 address;
	__u32 offset;			/* added to the address */
	__u32 size;
	__u16 width;
	__u16 height;
	__u16 channel;
	__u16 reserved0;
	__u32 line_stride;
	__u32 surf_stride;
	__u32 plane_stride;
};

/* y = (x - offset) * scale >> truncate */
struct dla_cvt_param {
	__s16 scale;
	__u8 truncate;			/* right shift */
	__u8 enable;
	__s32 offset;
};

/* BDMA: copies */
#define NUM_MAX_BDMA_OPS	20

struct dla_bdma_transfer_desc {
	__s16 source_address;
	__s16 destination_address;
	__u32 line_size;
	__u32 line_repeat;
	__u32 source_line;
	__u32 destination_line;
	__u32 surface_repeat;
	__u32 source_surface;
	__u32 destination_surface;
};

struct dla_bdma_surface_desc {
	__u8 source_type;
	__u8 destination_type;
	__u16 num_transfers;
	struct dla_bdma_transfer_desc transfers[NUM_MAX_BDMA_OPS];
};

struct dla_bdma_op_desc {
	__u16 num_transfers;
	__u16 reserved0;
};

struct dla_bdma_stat_desc {
	__u32 read_stall;
	__u32 write_stall;
	__u32 runtime;			/* microseconds */
};

/* CONV: convolution */
#define CONV_MODE_DIRECT		0
#define CONV_MODE_WINOGRAD		1
#define MAP_PITCH_LINEAR		0
#define WEIGHT_FORMAT_UNCOMPRESSED	0
#define WEIGHT_FORMAT_COMPRESSED	1
#define MEAN_FORMAT_DISABLE		0
#define MEAN_FORMAT_ENABLE		1
#define PIXEL_OVERRIDE_UINT		0
#define PIXEL_OVERRIDE_INT		1

/* Input formats. A pixel format's name begins with its most significant component. */
#define FORMAT_T_R8			0
#define FORMAT_T_R10			1
#define FORMAT_T_R12			2
#define FORMAT_T_R16			3
#define FORMAT_T_R16_I			4
#define FORMAT_T_R16_F			5
#define FORMAT_T_A16B16G16R16		6
#define FORMAT_T_X16B16G16R16		7
#define FORMAT_T_A16B16G16R16_F		8
#define FORMAT_T_A16Y16U16V16		9
#define FORMAT_T_V16U16Y16A16		10
#define FORMAT_T_A16Y16U16V16_F		11
#define FORMAT_T_A8B8G8R8		12
#define FORMAT_T_A8R8G8B8		13
#define FORMAT_T_B8G8R8A8		14
#define FORMAT_T_R8G8B8A8		15
#define FORMAT_T_X8B8G8R8		16
#define FORMAT_T_X8R8G8B8		17
#define FORMAT_T_B8G8R8X8		18
#define FORMAT_T_R8G8B8X8		19
#define FORMAT_T_A2B10G10R10		20
#define FORMAT_T_A2R10G10B10		21
#define FORMAT_T_B10G10R10A2		22
#define FORMAT_T_R10G10B10A2		23
#define FORMAT_T_A2Y10U10V10		24
#define FORMAT_T_V10U10Y10A2		25
#define FORMAT_T_A8Y8U8V8		26
#define FORMAT_T_V8U8Y8A8		27
#define FORMAT_T_Y8___U8V8_N444		28
#define FORMAT_T_Y8___V8U8_N444		29
#define FORMAT_T_Y10___U10V10_N444	30
#define FORMAT_T_Y10___V10U10_N444	31
#define FORMAT_T_Y12___U12V12_N444	32
#define FORMAT_T_Y12___V12U12_N444	33
#define FORMAT_T_Y16___U16V16_N444	34
#define FORMAT_T_Y16___V16U16_N444	35
#define FORMAT_FEATURE			36

struct dla_conv_surface_desc {
	struct dla_data_cube weight_data;
	struct dla_data_cube wmb_data;	/* masks of compressed weights */
	struct dla_data_cube wgs_data;	/* sizes of compressed kernel groups */
	struct dla_data_cube src_data;
	struct dla_data_cube dst_data;
	__s64 offset_u;			/* from the luma plane to the chroma plane */
	__u32 in_line_uv_stride;
} DLA_LAYOUT;

struct dla_conv_op_desc {
	__u8 conv_mode;
	__u8 data_reuse;
	__u8 weight_reuse;
	__u8 skip_data_rls;		/* keep the data for the next operation */
	__u8 skip_weight_rls;
	__u8 reserved0;
	__u16 entry_per_slice;		/* buffer entries for one input row */
	__u8 data_format;		/* FORMAT_ */
	__u8 pixel_mapping;
	__u16 fetch_grain;		/* rows fetched at once */
	__u8 reserved_b[8];
	__u8 batch;
	__u8 weight_format;
	__u8 data_bank;
	__u8 weight_bank;
	__u32 batch_stride;
	__u8 post_extension;		/* log2 of the image rows packed together */
	__u8 pixel_override;
	__u16 release;			/* rows freed afterwards */
	__u16 input_width_csc;
	__u16 input_height_csc;
	__u16 input_channel_csc;
	__u16 kernel_width_csc;
	__u16 kernel_height_csc;
	__u16 kernel_channel_csc;
	__u16 input_width_cmac;		/* the output's width */
	__u16 input_height_cmac;	/* the output's height */
	__u32 bytes_per_kernel;
	__s16 mean_ry;
	__s16 mean_gu;
	__s16 mean_bv;
	__s16 mean_ax;
	__u8 mean_format;
	__u8 conv_stride_x;
	__u8 conv_stride_y;
	__u8 pad_x_left;
	__u8 pad_x_right;
	__u8 pad_y_top;
	__u8 pad_y_bottom;
	__u8 dilation_x;
	__u8 dilation_y;
	__u8 reserved2[2];
	__u8 pra_truncate;		/* right shift after Winograd's transform */
	__u8 in_precision;
	__u8 out_precision;
	__s16 pad_val;
	struct dla_cvt_param in_cvt;
	struct dla_cvt_param out_cvt;
};

struct dla_conv_stat_desc {
	__u32 data_read_stall;
	__u32 weight_read_stall;
	__u32 data_read_latency;
	__u32 weight_read_latency;
	__u32 saturation_count;
	__u32 nan_data_num;
	__u32 nan_weight_num;
	__u32 inf_data_num;
	__u32 inf_weight_num;
	__u32 runtime;			/* microseconds */
};

/* Lookup tables of SDP and CDP */
#define LUT_LINEAR_EXP_TABLE_ENTRY_LOG2		6
#define LUT_LINEAR_ONLY_TABLE_ENTRY_LOG2	8
#define LUT_LINEAR_EXP_TABLE			0
#define LUT_LINEAR_ONLY_TABLE			1
#define LUT_METHOD_EXPONENTIAL			0
#define LUT_METHOD_LINEAR			1
#define LUT_PRI_LINEAR_EXP			0
#define LUT_PRI_LINEAR_ONLY			1

union dla_lut_offset {
	__s8 exp_offset;		/* LUT_METHOD_EXPONENTIAL */
	__s8 frac_bits;			/* LUT_METHOD_LINEAR */
	__u16 reserved0;
};

struct dla_float_data {
	__s16 scale;
	__s8 shifter;
	__u8 reserved0;
};

union dla_slope {
	struct dla_float_data data_i;
	__u16 data_f;			/* fp16 */
};

struct dla_lut_param {
	__s16 linear_exp_table[(1 << LUT_LINEAR_EXP_TABLE_ENTRY_LOG2) + 1];
	__s16 linear_only_table[(1 << LUT_LINEAR_ONLY_TABLE_ENTRY_LOG2) + 1];
	union dla_lut_offset linear_exp_offset;
	union dla_lut_offset linear_only_offset;
	__u64 linear_exp_start;
	__u64 linear_exp_end;
	__u64 linear_only_start;
	__u64 linear_only_end;
	union dla_slope linear_exp_underflow_slope;
	union dla_slope linear_exp_overflow_slope;
	union dla_slope linear_only_underflow_slope;
	union dla_slope linear_only_overflow_slope;
	__u8 hybrid_priority;		/* LUT_PRI_ */
	__u8 underflow_priority;
	__u8 overflow_priority;
	__u8 method;			/* of the first table: LUT_METHOD_ */
} DLA_LAYOUT;

/* SDP: arithmetic on single elements */
#define ACTIVATION_NONE		0
#define ACTIVATION_RELU		1
#define ACTIVATION_LUT		2
#define ACTIVATION_PRELU	3
#define SDP_OP_NONE		0
#define SDP_OP_MUL		1
#define SDP_OP_ADD		2
#define SDP_OP_BOTH		3
#define SDP_ALU_OP_MAX		0
#define SDP_ALU_OP_MIN		1
#define SDP_ALU_OP_SUM		2
#define SDP_ALU_OP_EQL		3
#define SDP_OP_PER_LAYER	0
#define SDP_OP_PER_KERNEL	1
#define SDP_OP_PER_POINT	2

struct dla_sdp_surface_desc {
	struct dla_data_cube src_data;
	struct dla_data_cube x1_data;
	struct dla_data_cube x2_data;
	struct dla_data_cube y_data;
	struct dla_data_cube dst_data;
};

struct dla_sdp_cvt {
	struct dla_cvt_param alu_cvt;
	struct dla_cvt_param mul_cvt;
};

struct dla_sdp_op {
	__u8 enable;
	__u8 alu_type;			/* SDP_ALU_OP_ */
	__u8 type;			/* SDP_OP_NONE, _MUL, _ADD or _BOTH */
	__u8 mode;			/* SDP_OP_PER_ */
	__u8 act;			/* ACTIVATION_ */
	__u8 shift_value;		/* left shift of the ALU's operand */
	__u8 truncate;			/* right shift */
	__u8 precision;			/* of the operands in memory */
	__s32 alu_operand;		/* for SDP_OP_PER_LAYER */
	__s32 mul_operand;
	struct dla_sdp_cvt cvt;		/* the Y unit alone */
};

struct dla_sdp_op_desc {
	__u8 src_precision;
	__u8 dst_precision;
	__s16 lut_index;
	struct dla_cvt_param out_cvt;
	__u8 conv_mode;
	__u8 batch_num;
	__u16 reserved0;
	__u32 batch_stride;
	struct dla_sdp_op x1_op;
	struct dla_sdp_op x2_op;
	struct dla_sdp_op y_op;
};

struct dla_sdp_stat_desc {
	__u32 nan_input_num;
	__u32 inf_input_num;
	__u32 nan_output_num;
	__u32 wdma_write_stall;
	__u32 lut_underflow;
	__u32 lut_overflow;
	__u32 lut_hybrid;
	__u32 lut_le_hit;
	__u32 lut_lo_hit;
	__u32 saturation_count;
	__u32 runtime;			/* microseconds */
};

/* PDP: pooling */
#define POOL_MODE_AVG	0
#define POOL_MODE_MAX	1
#define POOL_MODE_MIN	2
#define POOL_SIZE_1	0
#define POOL_SIZE_2	1
#define POOL_SIZE_3	2
#define POOL_SIZE_4	3
#define POOL_SIZE_5	4
#define POOL_SIZE_6	5
#define POOL_SIZE_7	6
#define POOL_SIZE_8	7
#define PDP_PAD_VAL_NUM	7

struct dla_pdp_surface_desc {
	struct dla_data_cube src_data;
	struct dla_data_cube dst_data;
};

struct dla_pdp_op_desc {
	__u16 partial_in_width_first;
	__u16 partial_in_width_mid;
	__u16 partial_in_width_last;
	__u16 partial_width_first;
	__u16 partial_width_mid;
	__u16 partial_width_last;
	__u8 split_num;			/* vertical strips */
	__u8 pool_mode;
	__u8 pool_width;		/* POOL_SIZE_: one less than the width */
	__u8 pool_height;		/* POOL_SIZE_ */
	__u8 stride_x;
	__u8 stride_y;
	__u8 pad_left;
	__u8 pad_right;
	__u8 pad_top;
	__u8 pad_bottom;
	__u8 precision;
	__u8 reserved0;
	__s32 padding_value[PDP_PAD_VAL_NUM];	/* 1 to 7 times the value */
};

struct dla_pdp_stat_desc {
	__u32 inf_input_num;
	__u32 nan_input_num;
	__u32 nan_output_num;
	__u32 write_stall;
	__u32 runtime;			/* microseconds */
};

/* CDP: normalisation across channels */
struct dla_cdp_surface_desc {
	struct dla_data_cube src_data;
	struct dla_data_cube dst_data;
};

struct dla_cdp_op_desc {
	__u8 in_precision;
	__u8 out_precision;
	__s16 lut_index;
	struct dla_cvt_param in_cvt;
	struct dla_cvt_param out_cvt;
	__u8 local_size;		/* channels summed: 3, 5, 7 or 9 */
	__u8 bypass_sqsum;
	__u8 bypass_out_mul;
	__u8 reserved0;
};

struct dla_cdp_stat_desc {
	__u32 nan_input_num;
	__u32 inf_input_num;
	__u32 nan_output_num;
	__u32 write_stall;
	__u32 lut_uflow;
	__u32 lut_oflow;
	__u32 lut_hybrid;
	__u32 lut_le_hit;
	__u32 lut_lo_hit;
	__u32 saturation_count;
	__u32 runtime;			/* microseconds */
};

/* RUBIK: changes of layout */
#define RUBIK_MODE_CONTRACT	0
#define RUBIK_MODE_SPLIT	1
#define RUBIK_MODE_MERGE	2

struct dla_rubik_surface_desc {
	struct dla_data_cube src_data;
	struct dla_data_cube dst_data;
};

struct dla_rubik_op_desc {
	__u8 mode;
	__u8 precision;
	__u8 stride_x;
	__u8 stride_y;
};

struct dla_rubik_stat_desc {
	__u32 read_stall;
	__u32 write_stall;
	__u32 runtime;			/* microseconds */
};

/* Entries of the three lists, which hold num_operations of them for each ROI in turn. */
union dla_surface_container {
	struct dla_bdma_surface_desc bdma_surface;
	struct dla_conv_surface_desc conv_surface;
	struct dla_sdp_surface_desc sdp_surface;
	struct dla_pdp_surface_desc pdp_surface;
	struct dla_cdp_surface_desc cdp_surface;
	struct dla_rubik_surface_desc rubik_surface;
};

union dla_operation_container {
	struct dla_bdma_op_desc bdma_op;
	struct dla_conv_op_desc conv_op;
	struct dla_sdp_op_desc sdp_op;
	struct dla_pdp_op_desc pdp_op;
	struct dla_cdp_op_desc cdp_op;
	struct dla_rubik_op_desc rubik_op;
};

union dla_stat_container {
	struct dla_bdma_stat_desc bdma_stat;
	struct dla_conv_stat_desc conv_stat;
	struct dla_sdp_stat_desc sdp_stat;
	struct dla_pdp_stat_desc pdp_stat;
	struct dla_cdp_stat_desc cdp_stat;
	struct dla_rubik_stat_desc rubik_stat;
};

#endif
