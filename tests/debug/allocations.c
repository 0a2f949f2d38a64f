// SPDX-License-Identifier: MIT
/* Fails each allocation of a call in turn, and each copy from or to user space. */
#include <stdio.h>
#include <sys/mman.h>

#include "tests/kernel/task.h"

#define DRIVER "/sys/bus/platform/drivers/NVDLA"

struct sweep {
	const char *name;
	int control;
	int nth;
	int refusals;
	bool reached; /* the last attempt got as far as its nth allocation */
};

static struct sweep sweep_begin(const char *name)
{
	struct sweep sweep = { name, open("/proc/thread-self/fail-nth", O_RDWR), .reached = true };

	assert_true(sweep.control >= 0);
	return sweep;
}

/* A sweep that was never refused has tested nothing. */
static bool sweep_goes_on(struct sweep *sweep)
{
	if (sweep->reached)
		return true;

	print_message("%s: %d failures, %d refusals\n", sweep->name, sweep->nth - 1,
		      sweep->refusals);
	assert_true(sweep->refusals > 0);
	close(sweep->control);
	return false;
}

#define for_each_failure(sweep, name)                                                              \
	for (struct sweep sweep = sweep_begin(name); sweep_goes_on(&(sweep));)

static void arm(struct sweep *sweep)
{
	char text[16];
	int length = snprintf(text, sizeof(text), "%d", ++sweep->nth);

	assert_int_equal(write(sweep->control, text, length), length);
}

/* Disarming reads and writes, which can themselves be what fails. */
static int disarm(struct sweep *sweep, int error)
{
	char left[16] = "";

	sweep->reached = pread(sweep->control, left, sizeof(left) - 1, 0) > 0 && left[0] == '0';
	if (write(sweep->control, "0", 1) < 0)
		assert_int_equal(write(sweep->control, "0", 1), 1);

	/* The kernel may well manage without the memory. */
	if (error && !sweep->reached)
		fail_msg("%s: %s, although nothing failed", sweep->name, strerror(error));
	sweep->refusals += !!error;
	return error;
}

/* Returns whether the ioctl succeeded. */
static bool attempt(struct sweep *sweep, int fd, unsigned long request, void *args)
{
	int error;

	arm(sweep);
	error = disarm(sweep, call(fd, request, args));
	if (error && error != ENOMEM && error != EFAULT)
		fail_msg("%s, failure %d: %s", sweep->name, sweep->nth, strerror(error));
	return !error;
}

static void assert_nothing_is_left(enum device device)
{
	assert_eventually(status_of(device, "buffers") == 0);
	assert_int_equal(status_of(device, "queued_jobs"), 0);
	assert_int_equal(status_of(device, "quarantined_bytes"), 0);
	assert_eventually(
		!strcmp(read_file(DRIVER "/%s/power/runtime_usage", device_name(device)), "0\n"));
}

static void finish(struct task *task, enum device device)
{
	task_destroy(task);
	assert_nothing_is_left(device);
}

static void assert_device_works(enum device device)
{
	struct task *task = task_create(device, 1);

	task_run_and_check(task);
	task_destroy(task);
}

/*
 * Spares the hundreds of inodes and sysfs nodes that the kernel makes for any device. It also
 * spares the sizes of a struct device and its name, and the pages that hold them: in any driver's
 * probe, DRM's drm_minor_alloc_release() crashes when it could not have those.
 */
static void choose_probe_failures(void)
{
	static const char *const sizes[] = { "32",  "64",  "96", "128", "192",
					     "256", "512", "1k", "4k",	"8k" };
	char path[64];

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		snprintf(path, sizeof(path), "/sys/kernel/slab/kmalloc-%s/failslab", sizes[i]);
		/* Which of the small sizes exist depends on the board's DMA alignment. */
		if (!access(path, F_OK))
			assert_int_equal(try_write(path, "1"), 0);
	}
	assert_int_equal(try_write("/sys/kernel/debug/failslab/cache-filter", "Y"), 0);
	assert_int_equal(try_write("/sys/kernel/debug/fail_page_alloc/min-order", "1"), 0);
}

static void fail_probe(enum device device)
{
	const char *name = device_name(device);
	int bind = open(DRIVER "/bind", O_WRONLY);

	choose_probe_failures();
	for_each_failure(sweep, "probe")
	{
		unbind_device(device);
		arm(&sweep);
		/* Parts of the kernel have errnos of their own for a failed allocation. */
		if (disarm(&sweep, write(bind, name, strlen(name)) < 0 ? errno : 0))
			bind_device(device);
		assert_device_works(device);
	}
	close(bind);
	assert_nothing_is_left(device);
}

TEST(probe_with_clocks_and_a_reset_line)
{
	fail_probe(SMALL);
}

TEST(probe_with_an_iommu_and_sram)
{
	fail_probe(FULL);
}

TEST(probe_with_a_region)
{
	fail_probe(POOLED);
}

TEST(opening)
{
	char path[64];
	int fd = open_device(SMALL);

	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	for_each_failure(sweep, "open")
	{
		int other;

		arm(&sweep);
		other = open(path, O_RDWR);
		if (!disarm(&sweep, other < 0 ? errno : 0)) {
			query(other);
			close(other);
		}
	}
	close(fd);
	assert_device_works(SMALL);
}

