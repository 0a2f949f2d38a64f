// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Checks an SDP operation, and works out what it reads and writes. */
#include "firmware/engines/sdp.h"

#define MAX_SHIFT	SDP_D_CVT_SHIFT__CVT_SHIFT

/* A batch is written in pairs of atoms. */
#define BATCH_ALIGNMENT	64

static const struct {
	const char *op;
	const char *data;
} unit_names[DLA_SDP_UNITS] = {
	{ "x1_op", "x1_data" }, { "x2_op", "x2_data" }, { "y_op", "y_data" },
};

static int check_conversion(const struct dla_sdp *sdp)
{
	u32 from = sdp->op->src_precision, to = sdp->op->dst_precision;
	const char *problem;

	if (from == to)
		return 0;

	if (from != PRECISION_INT16 && to != PRECISION_INT16)
		problem = "between int8 and fp16";
	else if (sdp->dst->type == DLA_MEM_HW)
		problem = "what it sends to PDP";
	else if (sdp->lowering->feeder.op && dla_element_size(from) != dla_element_size(to))
		problem = "a convolution's output to another element size";
	else
		return 0;

	return dla_refuse(sdp->lowering, -EINVAL, "dst_precision",
			  "is %u and src_precision %u, but SDP cannot convert %s", to, from,
			  problem);
}

static int check_feeder(const struct dla_sdp *sdp)
{
	struct dla_lowering *lowering = sdp->lowering;
	const struct dla_conv_op_desc *conv = &lowering->feeder.op->conv_op;
	const struct dla_sdp_op_desc *op = sdp->op;

	return dla_check_fed(lowering, sdp->src, &lowering->feeder.surface->conv_surface.dst_data,
			     "CONV") ?:
	       dla_check_equal(lowering, "src_precision", op->src_precision, conv->out_precision,
			       "CONV's out_precision") ?:
	       dla_check_equal(lowering, "conv_mode", op->conv_mode, conv->conv_mode, "CONV's") ?:
	       dla_check_equal(lowering, "batch_num", op->batch_num, conv->batch, "CONV's batch");
}

/* Winograd and batches have an order of elements that only CONV sends and only memory takes. */
static int check_order(const struct dla_sdp *sdp)
{
	const struct dla_sdp_op_desc *op = sdp->op;
	const char *source = "the only one that SDP can read from memory";

	if (sdp->lowering->feeder.op) {
		int error = check_feeder(sdp);

		if (error || sdp->dst->type != DLA_MEM_HW)
			return error;
		source = "the only one that PDP can take on the fly";
	}

	return dla_check_equal(sdp->lowering, "conv_mode", op->conv_mode, CONV_MODE_DIRECT,
			       source) ?:
	       dla_check_equal(sdp->lowering, "batch_num", op->batch_num, 1, source);
}

static int check_at_most(const struct dla_sdp *sdp, enum dla_sdp_unit_id id, const char *member,
			 u32 value, u32 most)
{
	if (value > most)
		return dla_refuse_member(sdp->lowering, -EINVAL, unit_names[id].op, member,
					 "is %u, but must be from 0 to %u", value, most);
	return 0;
}

static int check_activation(const struct dla_sdp *sdp, enum dla_sdp_unit_id id)
{
	const struct dla_sdp_op *unit = sdp->units[id].op;
	const char *problem;

	if (unit->act > ACTIVATION_PRELU)
		problem = "there is no such activation";
	else if (unit->act == ACTIVATION_RELU && id == DLA_SDP_Y)
		problem = "only the X units have a ReLU";
	else if (unit->act == ACTIVATION_LUT && id != DLA_SDP_Y)
		problem = "only the Y unit has a LUT";
	else if (unit->act == ACTIVATION_PRELU && !dla_sdp_has_mul(unit))
		problem = "PReLU needs the multiplier";
	else
		return 0;

	return dla_refuse_member(sdp->lowering, -EINVAL, unit_names[id].op, "act", "is %u, but %s",
				 unit->act, problem);
}

static int check_operand(const struct dla_sdp *sdp, enum dla_sdp_unit_id id, const char *member,
			 s32 value)
{
	if (!dla_fits_16_bits(value))
		return dla_refuse_member(sdp->lowering, -EINVAL, unit_names[id].op, member,
					 "is %d, which does not fit in 16 bits", value);
	return 0;
}

