// SPDX-License-Identifier: MIT
/* Layers that normalise across channels. */
#include "tests/scene/parts.h"

static s64 converted(const struct tensor *in, const struct dla_cdp_op_desc *op, int x, int y, int c)
{
	if (c < 0 || c >= in->channels)
		return 0;

	return saturate(convert(*element(in, x, y, c), &op->in_cvt),
			8 * element_size(in->precision) + 1);
}

static s64 square_sum(const struct tensor *in, const struct dla_cdp_op_desc *op, int x, int y,
		      int c)
{
	s64 sum = 0;

	for (int i = c - op->local_size / 2; i <= c + op->local_size / 2; i++)
		sum += converted(in, op, x, y, i) * converted(in, op, x, y, i);
	return sum;
}

static void compute(const struct scene *scene, const struct dla_cdp_op_desc *op,
		    const struct tensor *in, struct tensor *out)
{
	struct dla_cdp_stat_desc *stats = &scene->stats[out->producer].cdp_stat;
	int bits = 8 * element_size(out->precision);
	struct lut_counts counts = { 0 };

	for_each_element(out, x, y, c) {
		s64 own = converted(in, op, x, y, c);
		s64 value = scene_look_up(&scene->luts[op->lut_index],
					  op->bypass_sqsum ? own : square_sum(in, op, x, y, c),
					  &counts);

		if (!op->bypass_out_mul)
			value *= own;
		stats->saturation_count += counts_as_saturated(value, &op->out_cvt, bits);
		*element(out, x, y, c) = (s32)saturate(convert(value, &op->out_cvt), bits);
	}

	stats->lut_uflow = counts.underflow;
	stats->lut_oflow = counts.overflow;
	stats->lut_hybrid = counts.both + counts.between_under + counts.between_over;
	stats->lut_le_hit = counts.le_hit;
	stats->lut_lo_hit = counts.lo_hit;
}

struct tensor *scene_cdp(struct scene *scene, const struct tensor *in, struct dla_cdp_op_desc op)
{
	struct tensor *out =
		scene_tensor(scene, in->precision, in->width, in->height, in->channels);

	op.in_precision = op.out_precision = in->precision;
	scene_place(scene, out);
	out->producer = scene_add_operation(scene, DLA_OP_CDP);
	scene->operations[out->producer].cdp_op = op;
	scene->surfaces[out->producer].cdp_surface =
		(struct dla_cdp_surface_desc){ in->cube, out->cube };
	scene_add_dependency(scene, in, out->producer);
	compute(scene, &op, in, out);
	return out;
}
