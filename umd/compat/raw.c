// SPDX-License-Identifier: MIT
/* <nvdla_inf.h>: raw tasks, through the old submit ioctl. */
#include <drm/nvdla_drm.h>
#include <nvdla_inf.h>
#include <stdlib.h>
#include <xf86drm.h>

#include "umd/compat/compat.h"

NvDlaError NvDlaInitialize(void **session)
{
	if (is_missing(session, "place for the session"))
		return compat_report(__func__);
	*session = NULL;
	return NvDlaSuccess;
}

void NvDlaDestroy(void *session)
{
	(void)session;
}

NvDlaError NvDlaOpen(void *session, NvU32 instance, void **device)
{
	(void)session;
	if (is_missing(device, "place for the device"))
		return compat_report(__func__);
	*device = instance_open(instance);
	return *device ? NvDlaSuccess : compat_report(__func__);
}

void NvDlaClose(void *device)
{
	nvdla_device_close(device);
}

NvDlaError NvDlaAllocMem(void *session, void *device, void **handle, void **address, NvU32 size,
			 NvDlaHeap heap)
{
	struct memory *memory;

	(void)session;
	if (is_missing(handle, "place for the handle") ||
	    is_missing(address, "place for the address"))
		return compat_report(__func__);
	memory = memory_create(device, size, heap == NvDlaHeap_SRAM ? NVDLA_BUFFER_SRAM : 0);
	*handle = memory;
	*address = memory ? memory->address : NULL;
	return memory ? NvDlaSuccess : compat_report(__func__);
}

NvDlaError NvDlaFreeMem(void *session, void *device, void *handle, void *address, NvU32 size)
{
	(void)session, (void)device, (void)address, (void)size;
	return handle && memory_free(handle) ? compat_report(__func__) : NvDlaSuccess;
}

/* The ioctl names memory by dma-buf, and keeps it coherent. */
static int list_addresses(const NvDlaTask *task, struct nvdla_mem_handle *list)
{
	for (NvU32 i = 0; i < task->num_addresses; i++) {
		int fd = memory_descriptor(task->address_list[i].handle);

		if (fd < 0) {
			error_prefix("address %u", i);
			return -1;
		}
		list[i] = (struct nvdla_mem_handle){ .handle = fd,
						     .offset = task->address_list[i].offset };
	}
	return 0;
}

static int submit(int fd, const NvDlaTask *task)
{
	struct nvdla_ioctl_submit_task request = { .num_addresses = task->num_addresses };
	struct nvdla_submit_args arguments = { .tasks = (uintptr_t)&request, .num_tasks = 1 };
	struct nvdla_mem_handle *list;
	int error;

	if (task->num_addresses > NVDLA_MAX_BUFFERS_PER_TASK)
		return fail(EINVAL, "a task has at most %u addresses", NVDLA_MAX_BUFFERS_PER_TASK);
	list = allocate(task->num_addresses, sizeof(*list));
	request.address_list = (uintptr_t)list;
	error = !list || list_addresses(task, list);
	if (!error && drmIoctl(fd, DRM_IOCTL_NVDLA_SUBMIT, &arguments))
		error = fail(errno, "the task failed: %m; debugfs has the reason");
	free(list);
	return error ? -1 : 0;
}

NvDlaError NvDlaSubmit(void *session, void *device, NvDlaTask *tasks, NvU32 count)
{
	int fd = nvdla_device_get_fd(device);

	(void)session;
	if (fd < 0 || is_missing(tasks, "task"))
		return compat_report(__func__);
	for (NvU32 i = 0; i < count; i++)
		if (submit(fd, &tasks[i]))
			return compat_report(__func__);
	return NvDlaSuccess;
}