static int check_x_unit(const struct dla_sdp *sdp, enum dla_sdp_unit_id id)
{
	const struct dla_sdp_op *unit = sdp->units[id].op;
	bool constant = unit->mode == SDP_OP_PER_LAYER;
	int error = 0;

	if (dla_sdp_has_alu(unit))
		error = check_at_most(sdp, id, "shift_value", unit->shift_value, MAX_SHIFT) ?:
			check_operand(sdp, id, "alu_operand", constant ? unit->alu_operand : 0);
	if (!error && dla_sdp_has_mul(unit) && constant)
		error = check_operand(sdp, id, "mul_operand", unit->mul_operand);
	return error;
}

static int check_y_converter(const struct dla_sdp *sdp, const char *name,
			     const struct dla_cvt_param *cvt)
{
	if (cvt->enable && cvt->truncate > MAX_SHIFT)
		return dla_refuse_member(sdp->lowering, -EINVAL, name, "truncate",
					 "is %u, but must be from 0 to %u", cvt->truncate,
					 MAX_SHIFT);
	return 0;
}

static int check_y_unit(const struct dla_sdp *sdp)
{
	const struct dla_sdp_op *unit = &sdp->op->y_op;
	int error;

	error = dla_check_feature(sdp->lowering, "y_op.enable", DLA_HAS_SDP_Y, "SDP's Y unit");
	if (error || unit->mode == SDP_OP_PER_LAYER)
		return error;

	if (dla_sdp_has_alu(unit))
		error = check_y_converter(sdp, "y_op.cvt.alu_cvt", &unit->cvt.alu_cvt);
	if (!error && dla_sdp_has_mul(unit))
		error = check_y_converter(sdp, "y_op.cvt.mul_cvt", &unit->cvt.mul_cvt);
	return error;
}

/*
 * An operand has a value, or a pair, for each channel of the surfaces that the units work on.
 * Those for one pixel, or for each kernel, are read in one piece whatever the strides.
 */
static int access_operand(struct dla_sdp *sdp, enum dla_sdp_unit_id id)
{
	struct dla_lowering *lowering = sdp->lowering;
	struct dla_sdp_unit *unit = &sdp->units[id];
	const char *name = unit_names[id].data;
	u32 precision = dla_sdp_working_precision(sdp->op);
	struct dla_shape shape = dla_shape_of(lowering, sdp->src, precision);
	u32 size = dla_element_size(unit->op->precision);
	u32 pixel = lowering->config->atom_size / dla_element_size(precision) * size *
		    (unit->op->type == SDP_OP_BOTH ? 2 : 1);

	if (size < dla_element_size(precision))
		return dla_refuse_member(lowering, -EINVAL, unit_names[id].op, "precision",
					 "is int8, but 16-bit data needs 16-bit operands");

	unit->access = dla_access_to(lowering, unit->data, name, shape.surfaces * pixel);
	if (sdp->op->batch_num > 1)
		unit->access.alignment = BATCH_ALIGNMENT;
	if (unit->op->mode == SDP_OP_PER_KERNEL || shape.width * shape.height == 1)
		return 0;

	unit->access.extent = dla_span(shape.surfaces, unit->data->surf_stride,
				       dla_span(shape.height, unit->data->line_stride,
						shape.width * pixel));
	return dla_check_stride(lowering, name, "line_stride", unit->data->line_stride, 0) ?:
	       dla_check_stride(lowering, name, "surf_stride", unit->data->surf_stride, 0);
}

static int check_unit(struct dla_sdp *sdp, enum dla_sdp_unit_id id)
{
	const struct dla_sdp_op *unit = sdp->units[id].op;
	int error;

	if (!unit->enable)
		return 0;

	/* SDP_ALU_OP_EQL writes no output, only a flag that no descriptor can ask for. */
	error = check_at_most(sdp, id, "type", unit->type, SDP_OP_BOTH) ?:
		check_at_most(sdp, id, "mode", unit->mode, SDP_OP_PER_POINT) ?:
		check_at_most(sdp, id, "alu_type", dla_sdp_has_alu(unit) ? unit->alu_type : 0,
			      SDP_ALU_OP_SUM) ?:
		(id == DLA_SDP_Y ? check_y_unit(sdp) : check_x_unit(sdp, id)) ?:
		check_activation(sdp, id);
	if (error || !dla_sdp_reads_memory(unit))
		return error;

	return check_at_most(sdp, id, "precision", unit->precision, PRECISION_FP16) ?:
	       access_operand(sdp, id);
}

