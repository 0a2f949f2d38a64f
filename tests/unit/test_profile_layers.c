// SPDX-License-Identifier: MIT
/* The time and the work that `nvdla profile` gives each layer, against sums done by hand. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#undef fail /* umd/tensor has its own */
#include "umd/cli/cli.h"
#include "umd/cli/profile/timeline.h"

#define LAYER(kind, from, to, ...)                                                                 \
	{                                                                                          \
		.engine = DLA_OP_##kind, .enabled = (from), .completed = (to), .work = {           \
			__VA_ARGS__                                                                \
		}                                                                                  \
	}
#define CUBE(where, w, h, c)                                                                       \
	{                                                                                          \
		.type = DLA_MEM_##where, .width = (w), .height = (h), .channel = (c)               \
	}

struct expected {
	int64_t started, gap, time;
};

static void check(struct layer *layers, const struct expected *expected, size_t count, int64_t tail)
{
	struct timeline timeline = { .layers = layers, .num_layers = count, .total = 1000 };

	share_time(&timeline);
	for (size_t i = 0; i < count; i++) {
		assert_int_equal(layers[i].started, expected[i].started);
		assert_int_equal(layers[i].gap, expected[i].gap);
		assert_int_equal(layers[i].time, expected[i].time);
	}
	assert_int_equal(timeline.tail, tail);
}

static void a_fused_layer_gets_only_what_it_adds(void **state)
{
	struct layer layers[] = {
		LAYER(CONV, 10, 100, .feeds = true),
		LAYER(SDP, 11, 130, .fed = true, .feeds = true),
		LAYER(PDP, 12, 130, .fed = true),
	};

	(void)state;
	check(layers, (struct expected[]){ { 10, 10, 90 }, { 11, 0, 30 }, { 12, 0, 0 } }, 3, 870);
	assert_ptr_equal(layers[1].feeder, &layers[0]);
	assert_ptr_equal(layers[2].feeder, &layers[1]);
}

/* The graph decides the order on an engine, and not the indices. */
static void a_layer_enabled_ahead_starts_when_its_engine_is_free(void **state)
{
	struct layer layers[] = {
		LAYER(CONV, 5, 300, .feeds = true), LAYER(CONV, 0, 100, .feeds = true),
		LAYER(SDP, 0, 110, .fed = true),    LAYER(SDP, 5, 300, .fed = true),
		LAYER(SDP, 340, 400, .fed = false),
	};
	const struct expected expected[] = {
		{ 100, 0, 190 }, { 0, 0, 100 }, { 0, 0, 10 }, { 110, 0, 0 }, { 340, 40, 60 },
	};

	(void)state;
	check(layers, expected, COUNT_OF(layers), 600);
	assert_ptr_equal(layers[3].feeder, &layers[0]);
	assert_null(layers[4].feeder);
}

static void a_fused_layer_does_not_start_before_its_feeder(void **state)
{
	struct layer layers[] = {
		LAYER(SDP, 0, 200, .fed = false),
		LAYER(SDP, 10, 500, .feeds = true),
		LAYER(PDP, 10, 520, .fed = true),
	};

	(void)state;
	check(layers, (struct expected[]){ { 0, 0, 200 }, { 200, 0, 300 }, { 200, 0, 20 } }, 3,
	      480);
}

static void engines_side_by_side_leave_no_gap(void **state)
{
	struct layer layers[] = {
		LAYER(CDP, 0, 500, .fed = false),
		LAYER(BDMA, 100, 200, .fed = false),
		LAYER(BDMA, 400, 600, .fed = false),
	};

	(void)state;
	check(layers, (struct expected[]){ { 0, 0, 500 }, { 100, 0, 0 }, { 400, 0, 100 } }, 3, 400);
}

static struct work on_nv_full(unsigned int engine, union dla_operation_container operation,
			      union dla_surface_container surface)
{
	const struct nvdla_device_info device = { .atomic_c = 64, .atomic_k = 32, .atom_size = 32 };
	const struct dla_common_op_desc node = { .op_type = engine };
	const struct nvdla_descriptors task = { .graph = &node,
						.operations = &operation,
						.surfaces = &surface };

	return work_of(&(struct nvdla_task){ .hardware = &task }, 0, &device);
}

