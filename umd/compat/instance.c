// SPDX-License-Identifier: MIT
/* From the old interfaces' instance numbers to devices. */
#include <stdio.h>
#include <stdlib.h>

#include "umd/compat/compat.h"

static bool is_chosen_by_environment(void)
{
	const char *name = secure_getenv("NVDLA_DEVICE");

	return name && *name;
}

unsigned int instance_count(void)
{
	struct nvdla_device_list *list;
	unsigned int count;

	if (is_chosen_by_environment()) {
		struct nvdla_device *device = nvdla_device_open(NULL);

		count = device != NULL;
		nvdla_device_close(device);
		return count;
	}
	list = nvdla_device_list_create();
	count = nvdla_device_list_count(list);
	nvdla_device_list_free(list);
	return count;
}

struct nvdla_device *instance_open(unsigned int instance)
{
	char name[16];

	if (!instance)
		return nvdla_device_open(NULL);
	if (is_chosen_by_environment())
		return fail_null(ENODEV,
				 "there is no instance %u: $NVDLA_DEVICE names the only one",
				 instance);
	snprintf(name, sizeof(name), "%u", instance);
	return nvdla_device_open(name);
}
