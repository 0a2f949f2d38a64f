// SPDX-License-Identifier: MIT
/* Turns SDP's registers into a program. */
#include "vp/model/post/feature.h"
#include "vp/model/post/smallfloat.h"
#include "vp/model/sdp/sdp.h"

/* The shifters of the X units have six bits, although one field is wider. */
#define X_SHIFT_MASK 0x3f

/* The BN registers repeat the BS ones, and EW_CFG has the same fields but for its last. */
#define X_FIELD(regs, base, name, field)                                                           \
	dla_field_get(name##__##field, REG(regs, (name)-SDP_D_DP_BS_CFG + (base)))

static bool is_floating(const struct regs *regs)
{
	return FIELD(regs, SDP_D_DATA_FORMAT, PROC_PRECISION) == PRECISION_FP16;
}

static struct sdp_unit decode_switches(u32 config, bool floating)
{
	struct sdp_unit unit = {
		.enabled = !(config & SDP_D_DP_BS_CFG__BS_BYPASS),
		.algorithm = SDP_SUM,
		.mul.constant = floating ? FP32_ONE : 1,
	};

	unit.alu.enabled = unit.enabled && !(config & SDP_D_DP_BS_CFG__BS_ALU_BYPASS);
	unit.mul.enabled = unit.enabled && !(config & SDP_D_DP_BS_CFG__BS_MUL_BYPASS);
	unit.prelu = unit.mul.enabled && (config & SDP_D_DP_BS_CFG__BS_MUL_PRELU);
	if (unit.alu.enabled)
		unit.algorithm = dla_field_get(SDP_D_DP_BS_CFG__BS_ALU_ALGO, config);
	return unit;
}

static void decode_x_operand(const struct regs *regs, struct sdp_operand *operand, bool from_memory,
			     u32 value)
{
	if (!operand->enabled)
		return;

	operand->from_memory = from_memory;
	if (!is_floating(regs))
		operand->constant = (s16)value;
	else if (fp16_is_nan(value) && FIELD(regs, SDP_D_FEATURE_MODE_CFG, NAN_TO_ZERO))
		operand->constant = 0;
	else
		operand->constant = (s32)fp16_to_fp32(value);
}

static struct sdp_unit decode_x(const struct regs *regs, u32 base)
{
	struct sdp_unit unit = decode_switches(REG(regs, base), is_floating(regs));

	decode_x_operand(regs, &unit.alu, X_FIELD(regs, base, SDP_D_DP_BS_ALU_CFG, BS_ALU_SRC),
			 X_FIELD(regs, base, SDP_D_DP_BS_ALU_SRC_VALUE, BS_ALU_OPERAND));
	decode_x_operand(regs, &unit.mul, X_FIELD(regs, base, SDP_D_DP_BS_MUL_CFG, BS_MUL_SRC),
			 X_FIELD(regs, base, SDP_D_DP_BS_MUL_SRC_VALUE, BS_MUL_OPERAND));
	unit.alu_shift = X_FIELD(regs, base, SDP_D_DP_BS_ALU_CFG, BS_ALU_SHIFT_VALUE);
	unit.mul_shift = X_FIELD(regs, base, SDP_D_DP_BS_MUL_CFG, BS_MUL_SHIFT_VALUE);
	unit.mul_shift &= X_SHIFT_MASK;
	unit.relu = !X_FIELD(regs, base, SDP_D_DP_BS_CFG, BS_RELU_BYPASS);
	return unit;
}

/* The registers of the MUL operand repeat those of the ALU one. */
static void decode_y_operand(const struct regs *regs, struct sdp_operand *operand, u32 base)
{
	u32 shift = base - SDP_D_DP_EW_ALU_CFG;

	if (!operand->enabled)
		return;

	operand->from_memory = REG(regs, base) & SDP_D_DP_EW_ALU_CFG__EW_ALU_SRC;
	operand->constant = (s32)REG(regs, SDP_D_DP_EW_ALU_SRC_VALUE + shift);
	operand->converter.scale = 1;
	if (!operand->from_memory || (REG(regs, base) & SDP_D_DP_EW_ALU_CFG__EW_ALU_CVT_BYPASS))
		return;

	operand->converter.offset = (s32)REG(regs, SDP_D_DP_EW_ALU_CVT_OFFSET_VALUE + shift);
	operand->converter.scale = (s16)REG(regs, SDP_D_DP_EW_ALU_CVT_SCALE_VALUE + shift);
	operand->converter.shift = REG(regs, SDP_D_DP_EW_ALU_CVT_TRUNCATE_VALUE + shift);
}

static struct sdp_unit decode_y(const struct regs *regs)
{
	struct sdp_unit unit = decode_switches(REG(regs, SDP_D_DP_EW_CFG), is_floating(regs));

	decode_y_operand(regs, &unit.alu, SDP_D_DP_EW_ALU_CFG);
	decode_y_operand(regs, &unit.mul, SDP_D_DP_EW_MUL_CFG);
	unit.mul_shift = FIELD(regs, SDP_D_DP_EW_TRUNCATE_VALUE, EW_TRUNCATE);
	unit.lut = unit.enabled && !FIELD(regs, SDP_D_DP_EW_CFG, EW_LUT_BYPASS);
	unit.enabled = unit.alu.enabled || unit.mul.enabled || unit.lut;
	return unit;
}

void sdp_decode_units(const struct regs *regs, struct sdp_unit units[SDP_UNITS])
{
	units[SDP_X1] = decode_x(regs, SDP_D_DP_BS_CFG);
	units[SDP_X2] = decode_x(regs, SDP_D_DP_BN_CFG);
	units[SDP_Y] = decode_y(regs);
}

static void decode_lookup(const struct regs *regs, const struct lut *lut, struct lookup *lookup)
{
	const struct lookup_registers registers = {
		.config = REG(regs, SDP_S_LUT_CFG),
		.info = REG(regs, SDP_S_LUT_INFO),
		.le.start = (s32)REG(regs, SDP_S_LUT_LE_START),
		.le.end = (s32)REG(regs, SDP_S_LUT_LE_END),
		.le.scale = REG(regs, SDP_S_LUT_LE_SLOPE_SCALE),
		.le.shift = REG(regs, SDP_S_LUT_LE_SLOPE_SHIFT),
		.lo.start = (s32)REG(regs, SDP_S_LUT_LO_START),
		.lo.end = (s32)REG(regs, SDP_S_LUT_LO_END),
		.lo.scale = REG(regs, SDP_S_LUT_LO_SLOPE_SCALE),
		.lo.shift = REG(regs, SDP_S_LUT_LO_SLOPE_SHIFT),
		.select_bits = 8,
		.origin_bits = 32,
	};

	lookup_init(lookup, &registers, lut, is_floating(regs));
}

void sdp_decode(const struct model *model, const struct post_op *op, struct sdp_program *program)
{
	const struct regs *regs = op->regs;

	*program = (struct sdp_program){
		.cube = feature_cube(model, REG(regs, SDP_D_DATA_CUBE_WIDTH),
				     REG(regs, SDP_D_DATA_CUBE_HEIGHT),
				     REG(regs, SDP_D_DATA_CUBE_CHANNEL),
				     FIELD(regs, SDP_D_DATA_FORMAT, PROC_PRECISION)),
		.output = FIELD(regs, SDP_D_DATA_FORMAT, OUT_PRECISION),
		.floating = is_floating(regs),
		.from_cacc = FIELD(regs, SDP_D_FEATURE_MODE_CFG, FLYING_MODE),
		.to_pdp = FIELD(regs, SDP_D_FEATURE_MODE_CFG, OUTPUT_DST),
		.winograd = FIELD(regs, SDP_D_FEATURE_MODE_CFG, WINOGRAD),
		.exact_saturation = model_config(model)->map == DLA_MAP_V2,
		.converter.offset = (s32)REG(regs, SDP_D_CVT_OFFSET),
		.converter.scale = (s16)REG(regs, SDP_D_CVT_SCALE),
		.converter.shift = FIELD(regs, SDP_D_CVT_SHIFT, CVT_SHIFT),
	};
	program->cube.batches = FIELD(regs, SDP_D_FEATURE_MODE_CFG, BATCH_NUMBER) + 1;
	program->nan_to_zero =
		program->floating && FIELD(regs, SDP_D_FEATURE_MODE_CFG, NAN_TO_ZERO);

	sdp_decode_units(regs, program->units);
	program->equality = program->units[SDP_Y].algorithm == SDP_EQUAL;
	if (program->units[SDP_Y].lut)
		decode_lookup(regs, op->lut, &program->lookup);
}
