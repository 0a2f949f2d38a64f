// SPDX-License-Identifier: MIT
/* NVIDIA's submit ioctl, as its library uses it and as nobody should. */
#include <pthread.h>

#include "tests/kernel/task.h"

static struct task *old_task(enum device device, int layers)
{
	struct task *task = task_create(device, layers);

	task_lay_out(task);
	return task;
}

static struct dla_network_desc *network_of(struct task *task)
{
	return (struct dla_network_desc *)(task->descriptors.bytes + NETWORK_OFFSET);
}

static void submit_and_check(struct task *task)
{
	assert_int_equal(task_submit(task), 0);
	task_check(task);
}

TEST(the_layouts_are_nvidias)
{
	assert_int_equal(DRM_IOCTL_NVDLA_SUBMIT, 0xc0106440);
	assert_int_equal(DRM_IOCTL_NVDLA_GEM_CREATE, 0xc0106441);
	assert_int_equal(DRM_IOCTL_NVDLA_GEM_MMAP, 0xc0106442);
	assert_int_equal(DRM_IOCTL_NVDLA_GEM_DESTROY, 0xc0046443);
}

TEST(a_task_runs_again_and_again_in_every_kind_of_memory)
{
	for (enum device device = 0; device < NUM_DEVICES; device++) {
		for (u32 flags = 0; flags <= NVDLA_GEM_CACHED; flags++) {
			struct task *task = task_of_scene(device, convolutions(device, 3), flags);

			task_lay_out(task);
			for (int i = 0; i < 3; i++)
				submit_and_check(task);
			task_destroy(task);
		}
	}
}

TEST(all_tasks_of_a_submit_run)
{
	struct nvdla_ioctl_submit_task list[10];
	struct nvdla_submit_args args = { pointer(list), ARRAY_SIZE(list), 0xffff, 0xdeadbeef };
	struct task *tasks[ARRAY_SIZE(list)];

	for (size_t i = 0; i < ARRAY_SIZE(list); i++) {
		tasks[i] = old_task(SMALL, 1 + (int)i % 3);
		list[i] = tasks[i]->old;
	}
	for (int round = 0; round < 2; round++) {
		assert_int_equal(call(tasks[0]->fd, DRM_IOCTL_NVDLA_SUBMIT, &args), 0);
		for (size_t i = 0; i < ARRAY_SIZE(list); i++)
			task_check(tasks[i]);
	}
}

TEST(an_empty_task_ends)
{
	struct task *task = old_task(SMALL, 0);

	submit_and_check(task);
	task_destroy(task);
}

TEST(submit_arguments)
{
	struct task *task = old_task(SMALL, 1);
	const struct {
		struct nvdla_submit_args args;
		int error;
	} cases[] = {
		{ { .tasks = 0, .num_tasks = 1 }, EINVAL },
		{ { .tasks = BAD_POINTER, .num_tasks = 1 }, EFAULT },
		{ { .tasks = pointer(&task->old), .num_tasks = 0 }, EINVAL },
		{ { .tasks = pointer(&task->old), .num_tasks = NVDLA_MAX_TASKS_PER_SUBMIT + 1 },
		  E2BIG },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct nvdla_submit_args args = cases[i].args;

		assert_int_equal(call(task->fd, DRM_IOCTL_NVDLA_SUBMIT, &args), cases[i].error);
	}
	submit_and_check(task);
	task_destroy(task);
}

/* Changes one value for one submit. The plan that the driver keeps must not hide that. */
#define assert_refused(expected, place, value, word)                                               \
	do {                                                                                       \
		__typeof__(place) before = (place);                                                \
		(place) = (value);                                                                 \
		assert_int_equal(task_submit(task), expected);                                     \
		assert_contains(debugfs(SMALL, "refusal"), word);                                  \
		(place) = before;                                                                  \
		submit_and_check(task);                                                            \
	} while (0)

