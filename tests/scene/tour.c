// SPDX-License-Identifier: MIT
/*
 * Runs one task that uses all six engines of an nv_full, with a statistics list, and checks its
 * outputs. Then it prints each list in hex, so that a test can hold the dumps against them.
 */
#include <stdio.h>
#include <stdlib.h>

#include "tests/scene/parts.h"
#include "tests/scene/run.h"

#define HALF_NAN 0x7e00
#define HALF_INFINITY 0x7c00

/* Values that differ from their neighbours', so that a dump cannot mix two fields up unseen. */
static const struct dla_conv_op_desc conv = {
	.kernel_width_csc = 3,
	.kernel_height_csc = 4,
	.dilation_x = 2,
	.dilation_y = 1,
	.conv_stride_x = 1,
	.conv_stride_y = 2,
	.pad_x_left = 2,
	.pad_x_right = 1,
	.pad_y_top = 0,
	.pad_y_bottom = 3,
	.pad_val = -7,
	.out_cvt.truncate = 8,
};

static const struct dla_pdp_op_desc pool = {
	.pool_mode = POOL_MODE_MIN,
	.pool_width = POOL_SIZE_3,
	.pool_height = POOL_SIZE_2,
	.stride_x = 2,
	.stride_y = 1,
	.pad_left = 1,
	.split_num = 1,
};

static struct dla_sdp_op_desc activation(struct scene *scene)
{
	struct dla_sdp_op_desc op = scene_plain_sdp(PRECISION_INT8);

	op.x1_op = (struct dla_sdp_op){ .enable = 1,
					.type = SDP_OP_ADD,
					.alu_type = SDP_ALU_OP_SUM,
					.mode = SDP_OP_PER_KERNEL,
					.precision = PRECISION_INT16 };
	op.y_op = (struct dla_sdp_op){ .enable = 1, .act = ACTIVATION_LUT };
	op.lut_index = (s16)scene_lut(scene, 0, true);
	op.out_cvt.offset = -5;
	op.out_cvt.scale = 400;
	return op;
}

static struct dla_cdp_op_desc normalisation(struct scene *scene)
{
	return (struct dla_cdp_op_desc){ .lut_index = (s16)scene_lut(scene, 0, false),
					 .in_cvt = { .scale = 3, .truncate = 5, .enable = 1 },
					 .out_cvt = { .scale = -2, .truncate = 3, .enable = 1 },
					 .local_size = 5 };
}

static void poke(struct scene *scene, const struct tensor *tensor, int channel, u16 bits)
{
	memcpy(scene->buffers[tensor->cube.address].bytes + tensor->cube.offset +
		       channel * sizeof(bits),
	       &bits, sizeof(bits));
}

/* Plain C has no values for these outputs, only the counts. SDP clamps an infinity. */
static void add_special_values(struct scene *scene)
{
	const struct dla_pdp_op_desc copy = {
		.pool_mode = POOL_MODE_MAX, .stride_x = 1, .stride_y = 1, .split_num = 1
	};
	struct tensor *in = scene_input(scene, PRECISION_FP16, 2, 2, 16, 2);
	struct tensor *pooled = scene_pdp(scene, in, copy);
	struct tensor *passed = scene_sdp(scene, in, scene_plain_sdp(PRECISION_FP16), false);

	for (int channel = 0; channel < 5; channel++)
		poke(scene, in, channel, channel < 3 ? HALF_NAN : HALF_INFINITY);
	pooled->unknown = passed->unknown = true;
	scene->stats[pooled->producer].pdp_stat = (struct dla_pdp_stat_desc){ .nan_input_num = 3,
									      .inf_input_num = 2,
									      .nan_output_num = 3 };
	scene->stats[passed->producer].sdp_stat = (struct dla_sdp_stat_desc){
		.nan_input_num = 3, .inf_input_num = 2, .nan_output_num = 3, .saturation_count = 2
	};
}

static struct scene *build_tour(void)
{
	struct scene *scene = scene_create(dla_config_by_name("nv_full"), 1);
	const struct tensor *tensor = scene_input(scene, PRECISION_INT8, 11, 9, 13, 128);

	tensor = scene_bdma(scene, tensor, 2);
	tensor = scene_conv(scene, tensor, conv, 32);
	tensor = scene_sdp(scene, tensor, activation(scene), false);
	tensor = scene_pdp(scene, tensor, pool);
	tensor = scene_cdp(scene, tensor, normalisation(scene));
	scene_rubik(scene, tensor, (struct dla_rubik_op_desc){ .mode = RUBIK_MODE_SPLIT });
	add_special_values(scene);
	scene->network.stat_list_index =
		(s16)scene_add_buffer(scene, scene->network.num_operations * sizeof(*scene->stats));
	return scene;
}

static void print_list(const char *name, const void *list, size_t count, size_t size)
{
	printf("%s ", name);
	for (size_t i = 0; i < count * size; i++)
		printf("%02x", ((const u8 *)list)[i]);
	putchar('\n');
}

static void print_scene(const struct scene *scene, const void *stats)
{
	size_t count = scene->network.num_operations;

	print_list("network", &scene->network, 1, sizeof(scene->network));
	print_list("addresses", scene->addresses, scene->num_buffers, sizeof(*scene->addresses));
	print_list("graph", scene->graph, count, sizeof(*scene->graph));
	print_list("operations", scene->operations, count, sizeof(*scene->operations));
	print_list("surfaces", scene->surfaces, count, sizeof(*scene->surfaces));
	print_list("luts", scene->luts, scene->network.num_luts, sizeof(*scene->luts));
	print_list("expected_stats", scene->stats, count, sizeof(*scene->stats));
	print_list("stats", stats, count, sizeof(*scene->stats));
}

int main(void)
{
	struct nvdla_device *device = nvdla_device_open(NULL);
	struct scene *scene = build_tour();
	struct scene_run run = { 0 };
	const char *wrong = device ? scene_run(&run, device, scene, NULL) : nvdla_last_error();

	if (wrong)
		fprintf(stderr, "scene-tour: %s\n", wrong);
	else
		print_scene(scene, run.memory[scene->network.stat_list_index]);

	scene_run_release(&run);
	scene_destroy(scene);
	nvdla_device_close(device);
	return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
