// SPDX-License-Identifier: MIT
/* What the planner and the binding of a job refuse, apart from the engines' own fields. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "tests/scene/rig.h"

/* Operations 0 and 1 are a convolution and its SDP, 2 pools that, and 3 is an SDP after it. */
struct fixture {
	struct dla_port *rig;
	struct scene *scene;
	const struct tensor *input;
	const struct tensor *output;
};

static int set_up(void **state)
{
	const struct dla_conv_op_desc conv = { .kernel_width_csc = 1,
					       .kernel_height_csc = 1,
					       .dilation_x = 1,
					       .dilation_y = 1,
					       .conv_stride_x = 1,
					       .conv_stride_y = 1 };
	const struct dla_pdp_op_desc pool = {
		.pool_mode = POOL_MODE_MAX, .stride_x = 1, .stride_y = 1, .split_num = 1
	};
	const struct dla_sdp_op_desc plain = scene_plain_sdp(PRECISION_INT8);
	struct fixture *f = test_calloc(1, sizeof(*f));
	const struct tensor *tensor;

	f->rig = rig_create("nv_small_256_full", "threads=1");
	f->scene = scene_create(f->rig->config, 1);
	f->input = scene_input(f->scene, PRECISION_INT8, 4, 4, 8, 3);
	tensor = scene_sdp(f->scene, scene_conv(f->scene, f->input, conv, 8), plain, false);
	f->output = scene_sdp(f->scene, scene_pdp(f->scene, tensor, pool), plain, false);
	*state = f;
	return rig_run(f->rig, f->scene, NULL) ? -1 : 0;
}

static int tear_down(void **state)
{
	struct fixture *f = *state;

	rig_destroy(f->rig);
	scene_destroy(f->scene);
	test_free(f);
	return 0;
}

static void assert_fault(const struct fixture *f, int operation, const char *field,
			 const char *text)
{
	assert_int_equal(f->rig->fault.operation, operation);
	assert_string_equal(f->rig->fault.field, field);
	if (!strstr(f->rig->fault.reason, text))
		fail_msg("\"%s\" does not say \"%s\"", f->rig->fault.reason, text);
}

static void assert_refused(const struct fixture *f, int error, int operation, const char *field,
			   const char *text)
{
	u64 writes = model_counts(f->rig->model).writes;

	assert_int_equal(rig_load(f->rig, f->scene, NULL), -error);
	assert_fault(f, operation, field, text);
	assert_int_equal(model_counts(f->rig->model).writes, writes);
}

static void refuses_a_head_of_another_engine(void **state)
{
	struct fixture *f = *state;

	f->scene->network.op_head[DLA_OP_PDP] = 1;
	assert_refused(f, EINVAL, -1, "op_head", "is 1 for PDP");
	f->scene->network.op_head[DLA_OP_PDP] = 4;
	assert_refused(f, EINVAL, -1, "op_head", "is 4 for PDP");
}

static void refuses_an_operation_that_no_list_reaches(void **state)
{
	struct fixture *f = *state;

	f->scene->graph[1].consumers[DLA_OP_SDP].index = -1;
	assert_refused(f, EINVAL, 3, "op_head", "never leads");
}

static void refuses_a_list_that_loops(void **state)
{
	struct fixture *f = *state;

	f->scene->graph[3].consumers[DLA_OP_SDP].index = 1;
	assert_refused(f, EINVAL, 1, "consumers", "never end");
}

static void refuses_a_consumer_that_does_not_exist(void **state)
{
	struct fixture *f = *state;

	f->scene->graph[2].consumers[DLA_OP_CDP].index = 99;
	assert_refused(f, EINVAL, 2, "consumers", "names 99, which is no CDP operation");
}

static void refuses_a_cycle(void **state)
{
	struct fixture *f = *state;

	f->scene->graph[2].consumers[DLA_OP_CONV] =
		(struct dla_consumer){ .index = 0, .event = DLA_EVENT_OP_COMPLETED };
	assert_refused(f, EINVAL, 0, "consumers", "cycle");
}

static void refuses_a_wait_for_events_that_never_come(void **state)
{
	struct fixture *f = *state;

	f->scene->graph[2].dependency_count = 2;
	assert_refused(f, EINVAL, 2, "dependency_count", "is 2, but only 1");
}

static void refuses_a_stream_with_one_end(void **state)
{
	struct fixture *f = *state;
	struct dla_sdp_surface_desc *last = &f->scene->surfaces[3].sdp_surface;

	last->dst_data.type = DLA_MEM_HW;
	assert_refused(f, EINVAL, 3, "dst_data", "no operation there takes it");
	last->src_data.type = DLA_MEM_HW;
	assert_refused(f, EINVAL, 3, "src_data", "no operation there sends it");
}

