// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* How the end of a job reaches those who wait for it: its fence, and its receipt. */
#include <linux/module.h>
#include <linux/slab.h>

#include "kmd/job.h"

/* A fence can outlive its client and its device, so it has a lock of its own. */
struct nvdla_fence {
	struct dma_fence base;
	spinlock_t lock;		/* for @base */
};

static const char *fence_name(struct dma_fence *fence)
{
	return "nvdla";
}

static void release_fence(struct dma_fence *fence)
{
	dma_fence_free(fence);
	module_put(THIS_MODULE);
}

static const struct dma_fence_ops fence_ops = {
	.get_driver_name = fence_name,
	.get_timeline_name = fence_name,
	.release = release_fence,
};

struct nvdla_receipt *nvdla_receipt_create(void)
{
	struct nvdla_receipt *receipt = kzalloc(sizeof(*receipt), GFP_KERNEL_ACCOUNT);
	struct nvdla_fence *fence = kzalloc(sizeof(*fence), GFP_KERNEL_ACCOUNT);

	if (!receipt || !fence) {
		kfree(receipt);
		kfree(fence);
		return NULL;
	}

	kref_init(&receipt->ref);
	init_completion(&receipt->finished);
	receipt->fence = &fence->base;
	receipt->fault.operation = -1;
	return receipt;
}

/* Numbers the job and remembers it. From here on, its fence must signal. */
void nvdla_receipt_issue(struct nvdla_receipt *receipt, struct nvdla_client *client)
{
	struct nvdla_fence *fence = container_of(receipt->fence, struct nvdla_fence, base);
	struct nvdla_receipt **slot;

	lockdep_assert_held(&client->lock);
	receipt->job = ++client->last_job;

	/* A sync file or syncobj may be the last to need fence_ops. */
	__module_get(THIS_MODULE);
	spin_lock_init(&fence->lock);
	dma_fence_init(&fence->base, &fence_ops, &fence->lock, client->fence_context, receipt->job);

	slot = &client->receipts[receipt->job % NVDLA_REMEMBERED_JOBS];
	nvdla_receipt_put(*slot);
	kref_get(&receipt->ref);
	*slot = receipt;
}

struct nvdla_receipt *nvdla_receipt_lookup(struct nvdla_client *client, u64 job)
{
	struct nvdla_receipt *receipt;

	mutex_lock(&client->lock);
	receipt = client->receipts[job % NVDLA_REMEMBERED_JOBS];
	if (receipt && receipt->job == job)
		kref_get(&receipt->ref);
	else
		receipt = NULL;
	mutex_unlock(&client->lock);
	return receipt;
}

void nvdla_receipt_signal(struct nvdla_receipt *receipt)
{
	if (receipt->result.status)
		dma_fence_set_error(receipt->fence, receipt->result.status);

	/* In this order, so that the fence has signalled when a blocking ioctl returns. */
	dma_fence_signal(receipt->fence);
	complete_all(&receipt->finished);
}

static void destroy(struct kref *ref)
{
	struct nvdla_receipt *receipt = container_of(ref, struct nvdla_receipt, ref);

	if (receipt->job)
		dma_fence_put(receipt->fence);
	else
		kfree(receipt->fence);
	dla_port_free(receipt->ops);
	kfree(receipt);
}

void nvdla_receipt_put(struct nvdla_receipt *receipt)
{
	if (receipt)
		kref_put(&receipt->ref, destroy);
}
