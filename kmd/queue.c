// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The queue as the rest of the driver sees it. These functions may sleep. */
#include "kmd/queue.h"
#include "kmd/trace.h"

/* How long close() and system suspend wait for the hardware. Neither depends on it. */
#define CLOSE_WAIT	HZ
#define SUSPEND_WAIT	(10 * HZ)

static struct nvdla_job *take_ended(struct nvdla_device *ndev)
{
	unsigned long flags = nvdla_lock(ndev);
	struct nvdla_job *job;

	job = list_first_entry_or_null(&ndev->queue.ended, struct nvdla_job, link);
	if (job) {
		list_del(&job->link);
		job->client->unfinished--;
		/* After a job that ended as it started, nothing else starts the next. */
		if (!ndev->queue.running)
			nvdla_dispatch(ndev);
	}
	nvdla_unlock(ndev, flags);
	return job;
}

/* Cache maintenance takes too long for the interrupt handler, which has started the next job. */
static void finish_work(struct work_struct *work)
{
	struct nvdla_device *ndev = container_of(work, struct nvdla_device, queue.finish_work);
	struct nvdla_job *job;

	while ((job = take_ended(ndev))) {
		nvdla_job_finish(job);
		nvdla_receipt_signal(job->receipt);
		/* Freeing a buffer takes locks whose holders may be waiting for the next fence. */
		queue_work(ndev->release_wq, &job->retire_work);
		cond_resched();
	}
	wake_up_all(&ndev->queue.idle);
}

void nvdla_queue_init(struct nvdla_device *ndev)
{
	INIT_LIST_HEAD(&ndev->queue.clients);
	INIT_LIST_HEAD(&ndev->queue.ended);
	INIT_WORK(&ndev->queue.finish_work, finish_work);
	init_waitqueue_head(&ndev->queue.idle);
	init_rwsem(&ndev->queue.admission);
	mutex_init(&ndev->scrub.lock);
	nvdla_watchdog_init(ndev);
}

/* Counts the job as its client's, unless the queue cannot take it. */
static int admit(struct nvdla_job *job, struct nvdla_fault *fault)
{
	struct nvdla_device *ndev = job->ndev;

	if (ndev->queue.closed)
		return dla_fault_set(fault, -ENODEV, "", "the device was unbound");
	if (ndev->state == NVDLA_DEAD) {
		*fault = ndev->death;
		return -EIO;
	}
	if (job->client->unfinished >= NVDLA_MAX_QUEUED_JOBS)
		return dla_fault_set(fault, -EBUSY, "", "a client may have %u jobs queued",
				     NVDLA_MAX_QUEUED_JOBS);

	job->client->unfinished++;
	return 0;
}

/* With bounce buffers, a sync copies, and would undo what an earlier job is still writing. */
static void follow_previous_job(struct nvdla_job *job)
{
	struct nvdla_client *client = job->client;
	struct nvdla_receipt *previous = client->receipts[client->last_job % NVDLA_REMEMBERED_JOBS];

	if (job->implicit_sync && previous)
		nvdla_job_depend(job, dma_fence_get(previous->fence), true);
}

static void enqueue(struct nvdla_job *job)
{
	struct nvdla_client *client = job->client;
	struct nvdla_device *ndev = job->ndev;
	struct nvdla_job_record *record = &job->record;

	record->client = client->id;
	record->id = job->receipt->job;
	record->pid = task_tgid_nr(current);
	record->operations = dla_plan_operations(job->run.plan);
	record->result.queued_ns = ktime_get_ns();
	get_task_comm(record->command, current);
	trace_nvdla_job_queue(job);

	spin_lock_irq(&ndev->lock);
	if (list_empty(&client->jobs))
		list_add_tail(&client->link, &ndev->queue.clients);
	list_add_tail(&job->link, &client->jobs);
	if (job->deadline_ns)
		nvdla_watchdog_arm(ndev, job->deadline_ns);
	spin_unlock_irq(&ndev->lock);
}

/* Queues a prepared job, which is then the queue's, and returns a reference to its receipt. */
struct nvdla_receipt *nvdla_queue_push(struct nvdla_job *job, struct nvdla_fault *fault)
{
	struct nvdla_receipt *receipt = job->receipt;
	struct nvdla_client *client = job->client;
	struct nvdla_device *ndev = job->ndev;
	int error;

	/* Unbind takes this for writing, so that no job is half queued when it closes the queue. */
	down_read(&ndev->queue.admission);
	mutex_lock(&client->lock);

	spin_lock_irq(&ndev->lock);
	error = admit(job, fault);
	spin_unlock_irq(&ndev->lock);
	if (!error) {
		follow_previous_job(job);
		nvdla_receipt_issue(receipt, client);
		kref_get(&receipt->ref);
		enqueue(job);
		nvdla_job_await_dependencies(job);
	}

	mutex_unlock(&client->lock);
	up_read(&ndev->queue.admission);
	return error ? ERR_PTR(error) : receipt;
}

