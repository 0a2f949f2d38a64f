// SPDX-License-Identifier: MIT
/* Layers that only move data: BDMA's and RUBIK's. */
#include "tests/scene/parts.h"

static struct tensor *same_values(struct scene *scene, const struct tensor *in)
{
	struct tensor *out =
		scene_tensor(scene, in->precision, in->width, in->height, in->channels);

	memcpy(out->values, in->values, sizeof(s32) * in->width * in->height * in->channels);
	return out;
}

/* The input's channels hold one output for each place in a cell of stride_x by stride_y. */
static struct tensor *contract(struct scene *scene, const struct tensor *in,
			       const struct dla_rubik_op_desc *op)
{
	int channels = in->channels / (op->stride_x * op->stride_y);
	struct tensor *out = scene_tensor(scene, in->precision, in->width * op->stride_x,
					  in->height * op->stride_y, channels);

	for_each_element(out, x, y, c) {
		int cell = y % op->stride_y * op->stride_x + x % op->stride_x;

		*element(out, x, y, c) =
			*element(in, x / op->stride_x, y / op->stride_y, cell * channels + c);
	}
	return out;
}

struct tensor *scene_rubik(struct scene *scene, const struct tensor *in,
			   struct dla_rubik_op_desc op)
{
	struct tensor *out =
		op.mode == RUBIK_MODE_CONTRACT ? contract(scene, in, &op) : same_values(scene, in);

	if (op.mode == RUBIK_MODE_SPLIT)
		scene_place_planar(scene, out);
	else
		scene_place(scene, out);

	op.precision = in->precision;
	out->producer = scene_add_operation(scene, DLA_OP_RUBIK);
	scene->operations[out->producer].rubik_op = op;
	scene->surfaces[out->producer].rubik_surface =
		(struct dla_rubik_surface_desc){ in->cube, out->cube };
	scene_add_dependency(scene, in, out->producer);
	return out;
}

/* BDMA has no offset field, so a band needs an entry of its own in the address list. */
static s16 band_address(struct scene *scene, const struct dla_data_cube *cube, int top)
{
	int entry = scene_add_buffer(scene, 1);

	scene->addresses[entry].buffer = cube->address;
	scene->addresses[entry].offset = cube->offset + top * cube->line_stride;
	return (s16)entry;
}

static struct dla_bdma_transfer_desc band(struct scene *scene, const struct tensor *in,
					  const struct tensor *out, int top, int bottom)
{
	u32 atom = scene->config->atom_size;

	return (struct dla_bdma_transfer_desc){
		.source_address = band_address(scene, &in->cube, top),
		.destination_address = band_address(scene, &out->cube, top),
		.line_size = in->width * atom,
		.line_repeat = bottom - top,
		.source_line = in->cube.line_stride,
		.destination_line = out->cube.line_stride,
		.surface_repeat = CEIL(in->channels * element_size(in->precision), atom),
		.source_surface = in->cube.surf_stride,
		.destination_surface = out->cube.surf_stride,
	};
}

struct tensor *scene_bdma(struct scene *scene, const struct tensor *in, int transfers)
{
	struct dla_bdma_surface_desc surface = { .num_transfers = transfers };
	struct tensor *out = same_values(scene, in);

	scene_place(scene, out);
	for (int i = 0; i < transfers; i++)
		surface.transfers[i] = band(scene, in, out, i * in->height / transfers,
					    (i + 1) * in->height / transfers);

	out->producer = scene_add_operation(scene, DLA_OP_BDMA);
	scene->operations[out->producer].bdma_op.num_transfers = transfers;
	scene->surfaces[out->producer].bdma_surface = surface;
	scene_add_dependency(scene, in, out->producer);
	return out;
}

void scene_empty_bdma(struct scene *scene)
{
	scene_add_operation(scene, DLA_OP_BDMA);
}
