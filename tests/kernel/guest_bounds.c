// SPDX-License-Identifier: MIT
/* What the driver must not exceed, however much it is asked for. */
#include "tests/kernel/task.h"

#define EMPTY_JOBS 40

TEST(buffers_never_come_from_outside_the_region)
{
	for (u32 flags = 0; flags <= NVDLA_GEM_CACHED; flags++) {
		struct nvdla_gem_create_args args = { .flags = flags, .size = POOL_SIZE / 16 };
		int fd = open_device(POOLED);
		int count = 0;

		while (count <= 16 && !call(fd, DRM_IOCTL_NVDLA_GEM_CREATE, &args))
			count++;
		assert_in_range(count, 1, 16);
		close(fd);
	}
}

/* No interrupt follows such a job, and the handler starts no more than one. */
TEST(jobs_that_end_as_they_start_hold_nothing_up)
{
	struct task *slow = task_create(SMALL, 2);
	struct task *empty = task_create(SMALL, 0);
	u64 last = 0;

	inject(SMALL, "fault=slow:200");
	task_queue(slow, 0);
	for (int i = 0; i < EMPTY_JOBS; i++)
		last = task_queue(empty, 0);
	inject(SMALL, "fault=none");

	assert_int_equal(task_wait(empty, last).status, 0);
	task_run_and_check(slow);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(buffers_never_come_from_outside_the_region),
		cmocka_unit_test(jobs_that_end_as_they_start_hold_nothing_up),
	};

	return run_kernel_tests(tests, ARRAY_SIZE(tests), argc > 1 ? argv[1] : NULL);
}
