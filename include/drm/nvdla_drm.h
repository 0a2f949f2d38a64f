/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The ioctls of the "nvdla" render node.
 *
 * The first four keep the numbers, layouts and blocking behaviour of NVIDIA's driver. In the
 * others, unknown flags and non-zero padding are refused with EINVAL.
 */
#ifndef NVDLA_DRM_H
#define NVDLA_DRM_H

#ifdef __KERNEL__
#include <uapi/drm/drm.h>
#else
#include <drm.h>
#endif

#include <nvdla/descriptors.h>
#include <nvdla/task.h>

#define DRM_NVDLA_SUBMIT		0x00
#define DRM_NVDLA_GEM_CREATE		0x01
#define DRM_NVDLA_GEM_MMAP		0x02
#define DRM_NVDLA_GEM_DESTROY		0x03
#define DRM_NVDLA_QUERY			0x04
#define DRM_NVDLA_QUERY_COUNTER		0x05
#define DRM_NVDLA_GEM_SYNC		0x06
#define DRM_NVDLA_NETWORK_CREATE	0x07
#define DRM_NVDLA_NETWORK_DESTROY	0x08
#define DRM_NVDLA_RUN			0x09
#define DRM_NVDLA_WAIT			0x0a

#define DRM_NVDLA_IOCTL(name, type)	DRM_IOWR(DRM_COMMAND_BASE + DRM_NVDLA_##name, struct type)

#define DRM_IOCTL_NVDLA_SUBMIT		DRM_NVDLA_IOCTL(SUBMIT, nvdla_submit_args)
#define DRM_IOCTL_NVDLA_GEM_CREATE	DRM_NVDLA_IOCTL(GEM_CREATE, nvdla_gem_create_args)
#define DRM_IOCTL_NVDLA_GEM_MMAP	DRM_NVDLA_IOCTL(GEM_MMAP, nvdla_gem_map_offset_args)
#define DRM_IOCTL_NVDLA_GEM_DESTROY	DRM_NVDLA_IOCTL(GEM_DESTROY, nvdla_gem_destroy_args)
#define DRM_IOCTL_NVDLA_QUERY		DRM_NVDLA_IOCTL(QUERY, drm_nvdla_query)
#define DRM_IOCTL_NVDLA_QUERY_COUNTER	DRM_NVDLA_IOCTL(QUERY_COUNTER, drm_nvdla_counter)
#define DRM_IOCTL_NVDLA_GEM_SYNC	DRM_NVDLA_IOCTL(GEM_SYNC, drm_nvdla_gem_sync)
#define DRM_IOCTL_NVDLA_NETWORK_CREATE	DRM_NVDLA_IOCTL(NETWORK_CREATE, drm_nvdla_network_create)
#define DRM_IOCTL_NVDLA_NETWORK_DESTROY	DRM_NVDLA_IOCTL(NETWORK_DESTROY, drm_nvdla_network_destroy)
#define DRM_IOCTL_NVDLA_RUN		DRM_NVDLA_IOCTL(RUN, drm_nvdla_run)
#define DRM_IOCTL_NVDLA_WAIT		DRM_NVDLA_IOCTL(WAIT, drm_nvdla_wait)

/* Limits of one open file. <nvdla/task.h> has those of one task. */
#define NVDLA_MAX_BUFFER_SIZE		0xffff0000u
#define NVDLA_MAX_NETWORKS		1024
#define NVDLA_MAX_NETWORK_BYTES		(128 << 20)	/* of their descriptors together */
#define NVDLA_MAX_QUEUED_JOBS		128
#define NVDLA_REMEMBERED_JOBS		256
#define NVDLA_MAX_SYNCS			64		/* of one job, each way */

#define NVDLA_MAX_BUFFERS_PER_TASK	6144
#define NVDLA_MAX_TASKS_PER_SUBMIT	24
#define NVDLA_NO_TIMEOUT		0xffffffff
#define NVDLA_SUBMIT_FLAGS_ATOMIC	(1 << 0)

