// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * RUBIK: splits feature data into one plane for each channel, merges such planes, or contracts
 * stride_x * stride_y cubes that follow one another into one with that many times the pixels.
 */
#include "firmware/engines/engine.h"

#define MAX_STRIDE (RBK_D_DECONV_STRIDE__DECONV_X_STRIDE + 1)

struct rubik {
	struct dla_lowering *lowering;
	const struct dla_rubik_op_desc *op;
	const struct dla_data_cube *src;
	const struct dla_data_cube *dst;
	struct dla_access input;
	struct dla_access output;
};

static u32 output_surfaces(const struct rubik *rubik)
{
	return dla_surfaces(rubik->lowering->config->atom_size, rubik->dst->channel,
			    rubik->op->precision);
}

/* Each of the input's cubes begins a new surface, whether its channel count says so or not. */
static int check_contract(struct rubik *rubik)
{
	const struct dla_data_cube *src = rubik->src, *dst = rubik->dst;
	struct dla_lowering *lowering = rubik->lowering;
	const struct dla_rubik_op_desc *op = rubik->op;
	u32 atom_channels = lowering->config->atom_size / dla_element_size(op->precision);
	u32 cubes = op->stride_x * op->stride_y;
	u32 surfaces = output_surfaces(rubik);
	struct dla_shape from = { src->width, src->height, surfaces * cubes };
	struct dla_shape to = { src->width * op->stride_x, src->height * op->stride_y, surfaces };

	return dla_check_range(lowering, "stride_x", op->stride_x, 1,
			       min(MAX_STRIDE, DLA_MAX_SIZE / from.width)) ?:
	       dla_check_range(lowering, "stride_y", op->stride_y, 1, MAX_STRIDE) ?:
	       dla_check_range(lowering, "dst_data.channel", dst->channel, 1, DLA_MAX_SIZE) ?:
	       dla_check_range(lowering, "src_data.channel", src->channel, dst->channel * cubes,
			       from.surfaces * atom_channels) ?:
	       dla_check_holds(lowering, dst, to.width, to.height, dst->channel) ?:
	       dla_access_source(lowering, src, &from, op->precision, &rubik->input) ?:
	       dla_access_destination(lowering, dst, &to, op->precision, &rubik->output);
}

/* A plane's lines are moved in whole atoms. */
static int access_planes(struct rubik *rubik, const struct dla_data_cube *cube, const char *name,
			 struct dla_access *access)
{
	struct dla_lowering *lowering = rubik->lowering;
	const struct dla_data_cube *src = rubik->src;
	u32 line = ALIGN(src->width * dla_element_size(rubik->op->precision),
			 lowering->config->atom_size);
	u64 plane = dla_span(src->height, cube->line_stride, line);

	*access = dla_access_to(lowering, cube, name,
				dla_span(src->channel, cube->plane_stride, plane));
	access->write = cube == rubik->dst;

	return dla_check_stride(lowering, name, "line_stride", cube->line_stride, line) ?:
	       dla_check_stride(lowering, name, "plane_stride", cube->plane_stride,
				src->channel > 1 ? line : 0);
}

static int check_split_or_merge(struct rubik *rubik)
{
	const struct dla_data_cube *src = rubik->src, *dst = rubik->dst;
	struct dla_lowering *lowering = rubik->lowering;
	u32 precision = rubik->op->precision;
	struct dla_shape shape = dla_shape_of(lowering, src, precision);
	int error;

	/* Reading ends by one count and writing by the other. */
	error = dla_check_equal(lowering, "dst_data.channel", dst->channel, src->channel,
				"src_data.channel") ?:
		dla_check_holds(lowering, dst, src->width, src->height, src->channel);
	if (error)
		return error;

	if (rubik->op->mode == RUBIK_MODE_SPLIT)
		return dla_access_source(lowering, src, &shape, precision, &rubik->input) ?:
		       access_planes(rubik, dst, "dst_data", &rubik->output);

	return access_planes(rubik, src, "src_data", &rubik->input) ?:
	       dla_access_destination(lowering, dst, &shape, precision, &rubik->output);
}

static int check_layout(struct rubik *rubik)
{
	if (rubik->op->mode == RUBIK_MODE_CONTRACT)
		return check_contract(rubik);
	return check_split_or_merge(rubik);
}

