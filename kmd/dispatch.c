// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Keeps the hardware fed. Clients take turns, one job each, and a client's jobs run and end in
 * order. All of this runs under the device's lock, mostly in the interrupt handler.
 */
#include "kmd/queue.h"

#define CREATE_TRACE_POINTS
#include "kmd/trace.h"

static struct nvdla_job *first_job(struct nvdla_client *client)
{
	return list_first_entry_or_null(&client->jobs, struct nvdla_job, link);
}

static void end_job(struct nvdla_job *job, u64 now)
{
	struct drm_nvdla_job_result *result = &job->record.result;
	struct nvdla_device *ndev = job->ndev;
	struct nvdla_client *client = job->client;

	result->finished_ns = now;
	result->status = job->error;
	result->operations_done = job->run.operations_done;
	result->driver_ns = job->run.driver_ns;
	ndev->totals.jobs++;
	ndev->totals.failed_jobs += !!job->error;

	list_move_tail(&job->link, &ndev->queue.ended);
	if (list_empty(&client->jobs))
		list_del_init(&client->link);
	queue_work(ndev->wq, &ndev->queue.finish_work);
}

/* The hardware must be idle, or beyond help. */
void nvdla_end_running(struct nvdla_device *ndev)
{
	struct nvdla_job *job = ndev->queue.running;
	u64 now = ktime_get_ns();

	ndev->queue.running = NULL;
	job->client->busy_ns += now - job->record.result.started_ns;
	list_move_tail(&job->client->link, &ndev->queue.clients);
	end_job(job, now);
}

static void trace_operation(struct dla_port *port, u32 engine, u32 index, u32 roi, u32 event)
{
	struct nvdla_device *ndev = container_of(port, struct nvdla_device, port);

	trace_nvdla_operation(ndev->queue.running, engine, index, roi, event);
}

static u32 start_hardware(struct nvdla_device *ndev, struct nvdla_job *job)
{
	struct dla_job *run = nvdla_scrub_or_job(job);
	bool traced = trace_nvdla_operation_enabled() && run == &job->run;

	dla_device_trace(ndev->firmware, traced ? trace_operation : NULL);
	return dla_device_start(ndev->firmware, run);
}

/* Acts on what the firmware reports. */
static void handle(struct nvdla_device *ndev, u32 events)
{
	struct nvdla_watchdog *watchdog = &ndev->watchdog;
	struct nvdla_job *job = ndev->queue.running;

	if (events & DLA_MADE_PROGRESS) {
		watchdog->progress_ns = ktime_get_ns();
		watchdog->unanswered_ns = 0;
	}

	if ((events & DLA_JOB_ENDED) && job && nvdla_scrub_ended(job))
		events = start_hardware(ndev, job);

	if (events & DLA_DEVICE_FAILED) {
		ndev->state = NVDLA_RECOVERING;
		nvdla_watchdog_arm(ndev, ktime_get_ns());
	} else if ((events & DLA_JOB_ENDED) && job) {
		nvdla_end_running(ndev);
	}
}

static void start_job(struct nvdla_device *ndev, struct nvdla_job *job)
{
	u64 now = ktime_get_ns();

	ndev->queue.running = job;
	job->record.result.started_ns = now;
	trace_nvdla_job_start(job);

	handle(ndev, start_hardware(ndev, job));
	if (ndev->queue.running)
		nvdla_watchdog_job_started(ndev, now);
}

/* The first reason stands. The job ends in a later nvdla_dispatch(), or when it has drained. */
void nvdla_abort(struct nvdla_job *job, int error, const char *reason)
{
	struct nvdla_device *ndev = job->ndev;

	if (job->error || job->record.result.finished_ns)
		return;

	job->error = dla_fault_set(&job->receipt->fault, error, "", "%s", reason);
	if (job == ndev->queue.running && ndev->state == NVDLA_READY)
		handle(ndev, dla_device_cancel(ndev->firmware));
}

/* Ends the client's leading jobs that can no longer run, and returns the next that is waiting. */
static struct nvdla_job *next_job(struct nvdla_device *ndev, struct nvdla_client *client)
{
	struct nvdla_job *job;

	while ((job = first_job(client)) && job != ndev->queue.running) {
		if (ndev->state == NVDLA_DEAD)
			nvdla_abort(job, -EIO, ndev->death.reason);
		if (job->deadline_ns && job->deadline_ns <= ktime_get_ns())
			nvdla_abort(job, -ETIME, "the job's deadline passed before it could start");
		if (!job->error)
			return job;
		end_job(job, ktime_get_ns());
	}
	return NULL;
}

/* Starts one job at most, even if that ends at once: there may be any number of those. */
void nvdla_dispatch(struct nvdla_device *ndev)
{
	struct nvdla_queue *queue = &ndev->queue;
	struct nvdla_client *client, *next;
	struct nvdla_job *chosen = NULL;

	lockdep_assert_held(&ndev->lock);

	list_for_each_entry_safe(client, next, &queue->clients, link) {
		struct nvdla_job *job = next_job(ndev, client);

		if (!chosen && job && job->ready)
			chosen = job;
	}
	if (chosen && !queue->running && !queue->paused && ndev->state == NVDLA_READY)
		start_job(ndev, chosen);
}

/* Lets the firmware look at the hardware, and returns what it saw. */
u32 nvdla_service(struct nvdla_device *ndev)
{
	u32 events = dla_device_service(ndev->firmware);

	handle(ndev, events);
	if (events & DLA_JOB_ENDED)
		nvdla_dispatch(ndev);
	return events;
}

void nvdla_set_ready(struct nvdla_device *ndev)
{
	ndev->state = NVDLA_READY;
	if (ndev->line_muted)
		enable_irq(ndev->irq);
	ndev->line_muted = false;
}

irqreturn_t nvdla_interrupt(int irq, void *data)
{
	struct nvdla_device *ndev = data;
	unsigned long flags = nvdla_lock(ndev);
	bool ours = ndev->state == NVDLA_READY && (nvdla_service(ndev) & DLA_SAW_INTERRUPT);

	if (ours) {
		ndev->totals.interrupts++;
		ndev->watchdog.interrupt_ns = ndev->watchdog.progress_ns;
		ndev->watchdog.polling = false;
	} else {
		ndev->totals.spurious_interrupts++;
	}

	/* Nothing can lower the line now, and the kernel would give up on it for good. */
	if (ndev->state != NVDLA_READY && !ndev->line_muted) {
		ndev->line_muted = true;
		disable_irq_nosync(irq);
	}
	nvdla_unlock(ndev, flags);

	trace_nvdla_interrupt(ndev, ours);
	return IRQ_RETVAL(ours);
}