static void refuses_an_engine_that_is_missing(void **state)
{
	struct fixture *f = *state;

	scene_empty_bdma(f->scene);
	assert_refused(f, EOPNOTSUPP, 4, "op_type",
		       "needs a BDMA engine, and this nv_small_256_full");
}

static void refuses_an_address_without_a_buffer(void **state)
{
	struct fixture *f = *state;

	f->scene->addresses[f->output->cube.address].buffer = NVDLA_NO_BUFFER;
	assert_refused(f, EINVAL, 3, "dst_data", "names no buffer");
}

static void refuses_an_offset_that_wraps(void **state)
{
	struct fixture *f = *state;

	f->scene->addresses[f->output->cube.address].offset = UINT64_MAX - 31;
	assert_refused(f, EINVAL, 3, "dst_data", "outside the first 4 GiB");
}

static void refuses_a_buffer_one_byte_short(void **state)
{
	struct fixture *f = *state;

	f->scene->buffers[f->output->cube.address].size--;
	assert_refused(f, EINVAL, 3, "dst_data", "bytes into buffer");
}

static void refuses_a_short_statistics_list(void **state)
{
	struct fixture *f = *state;

	f->scene->network.stat_list_index = 0;
	assert_refused(f, EINVAL, -1, "stat_list_index", "needs 176 bytes");
}

static void refuses_a_buffer_that_the_port_cannot_reach(void **state)
{
	struct fixture *f = *state;
	struct dla_port *rig = f->rig;
	struct dla_buffer *input = &rig->buffers[f->input->cube.address];

	input->sram = true;
	assert_int_equal(dla_job_prepare(&rig->job, &rig->fault), -EINVAL);
	assert_fault(f, 0, "src_data", "the other port");
	rig->job.shared_ports = true;
	assert_int_equal(dla_job_prepare(&rig->job, &rig->fault), 0);

	input->address = BIT_ULL(32) - 32;
	assert_int_equal(dla_job_prepare(&rig->job, &rig->fault), -EINVAL);
	assert_fault(f, 0, "src_data", "32 address bits");
	input->address = 4;
	assert_int_equal(dla_job_prepare(&rig->job, &rig->fault), -EINVAL);
	assert_fault(f, 0, "src_data", "multiple of");
}

static void refuses_what_is_beyond_a_limit(void **state)
{
	struct fixture *f = *state;
	struct dla_network_desc *network = &f->scene->network;

	network->num_luts = NVDLA_MAX_LUTS + 1;
	assert_refused(f, E2BIG, -1, "num_luts", "beyond the limit of 1024");
	network->num_rois = 2;
	network->num_operations = NVDLA_MAX_OPERATIONS / 2 + 1;
	assert_refused(f, E2BIG, -1, "num_operations", "beyond the limit of 4096");
	network->num_rois = NVDLA_MAX_ROIS + 1;
	assert_refused(f, E2BIG, -1, "num_rois", "beyond the limit of 127");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup_teardown(refuses_a_head_of_another_engine, set_up,
						tear_down),
		cmocka_unit_test_setup_teardown(refuses_an_operation_that_no_list_reaches, set_up,
						tear_down),
		cmocka_unit_test_setup_teardown(refuses_a_list_that_loops, set_up, tear_down),
		cmocka_unit_test_setup_teardown(refuses_a_consumer_that_does_not_exist, set_up,
						tear_down),
		cmocka_unit_test_setup_teardown(refuses_a_cycle, set_up, tear_down),
		cmocka_unit_test_setup_teardown(refuses_a_wait_for_events_that_never_come, set_up,
						tear_down),
		cmocka_unit_test_setup_teardown(refuses_a_stream_with_one_end, set_up, tear_down),
		cmocka_unit_test_setup_teardown(refuses_an_engine_that_is_missing, set_up,
						tear_down),
		cmocka_unit_test_setup_teardown(refuses_an_address_without_a_buffer, set_up,
						tear_down),
		cmocka_unit_test_setup_teardown(refuses_an_offset_that_wraps, set_up, tear_down),
		cmocka_unit_test_setup_teardown(refuses_a_buffer_one_byte_short, set_up, tear_down),
		cmocka_unit_test_setup_teardown(refuses_a_short_statistics_list, set_up, tear_down),
		cmocka_unit_test_setup_teardown(refuses_a_buffer_that_the_port_cannot_reach, set_up,
						tear_down),
		cmocka_unit_test_setup_teardown(refuses_what_is_beyond_a_limit, set_up, tear_down),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
