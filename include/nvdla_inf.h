/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Raw tasks, for existing programs that go below nvdla::IRuntime. New programs use
 * nvdla_network_create(). Sessions hold nothing, and may be NULL.
 */
#ifndef NVDLA_INF_H
#define NVDLA_INF_H

#include "dlaerror.h"
#include "dlatypes.h"

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

NvDlaError NvDlaInitialize(void **session);
void NvDlaDestroy(void *session);

/* Instances are numbered as for nvdla::IRuntime. */
NvDlaError NvDlaOpen(void *session, NvU32 instance, void **device);
void NvDlaClose(void *device);

typedef enum NvDlaHeap {
	NvDlaHeap_System,
	NvDlaHeap_SRAM
} NvDlaHeap;

/* The handles are the same as those of nvdla::IRuntime. */
NvDlaError NvDlaAllocMem(void *session, void *device, void **handle, void **address, NvU32 size,
			 NvDlaHeap heap);
NvDlaError NvDlaFreeMem(void *session, void *device, void *handle, void *address, NvU32 size);

#ifndef NVDLA_MAX_BUFFERS_PER_TASK
#define NVDLA_MAX_BUFFERS_PER_TASK 6144
#endif

typedef struct NvDlaMemDescRec {
	void *handle;
	NvU32 offset;
} NvDlaMemDesc;

typedef struct NvDlaTaskRec {
	NvU64 task_id;
	NvU32 num_addresses;
	NvDlaMemDesc address_list[NVDLA_MAX_BUFFERS_PER_TASK]; /* first the network descriptor */
} NvDlaTask;

/* Runs the tasks in order, and waits for them. It needs a real device, not sim:. */
NvDlaError NvDlaSubmit(void *session, void *device, NvDlaTask *tasks, NvU32 count);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
