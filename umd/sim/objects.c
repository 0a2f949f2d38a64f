// SPDX-License-Identifier: MIT
/* What handles name: buffers and networks. */
#include "umd/sim/sim.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

int handles_add(struct handles *handles, void *object, u32 *handle)
{
	u32 index = handles->first_free;

	while (index < handles->capacity && handles->objects[index])
		index++;
	if (index == handles->capacity) {
		u32 capacity = index ? 2 * index : 16;
		void **objects = reallocarray(handles->objects, capacity, sizeof(*objects));

		if (!objects)
			return -ENOMEM;
		memset(objects + index, 0, (capacity - index) * sizeof(*objects));
		handles->objects = objects;
		handles->capacity = capacity;
	}
	handles->objects[index] = object;
	handles->count++;
	*handle = handles->first_free = index + 1;
	return 0;
}

void *handles_find(const struct handles *handles, u64 handle)
{
	return handle - 1 < handles->capacity ? handles->objects[handle - 1] : NULL;
}

void *handles_remove(struct handles *handles, u32 handle)
{
	void *object = handles_find(handles, handle);

	if (object) {
		handles->objects[handle - 1] = NULL;
		handles->count--;
		handles->first_free = min(handles->first_free, handle - 1);
	}
	return object;
}

static u64 next_address(const struct sim_space *space, const struct sim_buffer *buffer)
{
	return buffer ? ALIGN(buffer->address + buffer->size, SIM_PAGE) + space->gap : space->base;
}

/* Takes the highest hole that fits, which is usually the first one looked at. */
static int place(struct sim_space *space, struct sim_buffer *buffer)
{
	struct sim_buffer *below = TAILQ_LAST(&space->buffers, sim_buffers);
	u64 limit = space->base + space->size;

	while (next_address(space, below) + buffer->size + space->gap > limit) {
		if (!below)
			return -ENOMEM;
		limit = below->address;
		below = TAILQ_PREV(below, sim_buffers, link);
	}
	buffer->address = next_address(space, below);
	buffer->space = space;
	if (below)
		TAILQ_INSERT_AFTER(&space->buffers, below, buffer, link);
	else
		TAILQ_INSERT_HEAD(&space->buffers, buffer, link);
	return 0;
}

/* Takes over @fd, even if it fails. Without one the memory is anonymous. */
static int add_buffer(struct sim *sim, struct sim_space *space, u64 size, int fd, u32 *handle)
{
	struct sim_buffer *buffer = calloc(1, sizeof(*buffer));
	int error;

	if (!buffer) {
		if (fd >= 0)
			close(fd);
		return -ENOMEM;
	}
	buffer->references = 1;
	buffer->size = size;
	buffer->fd = fd;
	buffer->data = mmap(NULL, (size_t)size, PROT_READ | PROT_WRITE,
			    fd >= 0 ? MAP_SHARED : MAP_PRIVATE | MAP_ANONYMOUS, fd, 0);
	error = buffer->data == MAP_FAILED ? -errno : place(space, buffer);
	if (!error)
		error = handles_add(&sim->buffers, buffer, handle);
	if (error)
		sim_buffer_put(buffer);
	return error;
}

static int create_memfd(u64 size)
{
	int fd = memfd_create("nvdla", MFD_CLOEXEC | MFD_ALLOW_SEALING);

	if (fd < 0)
		return -errno;
	/* Like a dma-buf, it cannot shrink under its mappings. */
	if (ftruncate(fd, (off_t)size) || fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW)) {
		close(fd);
		return -ENOMEM;
	}
	return fd;
}

int sim_buffer_create(struct sim *sim, struct nvdla_gem_create_args *args)
{
	struct sim_space *space = args->flags & NVDLA_GEM_SRAM ? &sim->sram : &sim->system;
	int fd = -1;

	if (!args->size)
		return -EINVAL;
	if (!space->size)
		return -EOPNOTSUPP;
	if (args->size > space->size || args->size > SIZE_MAX - SIM_PAGE)
		return -ENOMEM;
	args->size = min(ALIGN(args->size, SIM_PAGE), space->size);

	/* A network's hundreds of plain buffers are never exported, so they take no descriptor. */
	if (args->flags) {
		fd = create_memfd(args->size);
		if (fd < 0)
			return fd;
	}
	return add_buffer(sim, space, args->size, fd, &args->handle);
}

int sim_buffer_import(struct sim *sim, struct drm_prime_handle *args)
{
	off_t size = lseek(args->fd, 0, SEEK_END);
	int fd;

	if (size <= 0 || (u64)size > sim->system.size)
		return -EINVAL;
	fd = fcntl(args->fd, F_DUPFD_CLOEXEC, 0);
	return fd < 0 ? -errno : add_buffer(sim, &sim->system, (u64)size, fd, &args->handle);
}

int sim_buffer_export(struct sim *sim, struct drm_prime_handle *args)
{
	const struct sim_buffer *buffer = handles_find(&sim->buffers, args->handle);

	if (!buffer)
		return -ENOENT;
	args->fd = fcntl(buffer->fd, F_DUPFD_CLOEXEC, 0);
	return args->fd < 0 ? -errno : 0;
}

void sim_buffer_put(struct sim_buffer *buffer)
{
	if (!buffer || --buffer->references)
		return;
	if (buffer->space)
		TAILQ_REMOVE(&buffer->space->buffers, buffer, link);
	if (buffer->data != MAP_FAILED)
		munmap(buffer->data, (size_t)buffer->size);
	if (buffer->fd >= 0)
		close(buffer->fd);
	free(buffer);
}

static void copy_in(void *list, u64 pointer, size_t size)
{
	if (size)
		memcpy(list, to_pointer(pointer), size);
}

static int plan_network(struct sim_network *network, const struct dla_config *config,
			const struct drm_nvdla_network_create *args)
{
	struct nvdla_fault *fault = to_pointer(args->fault);
	int error = dla_task_create(&args->network, args->num_addresses, args->num_buffers,
				    &network->task, fault);
	struct dla_task *task = network->task;

	if (error)
		return error;
	copy_in(task->graph, args->graph, task->num_nodes * sizeof(*task->graph));
	copy_in(task->operations, args->operations, task->num_nodes * sizeof(*task->operations));
	copy_in(task->surfaces, args->surfaces, task->num_nodes * sizeof(*task->surfaces));
	copy_in(task->luts, args->luts, task->network.num_luts * sizeof(*task->luts));
	copy_in(task->addresses, args->addresses, task->num_addresses * sizeof(*task->addresses));
	return dla_plan_create(config, task, &network->plan, fault);
}

int sim_network_create(struct sim *sim, struct drm_nvdla_network_create *args)
{
	struct sim_network *network;
	int error;

	if (sim->networks.count >= SIM_MAX_NETWORKS)
		return dla_fault_set(to_pointer(args->fault), -ENOSPC, "",
				     "a client may have %d hardware tasks at once",
				     SIM_MAX_NETWORKS);
	network = calloc(1, sizeof(*network));
	if (!network)
		return -ENOMEM;
	network->references = 1;
	error = plan_network(network, sim->port.config, args);
	if (!error)
		error = handles_add(&sim->networks, network, &args->handle);
	if (error)
		sim_network_put(network);
	return error;
}

void sim_network_put(struct sim_network *network)
{
	if (!network || --network->references)
		return;
	dla_plan_free(network->plan);
	dla_task_free(network->task);
	free(network);
}
