// SPDX-License-Identifier: MIT
/* One job on each device, for tests that do something else before or after. */
#include "tests/kernel/task.h"

TEST(an_odd_number_of_operations_on_each_engine)
{
	for (enum device device = 0; device < NUM_DEVICES; device++) {
		struct task *task = task_create(device, 3);

		task_run_and_check(task);
		task_destroy(task);
	}
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_odd_number_of_operations_on_each_engine),
	};

	return run_kernel_tests(tests, ARRAY_SIZE(tests), argc > 1 ? argv[1] : NULL);
}
