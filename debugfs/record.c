// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Remembers jobs, refusals and hangs, and hands a hang to devcoredump. */
#include <linux/devcoredump.h>
#include <linux/vmalloc.h>

#include "kmd/job.h"

void nvdla_records_init(struct nvdla_records *records)
{
	mutex_init(&records->lock);
	mutex_init(&records->hang_lock);
}

/* Nothing may be left to record or read. */
void nvdla_records_clear(struct nvdla_device *ndev)
{
	nvdla_job_put(ndev->records.last_job);
	ndev->records.last_job = NULL;
}

void nvdla_record_job(struct nvdla_job *job)
{
	const struct nvdla_job_record *record = &job->record;
	struct nvdla_records *records = &job->ndev->records;
	struct nvdla_error_record *failure = &records->failure;
	struct nvdla_job *replaced = NULL;

	mutex_lock(&records->lock);
	records->jobs[records->num_jobs++ % NVDLA_RECENT_JOBS] = *record;
	if (DEBUG_NETWORK_DATA && record->result.started_ns) {
		replaced = records->last_job;
		records->last_job = job;
		kref_get(&job->ref);
	}
	if (record->result.status) {
		failure->time_ns = record->result.finished_ns;
		failure->error = record->result.status;
		failure->pid = record->pid;
		failure->fault = job->receipt->fault;
		memcpy(failure->command, record->command, sizeof(failure->command));
	}
	mutex_unlock(&records->lock);
	nvdla_job_put(replaced);
}

void nvdla_record_refusal(struct nvdla_device *ndev, int error, const struct nvdla_fault *fault)
{
	struct nvdla_error_record *refusal = &ndev->records.refusal;

	mutex_lock(&ndev->records.lock);
	refusal->time_ns = ktime_get_ns();
	refusal->error = error;
	refusal->pid = task_tgid_nr(current);
	refusal->fault = *fault;
	get_task_comm(refusal->command, current);
	mutex_unlock(&ndev->records.lock);
}

__printf(2, 3)
static void print(struct dla_sink *sink, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	sink->vprintf(sink->context, format, args);
	va_end(args);
}

void nvdla_dump_hang(struct dla_sink *sink, struct nvdla_device *ndev)
{
	const struct nvdla_hang *hang = &ndev->records.hang;
	const struct nvdla_job_record *job = &hang->job;

	mutex_lock(&ndev->records.hang_lock);
	if (hang->time_ns) {
		print(sink, "format: 1\ndevice: %s\nconfig: %s\n", dev_name(ndev->drm.dev),
		      ndev->config.name);
		print(sink, "time_ns: %llu\nreason: %s\n", hang->time_ns, hang->fault.reason);
		print(sink, "client: %llu\njob: %llu\nprocess: %d %*pE\n", job->client, job->id,
		      job->pid, (int)strlen(job->command), job->command);
		dla_dump_status(sink, &hang->status);
		dla_dump_registers(sink, &ndev->config, &hang->registers);
	}
	mutex_unlock(&ndev->records.hang_lock);
}

/* Without a buffer, it only counts. */
struct text {
	char *buffer;
	size_t size;
	size_t length;
};

__printf(2, 0)
static void append(void *context, const char *format, va_list args)
{
	struct text *text = context;

	if (text->buffer)
		text->length += vscnprintf(text->buffer + text->length, text->size - text->length,
					   format, args);
	else
		text->length += vsnprintf(NULL, 0, format, args);
}

void nvdla_record_coredump(struct nvdla_device *ndev)
{
	struct text text = { };
	struct dla_sink sink = { .vprintf = append, .context = &text };

	if (!IS_ENABLED(CONFIG_DEV_COREDUMP))
		return;

	nvdla_dump_hang(&sink, ndev);
	text.size = text.length + 1;
	text.length = 0;
	text.buffer = __vmalloc(text.size, GFP_KERNEL | __GFP_NOWARN | __GFP_NORETRY);
	if (!text.buffer)
		return;

	nvdla_dump_hang(&sink, ndev);
	dev_coredumpv(ndev->drm.dev, text.buffer, text.length, GFP_KERNEL);
}