struct nvdla_mem_handle {
	__u32 handle;		/* a dma-buf file descriptor, despite the name */
	__u32 reserved;		/* ignored: existing clients leave it uninitialised */
	__u64 offset;
};

struct nvdla_ioctl_submit_task {
	__u32 num_addresses;
	__u32 timeout;		/* ignored, for the same reason */
	__u64 address_list;	/* struct nvdla_mem_handle[]; the first is the network descriptor */
};

/* Runs the tasks in order, and returns when they have ended. Needs no cache synchronisation. */
struct nvdla_submit_args {
	__u64 tasks;		/* struct nvdla_ioctl_submit_task[] */
	__u16 num_tasks;
	__u16 flags;		/* ignored */
	__u32 version;		/* ignored */
};

/* Mapped cached: the caller brackets CPU access with GEM_SYNC or a binding's flags. */
#define NVDLA_GEM_CACHED	(1 << 0)
/* In CV-SRAM. */
#define NVDLA_GEM_SRAM		(1 << 1)

/* Creates a zeroed buffer. */
struct nvdla_gem_create_args {
	__u32 handle;		/* out */
	__u32 flags;		/* NVDLA_GEM_ */
	__u64 size;		/* rounded up to pages */
};

struct nvdla_gem_map_offset_args {
	__u32 handle;
	__u32 reserved;
	__u64 offset;		/* out: for mmap() on the node */
};

struct nvdla_gem_destroy_args {
	__u32 handle;
};

#define NVDLA_FEATURE_INT16		(1 << 0)
#define NVDLA_FEATURE_FP16		(1 << 1)
#define NVDLA_FEATURE_COMPRESSION	(1 << 2)
#define NVDLA_FEATURE_WINOGRAD		(1 << 3)
#define NVDLA_FEATURE_BATCH		(1 << 4)
#define NVDLA_FEATURE_SRAM_PORT		(1 << 5)
#define NVDLA_FEATURE_SDP_LUT		(1 << 6)
#define NVDLA_FEATURE_SDP_Y		(1 << 7)
#define NVDLA_FEATURE_BDMA		(1 << 8)
#define NVDLA_FEATURE_RUBIK		(1 << 9)

/* Both memory ports see the same addresses. */
#define NVDLA_DEVICE_SHARED_PORTS	(1 << 0)
/* The device hung and cannot be reset: every job fails. */
#define NVDLA_DEVICE_DEAD		(1 << 1)

/* Describes the device. Every member is an output. */
struct drm_nvdla_query {
	char config[32];	/* such as "nv_small" */
	__u32 register_map;	/* 1 or 2 */
	__u32 features;		/* NVDLA_FEATURE_ */
	__u32 flags;		/* NVDLA_DEVICE_ */
	__u32 atomic_c;
	__u32 atomic_k;
	__u32 atom_size;
	__u32 max_batch;
	__u32 cbuf_banks;
	__u32 cbuf_bank_width;
	__u32 cbuf_bank_depth;
	__u32 address_bits;
	__u32 num_counters;
	__u64 sram_size;
	__u64 clock_hz;		/* 0 if unknown */
	__u64 interrupts;	/* taken since probe */
	__u64 lost_interrupts;	/* completions that only polling found */
};

/* Describes counter @index; EINVAL from num_counters on. */
struct drm_nvdla_counter {
	__u32 index;
	__u32 engine;		/* out, like all that follow: DLA_OP_ */
	__u32 slot;		/* in struct nvdla_op_result's counters */
	__u32 instance;
	char block[16];
	char name[32];
	char description[128];
};

/* The CPU has written the buffer. */
#define NVDLA_SYNC_TO_DEVICE	(1 << 0)
/* The CPU is going to read it. */
#define NVDLA_SYNC_FROM_DEVICE	(1 << 1)

struct drm_nvdla_gem_sync {
	__u32 handle;
	__u32 flags;		/* NVDLA_SYNC_ */
};