static void fail_gem_create(enum device device, u32 flags)
{
	for_each_failure(sweep, "GEM_CREATE")
	{
		struct nvdla_gem_create_args args = { .flags = flags, .size = 5 * PAGE };
		int fd = open_device(device);
		struct buffer next;

		attempt(&sweep, fd, DRM_IOCTL_NVDLA_GEM_CREATE, &args);
		next = buffer_create(fd, args.size, flags);
		assert_true(is_filled(next.bytes, next.size, 0));
		buffer_destroy(fd, &next);
		close(fd);
	}
	assert_nothing_is_left(device);
}

static void assert_room_for(enum device device, size_t size, u32 flags)
{
	struct nvdla_gem_create_args args = { .flags = flags, .size = size };
	int fd = open_device(device);

	assert_int_equal(call(fd, DRM_IOCTL_NVDLA_GEM_CREATE, &args), 0);
	close(fd);
}

TEST(creating_buffers)
{
	for (enum device device = 0; device < NUM_DEVICES; device++) {
		fail_gem_create(device, 0);
		fail_gem_create(device, NVDLA_GEM_CACHED);
	}
	fail_gem_create(FULL, NVDLA_GEM_SRAM);
	assert_room_for(FULL, SRAM_SIZE, NVDLA_GEM_SRAM);
	assert_room_for(POOLED, POOL_SIZE, 0);
}

static void fail_import(enum device exporter, enum device importer)
{
	int owner = open_device(exporter);
	struct buffer buffer = buffer_create(owner, 3 * PAGE, 0);
	int dmabuf = buffer_export(owner, buffer.handle);

	for_each_failure(sweep, "import")
	{
		struct drm_prime_handle args = { .fd = dmabuf };
		int fd = open_device(importer);

		attempt(&sweep, fd, DRM_IOCTL_PRIME_FD_TO_HANDLE, &args);
		buffer_import(fd, dmabuf);
		close(fd);
	}
	buffer_destroy(owner, &buffer);
	close(dmabuf);
	close(owner);
	assert_nothing_is_left(importer);
	assert_nothing_is_left(exporter);
}

TEST(importing_buffers)
{
	fail_import(SMALL, FULL);
	fail_import(POOLED, FULL);
	fail_import(POOLED, SMALL);
}

TEST(registering_a_network)
{
	for_each_failure(sweep, "NETWORK_CREATE")
	{
		struct task *task = task_create(SMALL, 3);
		struct drm_nvdla_network_create args = task_network_args(task);

		if (!attempt(&sweep, task->fd, DRM_IOCTL_NVDLA_NETWORK_CREATE, &args))
			assert_int_equal(call(task->fd, DRM_IOCTL_NVDLA_NETWORK_CREATE, &args), 0);
		task->network = args.handle;
		task_run_and_check(task);
		task_destroy(task);
	}
	assert_nothing_is_left(SMALL);
}

/* With all that a run can allocate for: measurement, and syncobjs both ways. */
static void fail_run(enum device device, struct scene *scene)
{
	struct task *task = task_of_scene(device, scene, NVDLA_GEM_CACHED);
	u32 syncobj = syncobj_create(task->fd);
	struct nvdla_op_result results[4];

	task_wait(task, task_queue(task, syncobj));
	task_check(task);
	for_each_failure(sweep, "RUN")
	{
		struct drm_nvdla_run args = task_run_args(task, NVDLA_RUN_WAIT | NVDLA_RUN_MEASURE);

		args.in_syncs = args.out_syncs = pointer(&syncobj);
		args.num_in_syncs = args.num_out_syncs = 1;
		args.op_results = pointer(results);
		args.num_op_results = ARRAY_SIZE(results);
		if (attempt(&sweep, task->fd, DRM_IOCTL_NVDLA_RUN, &args))
			task_check(task);
		assert_int_equal(syncobj_error(task->fd, syncobj), 0);
		task_run_and_check(task);
	}
	finish(task, device);
}

TEST(running_a_network)
{
	fail_run(SMALL, convolutions(SMALL, 2));
}

TEST(running_a_network_with_a_dynamic_roi)
{
	fail_run(POOLED, cropping_convolution());
}

/* Each attempt has a file of its own, so that no plan is cached and no buffer mapped yet. */
static void fail_submit(enum device owner, enum device device)
{
	for_each_failure(sweep, "SUBMIT")
	{
		struct task *task = task_create(owner, 1);
		struct nvdla_submit_args args = { .tasks = pointer(&task->old), .num_tasks = 1 };

		task_lay_out(task);
		close(task->fd);
		task->fd = open_device(device);
		if (attempt(&sweep, task->fd, DRM_IOCTL_NVDLA_SUBMIT, &args))
			task_check(task);
		assert_int_equal(task_submit(task), 0);
		task_check(task);
		task_destroy(task);
	}
	assert_nothing_is_left(device);
	assert_nothing_is_left(owner);
}

TEST(submitting)
{
	fail_submit(POOLED, POOLED);
}

TEST(submitting_another_devices_buffers)
{
	fail_submit(POOLED, SMALL);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(opening),
		cmocka_unit_test(creating_buffers),
		cmocka_unit_test(importing_buffers),
		cmocka_unit_test(registering_a_network),
		cmocka_unit_test(running_a_network),
		cmocka_unit_test(running_a_network_with_a_dynamic_roi),
		cmocka_unit_test(submitting),
		cmocka_unit_test(submitting_another_devices_buffers),
		cmocka_unit_test(probe_with_clocks_and_a_reset_line),
		cmocka_unit_test(probe_with_an_iommu_and_sram),
		cmocka_unit_test(probe_with_a_region),
	};

	return run_kernel_tests(tests, ARRAY_SIZE(tests), argc > 1 ? argv[1] : NULL);
}