void nvdla_queue_unblock(struct nvdla_job *job, bool failed)
{
	struct nvdla_device *ndev = job->ndev;
	unsigned long flags = nvdla_lock(ndev);

	if (failed)
		nvdla_abort(job, -ECANCELED, "a fence that the job waited for reported an error");
	job->ready = true;
	nvdla_dispatch(ndev);
	nvdla_unlock(ndev, flags);
}

static struct nvdla_job *find_job(struct nvdla_client *client, u64 id)
{
	struct nvdla_job *job;

	list_for_each_entry(job, &client->jobs, link)
		if (job->record.id == id)
			return job;
	return NULL;
}

/* Returns 0 once the job has finished, or cancels it if the caller is being killed. */
int nvdla_queue_wait(struct nvdla_client *client, struct nvdla_receipt *receipt)
{
	struct nvdla_device *ndev = client->ndev;
	struct nvdla_job *job;
	unsigned long flags;

	if (!wait_for_completion_killable(&receipt->finished))
		return 0;

	flags = nvdla_lock(ndev);
	job = find_job(client, receipt->job);
	if (job)
		nvdla_abort(job, -ECANCELED, "the job's process was killed");
	nvdla_dispatch(ndev);
	nvdla_unlock(ndev, flags);
	return -EINTR;
}

/* Describes a job whose fence had not signalled. */
void nvdla_queue_progress(struct nvdla_client *client, u64 id, struct drm_nvdla_job_result *result)
{
	struct nvdla_device *ndev = client->ndev;
	struct nvdla_job *job;

	memset(result, 0, sizeof(*result));
	spin_lock_irq(&ndev->lock);
	job = find_job(client, id);
	if (job) {
		*result = job->record.result;
		result->operations_done = job->run.operations_done;
	}
	spin_unlock_irq(&ndev->lock);
	result->status = -EINPROGRESS;
}

static void abort_all(struct nvdla_client *client, int error, const char *reason)
{
	struct nvdla_job *job, *next;

	/* Backwards, because aborting the running job may end it and move the client. */
	list_for_each_entry_safe_reverse(job, next, &client->jobs, link)
		nvdla_abort(job, error, reason);
}

/* Jobs let go of their buffers a moment after their fences signal. This waits for that. */
void nvdla_queue_flush(struct nvdla_device *ndev)
{
	flush_work(&ndev->queue.finish_work);
	flush_workqueue(ndev->release_wq);
}

/* Waits a little for the hardware to drain, so that an exit usually leaves nothing behind. */
void nvdla_queue_drop_client(struct nvdla_client *client)
{
	struct nvdla_device *ndev = client->ndev;
	unsigned long flags;

	if (!client->last_job)
		return;

	flags = nvdla_lock(ndev);
	abort_all(client, -ECANCELED, "the job's file was closed");
	nvdla_dispatch(ndev);
	nvdla_unlock(ndev, flags);

	wait_event_timeout(ndev->queue.idle, !READ_ONCE(client->unfinished), CLOSE_WAIT);
	nvdla_queue_flush(ndev);
}

static void set_paused(struct nvdla_device *ndev, bool paused)
{
	unsigned long flags = nvdla_lock(ndev);

	ndev->queue.paused = paused;
	nvdla_dispatch(ndev);
	nvdla_unlock(ndev, flags);
}

/* Lets the running job finish, and keeps the others until nvdla_queue_resume(). */
int nvdla_queue_pause(struct nvdla_device *ndev)
{
	set_paused(ndev, true);
	if (!wait_event_timeout(ndev->queue.idle, !READ_ONCE(ndev->queue.running), SUSPEND_WAIT))
		return -EBUSY;

	/* It may be in the middle of a reset. */
	flush_delayed_work(&ndev->watchdog.work);
	nvdla_queue_flush(ndev);
	return 0;
}

void nvdla_queue_resume(struct nvdla_device *ndev)
{
	set_paused(ndev, false);
}

/* Ends every job. The watchdog bounds the wait for the one that is running. */
void nvdla_queue_close(struct nvdla_device *ndev)
{
	struct nvdla_queue *queue = &ndev->queue;
	struct nvdla_client *client, *next;
	unsigned long flags;

	down_write(&queue->admission);
	flags = nvdla_lock(ndev);
	queue->closed = true;
	list_for_each_entry_safe(client, next, &queue->clients, link)
		abort_all(client, -ENODEV, "the device was unbound");
	nvdla_dispatch(ndev);
	nvdla_unlock(ndev, flags);
	up_write(&queue->admission);

	wait_event_idle(queue->idle, !READ_ONCE(queue->running));

	/* The interrupt handler can wake the watchdog for as long as it holds the lock. */
	spin_lock_irq(&ndev->lock);
	ndev->watchdog.stopped = true;
	spin_unlock_irq(&ndev->lock);
	cancel_delayed_work_sync(&ndev->watchdog.work);
	nvdla_queue_flush(ndev);
}