/*
 * Copies, checks and plans a task. The lists come from the caller's own memory, so the indices
 * of the four descriptor lists in @network are not used.
 */
struct drm_nvdla_network_create {
	struct dla_network_desc network;
	__u64 graph;		/* struct dla_common_op_desc[num_rois * num_operations] */
	__u64 operations;	/* union dla_operation_container[], as many */
	__u64 surfaces;		/* union dla_surface_container[], as many */
	__u64 luts;		/* struct dla_lut_param[num_luts] */
	__u64 addresses;	/* struct nvdla_address[num_addresses] */
	__u32 num_addresses;
	__u32 num_buffers;	/* that each run binds */
	__u64 fault;		/* optional struct nvdla_fault, filled on refusal */
	__u32 flags;
	__u32 handle;		/* out */
};

/* Queued jobs of the network still run. */
struct drm_nvdla_network_destroy {
	__u32 handle;
	__u32 pad;
};

struct drm_nvdla_binding {
	__u32 handle;		/* GEM handle, or 0 for a buffer that the task does not reach */
	__u32 flags;		/* NVDLA_SYNC_: before the job starts, and after it ends */
	__u64 offset;		/* where the task's buffer begins in the object */
	__u32 sync_start;	/* the part that @flags apply to, from @offset; clamped to the object */
	__u32 sync_size;	/* 0 for all the rest */
};

/* Times are on CLOCK_MONOTONIC. */
struct drm_nvdla_job_result {
	__u64 queued_ns;
	__u64 started_ns;
	__u64 finished_ns;
	__u64 driver_ns;	/* spent programming the hardware; measured jobs only */
	__s32 status;		/* 0, a negative errno, or -EINPROGRESS */
	__u32 operations_done;
};

/* Return when the job has ended, with its status as the ioctl's. Only a fatal signal interrupts. */
#define NVDLA_RUN_WAIT		(1 << 0)
/* Record times and counters for each operation, as @measure says. */
#define NVDLA_RUN_MEASURE	(1 << 1)

/* Queues a job. A client's jobs run in order. */
struct drm_nvdla_run {
	__u32 network;
	__u32 flags;		/* NVDLA_RUN_ */
	__u64 bindings;		/* struct drm_nvdla_binding[num_bindings] */
	__u32 num_bindings;	/* the network's num_buffers */
	__u32 num_in_syncs;
	__u64 in_syncs;		/* __u32[]: syncobjs that the job waits for */
	__u64 out_syncs;	/* __u32[]: syncobjs that get the job's fence */
	__u32 num_out_syncs;
	__u32 num_op_results;
	__u64 op_results;	/* with both flags: struct nvdla_op_result[num_op_results] */
	__u64 deadline_ns;	/* on CLOCK_MONOTONIC, or 0; a later job fails with ETIME */
	struct nvdla_measure measure;
	__u64 fault;		/* optional struct nvdla_fault, filled on refusal or failure */
	__u64 job;		/* out: names the job to DRM_NVDLA_WAIT */
	struct drm_nvdla_job_result result;	/* out, with NVDLA_RUN_WAIT */
};

/*
 * Waits for a job that was queued without NVDLA_RUN_WAIT, and reports on it. It succeeds
 * whatever the job's status, which is -EINPROGRESS if @timeout_ns came first. The driver
 * remembers a client's last NVDLA_REMEMBERED_JOBS; an older one gives ENOENT.
 */
struct drm_nvdla_wait {
	__u64 job;
	__s64 timeout_ns;	/* absolute, on CLOCK_MONOTONIC; 0 only looks */
	__u64 op_results;	/* for a measured job: struct nvdla_op_result[num_op_results] */
	__u32 num_op_results;
	__u32 flags;
	__u64 fault;		/* optional struct nvdla_fault, filled if the job failed */
	struct drm_nvdla_job_result result;	/* out */
};

#endif