TEST(task_arguments)
{
	struct task *task = old_task(SMALL, 1);
	struct nvdla_mem_handle *output = &task->addresses[scene_output(task->scene)];
	struct nvdla_mem_handle *surfaces = &task->addresses[network_of(task)->surface_desc_index];

	assert_refused(EINVAL, task->old.num_addresses, 0, "num_addresses");
	assert_refused(E2BIG, task->old.num_addresses, NVDLA_MAX_BUFFERS_PER_TASK + 1, "6144");
	assert_refused(EFAULT, task->old.address_list, BAD_POINTER, "address_list");
	assert_refused(EBADF, task->addresses[0].handle, BAD_HANDLE, "network descriptor");
	assert_refused(EBADF, surfaces->handle, task->fd, "surface_desc_index");
	assert_refused(EINVAL, task->addresses[0].offset, -8ULL, "network descriptor");
	assert_refused(EINVAL, surfaces->offset, 2 * PAGE - 8, "surface_desc_index");
	assert_refused(EINVAL, output->handle, BAD_HANDLE, "operation 1 (SDP): dst_data");
	assert_refused(EINVAL, output->offset, PAGE, "operation 1 (SDP): dst_data");
	assert_refused(EINVAL, output->offset, -PAGE, "operation 1 (SDP): dst_data");
	assert_refused(EINVAL, network_of(task)->operation_desc_index, -1, "operation_desc_index");
	assert_refused(EINVAL, network_of(task)->dependency_graph_index, 99, "graph_index");
	assert_refused(EINVAL, network_of(task)->num_luts, 1, "lut_data_index");
	assert_refused(E2BIG, network_of(task)->num_operations, 0xffff, "num_operations");
	assert_refused(EINVAL, task->surfaces[1].sdp_surface.dst_data.offset, PAGE, "dst_data");
	task_destroy(task);
}

TEST(an_unused_entry_may_hold_anything)
{
	struct task *task = old_task(SMALL, 1);

	memset(&task->addresses[task->old.num_addresses++], 0xa5, sizeof(task->addresses[0]));
	submit_and_check(task);
	task_destroy(task);
}

static void *submit_in_thread(void *task)
{
	return task_submit(task) ? NULL : task;
}

TEST(descriptors_may_be_overwritten_during_the_job)
{
	struct task *task = old_task(SMALL, 6);
	u32 operations = model_count(SMALL, CONTROL_OPERATIONS);
	pthread_t thread;
	void *succeeded;

	inject(SMALL, "fault=slow:20");
	assert_int_equal(pthread_create(&thread, NULL, submit_in_thread, task), 0);
	assert_eventually(model_count(SMALL, CONTROL_OPERATIONS) != operations);
	memset(task->descriptors.bytes, 0x7f, task->descriptors.size);
	assert_int_equal(pthread_join(thread, &succeeded), 0);
	assert_non_null(succeeded);
	task_check(task);
	task_destroy(task);
}

static bool stop_flipping;

static void *flip(void *offset)
{
	while (!__atomic_load_n(&stop_flipping, __ATOMIC_RELAXED))
		*(volatile u32 *)offset ^= PAGE;
	return NULL;
}

/* A submit that let the bad offset through would leave its output unwritten. */
TEST(descriptors_may_change_during_the_check)
{
	struct task *task = old_task(SMALL, 1);
	int accepted = 0, refused = 0;
	pthread_t thread;

	assert_int_equal(
		pthread_create(&thread, NULL, flip, &task->surfaces[1].sdp_surface.dst_data.offset),
		0);
	while (accepted < 10 || refused < 10) {
		int error = task_submit(task);

		if (error)
			assert_int_equal(error, EINVAL);
		else
			task_check(task);
		accepted += !error;
		refused += !!error;
	}
	__atomic_store_n(&stop_flipping, true, __ATOMIC_RELAXED);
	pthread_join(thread, NULL);
	task_destroy(task);
}

