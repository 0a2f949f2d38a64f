// SPDX-License-Identifier: MIT
/* Each bad argument of the new ioctls, with its errno. A good job follows every refusal. */
#include <stdlib.h>
#include <sys/mman.h>

#include "tests/kernel/task.h"

/* Calls an ioctl with good arguments, but for what the statement changes in "args". */
#define assert_call(expected, fd, name, good, change)                                              \
	do {                                                                                       \
		__typeof__(good) args = (good);                                                    \
		change;                                                                            \
		assert_int_equal(call(fd, DRM_IOCTL_NVDLA_##name, &args), expected);               \
	} while (0)

#define assert_refused(expected, name, good, change, word)                                         \
	do {                                                                                       \
		memset(&task->fault, 0, sizeof(task->fault));                                      \
		assert_call(expected, task->fd, name, good, change);                               \
		assert_contains(task->fault.reason, word);                                         \
		assert_contains(debugfs(SMALL, "refusal"), word);                                  \
	} while (0)

#define network_refused(expected, change, word)                                                    \
	assert_refused(expected, NETWORK_CREATE, task_network_args(task), change, word)
#define run_refused(expected, change, word)                                                        \
	assert_refused(expected, RUN, task_run_args(task, NVDLA_RUN_WAIT), change, word)

static void finish(struct task *task)
{
	task_run_and_check(task);
	task_destroy(task);
}

TEST(every_ioctl_refuses_a_bad_pointer)
{
	static const unsigned long requests[] = {
		DRM_IOCTL_NVDLA_SUBMIT,	  DRM_IOCTL_NVDLA_GEM_CREATE,
		DRM_IOCTL_NVDLA_GEM_MMAP, DRM_IOCTL_NVDLA_GEM_DESTROY,
		DRM_IOCTL_NVDLA_QUERY,	  DRM_IOCTL_NVDLA_QUERY_COUNTER,
		DRM_IOCTL_NVDLA_GEM_SYNC, DRM_IOCTL_NVDLA_NETWORK_CREATE,
		DRM_IOCTL_NVDLA_RUN,	  DRM_IOCTL_NVDLA_NETWORK_DESTROY,
		DRM_IOCTL_NVDLA_WAIT,
	};
	int fd = open_device(SMALL);

	for (size_t i = 0; i < ARRAY_SIZE(requests); i++)
		assert_int_equal(call(fd, requests[i], NULL), EFAULT);
	assert_int_equal(call(fd, DRM_IO(DRM_COMMAND_BASE + DRM_NVDLA_WAIT + 1), NULL), EINVAL);
	close(fd);
}

TEST(query_describes_each_device)
{
	int small = open_device(SMALL);
	int full = open_device(FULL);
	struct drm_nvdla_query answer = query(small);

	assert_string_equal(answer.config, "nv_small");
	assert_int_equal(answer.register_map, 2);
	assert_int_equal(answer.features, 0);
	assert_int_equal(answer.atom_size, 8);
	assert_int_equal(answer.sram_size, 0);
	assert_true(answer.clock_hz > 0);

	answer = query(full);
	assert_string_equal(answer.config, "nv_full");
	assert_int_equal(answer.register_map, 1);
	assert_true(answer.features & NVDLA_FEATURE_RUBIK);
	assert_int_equal(answer.num_counters, 47);
	assert_int_equal(answer.sram_size, SRAM_SIZE);
	assert_int_equal(answer.clock_hz, 0);
	close(small);
	close(full);
}

TEST(query_counter)
{
	int fd = open_device(SMALL);
	struct drm_nvdla_counter last = { .index = query(fd).num_counters - 1 };

	assert_call(EINVAL, fd, QUERY_COUNTER, last, args.index++);
	assert_call(EINVAL, fd, QUERY_COUNTER, last, args.index = UINT32_MAX);
	assert_int_equal(call(fd, DRM_IOCTL_NVDLA_QUERY_COUNTER, &last), 0);
	assert_true(last.block[0] && last.name[0] && last.description[0]);
	close(fd);
}

TEST(gem_create)
{
	struct nvdla_gem_create_args good = { .size = 1 };
	int fd = open_device(SMALL);

	assert_call(EINVAL, fd, GEM_CREATE, good, args.size = 0);
	assert_call(EINVAL, fd, GEM_CREATE, good, args.flags = 4);
	assert_call(E2BIG, fd, GEM_CREATE, good, args.size = NVDLA_MAX_BUFFER_SIZE + 1ULL);
	assert_call(E2BIG, fd, GEM_CREATE, good, args.size = UINT64_MAX);
	assert_call(ENOMEM, fd, GEM_CREATE, good, args.size = NVDLA_MAX_BUFFER_SIZE);
	assert_call(EOPNOTSUPP, fd, GEM_CREATE, good, args.flags = NVDLA_GEM_SRAM);
	assert_int_equal(call(fd, DRM_IOCTL_NVDLA_GEM_CREATE, &good), 0);
	close(fd);
}

static int map_error(int fd, size_t size, int flags, u64 offset)
{
	return mmap(NULL, size, PROT_READ, flags, fd, (off_t)offset) == MAP_FAILED ? errno : 0;
}

TEST(gem_mmap)
{
	int fd = open_device(SMALL);
	int stranger = open_device(SMALL);
	struct nvdla_gem_map_offset_args good = { .handle = buffer_create(fd, PAGE, 0).handle };

	assert_call(EINVAL, fd, GEM_MMAP, good, args.handle = BAD_HANDLE);
	assert_call(EINVAL, stranger, GEM_MMAP, good, (void)0);
	assert_int_equal(call(fd, DRM_IOCTL_NVDLA_GEM_MMAP, &good), 0);
	assert_in_range(good.offset, 1, INT32_MAX);

	assert_int_equal(map_error(fd, 2 * PAGE, MAP_SHARED, good.offset), EINVAL);
	assert_int_equal(map_error(fd, PAGE, MAP_PRIVATE, good.offset), EINVAL);
	assert_int_equal(map_error(fd, PAGE, MAP_SHARED, good.offset + PAGE), EINVAL);
	assert_int_equal(map_error(stranger, PAGE, MAP_SHARED, good.offset), EACCES);
}

TEST(gem_sync_and_destroy)
{
	int fd = open_device(SMALL);
	u32 handle = buffer_create(fd, PAGE, NVDLA_GEM_CACHED).handle;
	struct drm_nvdla_gem_sync sync = { handle, NVDLA_SYNC_TO_DEVICE };
	struct nvdla_gem_destroy_args destroy = { handle };

	assert_call(EINVAL, fd, GEM_SYNC, sync, args.flags = 0);
	assert_call(EINVAL, fd, GEM_SYNC, sync, args.flags |= 4);
	assert_call(ENOENT, fd, GEM_SYNC, sync, args.handle = BAD_HANDLE);
	assert_call(0, fd, GEM_SYNC, sync, args.flags |= NVDLA_SYNC_FROM_DEVICE);

	assert_call(EINVAL, fd, GEM_DESTROY, destroy, args.handle = BAD_HANDLE);
	assert_call(0, fd, GEM_DESTROY, destroy, (void)0);
	assert_call(EINVAL, fd, GEM_DESTROY, destroy, (void)0);
}

TEST(network_create)
{
	struct task *task = task_create(SMALL, 1);

	network_refused(EINVAL, args.flags = 1, "flags");
	network_refused(EFAULT, args.graph = BAD_POINTER, "graph");
	network_refused(EFAULT, args.operations = BAD_POINTER, "operations");
	network_refused(EFAULT, args.surfaces = BAD_POINTER, "surfaces");
	network_refused(EFAULT, (args.network.num_luts = 1, args.luts = BAD_POINTER), "luts");
	network_refused(EFAULT, args.addresses = BAD_POINTER, "addresses");
	network_refused(EINVAL, args.network.num_rois = 0, "num_rois");
	network_refused(E2BIG, args.network.num_rois = NVDLA_MAX_ROIS + 1, "num_rois");
	network_refused(E2BIG, args.network.num_luts = NVDLA_MAX_LUTS + 1, "num_luts");
	network_refused(E2BIG, args.network.num_operations = NVDLA_MAX_OPERATIONS + 1,
			"num_operations");
	network_refused(E2BIG, args.num_addresses = NVDLA_MAX_ADDRESSES + 1, "num_addresses");
	network_refused(E2BIG, args.num_buffers = NVDLA_MAX_BUFFERS + 1, "num_buffers");
	network_refused(EINVAL, args.num_addresses = 1, "address");
	network_refused(EINVAL, args.num_buffers = 1, "address");
	assert_call(EFAULT, task->fd, NETWORK_CREATE, task_network_args(task),
		    (args.flags = 1, args.fault = BAD_POINTER));
	network_refused(EINVAL, task->scene->addresses[1].pad = 1, "pad");
	finish(task);
}

TEST(a_refusal_names_the_operation_and_field)
{
	struct task *task = task_create(SMALL, 2);
	struct dla_conv_op_desc *conv = &task->scene->operations[2].conv_op;
	u32 operations;

	task_run_and_check(task);
	operations = model_count(SMALL, CONTROL_OPERATIONS);
	network_refused(EINVAL, conv->conv_stride_x = 0, "operation 2 (CONV): conv_stride_x");
	assert_int_equal(task->fault.operation, 2);
	assert_string_equal(task->fault.field, "conv_stride_x");

	conv->conv_stride_x = 1;
	network_refused(EOPNOTSUPP, conv->in_precision = PRECISION_FP16, "nv_small");
	assert_int_equal(model_count(SMALL, CONTROL_OPERATIONS), operations);
	finish(task);
}

TEST(network_destroy)
{
	struct task *task = task_create(SMALL, 1);
	struct drm_nvdla_network_destroy good = { .handle = task->network };

	assert_call(EINVAL, task->fd, NETWORK_DESTROY, good, args.pad = 1);
	assert_call(ENOENT, task->fd, NETWORK_DESTROY, good, args.handle = 0);
	assert_call(ENOENT, open_device(SMALL), NETWORK_DESTROY, good, (void)0);
	assert_call(0, task->fd, NETWORK_DESTROY, good, (void)0);
	assert_call(ENOENT, task->fd, NETWORK_DESTROY, good, (void)0);
	assert_int_equal(task_run(task), ENOENT);
	task_destroy(task);
}

static int create_until_refused(int fd, struct drm_nvdla_network_create args)
{
	struct drm_nvdla_network_destroy first = { .handle = 1 };
	int count = 0;

	while (!call(fd, DRM_IOCTL_NVDLA_NETWORK_CREATE, &args))
		count++;
	assert_int_equal(errno, ENOSPC);
	assert_int_equal(call(fd, DRM_IOCTL_NVDLA_NETWORK_DESTROY, &first), 0);
	assert_int_equal(call(fd, DRM_IOCTL_NVDLA_NETWORK_CREATE, &args), 0);
	close(fd);
	return count;
}

TEST(networks_are_limited_in_number_and_size)
{
	static struct dla_lut_param luts[NVDLA_MAX_LUTS];
	struct drm_nvdla_network_create empty = { 0 };

	memset(empty.network.op_head, 0xff, sizeof(empty.network.op_head));
	assert_int_equal(create_until_refused(open_device(SMALL), empty), NVDLA_MAX_NETWORKS);

	empty.network.num_luts = NVDLA_MAX_LUTS;
	empty.luts = pointer(luts);
	assert_int_equal(create_until_refused(open_device(SMALL), empty),
			 NVDLA_MAX_NETWORK_BYTES / sizeof(luts));
}

TEST(run_job)
{
	struct task *task = task_create(SMALL, 1);

	run_refused(ENOENT, args.network = BAD_HANDLE, "network");
	run_refused(EINVAL, args.flags |= 4, "flags");
	run_refused(EINVAL, args.num_bindings--, "num_bindings");
	run_refused(EINVAL, args.num_bindings = UINT32_MAX, "num_bindings");
	run_refused(EFAULT, args.bindings = BAD_POINTER, "bindings");
	assert_call(EFAULT, task->fd, RUN, task_run_args(task, 4), args.fault = BAD_POINTER);
	finish(task);
}

TEST(run_bindings)
{
	struct task *task = task_of_scene(SMALL, convolutions(SMALL, 1), NVDLA_GEM_CACHED);
	struct drm_nvdla_binding *output = &task->bindings[scene_output(task->scene)];
	const struct drm_nvdla_binding good = *output;

#define binding_refused(expected, change, word)                                                    \
	run_refused(expected, (*output = good, change), word)
	binding_refused(ENOENT, output->handle = BAD_HANDLE, "handle");
	binding_refused(EINVAL, output->flags = 4, "flags");
	binding_refused(EINVAL, output->offset = PAGE + 1, "offset");
	binding_refused(EINVAL, output->offset = -PAGE, "offset");
	binding_refused(EINVAL, output->offset = 1, "multiple");
	binding_refused(EINVAL, output->offset = PAGE - 32, "operation 1 (SDP): dst_data");
	binding_refused(EINVAL, output->handle = 0, "operation 1 (SDP): dst_data");

	/* A range to synchronise is clamped, not refused. */
	*output = good;
	output->flags = NVDLA_SYNC_TO_DEVICE | NVDLA_SYNC_FROM_DEVICE;
	output->sync_start = 8;
	output->sync_size = UINT32_MAX;
	task_run_and_check(task);
	output->sync_start = UINT32_MAX;
	finish(task);
}

TEST(run_syncobjs)
{
	struct task *task = task_create(SMALL, 1);
	u32 empty = syncobj_create(task->fd);
	u32 bad = BAD_HANDLE;

	run_refused(E2BIG, args.num_in_syncs = NVDLA_MAX_SYNCS + 1, "syncobjs");
	run_refused(EFAULT, (args.num_in_syncs = 1, args.in_syncs = BAD_POINTER), "in_syncs");
	run_refused(ENOENT, (args.num_in_syncs = 1, args.in_syncs = pointer(&bad)), "no syncobj");
	run_refused(EINVAL, (args.num_in_syncs = 1, args.in_syncs = pointer(&empty)), "no fence");
	run_refused(E2BIG, args.num_out_syncs = NVDLA_MAX_SYNCS + 1, "syncobjs");
	run_refused(EFAULT, (args.num_out_syncs = 1, args.out_syncs = BAD_POINTER), "out_syncs");
	run_refused(ENOENT, (args.num_out_syncs = 1, args.out_syncs = pointer(&bad)), "no syncobj");
	finish(task);
}

TEST(run_measure)
{
	struct task *task = task_create(SMALL, 1);
	struct drm_nvdla_run good = task_run_args(task, NVDLA_RUN_WAIT | NVDLA_RUN_MEASURE);

	assert_refused(EINVAL, RUN, good, args.measure.pad = 1, "measure.pad");
	assert_refused(EINVAL, RUN, good, args.measure.first_op = 1, "measure.first_op");
	assert_refused(EINVAL, RUN, good, args.measure.engines = 1 << DLA_OP_NUM,
		       "measure.engines");
	assert_refused(EINVAL, RUN, good,
		       args.measure.counters = 1ULL << query(task->fd).num_counters,
		       "measure.counters");
	assert_call(EFAULT, task->fd, RUN, good,
		    (args.num_op_results = 2, args.op_results = BAD_POINTER));
	finish(task);
}

TEST(wait_for_job)
{
	struct task *task = task_create(SMALL, 1);
	struct drm_nvdla_run run = task_run_args(task, NVDLA_RUN_WAIT | NVDLA_RUN_MEASURE);
	struct drm_nvdla_wait good = { .job = 1 };

	assert_call(ENOENT, task->fd, WAIT, good, (void)0);
	assert_int_equal(call(task->fd, DRM_IOCTL_NVDLA_RUN, &run), 0);
	assert_call(0, task->fd, WAIT, good, args.timeout_ns = INT64_MAX);
	assert_call(ENOENT, task->fd, WAIT, good, args.job = 0);
	assert_call(ENOENT, task->fd, WAIT, good, args.job += NVDLA_REMEMBERED_JOBS);
	assert_call(EINVAL, task->fd, WAIT, good, args.flags = 1);
	assert_call(EINVAL, task->fd, WAIT, good, args.timeout_ns = -1);
	assert_call(EFAULT, task->fd, WAIT, good,
		    (args.num_op_results = 2, args.op_results = BAD_POINTER));

	run.deadline_ns = 1;
	for (int i = 0; i < NVDLA_REMEMBERED_JOBS; i++)
		assert_int_equal(call(task->fd, DRM_IOCTL_NVDLA_RUN, &run), ETIME);
	assert_call(ENOENT, task->fd, WAIT, good, (void)0);
	assert_call(0, task->fd, WAIT, good, args.job = 2);
	assert_call(EFAULT, task->fd, WAIT, good, (args.job = 2, args.fault = BAD_POINTER));
	finish(task);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_ioctl_refuses_a_bad_pointer),
		cmocka_unit_test(query_describes_each_device),
		cmocka_unit_test(query_counter),
		cmocka_unit_test(gem_create),
		cmocka_unit_test(gem_mmap),
		cmocka_unit_test(gem_sync_and_destroy),
		cmocka_unit_test(network_create),
		cmocka_unit_test(a_refusal_names_the_operation_and_field),
		cmocka_unit_test(network_destroy),
		cmocka_unit_test(networks_are_limited_in_number_and_size),
		cmocka_unit_test(run_job),
		cmocka_unit_test(run_bindings),
		cmocka_unit_test(run_syncobjs),
		cmocka_unit_test(run_measure),
		cmocka_unit_test(wait_for_job),
	};

	return run_kernel_tests(tests, ARRAY_SIZE(tests), argc > 1 ? argv[1] : NULL);
}
