// SPDX-License-Identifier: MIT
#include "umd/compat/runner.h"

#include <stdlib.h>

struct binding {
	struct memory *memory;
	struct nvdla_buffer *imported; /* if the memory came from another runtime or instance */
};

static void unbind(struct binding *binding)
{
	nvdla_buffer_free(binding->imported);
	memory_put(binding->memory);
}

void runner_unload(struct runner *runner)
{
	for (unsigned int i = 0; i < runner->num_bindings; i++)
		unbind(&runner->bindings[i]);
	free(runner->bindings);
	nvdla_request_free(runner->request);
	nvdla_network_free(runner->network);
	*runner = (struct runner){ .device = runner->device, .instance = runner->instance };
}

void runner_release(struct runner *runner)
{
	runner_unload(runner);
	nvdla_device_close(runner->device);
}

static struct nvdla_device *use_instance(struct runner *runner, unsigned int instance)
{
	struct nvdla_device *device;

	if (runner->device && runner->instance == instance)
		return runner->device;
	device = instance_open(instance);
	if (device) {
		nvdla_device_close(runner->device);
		runner->device = device;
		runner->instance = instance;
	}
	return device;
}

struct nvdla_device *runner_device(struct runner *runner)
{
	return use_instance(runner, runner->instance);
}

int runner_load(struct runner *runner, const void *data, unsigned int instance)
{
	struct nvdla_loadable *loadable;
	unsigned int count;

	runner_unload(runner);
	if (!use_instance(runner, instance))
		return -1;
	loadable = nvdla_loadable_parse(data, readable_size(data));
	if (!loadable)
		return -1;
	runner->network = nvdla_network_load(runner->device, loadable);
	nvdla_loadable_close(loadable);
	if (!runner->network)
		return -1;

	count = runner_count(runner, NVDLA_INPUT) + runner_count(runner, NVDLA_OUTPUT);
	runner->request = nvdla_request_create(runner->network);
	runner->bindings = allocate(count, sizeof(*runner->bindings));
	if (!runner->request || !runner->bindings) {
		runner_unload(runner);
		return -1;
	}
	runner->num_bindings = count;
	return 0;
}

static bool is_empty(const struct runner *runner)
{
	if (!runner->network)
		error_set(EBADFD, "no network is loaded");
	return !runner->network;
}

int runner_count(const struct runner *runner, enum nvdla_direction direction)
{
	return is_empty(runner) ? -1 : (int)nvdla_network_count_tensors(runner->network, direction);
}

const struct nvdla_tensor *runner_tensor(const struct runner *runner,
					 enum nvdla_direction direction, int index)
{
	return is_empty(runner) ? NULL :
				  nvdla_network_get_tensor(runner->network, direction, index);
}

int runner_set_strides(struct runner *runner, enum nvdla_direction direction, int index,
		       uint32_t line_stride, uint32_t surface_stride)
{
	const struct nvdla_tensor *tensor = runner_tensor(runner, direction, index);

	if (!tensor)
		return -1;
	if (line_stride == tensor->strides[1] && surface_stride == tensor->strides[2])
		return 0;
	/* The library changes only a network that has no requests. */
	nvdla_request_free(runner->request);
	runner->request = NULL;
	return nvdla_network_set_strides(runner->network, direction, index, line_stride,
					 surface_stride);
}

static struct binding *find_binding(struct runner *runner, enum nvdla_direction direction,
				    int index)
{
	return &runner->bindings[index + (direction == NVDLA_OUTPUT ?
						  runner_count(runner, NVDLA_INPUT) :
						  0)];
}

static int apply(struct nvdla_request *request, enum nvdla_direction direction, int index,
		 const struct binding *binding)
{
	if (!binding->memory)
		return 0;
	return nvdla_request_bind(request, direction, index,
				  binding->imported ? binding->imported : binding->memory->buffer,
				  0);
}

static int import_if_foreign(struct runner *runner, struct binding *binding)
{
	int fd;

	if (binding->memory->device == runner->device)
		return 0;
	fd = memory_descriptor(binding->memory);
	binding->imported = fd < 0 ? NULL : nvdla_buffer_import(runner->device, fd);
	return binding->imported ? 0 : -1;
}

int runner_bind(struct runner *runner, enum nvdla_direction direction, int index, void *handle)
{
	struct binding binding = { 0 };

	if (!runner_tensor(runner, direction, index))
		return -1;
	binding.memory = memory_get(handle);
	if (!binding.memory || import_if_foreign(runner, &binding) ||
	    (runner->request && apply(runner->request, direction, index, &binding))) {
		unbind(&binding);
		return -1;
	}
	unbind(find_binding(runner, direction, index));
	*find_binding(runner, direction, index) = binding;
	return 0;
}

/* This waits for the run, since a program may replace memory that new strides have outgrown. */
static int restore_request(struct runner *runner)
{
	struct nvdla_request *request = nvdla_request_create(runner->network);
	int inputs = runner_count(runner, NVDLA_INPUT);

	for (int i = 0; request && i < (int)runner->num_bindings; i++) {
		if (apply(request, i < inputs ? NVDLA_INPUT : NVDLA_OUTPUT,
			  i < inputs ? i : i - inputs, &runner->bindings[i])) {
			nvdla_request_free(request);
			return -1;
		}
	}
	runner->request = request;
	return request ? 0 : -1;
}

/* A run does this by itself for the device's own memory. */
static int sync_foreign(const struct runner *runner, enum nvdla_sync direction)
{
	for (unsigned int i = 0; i < runner->num_bindings; i++)
		if (runner->bindings[i].imported &&
		    nvdla_buffer_sync(runner->bindings[i].memory->buffer, direction))
			return -1;
	return 0;
}

int runner_run(struct runner *runner)
{
	if (is_empty(runner) || (!runner->request && restore_request(runner)) ||
	    sync_foreign(runner, NVDLA_BUFFER_TO_DEVICE) || nvdla_request_run(runner->request))
		return -1;
	return sync_foreign(runner, NVDLA_BUFFER_FROM_DEVICE);
}