TEST(a_task_may_lie_in_another_devices_buffers)
{
	struct task *task = old_task(POOLED, 2);
	int own = task->fd;

	task->fd = open_device(SMALL);
	submit_and_check(task);
	close(own);
	task_destroy(task);
}

TEST(the_statistics_list_is_filled)
{
	struct scene *scene = convolutions(SMALL, 1);
	struct task *task = task_of_scene(SMALL, scene, 0);
	struct buffer list = buffer_create(task->fd, PAGE, NVDLA_GEM_CACHED);
	const union dla_stat_container *stats = (void *)(list.bytes + 128);
	struct nvdla_mem_handle *entry;

	task_lay_out(task);
	network_of(task)->stat_list_index = (s16)task->old.num_addresses;
	entry = &task->addresses[task->old.num_addresses++];
	*entry = (struct nvdla_mem_handle){ buffer_export(task->fd, list.handle), 0, 128 };

	inject(SMALL, "counter=SDP.D_PERF_WDMA_WRITE_STALL:1234");
	submit_and_check(task);
	assert_int_equal(stats[1].sdp_stat.wdma_write_stall, 1234);
	assert_true(is_filled(list.bytes, 128, 0));
	assert_contains(debugfs(SMALL, "stats"), "wdma_write_stall: 1234");
	assert_refused(EINVAL, entry->offset, PAGE - sizeof(*stats), "stat_list_index");
	task_destroy(task);
}

static struct scene *roi_scene(const struct dla_roi_desc *roi)
{
	static const struct dla_conv_op_desc conv = { .kernel_width_csc = 3,
						      .kernel_height_csc = 3,
						      .dilation_x = 1,
						      .dilation_y = 1,
						      .conv_stride_x = 1,
						      .conv_stride_y = 1,
						      .out_cvt.truncate = 9 };
	struct scene *scene = scene_create(dla_config_by_name("nv_small"), 1);

	scene_sdp(scene, scene_roi_conv(scene, roi, conv, 5), scene_plain_sdp(PRECISION_INT8),
		  false);
	return scene;
}

TEST(the_roi_array_is_checked_for_each_job)
{
	struct task *task =
		task_of_scene(SMALL, roi_scene(&(struct dla_roi_desc){ 3, 1, 13, 6 }), 0);
	int index = task->scene->network.roi_array_index;
	struct dla_roi_array_desc *header = (void *)task->buffers[index].bytes;
	struct dla_roi_desc *roi = (void *)(header + 1);

	task_run_and_check(task);
	task_lay_out(task);
	assert_refused(EINVAL, header->array_length, UINT32_MAX, "array_length");
	assert_refused(EINVAL, roi->top, 5000, "operation 0 (CONV)");
	assert_refused(EINVAL, task->addresses[index].offset, PAGE - 4, "roi_array_index");
	assert_refused(EINVAL, task->addresses[index].handle, BAD_HANDLE, "roi_array_index");
	task_destroy(task);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_layouts_are_nvidias),
		cmocka_unit_test(a_task_runs_again_and_again_in_every_kind_of_memory),
		cmocka_unit_test(all_tasks_of_a_submit_run),
		cmocka_unit_test(an_empty_task_ends),
		cmocka_unit_test(submit_arguments),
		cmocka_unit_test(task_arguments),
		cmocka_unit_test(an_unused_entry_may_hold_anything),
		cmocka_unit_test(descriptors_may_be_overwritten_during_the_job),
		cmocka_unit_test(descriptors_may_change_during_the_check),
		cmocka_unit_test(a_task_may_lie_in_another_devices_buffers),
		cmocka_unit_test(the_statistics_list_is_filled),
		cmocka_unit_test(the_roi_array_is_checked_for_each_job),
	};

	return run_kernel_tests(tests, ARRAY_SIZE(tests), argc > 1 ? argv[1] : NULL);
}
