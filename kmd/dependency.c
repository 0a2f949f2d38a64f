// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Holds a job back until the fences that it waits for have signalled. */
#include <linux/slab.h>

#include "kmd/queue.h"

/* Makes room in a prepared job for @count fences, and the one that the queue may add. */
int nvdla_job_reserve_dependencies(struct nvdla_job *job, u32 count)
{
	count += job->implicit_sync;
	if (!count)
		return 0;

	job->dependencies = kcalloc(count, sizeof(*job->dependencies), GFP_KERNEL_ACCOUNT);
	return job->dependencies ? 0 : -ENOMEM;
}

/* Takes the reference to @fence over. */
void nvdla_job_depend(struct nvdla_job *job, struct dma_fence *fence, bool orders_only)
{
	struct nvdla_dependency *dependency = &job->dependencies[job->num_dependencies++];

	INIT_LIST_HEAD(&dependency->callback.node);
	dependency->fence = fence;
	dependency->job = job;
	dependency->orders_only = orders_only;
}

static bool any_failed(const struct nvdla_job *job)
{
	for (u32 i = 0; i < job->num_dependencies; i++)
		if (!job->dependencies[i].orders_only &&
		    dma_fence_get_status(job->dependencies[i].fence) < 0)
			return true;
	return false;
}

static void unblock(struct nvdla_job *job)
{
	bool failed = any_failed(job);

	if (!failed)
		nvdla_job_sync(job, NVDLA_SYNC_TO_DEVICE);
	nvdla_queue_unblock(job, failed);
}

static void unblock_work(struct work_struct *work)
{
	unblock(container_of(work, struct nvdla_job, unblock_work));
}

static void fence_signalled(struct dma_fence *fence, struct dma_fence_cb *callback)
{
	struct nvdla_job *job = container_of(callback, struct nvdla_dependency, callback)->job;

	if (atomic_dec_and_test(&job->blockers))
		queue_work(job->ndev->wq, &job->unblock_work);
}

/* The caller holds the client's lock, which keeps the job from being retired meanwhile. */
void nvdla_job_await_dependencies(struct nvdla_job *job)
{
	INIT_WORK(&job->unblock_work, unblock_work);
	atomic_set(&job->blockers, job->num_dependencies + 1);

	for (u32 i = 0; i < job->num_dependencies; i++) {
		struct nvdla_dependency *dependency = &job->dependencies[i];

		if (dma_fence_add_callback(dependency->fence, &dependency->callback,
					   fence_signalled))
			atomic_dec(&job->blockers);
	}

	if (atomic_dec_and_test(&job->blockers))
		unblock(job);
}

void nvdla_job_drop_dependencies(struct nvdla_job *job)
{
	for (u32 i = 0; i < job->num_dependencies; i++)
		dma_fence_remove_callback(job->dependencies[i].fence,
					  &job->dependencies[i].callback);

	if (job->num_dependencies && job->record.id)
		cancel_work_sync(&job->unblock_work);

	for (u32 i = 0; i < job->num_dependencies; i++)
		dma_fence_put(job->dependencies[i].fence);
	kfree(job->dependencies);
}