static void work_of_a_convolution(void **state)
{
	union dla_operation_container op = { .conv_op = { .data_format = FORMAT_FEATURE,
							  .in_precision = PRECISION_FP16,
							  .out_precision = PRECISION_FP16,
							  .batch = 2,
							  .input_height_csc = 6,
							  .kernel_width_csc = 3,
							  .kernel_height_csc = 3,
							  .kernel_channel_csc = 20 } };
	const union dla_surface_container surface = { .conv_surface = {
							      .src_data = CUBE(MC, 10, 6, 20),
							      .dst_data = CUBE(HW, 8, 4, 5),
							      .weight_data.size = 1920,
							      .wmb_data.size = 128 } };
	struct work work = on_nv_full(DLA_OP_CONV, op, surface);

	(void)state;
	assert_int_equal(work.macs, 2 * (8 * 4 * 5) * (3 * 3 * 20));
	assert_int_equal(work.peak_macs, 1024);
	assert_int_equal(work.bytes_read, 2 * 10 * 6 * 64 + 1920);
	assert_int_equal(work.bytes_written, 0);

	op.conv_op.data_reuse = 1;
	op.conv_op.weight_format = WEIGHT_FORMAT_COMPRESSED;
	assert_int_equal(on_nv_full(DLA_OP_CONV, op, surface).bytes_read, 1920 + 128);

	/* The first two lines are left over from the operation before. */
	op.conv_op.input_height_csc = 8;
	op.conv_op.weight_reuse = 1;
	assert_int_equal(on_nv_full(DLA_OP_CONV, op, surface).bytes_read, 2 * 10 * 6 * 64);

	op.conv_op.conv_mode = CONV_MODE_WINOGRAD;
	op.conv_op.kernel_width_csc = op.conv_op.kernel_height_csc = 4;
	assert_int_equal(on_nv_full(DLA_OP_CONV, op, surface).macs, 2 * (4 * 2 * 5) * (16 * 20));
}

static void work_of_sdp_includes_its_operands(void **state)
{
	const union dla_operation_container op = {
		.sdp_op = { .x1_op = { 1, .type = SDP_OP_BOTH, .mode = SDP_OP_PER_KERNEL,
				       .precision = PRECISION_INT16 },
			    .x2_op = { 1, .type = SDP_OP_ADD, .mode = SDP_OP_PER_POINT },
			    .y_op = { 1, .type = SDP_OP_MUL, .mode = SDP_OP_PER_LAYER } }
	};
	const union dla_surface_container surface = {
		.sdp_surface = { .src_data = CUBE(HW, 3, 2, 40), .dst_data = CUBE(CV, 3, 2, 40) }
	};
	struct work work = on_nv_full(DLA_OP_SDP, op, surface);

	(void)state;
	assert_true(work.fed && !work.feeds);
	assert_int_equal(work.bytes_read, 64 * 2 * 2 + 3 * 2 * 64);
	assert_int_equal(work.bytes_written, 3 * 2 * 64);
}

static void work_of_the_engines_that_only_move_data(void **state)
{
	const union dla_operation_container split = { .rubik_op.mode = RUBIK_MODE_SPLIT };
	const union dla_surface_container planes = { .rubik_surface = { CUBE(MC, 32, 2, 3),
									CUBE(MC, 32, 2, 3) } };
	const struct dla_bdma_transfer_desc transfer = { .line_size = 64,
							 .line_repeat = 3,
							 .surface_repeat = 5 };
	const union dla_surface_container copies = {
		.bdma_surface = { .num_transfers = 2,
				  .transfers = { transfer, transfer, transfer } }
	};

	(void)state;
	assert_int_equal(on_nv_full(DLA_OP_RUBIK, split, planes).bytes_read, 32 * 2 * 32);
	assert_int_equal(on_nv_full(DLA_OP_RUBIK, split, planes).bytes_written, 32 * 2 * 3);
	assert_int_equal(on_nv_full(DLA_OP_BDMA, split, copies).bytes_written, 2 * 64 * 3 * 5);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_fused_layer_gets_only_what_it_adds),
		cmocka_unit_test(a_layer_enabled_ahead_starts_when_its_engine_is_free),
		cmocka_unit_test(a_fused_layer_does_not_start_before_its_feeder),
		cmocka_unit_test(engines_side_by_side_leave_no_gap),
		cmocka_unit_test(work_of_a_convolution),
		cmocka_unit_test(work_of_sdp_includes_its_operands),
		cmocka_unit_test(work_of_the_engines_that_only_move_data),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
