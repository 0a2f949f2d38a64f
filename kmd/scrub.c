// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Runs the firmware's scrub of the convolution buffer ahead of a job that needs it. It is part of
 * that job's turn, so whatever cancels, times or waits for the job does the same to the scrub.
 */
#include "kmd/queue.h"

static int build(struct nvdla_device *ndev, struct nvdla_fault *fault)
{
	struct nvdla_scrub *scrub = &ndev->scrub;
	struct nvdla_memory *memory;
	size_t size;
	int error;

	error = dla_scrub_task_create(&ndev->config, &scrub->task, fault) ?:
		dla_plan_create(&ndev->config, scrub->task, &scrub->plan, fault);
	if (error)
		return error;

	size = PAGE_ALIGN(dla_plan_reach(scrub->plan)->end);
	memory = nvdla_memory_alloc(&ndev->heap, size, 0);
	if (IS_ERR(memory))
		return dla_fault_set(fault, PTR_ERR(memory), "",
				     "compressed weights need %zu more bytes of the device's memory",
				     size);

	scrub->memory = memory;
	scrub->buffer = (struct dla_buffer) { .address = memory->dma, .size = size };
	scrub->run = (struct dla_job) { .plan = scrub->plan, .buffers = &scrub->buffer };
	return dla_job_prepare(&scrub->run, fault);
}

void nvdla_scrub_free(struct nvdla_device *ndev)
{
	struct nvdla_scrub *scrub = &ndev->scrub;

	if (scrub->memory) {
		scrub->memory->quarantined = scrub->running && ndev->state == NVDLA_DEAD;
		nvdla_memory_free(&ndev->heap, scrub->memory);
	}
	dla_plan_free(scrub->plan);
	dla_task_free(scrub->task);
	scrub->memory = NULL;
	scrub->plan = NULL;
	scrub->task = NULL;
}

/* The first job with compressed weights makes the scrub, which then lasts until unbind. */
int nvdla_scrub_prepare(struct nvdla_job *job, struct nvdla_fault *fault)
{
	struct nvdla_device *ndev = job->ndev;
	int error = 0;

	if (!dla_plan_is_compressed(job->run.plan))
		return 0;

	mutex_lock(&ndev->scrub.lock);
	if (!ndev->scrub.memory)
		error = build(ndev, fault);
	if (error)
		nvdla_scrub_free(ndev);
	mutex_unlock(&ndev->scrub.lock);
	return error;
}

/* Returns what the hardware must run next for @job: the scrub, or the job itself. */
struct dla_job *nvdla_scrub_or_job(struct nvdla_job *job)
{
	struct nvdla_scrub *scrub = &job->ndev->scrub;

	scrub->running = dla_scrub_is_due(&scrub->residue, job->run.plan, job->client->id);
	if (scrub->running)
		return &scrub->run;

	dla_residue_add(&scrub->residue, job->run.plan, job->client->id);
	return &job->run;
}

/* Call when the hardware has ended something for @job. Returns whether the job is yet to run. */
bool nvdla_scrub_ended(struct nvdla_job *job)
{
	struct nvdla_scrub *scrub = &job->ndev->scrub;
	bool was_running = scrub->running;

	scrub->running = false;
	/* The scrub of an aborted job may have been cut short. */
	if (!was_running || job->error)
		return false;

	dla_residue_clear(&scrub->residue, job->client->id);
	return true;
}