/* With int8 at the other end, 16-bit surfaces move in pairs, even if the last is empty. */
static struct dla_shape shape_in_memory(const struct dla_sdp *sdp, u32 precision)
{
	u32 working = dla_sdp_working_precision(sdp->op);
	struct dla_shape shape = dla_shape_of(sdp->lowering, sdp->src, working);

	if (dla_element_size(precision) > dla_element_size(working))
		shape.surfaces *= 2;
	return shape;
}

/* The surfaces of a single pixel are moved in one piece, whatever their stride. */
static int check_packed(const struct dla_sdp *sdp, const struct dla_shape *shape, const char *field,
			u32 surf_stride)
{
	if (shape->width * shape->height > 1 || shape->surfaces == 1 || sdp->op->batch_num > 1)
		return 0;

	return dla_check_equal(sdp->lowering, field, surf_stride, sdp->lowering->config->atom_size,
			       "a 1x1 cube must be packed, and an atom's size");
}

static int check_input(struct dla_sdp *sdp)
{
	struct dla_lowering *lowering = sdp->lowering;
	struct dla_shape shape;

	if (lowering->feeder.op)
		return 0;

	shape = shape_in_memory(sdp, sdp->op->src_precision);
	return dla_access_source(lowering, sdp->src, &shape, sdp->op->src_precision, &sdp->input) ?:
	       check_packed(sdp, &shape, "src_data.surf_stride", sdp->src->surf_stride) ?:
	       dla_move_to_roi(lowering, sdp->src->line_stride, 1, &sdp->input);
}

/* CACC pairs a batch's atoms by its own strides, and SDP must find the same pairs by ours. */
static int check_batch_output(struct dla_sdp *sdp)
{
	const struct dla_data_cube *sent = &sdp->lowering->feeder.surface->conv_surface.dst_data;
	u32 differences = (sent->line_stride ^ sdp->dst->line_stride) |
			  (sent->surf_stride ^ sdp->dst->surf_stride);
	u32 stride = sdp->op->batch_stride;
	u64 item = sdp->output.extent;

	sdp->output.extent = dla_span(sdp->op->batch_num, stride, item);
	if (sdp->src->width > 1) {
		sdp->output.alignment = BATCH_ALIGNMENT;
		if (!IS_ALIGNED(differences, BATCH_ALIGNMENT))
			return dla_refuse(sdp->lowering, -EINVAL, "dst_data",
					  "must have CONV's strides, modulo %u, in a batch",
					  BATCH_ALIGNMENT);
	}
	return dla_check_stride(sdp->lowering, NULL, "batch_stride", stride, 0);
}

static int check_output(struct dla_sdp *sdp)
{
	const struct dla_data_cube *src = sdp->src, *dst = sdp->dst;
	struct dla_lowering *lowering = sdp->lowering;
	const struct dla_sdp_op_desc *op = sdp->op;
	struct dla_shape shape;
	int error = 0;

	if (dst->type == DLA_MEM_HW)
		return 0;

	/* Winograd's output is rounded up to 4x4 tiles, for which only the strides leave room. */
	if (op->conv_mode == CONV_MODE_DIRECT)
		error = dla_check_holds(lowering, dst, src->width, src->height, src->channel);

	shape = shape_in_memory(sdp, op->dst_precision);
	return error ?:
	       dla_access_destination(lowering, dst, &shape, op->dst_precision, &sdp->output) ?:
	       check_packed(sdp, &shape, "dst_data.surf_stride", dst->surf_stride) ?:
	       (op->batch_num > 1 ? check_batch_output(sdp) : 0);
}

int dla_check_sdp(struct dla_sdp *sdp)
{
	struct dla_lowering *lowering = sdp->lowering;
	const struct dla_sdp_op_desc *op = sdp->op;

	return dla_check_precision(lowering, "src_precision", op->src_precision) ?:
	       dla_check_precision(lowering, "dst_precision", op->dst_precision) ?:
	       check_conversion(sdp) ?:
	       dla_check_range(lowering, "out_cvt.truncate", op->out_cvt.truncate, 0, MAX_SHIFT) ?:
	       dla_check_size(lowering, sdp->src, "src_data") ?:
	       check_order(sdp) ?:
	       check_input(sdp) ?:
	       check_output(sdp) ?:
	       check_unit(sdp, DLA_SDP_X1) ?:
	       check_unit(sdp, DLA_SDP_X2) ?:
	       check_unit(sdp, DLA_SDP_Y);
}
