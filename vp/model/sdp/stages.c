// SPDX-License-Identifier: MIT
/* SDP's arithmetic, one element at a time. This is the reference for vector.c. */
#include "vp/model/post/smallfloat.h"
#include "vp/model/sdp/sdp.h"

/* The converter saturates to this width, and counts that, before it narrows to the output's. */
#define CONVERTER_BITS 17

static void widen(s32 *values, const void *data, enum precision precision, u32 step, u32 count)
{
	for (size_t i = 0; i < count; i++) {
		if (precision == PRECISION_INT8)
			values[i] = (s32)((const s8 *)data)[i * step];
		else if (precision == PRECISION_INT16)
			values[i] = ((const s16 *)data)[i * step];
		else
			values[i] = (s32)fp16_to_fp32(((const u16 *)data)[i * step]);
	}
}

static s64 alu_integer(enum sdp_algorithm algorithm, s64 value, s64 operand)
{
	if (algorithm == SDP_MAX)
		return value > operand ? value : operand;
	if (algorithm == SDP_MIN)
		return value < operand ? value : operand;
	return value + operand;
}

static u32 alu_float(const struct sdp_unit *unit, u32 value, u32 operand)
{
	if (!unit->alu.enabled)
		return value;
	if (unit->algorithm == SDP_SUM)
		return fp32_add(value, operand);
	if (unit->algorithm == SDP_EQUAL)
		return value != operand;

	if (fp32_is_nan(value))
		return value;
	if (fp32_is_nan(operand))
		return operand;
	if (fp32_rank(value) > fp32_rank(operand))
		return unit->algorithm == SDP_MAX ? value : operand;
	return unit->algorithm == SDP_MAX ? operand : value;
}

static u32 multiply_float(const struct sdp_unit *unit, u32 value, u32 operand)
{
	if (!unit->mul.enabled || (unit->prelu && !(value & FP32_SIGN)))
		return value;
	return fp32_multiply(value, operand);
}

static s32 x_integer(const struct sdp_unit *unit, s32 input, s32 alu, s32 mul)
{
	s64 sum = alu_integer(unit->algorithm, input, fixed_scale(alu, -unit->alu_shift));
	s32 result;

	/* What PReLU lets pass skips the shift, and so its saturation: a 33rd bit is lost. */
	if (unit->prelu && sum >= 0)
		result = (s32)fixed_wrap(sum, 32);
	else
		result = fixed_scale(sum * mul, unit->mul_shift);
	return unit->relu && result < 0 ? 0 : result;
}

static u32 x_float(const struct sdp_unit *unit, u32 input, u32 alu, u32 mul)
{
	u32 result = multiply_float(unit, alu_float(unit, input, alu), mul);

	return unit->relu && (result & FP32_SIGN) && !fp32_is_nan(result) ? 0 : result;
}

static void x_unit(const struct sdp_program *program, const struct sdp_unit *unit, s32 *values,
		   const struct sdp_operands *operands, u32 count)
{
	for (u32 i = 0; i < count; i++) {
		if (program->floating)
			values[i] =
				(s32)x_float(unit, values[i], operands->alu[i], operands->mul[i]);
		else
			values[i] = x_integer(unit, values[i], operands->alu[i], operands->mul[i]);
	}
}

static s32 y_integer(const struct sdp_unit *unit, s32 value, s32 alu, s32 mul)
{
	if (unit->mul.enabled && !(unit->prelu && value >= 0)) {
		mul = converter_apply(&unit->mul.converter, mul, 32);
		value = fixed_scale((s64)value * mul, unit->mul_shift);
	}
	if (!unit->alu.enabled)
		return value;

	alu = converter_apply(&unit->alu.converter, alu, 32);
	if (unit->algorithm == SDP_EQUAL)
		return value != alu;
	return (s32)fixed_saturate(alu_integer(unit->algorithm, value, alu), 32);
}

