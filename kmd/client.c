// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* An open file of the node. */
#include <linux/seq_file.h>

#include "kmd/queue.h"

int nvdla_client_open(struct drm_device *drm, struct drm_file *file)
{
	static atomic64_t last_id;
	struct nvdla_client *client = dla_port_alloc(sizeof(*client));

	if (!client)
		return -ENOMEM;

	kref_init(&client->ref);
	client->ndev = to_nvdla(drm);
	client->id = atomic64_inc_return(&last_id);
	client->fence_context = dma_fence_context_alloc(1);
	mutex_init(&client->lock);
	xa_init_flags(&client->networks, XA_FLAGS_ALLOC1);
	INIT_LIST_HEAD(&client->link);
	INIT_LIST_HEAD(&client->jobs);
	file->driver_priv = client;
	return 0;
}

static void destroy(struct kref *ref)
{
	struct nvdla_client *client = container_of(ref, struct nvdla_client, ref);

	for (u32 i = 0; i < NVDLA_REMEMBERED_JOBS; i++)
		nvdla_receipt_put(client->receipts[i]);
	nvdla_network_put_all(client);
	mutex_destroy(&client->lock);
	dla_port_free(client);
}

void nvdla_client_put(struct nvdla_client *client)
{
	kref_put(&client->ref, destroy);
}

void nvdla_client_close(struct drm_device *drm, struct drm_file *file)
{
	nvdla_queue_drop_client(file->driver_priv);
	nvdla_client_put(file->driver_priv);
}

static u64 busy_ns(struct nvdla_client *client)
{
	struct nvdla_device *ndev = client->ndev;
	struct nvdla_job *job;
	u64 total;

	spin_lock_irq(&ndev->lock);
	total = client->busy_ns;
	job = ndev->queue.running;
	if (job && job->client == client)
		total += ktime_get_ns() - job->record.result.started_ns;
	spin_unlock_irq(&ndev->lock);
	return total;
}

static void show_memory(struct seq_file *m, struct drm_file *file, const char *region, bool sram)
{
	struct drm_gem_object *object;
	u64 total = 0, shared = 0;
	int handle;

	spin_lock(&file->table_lock);
	idr_for_each_entry(&file->object_idr, object, handle) {
		if (to_nvdla_bo(object)->sram != sram)
			continue;
		total += object->size;
		if (object->dma_buf)
			shared += object->size;
	}
	spin_unlock(&file->table_lock);

	seq_printf(m, "drm-total-%s:\t%llu KiB\n", region, total >> 10);
	seq_printf(m, "drm-shared-%s:\t%llu KiB\n", region, shared >> 10);
	seq_printf(m, "drm-resident-%s:\t%llu KiB\n", region, total >> 10);
}

/* The keys of the kernel's drm-usage-stats.rst. Its helpers for them are too new to rely on. */
void nvdla_client_show_fdinfo(struct seq_file *m, struct file *filp)
{
	struct drm_file *file = filp->private_data;
	struct nvdla_client *client = file->driver_priv;

	seq_puts(m, "drm-driver:\tnvdla\n");
	seq_printf(m, "drm-client-id:\t%llu\n", client->id);
	seq_printf(m, "drm-engine-nvdla:\t%llu ns\n", busy_ns(client));
	show_memory(m, file, "memory", false);
	if (client->ndev->heap.sram)
		show_memory(m, file, "sram", true);
}
