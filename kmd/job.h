/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* One run of a network. */
#ifndef NVDLA_JOB_H
#define NVDLA_JOB_H

#include <linux/completion.h>
#include <linux/dma-fence.h>

#include "kmd/gem.h"
#include "kmd/network.h"

/* What a client can still learn about a job when its buffers and network are long gone. */
struct nvdla_receipt {
	struct kref ref;
	u64 job;
	struct dma_fence *fence;
	struct completion finished;	/* the rest is settled; unlike a fence, it waits killably */
	struct drm_nvdla_job_result result;
	struct nvdla_fault fault;
	struct nvdla_op_result *ops;
	u32 num_ops;
};

struct nvdla_binding {
	struct nvdla_bo *bo;
	size_t offset;
	size_t sync_offset;
	size_t sync_size;
	u32 sync;			/* NVDLA_SYNC_ */
	bool implicit;			/* the driver works @sync out */
};

struct nvdla_dependency {
	struct dma_fence_cb callback;
	struct dma_fence *fence;
	struct nvdla_job *job;
	bool orders_only;		/* its failure is not this job's */
};

struct nvdla_job {
	struct kref ref;
	struct nvdla_device *ndev;
	struct nvdla_network *network;
	struct dla_job run;
	struct dla_buffer *buffers;
	u64 deadline_ns;
	bool syncs_all;			/* its client knows nothing of caches */
	struct nvdla_job_record record;

	/* Given up by nvdla_job_retire(), since debugfs keeps the last job. */
	struct nvdla_client *client;
	struct nvdla_receipt *receipt;
	struct nvdla_binding *bindings;
	void *stat_list;
	bool implicit_sync;
	bool powered;
	struct nvdla_dependency *dependencies;
	u32 num_dependencies;
	atomic_t blockers;
	struct work_struct unblock_work;
	struct work_struct retire_work;

	/* Under the device's lock. */
	struct list_head link;
	bool ready;
	int error;			/* once set, it starts no more operations */
};

/* job.c */
struct nvdla_job *nvdla_job_create(struct nvdla_client *client, struct nvdla_network *network);
int nvdla_job_bind(struct nvdla_job *job, u32 index, struct nvdla_bo *bo,
		   const struct drm_nvdla_binding *how, struct nvdla_fault *fault);
int nvdla_job_prepare(struct nvdla_job *job, struct nvdla_fault *fault);
void nvdla_job_sync(struct nvdla_job *job, u32 direction);
void nvdla_job_quarantine(struct nvdla_job *job);
void nvdla_job_finish(struct nvdla_job *job);
void nvdla_job_retire(struct nvdla_job *job);
void nvdla_job_put(struct nvdla_job *job);
int nvdla_read_list(struct nvdla_bo *bo, u64 offset, void *to, size_t size, const char *field,
		    struct nvdla_fault *fault);

/* fence.c */
struct nvdla_receipt *nvdla_receipt_create(void);
void nvdla_receipt_issue(struct nvdla_receipt *receipt, struct nvdla_client *client);
struct nvdla_receipt *nvdla_receipt_lookup(struct nvdla_client *client, u64 job);
void nvdla_receipt_signal(struct nvdla_receipt *receipt);
void nvdla_receipt_put(struct nvdla_receipt *receipt);

/* dependency.c */
int nvdla_job_reserve_dependencies(struct nvdla_job *job, u32 count);
void nvdla_job_depend(struct nvdla_job *job, struct dma_fence *fence, bool orders_only);
void nvdla_job_await_dependencies(struct nvdla_job *job);
void nvdla_job_drop_dependencies(struct nvdla_job *job);

/* submit.c and run.c */
int nvdla_ioctl_submit(struct drm_device *drm, void *data, struct drm_file *file);
int nvdla_ioctl_run(struct drm_device *drm, void *data, struct drm_file *file);
int nvdla_ioctl_wait(struct drm_device *drm, void *data, struct drm_file *file);

#endif