/* SDP interpolates by weighing the two entries. */
static s32 look_up_integer(const struct lookup_place *place, s32 input)
{
	const u16 *entry = &place->table->entries[place->index];
	s64 weight = (s64)place->fraction, whole = BIT_ULL(LOOKUP_FRACTION_BITS);

	if (place->range != LOOKUP_HIT)
		return (s32)fixed_saturate(lookup_extrapolate(place, input), 32);
	return fixed_scale((s16)entry[0] * (whole - weight) + (s16)entry[1] * weight,
			   LOOKUP_FRACTION_BITS);
}

static u32 weigh(u64 weight, u16 entry)
{
	return fp17_multiply(fp17_from_fixed(weight, LOOKUP_FRACTION_BITS), fp16_to_fp17(entry));
}

static u32 look_up_float(const struct lookup_place *place, u32 input)
{
	const u16 *entry = &place->table->entries[place->index];
	u32 first, second;

	if (place->range == LOOKUP_HIT) {
		first = weigh(BIT_ULL(LOOKUP_FRACTION_BITS) - place->fraction, entry[0]);
		second = weigh(place->fraction, entry[1]);
	} else {
		lookup_line_fp17(place, input, &first, &second);
	}
	return fp17_to_fp32(fp17_add(first, second));
}

/* Unlike CDP's, these counters overlap: "hybrid" is every element that is interpolated. */
static s32 look_up(const struct lookup *lookup, s32 input, struct lookup_counts *counts)
{
	struct lookup_place place = lookup_find(lookup, input);

	counts->underflow += place.range == LOOKUP_UNDER;
	counts->overflow += place.range == LOOKUP_OVER;
	counts->hybrid += place.range == LOOKUP_HIT;
	counts->le_hit += place.le_range == LOOKUP_HIT;
	counts->lo_hit += place.lo_range == LOOKUP_HIT;
	if (lookup->floating)
		return (s32)look_up_float(&place, input);
	return look_up_integer(&place, input);
}

void sdp_y_unit(const struct sdp_program *program, s32 *values, const struct sdp_operands *operands,
		u32 count, struct sdp_counts *counts)
{
	const struct sdp_unit *unit = &program->units[SDP_Y];

	for (u32 i = 0; i < count; i++) {
		s32 alu = operands->alu[i], mul = operands->mul[i];

		if (program->floating)
			values[i] = (s32)alu_float(unit, multiply_float(unit, values[i], mul), alu);
		else
			values[i] = y_integer(unit, values[i], alu, mul);
		if (unit->lut)
			values[i] = look_up(&program->lookup, values[i], &counts->lut);
	}
}

/* nv_full's converter is a synthesised one, as in converter_clips(). The others are exact. */
void sdp_clip_limits(const struct sdp_program *program, s32 *low, s32 *high)
{
	s32 limit = 1 << CONVERTER_BITS;

	*low = program->exact_saturation ? -limit : -limit - 2;
	*high = program->exact_saturation ? limit - 1 : limit + 2;
}

static s32 convert_element(const struct sdp_program *program, s32 value)
{
	const struct converter *converter = &program->converter;

	if (program->floating && program->output == PRECISION_FP16)
		return (s32)fp32_to_fp16(value);
	if (program->floating)
		return fp16_to_int16(fp32_to_fp16(value));
	if (program->output == PRECISION_FP16)
		return (s32)fp16_from_integer(converter_apply(converter, value, CONVERTER_BITS));
	return converter_apply(converter, value, 8 * precision_bytes(program->output));
}

static void convert(const struct sdp_program *program, void *output, const s32 *values, u32 count,
		    struct sdp_counts *counts)
{
	const struct converter *converter = &program->converter;
	s32 low, high;

	sdp_clip_limits(program, &low, &high);
	for (u32 i = 0; i < count; i++) {
		s32 result = convert_element(program, values[i]);
		s64 halves = 2 * converter_product(converter, values[i]) >> converter->shift;

		if (program->output == PRECISION_FP16) {
			counts->saturated += fp16_is_largest(result);
			counts->nan += fp16_is_nan(result);
		} else if (!program->floating) {
			counts->saturated += halves < low || halves >= high;
		}

		if (program->output == PRECISION_INT8)
			((u8 *)output)[i] = (u8)result;
		else
			((u16 *)output)[i] = (u16)result;
	}
}

const struct sdp_stages sdp_portable_stages = { widen, x_unit, convert };
