// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * SDP: takes elements from memory or CONV through three units and a converter, to memory or PDP.
 *
 * The units' registers follow one pattern, so X1's names (BS, BRDMA) serve for all, with an offset.
 */
#include "firmware/engines/sdp.h"

#define RDMA_UNIT_STEP	(SDP_RDMA_D_NRDMA_CFG - SDP_RDMA_D_BRDMA_CFG)
#define X_UNIT_STEP	(SDP_D_DP_BN_CFG - SDP_D_DP_BS_CFG)
#define Y_MUL_STEP	(SDP_D_DP_EW_MUL_CFG - SDP_D_DP_EW_ALU_CFG)

enum operand_use { USE_MUL, USE_ALU, USE_BOTH };

static u32 rdma_unit_config(const struct dla_sdp_unit *unit)
{
	const struct dla_sdp_op *op = unit->op;
	u32 use = op->type == SDP_OP_BOTH ? USE_BOTH : op->type == SDP_OP_ADD ? USE_ALU : USE_MUL;

	return DLA_FIELD(SDP_RDMA_D_BRDMA_CFG, BRDMA_DISABLE, !dla_sdp_reads_memory(op)) |
	       DLA_FIELD(SDP_RDMA_D_BRDMA_CFG, BRDMA_DATA_USE, use) |
	       DLA_FIELD(SDP_RDMA_D_BRDMA_CFG, BRDMA_DATA_SIZE, op->precision != PRECISION_INT8) |
	       DLA_FIELD(SDP_RDMA_D_BRDMA_CFG, BRDMA_DATA_MODE, op->mode != SDP_OP_PER_KERNEL) |
	       DLA_FIELD(SDP_RDMA_D_BRDMA_CFG, BRDMA_RAM_TYPE, dla_ram_type(unit->data->type));
}

static int emit_operand(const struct dla_sdp *sdp, enum dla_sdp_unit_id id)
{
	const struct dla_sdp_unit *unit = &sdp->units[id];
	struct dla_lowering *lowering = sdp->lowering;
	u32 step = id * RDMA_UNIT_STEP;

	dla_emit(lowering, SDP_RDMA_D_BRDMA_CFG + step, rdma_unit_config(unit));
	if (!dla_sdp_reads_memory(unit->op))
		return 0;

	dla_emit(lowering, SDP_RDMA_D_BS_LINE_STRIDE + step, unit->data->line_stride);
	dla_emit(lowering, SDP_RDMA_D_BS_SURFACE_STRIDE + step, unit->data->surf_stride);
	return dla_emit_address(lowering, SDP_RDMA_D_BS_BASE_ADDR_LOW + step,
				SDP_RDMA_D_BS_BASE_ADDR_HIGH + step, &unit->access);
}

static int emit_source(const struct dla_sdp *sdp)
{
	struct dla_lowering *lowering = sdp->lowering;

	if (lowering->feeder.op)
		return 0;

	dla_emit(lowering, SDP_RDMA_D_SRC_LINE_STRIDE, sdp->src->line_stride);
	dla_emit(lowering, SDP_RDMA_D_SRC_SURFACE_STRIDE, sdp->src->surf_stride);
	dla_emit(lowering, SDP_RDMA_D_SRC_DMA_CFG, dla_ram_type(sdp->src->type));
	return dla_emit_address(lowering, SDP_RDMA_D_SRC_BASE_ADDR_LOW,
				SDP_RDMA_D_SRC_BASE_ADDR_HIGH, &sdp->input);
}

/* A unit that names a memory mode but takes no operand counts too, as in NVIDIA's firmware. */
static bool needs_rdma(const struct dla_sdp *sdp)
{
	for (u32 id = 0; id < DLA_SDP_UNITS; id++)
		if (sdp->units[id].op->enable && sdp->units[id].op->mode != SDP_OP_PER_LAYER)
			return true;

	return !sdp->lowering->feeder.op;
}

static int emit_sdp_rdma(const struct dla_sdp *sdp)
{
	struct dla_lowering *lowering = sdp->lowering;
	const struct dla_sdp_op_desc *op = sdp->op;

	if (!needs_rdma(sdp))
		return 0;

	dla_begin_block(lowering, DLA_BLOCK_SDP_RDMA);
	dla_emit(lowering, SDP_RDMA_D_DATA_CUBE_WIDTH, sdp->src->width - 1);
	dla_emit(lowering, SDP_RDMA_D_DATA_CUBE_HEIGHT, sdp->src->height - 1);
	dla_emit(lowering, SDP_RDMA_D_DATA_CUBE_CHANNEL, sdp->src->channel - 1);
	dla_emit(lowering, SDP_RDMA_D_FEATURE_MODE_CFG,
		 DLA_FIELD(SDP_RDMA_D_FEATURE_MODE_CFG, FLYING_MODE, !!lowering->feeder.op) |
		 DLA_FIELD(SDP_RDMA_D_FEATURE_MODE_CFG, WINOGRAD, op->conv_mode) |
		 DLA_FIELD(SDP_RDMA_D_FEATURE_MODE_CFG, IN_PRECISION, op->src_precision) |
		 DLA_FIELD(SDP_RDMA_D_FEATURE_MODE_CFG, PROC_PRECISION,
			   dla_sdp_working_precision(op)) |
		 DLA_FIELD(SDP_RDMA_D_FEATURE_MODE_CFG, OUT_PRECISION, op->dst_precision) |
		 DLA_FIELD(SDP_RDMA_D_FEATURE_MODE_CFG, BATCH_NUMBER, op->batch_num - 1));

	return emit_source(sdp) ?:
	       emit_operand(sdp, DLA_SDP_X1) ?:
	       emit_operand(sdp, DLA_SDP_X2) ?:
	       emit_operand(sdp, DLA_SDP_Y);
}