static void emit_strides(const struct rubik *rubik)
{
	const struct dla_data_cube *src = rubik->src, *dst = rubik->dst;
	struct dla_lowering *lowering = rubik->lowering;
	const struct dla_rubik_op_desc *op = rubik->op;

	dla_emit(lowering, RBK_D_DAIN_LINE_STRIDE, src->line_stride);
	if (op->mode == RUBIK_MODE_MERGE)
		dla_emit(lowering, RBK_D_DAIN_PLANAR_STRIDE, src->plane_stride);
	else
		dla_emit(lowering, RBK_D_DAIN_SURF_STRIDE, src->surf_stride);

	dla_emit(lowering, RBK_D_DAOUT_LINE_STRIDE, dst->line_stride);
	if (op->mode == RUBIK_MODE_SPLIT)
		dla_emit(lowering, RBK_D_DAOUT_PLANAR_STRIDE, dst->plane_stride);
	else
		dla_emit(lowering, RBK_D_DAOUT_SURF_STRIDE, dst->surf_stride);

	if (op->mode != RUBIK_MODE_CONTRACT)
		return;
	dla_emit(lowering, RBK_D_CONTRACT_STRIDE_0, output_surfaces(rubik) * src->surf_stride);
	dla_emit(lowering, RBK_D_CONTRACT_STRIDE_1, op->stride_y * dst->line_stride);
	dla_emit(lowering, RBK_D_DECONV_STRIDE,
		 DLA_FIELD(RBK_D_DECONV_STRIDE, DECONV_X_STRIDE, op->stride_x - 1) |
		 DLA_FIELD(RBK_D_DECONV_STRIDE, DECONV_Y_STRIDE, op->stride_y - 1));
}

static int emit_rubik(const struct rubik *rubik)
{
	const struct dla_data_cube *src = rubik->src, *dst = rubik->dst;
	struct dla_lowering *lowering = rubik->lowering;

	dla_begin_block(lowering, DLA_BLOCK_RBK);
	dla_emit(lowering, RBK_D_MISC_CFG,
		 DLA_FIELD(RBK_D_MISC_CFG, RUBIK_MODE, rubik->op->mode) |
		 DLA_FIELD(RBK_D_MISC_CFG, IN_PRECISION, rubik->op->precision));
	dla_emit(lowering, RBK_D_DAIN_RAM_TYPE, dla_ram_type(src->type));
	dla_emit(lowering, RBK_D_DATAIN_SIZE_0,
		 DLA_FIELD(RBK_D_DATAIN_SIZE_0, DATAIN_WIDTH, src->width - 1) |
		 DLA_FIELD(RBK_D_DATAIN_SIZE_0, DATAIN_HEIGHT, src->height - 1));
	dla_emit(lowering, RBK_D_DATAIN_SIZE_1, src->channel - 1);
	dla_emit(lowering, RBK_D_DAOUT_RAM_TYPE, dla_ram_type(dst->type));
	dla_emit(lowering, RBK_D_DATAOUT_SIZE_1, dst->channel - 1);
	emit_strides(rubik);

	return dla_emit_address(lowering, RBK_D_DAIN_ADDR_LOW, RBK_D_DAIN_ADDR_HIGH,
				&rubik->input) ?:
	       dla_emit_address(lowering, RBK_D_DAOUT_ADDR_LOW, RBK_D_DAOUT_ADDR_HIGH,
				&rubik->output);
}

int dla_lower_rubik(struct dla_lowering *lowering)
{
	struct rubik rubik = {
		.lowering = lowering,
		.op = &lowering->self.op->rubik_op,
		.src = &lowering->self.surface->rubik_surface.src_data,
		.dst = &lowering->self.surface->rubik_surface.dst_data,
	};

	return dla_check_range(lowering, "mode", rubik.op->mode, 0, RUBIK_MODE_MERGE) ?:
	       dla_check_precision(lowering, "precision", rubik.op->precision) ?:
	       dla_check_size(lowering, rubik.src, "src_data") ?:
	       check_layout(&rubik) ?:
	       dla_move_to_roi(lowering, rubik.src->line_stride, 1, &rubik.input) ?:
	       emit_rubik(&rubik);
}
