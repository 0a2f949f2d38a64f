// SPDX-License-Identifier: MIT
#include "tests/engines/cage.h"

#include <stdlib.h>

/* Buffers lie this far apart at least, so that an overrun lands in none of them. */
#define GAP 0x100000
#define POLL_NS 1000000

struct dla_port {
	struct model *model;
};

u32 dla_port_read(struct dla_port *port, u32 offset)
{
	return model_read(port->model, offset);
}

void dla_port_write(struct dla_port *port, u32 offset, u32 value)
{
	model_write(port->model, offset, value);
}

u64 dla_port_now(struct dla_port *port)
{
	return model_now(port->model);
}

void *dla_port_alloc(size_t size)
{
	return calloc(1, size);
}

void dla_port_free(void *memory)
{
	free(memory);
}

static void place_buffers(struct cage *cage)
{
	u64 address = cage->config->address_bits > 32 ? BIT_ULL(32) - GAP : GAP;

	for (u32 i = 0; i < cage->task->num_buffers; i++) {
		cage->buffers[i] = (struct dla_buffer){ address, cage->reach[i].end, false };
		address += ALIGN(cage->buffers[i].size, GAP) + GAP;
	}
}

static int prepare_job(struct cage *cage, const struct dla_roi_desc *roi)
{
	cage->job = (struct dla_job){
		.plan = cage->plan,
		.buffers = cage->buffers,
		.shared_ports = true,
		.rois = roi,
		.num_rois = 1,
	};
	return dla_job_prepare(&cage->job, &cage->fault);
}

/* A dynamic ROI's reach shows only in the job's own plan, so that is made once beforehand. */
static int bind(struct cage *cage, const struct dla_roi_desc *roi)
{
	int error;

	cage->reach = dla_plan_reach(cage->plan);
	if (cage->task->network.dynamic_roi) {
		for (u32 i = 0; i < cage->task->num_buffers; i++)
			cage->buffers[i] = (struct dla_buffer){ .size = U32_MAX };
		error = prepare_job(cage, roi);
		if (error)
			return error;
		cage->reach = dla_plan_reach(cage->job.plan);
	}

	place_buffers(cage);
	dla_job_release(&cage->job);
	error = prepare_job(cage, roi);
	cage->reach = dla_plan_reach(cage->job.plan);
	return error;
}

int cage_plan(struct cage *cage, const struct draft *draft, const struct dla_config *config)
{
	u32 count = draft->network.num_operations, addresses = draft->network.num_addresses;
	struct dla_task *task;
	int error;

	memset(cage, 0, sizeof(*cage));
	cage->config = config;
	error = dla_task_create(&draft->network, addresses, addresses, &cage->task, &cage->fault);
	if (error)
		return error;

	task = cage->task;
	memcpy(task->graph, draft->graph, count * sizeof(*task->graph));
	memcpy(task->operations, draft->operations, count * sizeof(*task->operations));
	memcpy(task->surfaces, draft->surfaces, count * sizeof(*task->surfaces));
	memcpy(task->luts, draft->luts, sizeof(draft->luts));
	memcpy(task->addresses, draft->addresses, addresses * sizeof(*task->addresses));

	return dla_plan_create(config, task, &cage->plan, &cage->fault) ?: bind(cage, &draft->roi);
}

void cage_release(struct cage *cage)
{
	dla_job_release(&cage->job);
	dla_plan_free(cage->plan);
	dla_task_free(cage->task);
}

/* The part of an access that has contents behind it. */
struct backing {
	u8 *data;
	size_t size;
	u8 fill;
};

static bool find(const struct cage *cage, unsigned int port, u64 address, size_t size,
		 u32 direction, struct backing *backing)
{
	u32 needed = direction | (port == DLA_RAM_CV ? DLA_REACH_CV : DLA_REACH_MC);

	for (u32 i = 0; i < cage->task->num_buffers; i++) {
		const struct contents *contents = &cage->contents[i];
		u64 offset = address - cage->buffers[i].address;

		if (offset >= cage->buffers[i].size || size > cage->buffers[i].size - offset)
			continue;

		*backing = (struct backing){ .fill = contents->fill };
		if (offset < contents->size) {
			backing->data = (u8 *)contents->data + offset;
			backing->size = min(size, contents->size - offset);
		}
		return (cage->reach[i].flags & needed) == needed;
	}
	return false;
}

static bool read_memory(void *cage, unsigned int port, u64 address, void *data, size_t size)
{
	struct backing backing;

	if (!find(cage, port, address, size, DLA_REACH_READ, &backing))
		return false;

	memset(data, backing.fill, size);
	if (backing.size)
		memcpy(data, backing.data, backing.size);
	return true;
}

static bool write_memory(void *cage, unsigned int port, u64 address, const void *data, size_t size)
{
	struct backing backing;

	if (!find(cage, port, address, size, DLA_REACH_WRITE, &backing))
		return false;

	if (backing.size)
		memcpy(backing.data, data, backing.size);
	return true;
}

static bool run_job(struct dla_device *device, struct model *model, struct dla_job *job)
{
	u32 events = dla_device_start(device, job);

	while (!(events & DLA_JOB_ENDED)) {
		enum model_state state = model_wait(model, model_now(model) + POLL_NS);

		events = dla_device_service(device);
		if (!(events & (DLA_MADE_PROGRESS | DLA_JOB_ENDED)) &&
		    (state == MODEL_HUNG || state == MODEL_IDLE))
			return false;
	}
	return true;
}

enum cage_result cage_run(struct cage *cage, const char *options)
{
	struct model_host host = { .context = cage, .read = read_memory, .write = write_memory };
	struct dla_port port = { model_create(cage->config, &host) };
	struct dla_device *device = dla_device_create(&port, cage->config);
	enum cage_result result = CAGE_FINISHED;

	if (!port.model || !device || !model_configure(port.model, options, cage->complaint) ||
	    dla_device_attach(device, &cage->fault))
		abort();

	if (!run_job(device, port.model, &cage->job)) {
		model_explain(port.model, cage->complaint);
		result = CAGE_HUNG;
	}
	if (model_counts(port.model).violations) {
		model_first_violation(port.model, cage->complaint);
		result = CAGE_VIOLATION;
	}

	dla_device_free(device);
	model_destroy(port.model);
	return result;
}