/* Where an X unit bypasses its ReLU, the Y unit bypasses its LUT: @last is that activation. */
static u32 unit_config(const struct dla_sdp_op *unit, u32 last)
{
	return DLA_FIELD(SDP_D_DP_BS_CFG, BS_BYPASS, !unit->enable) |
	       DLA_FIELD(SDP_D_DP_BS_CFG, BS_ALU_BYPASS, !dla_sdp_has_alu(unit)) |
	       DLA_FIELD(SDP_D_DP_BS_CFG, BS_ALU_ALGO, unit->alu_type) |
	       DLA_FIELD(SDP_D_DP_BS_CFG, BS_MUL_BYPASS, !dla_sdp_has_mul(unit)) |
	       DLA_FIELD(SDP_D_DP_BS_CFG, BS_MUL_PRELU, unit->act == ACTIVATION_PRELU) |
	       DLA_FIELD(SDP_D_DP_BS_CFG, BS_RELU_BYPASS, unit->act != last);
}

static void emit_x_unit(struct dla_lowering *lowering, const struct dla_sdp_op *unit, u32 step)
{
	bool from_memory = unit->mode != SDP_OP_PER_LAYER;

	dla_emit(lowering, SDP_D_DP_BS_CFG + step, unit_config(unit, ACTIVATION_RELU));
	if (!unit->enable)
		return;

	if (dla_sdp_has_alu(unit))
		dla_emit(lowering, SDP_D_DP_BS_ALU_CFG + step,
			 DLA_FIELD(SDP_D_DP_BS_ALU_CFG, BS_ALU_SRC, from_memory) |
			 DLA_FIELD(SDP_D_DP_BS_ALU_CFG, BS_ALU_SHIFT_VALUE, unit->shift_value));

	/* The shift after the multiplier applies even when that is bypassed. */
	dla_emit(lowering, SDP_D_DP_BS_MUL_CFG + step,
		 DLA_FIELD(SDP_D_DP_BS_MUL_CFG, BS_MUL_SRC, from_memory) |
		 DLA_FIELD(SDP_D_DP_BS_MUL_CFG, BS_MUL_SHIFT_VALUE, unit->truncate));
	if (from_memory)
		return;

	dla_emit(lowering, SDP_D_DP_BS_ALU_SRC_VALUE + step, (u16)unit->alu_operand);
	dla_emit(lowering, SDP_D_DP_BS_MUL_SRC_VALUE + step, (u16)unit->mul_operand);
}

/* Only an operand from memory passes the converter. */
static void emit_y_operand(struct dla_lowering *lowering, bool from_memory, s32 constant,
			   const struct dla_cvt_param *cvt, u32 step)
{
	dla_emit(lowering, SDP_D_DP_EW_ALU_CFG + step,
		 DLA_FIELD(SDP_D_DP_EW_ALU_CFG, EW_ALU_SRC, from_memory) |
		 DLA_FIELD(SDP_D_DP_EW_ALU_CFG, EW_ALU_CVT_BYPASS, !cvt->enable));
	if (!from_memory) {
		dla_emit(lowering, SDP_D_DP_EW_ALU_SRC_VALUE + step, constant);
		return;
	}

	dla_emit(lowering, SDP_D_DP_EW_ALU_CVT_OFFSET_VALUE + step, cvt->offset);
	dla_emit(lowering, SDP_D_DP_EW_ALU_CVT_SCALE_VALUE + step, (u16)cvt->scale);
	dla_emit(lowering, SDP_D_DP_EW_ALU_CVT_TRUNCATE_VALUE + step,
		 DLA_FIELD(SDP_D_DP_EW_ALU_CVT_TRUNCATE_VALUE, EW_ALU_CVT_TRUNCATE, cvt->truncate));
}

