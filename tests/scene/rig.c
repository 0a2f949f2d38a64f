// SPDX-License-Identifier: MIT
#include <stdlib.h>

#include "tests/scene/parts.h"
#include "tests/scene/rig.h"

/* Buffer N lies at N times this. */
#define BUFFER_SPACING (256 * 1024)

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
	return model_now(port->model) + 1;
}

void *dla_port_alloc(size_t size)
{
	return calloc(1, size);
}

void dla_port_free(void *memory)
{
	free(memory);
}

static u8 *find(struct dla_port *rig, u64 address, size_t size)
{
	u64 buffer = address / BUFFER_SPACING;
	u64 offset = address % BUFFER_SPACING;

	if (buffer >= (u64)rig->scene->num_buffers || offset + size > rig->buffers[buffer].size)
		return NULL;
	return rig->memory[buffer] + offset;
}

static bool dma_read(void *rig, unsigned int port, u64 address, void *data, size_t size)
{
	const u8 *place = find(rig, address, size);

	return port == DLA_RAM_MC && place && memcpy(data, place, size);
}

static bool dma_write(void *rig, unsigned int port, u64 address, const void *data, size_t size)
{
	u8 *place = find(rig, address, size);

	return port == DLA_RAM_MC && place && memcpy(place, data, size);
}

struct dla_port *rig_create(const char *config, const char *model_options)
{
	struct dla_port *rig = scene_allocate(sizeof(*rig));
	struct model_host host = { .context = rig, .read = dma_read, .write = dma_write };
	char error[MODEL_TEXT_SIZE];

	rig->config = dla_config_by_name(config);
	rig->model = model_create(rig->config, &host);
	rig->device = dla_device_create(rig, rig->config);
	if (!model_configure(rig->model, model_options, error) ||
	    dla_device_attach(rig->device, &rig->fault))
		abort();
	return rig;
}

static void unload(struct dla_port *rig)
{
	for (u32 i = 0; rig->memory && i < rig->task->num_buffers; i++)
		free(rig->memory[i]);
	free(rig->memory);
	free(rig->buffers);
	dla_job_release(&rig->job);
	dla_plan_free(rig->plan);
	dla_task_free(rig->task);
	*rig = (struct dla_port){ .model = rig->model,
				  .device = rig->device,
				  .config = rig->config };
}

void rig_destroy(struct dla_port *rig)
{
	unload(rig);
	dla_device_free(rig->device);
	model_destroy(rig->model);
	free(rig);
}

static void copy_list(void *to, const void *from, size_t count, size_t size)
{
	if (count)
		memcpy(to, from, count * size);
}

static void copy_scene(struct dla_port *rig, const struct scene *scene)
{
	struct dla_task *task = rig->task;

	copy_list(task->graph, scene->graph, task->num_nodes, sizeof(*task->graph));
	copy_list(task->operations, scene->operations, task->num_nodes, sizeof(*task->operations));
	copy_list(task->surfaces, scene->surfaces, task->num_nodes, sizeof(*task->surfaces));
	copy_list(task->luts, scene->luts, task->network.num_luts, sizeof(*task->luts));
	copy_list(task->addresses, scene->addresses, task->num_addresses, sizeof(*task->addresses));

	rig->buffers = scene_allocate(scene->num_buffers * sizeof(*rig->buffers));
	rig->memory = scene_allocate(scene->num_buffers * sizeof(*rig->memory));
	for (int i = 0; i < scene->num_buffers; i++) {
		const struct scene_buffer *buffer = &scene->buffers[i];

		rig->buffers[i] =
			(struct dla_buffer){ (u64)i * BUFFER_SPACING, buffer->size, false };
		rig->memory[i] = memcpy(scene_allocate(buffer->size), buffer->bytes, buffer->size);
	}
}

int rig_load(struct dla_port *rig, const struct scene *scene, const struct nvdla_measure *measure)
{
	int error;

	unload(rig);
	rig->scene = scene;
	error = dla_task_create(&scene->network, scene->num_buffers, scene->num_buffers, &rig->task,
				&rig->fault);
	if (error)
		return error;

	copy_scene(rig, scene);
	error = dla_plan_create(rig->config, rig->task, &rig->plan, &rig->fault);
	if (error)
		return error;

	rig->job = (struct dla_job){ .plan = rig->plan, .buffers = rig->buffers };
	if (measure) {
		rig->job.measured = true;
		rig->job.measure = *measure;
	}
	if (scene->network.dynamic_roi) {
		const struct dla_roi_array_desc *array =
			(const void *)rig->memory[scene->network.roi_array_index];

		rig->job.rois = (const void *)(array + 1);
		rig->job.num_rois = array->array_length;
	}
	return dla_job_prepare(&rig->job, &rig->fault);
}

u32 rig_interrupt(struct dla_port *rig)
{
	model_wait(rig->model, MODEL_NEVER);
	return dla_device_service(rig->device);
}

u32 rig_finish(struct dla_port *rig, u32 flags)
{
	/* The wait for the convolution buffer's flush ends with a call that reports nothing. */
	for (int quiet = 0; quiet < 2 && !(flags & (DLA_JOB_ENDED | DLA_DEVICE_FAILED));) {
		flags = rig_interrupt(rig);
		quiet = flags ? 0 : quiet + 1;
	}
	return flags;
}

const char *rig_run(struct dla_port *rig, const struct scene *scene,
		    const struct nvdla_measure *measure)
{
	static char violation[MODEL_TEXT_SIZE];
	u32 flags;

	if (rig_load(rig, scene, measure))
		return rig->fault.reason;

	flags = rig_finish(rig, dla_device_start(rig->device, &rig->job));
	model_first_violation(rig->model, violation);
	if (*violation)
		return violation;
	if (flags & DLA_JOB_ENDED)
		return scene_difference(scene, rig->memory);

	dla_device_diagnose(rig->device, &rig->fault);
	return rig->fault.reason;
}
