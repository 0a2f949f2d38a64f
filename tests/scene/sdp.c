// SPDX-License-Identifier: MIT
/* SDP layers. */
#include "tests/scene/parts.h"

/* The hardware counts what overflows its converter, not what the output's type then clamps. */
#define CONVERTER_BITS 17

/* A unit's operands. For SDP_OP_BOTH, the ALU's and the multiplier's take turns as channels. */
struct unit {
	const struct dla_sdp_op *op;
	struct tensor *operands;
};

static int components(const struct dla_sdp_op *op)
{
	return op->type == SDP_OP_BOTH ? 2 : 1;
}

static bool reads_memory(const struct dla_sdp_op *op)
{
	return op->enable && op->type != SDP_OP_NONE && op->mode != SDP_OP_PER_LAYER;
}

/* Operands lie as the data does, in atoms that are wider by what each element has more. */
static struct dla_data_cube make_operands(struct scene *scene, const struct tensor *in,
					  struct unit *unit)
{
	const struct dla_sdp_op *op = unit->op;
	bool per_point = op->mode == SDP_OP_PER_POINT;
	size_t size = element_size(op->precision);
	size_t per_atom = scene->config->atom_size / element_size(in->precision) * components(op);
	struct dla_data_cube cube = { .address = -1, .channel = in->channels };
	struct tensor *operands;

	if (!reads_memory(op))
		return cube;

	cube.width = per_point ? in->width : 1;
	cube.height = per_point ? in->height : 1;
	operands = scene_tensor(scene, op->precision, cube.width, cube.height,
				in->channels * components(op));
	cube.line_stride = cube.width * per_atom * size;
	cube.surf_stride = cube.height * cube.line_stride;
	cube.size = CEIL(operands->channels, per_atom) * cube.surf_stride;
	/* The hardware fetches whole atoms. */
	cube.address = (s16)scene_add_buffer(scene, CEIL(cube.size, 32) * (size_t)32);

	for_each_element(operands, x, y, c) {
		s32 value = scene_random_value(scene, op->precision,
					       op->precision == PRECISION_FP16 ? 1 : 300);
		size_t offset = c / per_atom * cube.surf_stride + (size_t)y * cube.line_stride +
				(x * per_atom + c % per_atom) * size;

		*element(operands, x, y, c) = value;
		scene_store(scene->buffers[cube.address].bytes + offset, op->precision, value);
	}
	unit->operands = operands;
	return cube;
}

struct place {
	int x, y, c;
};

static s64 operand(const struct unit *unit, struct place at, bool multiplier)
{
	const struct dla_sdp_op *op = unit->op;
	const struct dla_cvt_param *cvt = multiplier ? &op->cvt.mul_cvt : &op->cvt.alu_cvt;
	int channel = op->type == SDP_OP_BOTH ? 2 * at.c + multiplier : at.c;
	s64 value;

	if (!unit->operands)
		return multiplier ? op->mul_operand : op->alu_operand;

	value = op->mode == SDP_OP_PER_POINT ? *element(unit->operands, at.x, at.y, channel) :
					       *element(unit->operands, 0, 0, channel);
	return cvt->enable ? convert(value, cvt) : value;
}

static s64 alu(const struct unit *unit, struct place at, s64 value)
{
	s64 other;

	if (unit->op->type != SDP_OP_ADD && unit->op->type != SDP_OP_BOTH)
		return value;

	other = saturate(operand(unit, at, false) * (1LL << unit->op->shift_value), 32);
	if (unit->op->alu_type == SDP_ALU_OP_SUM)
		return value + other;
	return (unit->op->alu_type == SDP_ALU_OP_MAX) == (value > other) ? value : other;
}

static bool multiplies(const struct dla_sdp_op *op)
{
	return op->type == SDP_OP_MUL || op->type == SDP_OP_BOTH;
}

static s64 multiply(const struct unit *unit, struct place at, s64 value)
{
	if (unit->op->act == ACTIVATION_PRELU && value >= 0)
		return saturate(value, 32);
	if (multiplies(unit->op))
		value *= operand(unit, at, true);
	return saturate(shift_right(value, unit->op->truncate), 32);
}

static s64 x_unit(const struct unit *unit, struct place at, s64 value)
{
	if (!unit->op->enable)
		return value;

	value = multiply(unit, at, alu(unit, at, value));
	return unit->op->act == ACTIVATION_RELU && value < 0 ? 0 : value;
}

static s64 y_unit(const struct unit *unit, struct place at, s64 value)
{
	if (!unit->op->enable)
		return value;
	if (multiplies(unit->op))
		value = multiply(unit, at, value);
	return saturate(alu(unit, at, value), 32);
}

static bool overflows(const struct scene *scene, s64 value, const struct dla_cvt_param *cvt)
{
	if (scene->config->map == DLA_MAP_V1)
		return counts_as_saturated(value, cvt, CONVERTER_BITS);
	return convert(value, cvt) != saturate(convert(value, cvt), CONVERTER_BITS);
}

static void compute(const struct scene *scene, const struct dla_sdp_op_desc *op,
		    const struct unit *units, const struct tensor *in, struct tensor *out)
{
	struct dla_sdp_stat_desc *stats = &scene->stats[out->producer].sdp_stat;
	int bits = 8 * element_size(out->precision);
	struct lut_counts counts = { 0 };

	for_each_element(out, x, y, c) {
		struct place at = { x, y, c };
		s64 value = *element(in, x, y, c);

		value = y_unit(&units[2], at, x_unit(&units[1], at, x_unit(&units[0], at, value)));
		if (op->y_op.enable && op->y_op.act == ACTIVATION_LUT)
			value = saturate(scene_look_up(&scene->luts[op->lut_index], value, &counts),
					 32);
		stats->saturation_count += overflows(scene, value, &op->out_cvt);
		*element(out, x, y, c) = (s32)saturate(convert(value, &op->out_cvt), bits);
	}

	stats->lut_underflow = counts.underflow + counts.between_under;
	stats->lut_overflow = counts.overflow + counts.between_over;
	/* Unlike CDP's, these three overlap. */
	stats->lut_hybrid = counts.both + counts.le_hit + counts.lo_hit;
	stats->lut_le_hit = counts.both + counts.le_hit;
	stats->lut_lo_hit = counts.both + counts.lo_hit;
}

struct dla_sdp_op_desc scene_plain_sdp(int precision)
{
	return (struct dla_sdp_op_desc){
		.src_precision = precision,
		.dst_precision = precision,
		.lut_index = -1,
		.out_cvt = { .scale = 1, .enable = 1 },
		.batch_num = 1,
	};
}

struct tensor *scene_sdp(struct scene *scene, const struct tensor *in, struct dla_sdp_op_desc op,
			 bool on_the_fly)
{
	struct unit units[] = { { &op.x1_op, NULL }, { &op.x2_op, NULL }, { &op.y_op, NULL } };
	struct dla_sdp_surface_desc surface = { .src_data = in->cube };
	struct tensor *out =
		scene_tensor(scene, op.dst_precision, in->width, in->height, in->channels);

	surface.x1_data = make_operands(scene, in, &units[0]);
	surface.x2_data = make_operands(scene, in, &units[1]);
	surface.y_data = make_operands(scene, in, &units[2]);
	if (!on_the_fly)
		scene_place(scene, out);
	surface.dst_data = out->cube;

	out->producer = scene_add_operation(scene, DLA_OP_SDP);
	scene->operations[out->producer].sdp_op = op;
	scene->surfaces[out->producer].sdp_surface = surface;
	scene_add_dependency(scene, in, out->producer);
	compute(scene, &op, units, in, out);
	return out;
}
