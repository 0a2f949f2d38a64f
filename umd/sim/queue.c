// SPDX-License-Identifier: MIT
/* Jobs: their bindings, their order, and their results. */
#include "umd/sim/sim.h"

#include <stdlib.h>

/* An ended job keeps only its results. */
static void release_memory(struct sim_job *job)
{
	for (u32 i = 0; job->windows && i < job->network->task->num_buffers; i++)
		sim_buffer_put(job->windows[i].buffer);
	free(job->windows);
	free(job->buffers);
	sim_network_put(job->network);
	job->windows = NULL;
	job->buffers = NULL;
	job->network = NULL;
}

static void put_job(struct sim_job *job)
{
	if (!job || --job->references)
		return;
	dla_job_release(&job->firmware);
	release_memory(job);
	free(job);
}

static int bind_buffers(struct sim *sim, struct sim_job *job, const struct drm_nvdla_run *args)
{
	const struct drm_nvdla_binding *bindings = to_pointer(args->bindings);

	if (args->num_bindings != job->network->task->num_buffers)
		return -EINVAL;
	job->buffers = calloc(args->num_bindings + 1, sizeof(*job->buffers));
	job->windows = calloc(args->num_bindings + 1, sizeof(*job->windows));
	if (!job->buffers || !job->windows)
		return -ENOMEM;

	for (u32 i = 0; i < args->num_bindings; i++) {
		struct sim_buffer *buffer = handles_find(&sim->buffers, bindings[i].handle);
		u64 offset = bindings[i].offset;

		if (!bindings[i].handle)
			continue;
		if (!buffer)
			return -ENOENT;
		if (offset >= buffer->size)
			return -EINVAL;
		buffer->references++;
		job->windows[i] = (struct sim_window){ buffer, (u8 *)buffer->data + offset };
		job->buffers[i] = (struct dla_buffer){ .address = buffer->address + offset,
						       .size = buffer->size - offset,
						       .sram = buffer->space == &sim->sram };
	}
	return 0;
}

static int copy_rois(struct sim_job *job)
{
	const struct dla_task *task = job->network->task;
	const struct nvdla_address *array = dla_task_address(task, task->network.roi_array_index);
	u64 size = array ? job->buffers[array->buffer].size : 0;
	struct dla_roi_array_desc header;
	const u8 *data;
	size_t bytes;

	if (!array || array->offset > size || size - array->offset < sizeof(header))
		return dla_fault_set(&job->fault, -EINVAL, "roi_array_index",
				     "names no memory that holds a ROI array");
	data = job->windows[array->buffer].data + array->offset;
	memcpy(&header, data, sizeof(header));
	bytes = min(header.array_length, (u32)task->network.num_rois) * sizeof(*job->rois);
	if (bytes > size - array->offset - sizeof(header))
		return dla_fault_set(&job->fault, -EINVAL, "array_length",
				     "is %u, which overruns the ROI array's buffer",
				     header.array_length);

	memcpy(job->rois, data + sizeof(header), bytes);
	job->firmware.rois = job->rois;
	job->firmware.num_rois = header.array_length;
	return 0;
}

static int prepare(struct sim *sim, struct sim_job *job, const struct drm_nvdla_run *args)
{
	int error;

	job->network = handles_find(&sim->networks, args->network);
	if (!job->network)
		return -ENOENT;
	job->network->references++;
	if (sim->queued >= SIM_MAX_QUEUED)
		return dla_fault_set(&job->fault, -EBUSY, "", "a client may have %d jobs queued",
				     SIM_MAX_QUEUED);

	error = bind_buffers(sim, job, args);
	if (!error && job->network->task->network.dynamic_roi)
		error = copy_rois(job);
	if (error)
		return error;

	job->num_nodes = job->network->task->num_nodes;
	job->deadline_ns = args->deadline_ns;
	job->firmware.plan = job->network->plan;
	job->firmware.buffers = job->buffers;
	job->firmware.shared_ports = true;
	job->firmware.measured = args->flags & NVDLA_RUN_MEASURE;
	job->firmware.measure = args->measure;
	return dla_job_prepare(&job->firmware, &job->fault);
}

static void run_next(struct sim *sim)
{
	struct sim_job *job = TAILQ_FIRST(&sim->queue);
	struct drm_nvdla_job_result result = job->result;

	TAILQ_REMOVE(&sim->queue, job, link);
	sim->running = true;
	pthread_mutex_unlock(&sim->lock);
	port_execute(&sim->port, job, &result);
	pthread_mutex_lock(&sim->lock);
	sim->running = false;
	sim->queued--;

	job->result = result;
	release_memory(job);
	put_job(job);
	pthread_cond_broadcast(&sim->job_ended);
}

/* The caller holds a reference. */
static void finish(struct sim *sim, const struct sim_job *job)
{
	while (job->result.status == -EINPROGRESS) {
		if (sim->running)
			pthread_cond_wait(&sim->job_ended, &sim->lock);
		else
			run_next(sim);
	}
}

static void report(const struct sim_job *job, struct drm_nvdla_job_result *result, u64 op_results,
		   u32 num_op_results, u64 fault)
{
	*result = job->result;
	result->operations_done = job->operations_done;
	if (result->status == -EINPROGRESS)
		return;
	if (op_results && job->firmware.results)
		memcpy(to_pointer(op_results), job->firmware.results,
		       min(num_op_results, job->num_nodes) * sizeof(*job->firmware.results));
	if (fault && result->status)
		*(struct nvdla_fault *)to_pointer(fault) = job->fault;
}

static void remember(struct sim *sim, struct sim_job *job)
{
	job->id = ++sim->last_job;
	job->references++;
	put_job(sim->history[job->id % SIM_HISTORY]);
	sim->history[job->id % SIM_HISTORY] = job;
}

int sim_run(struct sim *sim, struct drm_nvdla_run *args)
{
	struct sim_job *job = calloc(1, sizeof(*job));
	int error;

	if (!job)
		return -ENOMEM;
	job->references = 1;
	job->fault.operation = -1;
	error = prepare(sim, job, args);
	if (error) {
		*(struct nvdla_fault *)to_pointer(args->fault) = job->fault;
		put_job(job);
		return error;
	}

	job->result.queued_ns = monotonic_ns();
	job->result.status = -EINPROGRESS;
	job->references++;
	TAILQ_INSERT_TAIL(&sim->queue, job, link);
	sim->queued++;
	if (args->flags & NVDLA_RUN_WAIT) {
		finish(sim, job);
		report(job, &args->result, args->op_results, args->num_op_results, args->fault);
		error = job->result.status;
	} else {
		remember(sim, job);
		args->job = job->id;
	}
	put_job(job);
	return error;
}

/* The library either looks or waits for the end, so any timeout but 0 is endless. */
int sim_wait(struct sim *sim, struct drm_nvdla_wait *args)
{
	struct sim_job *job = sim->history[args->job % SIM_HISTORY];

	if (!job || job->id != args->job)
		return -ENOENT;
	job->references++;
	if (args->timeout_ns)
		finish(sim, job);
	report(job, &args->result, args->op_results, args->num_op_results, args->fault);
	put_job(job);
	return 0;
}

/* Every job has been waited for by now. */
void sim_forget_jobs(struct sim *sim)
{
	for (size_t i = 0; i < SIM_HISTORY; i++)
		put_job(sim->history[i]);
}