static void emit_y_unit(struct dla_lowering *lowering, const struct dla_sdp_op *unit)
{
	bool from_memory = unit->mode != SDP_OP_PER_LAYER;

	dla_emit(lowering, SDP_D_DP_EW_CFG, unit_config(unit, ACTIVATION_LUT));
	if (!unit->enable)
		return;

	if (dla_sdp_has_alu(unit))
		emit_y_operand(lowering, from_memory, unit->alu_operand, &unit->cvt.alu_cvt, 0);
	if (dla_sdp_has_mul(unit))
		emit_y_operand(lowering, from_memory, unit->mul_operand, &unit->cvt.mul_cvt,
			       Y_MUL_STEP);
	dla_emit(lowering, SDP_D_DP_EW_TRUNCATE_VALUE, unit->truncate);
}

static int emit_destination(const struct dla_sdp *sdp)
{
	struct dla_lowering *lowering = sdp->lowering;

	dla_emit(lowering, SDP_D_DST_DMA_CFG, dla_ram_type(sdp->dst->type));
	if (sdp->dst->type == DLA_MEM_HW)
		return 0;

	dla_emit(lowering, SDP_D_DST_LINE_STRIDE, sdp->dst->line_stride);
	dla_emit(lowering, SDP_D_DST_SURFACE_STRIDE, sdp->dst->surf_stride);
	if (sdp->op->batch_num > 1)
		dla_emit(lowering, SDP_D_DST_BATCH_STRIDE, sdp->op->batch_stride);
	return dla_emit_address(lowering, SDP_D_DST_BASE_ADDR_LOW, SDP_D_DST_BASE_ADDR_HIGH,
				&sdp->output);
}

/* The output converter cannot be bypassed, so its enable field means nothing. */
static int emit_sdp(const struct dla_sdp *sdp)
{
	struct dla_lowering *lowering = sdp->lowering;
	const struct dla_sdp_op_desc *op = sdp->op;

	dla_begin_block(lowering, DLA_BLOCK_SDP);
	dla_emit(lowering, SDP_D_DATA_CUBE_WIDTH, sdp->src->width - 1);
	dla_emit(lowering, SDP_D_DATA_CUBE_HEIGHT, sdp->src->height - 1);
	dla_emit(lowering, SDP_D_DATA_CUBE_CHANNEL, sdp->src->channel - 1);
	emit_x_unit(lowering, &op->x1_op, 0);
	emit_x_unit(lowering, &op->x2_op, X_UNIT_STEP);
	emit_y_unit(lowering, &op->y_op);
	dla_emit(lowering, SDP_D_FEATURE_MODE_CFG,
		 DLA_FIELD(SDP_D_FEATURE_MODE_CFG, FLYING_MODE, !!lowering->feeder.op) |
		 DLA_FIELD(SDP_D_FEATURE_MODE_CFG, OUTPUT_DST, sdp->dst->type == DLA_MEM_HW) |
		 DLA_FIELD(SDP_D_FEATURE_MODE_CFG, WINOGRAD, op->conv_mode) |
		 DLA_FIELD(SDP_D_FEATURE_MODE_CFG, BATCH_NUMBER, op->batch_num - 1));
	dla_emit(lowering, SDP_D_DATA_FORMAT,
		 DLA_FIELD(SDP_D_DATA_FORMAT, PROC_PRECISION, dla_sdp_working_precision(op)) |
		 DLA_FIELD(SDP_D_DATA_FORMAT, OUT_PRECISION, op->dst_precision));
	dla_emit(lowering, SDP_D_CVT_OFFSET, op->out_cvt.offset);
	dla_emit(lowering, SDP_D_CVT_SCALE, (u16)op->out_cvt.scale);
	dla_emit(lowering, SDP_D_CVT_SHIFT, op->out_cvt.truncate);

	return emit_destination(sdp);
}

static int load_lut(const struct dla_sdp *sdp)
{
	const struct dla_sdp_op_desc *op = sdp->op;

	if (!op->y_op.enable || op->y_op.act != ACTIVATION_LUT)
		return 0;

	return dla_check_feature(sdp->lowering, "y_op.act", DLA_HAS_SDP_LUT, "SDP's LUT") ?:
	       dla_load_lut(sdp->lowering, DLA_BLOCK_SDP, op->lut_index, op->src_precision);
}

int dla_lower_sdp(struct dla_lowering *lowering)
{
	const struct dla_sdp_surface_desc *surface = &lowering->self.surface->sdp_surface;
	const struct dla_sdp_op_desc *op = &lowering->self.op->sdp_op;
	struct dla_sdp sdp = {
		.lowering = lowering,
		.op = op,
		.src = &surface->src_data,
		.dst = &surface->dst_data,
		.units = {
			{ .op = &op->x1_op, .data = &surface->x1_data },
			{ .op = &op->x2_op, .data = &surface->x2_data },
			{ .op = &op->y_op, .data = &surface->y_data },
		},
	};

	return dla_check_sdp(&sdp) ?: load_lut(&sdp) ?: emit_sdp_rdma(&sdp) ?: emit_sdp(&sdp);
}
