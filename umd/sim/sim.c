// SPDX-License-Identifier: MIT
/* The plug-in's entry point and its ioctls. */
#include "umd/sim/sim.h"

#include <stdlib.h>

#define SRAM_BASE 0x10000000ull
#define LOW_BASE 0x50000000ull
#define HIGH_BASE 0x250000000ull
#define HIGH_SIZE (1ull << 36)
#define MODEL_CLOCK_HZ 1000000000

__attribute__((visibility("default"))) sim_entry nvdla_sim_open;

static struct sim *to_sim(struct backend *backend)
{
	return (struct sim *)backend;
}

static int query(struct sim *sim, struct drm_nvdla_query *answer)
{
	const struct dla_config *config = sim->port.config;

	*answer = (struct drm_nvdla_query){
		.register_map = config->map == DLA_MAP_V1 ? 1 : 2,
		.features = config->features,
		.flags = NVDLA_DEVICE_SHARED_PORTS,
		.atomic_c = config->atomic_c,
		.atomic_k = config->atomic_k,
		.atom_size = config->atom_size,
		.max_batch = config->max_batch,
		.cbuf_banks = config->cbuf_banks,
		.cbuf_bank_width = config->cbuf_bank_width,
		.cbuf_bank_depth = config->cbuf_bank_depth,
		.address_bits = config->address_bits,
		.num_counters = dla_num_counters(config),
		.sram_size = sim->sram.size,
		.clock_hz = MODEL_CLOCK_HZ,
		.interrupts = sim->port.interrupts,
		.lost_interrupts = sim->port.lost_interrupts,
	};
	snprintf(answer->config, sizeof(answer->config), "%s", config->name);
	return 0;
}

static int query_counter(struct sim *sim, struct drm_nvdla_counter *answer)
{
	const struct dla_counter *counter;

	if (answer->index >= dla_num_counters(sim->port.config))
		return -EINVAL;
	counter = &dla_counters[answer->index];
	answer->engine = counter->engine;
	answer->slot = counter->slot;
	answer->instance = counter->instance;
	snprintf(answer->block, sizeof(answer->block), "%s", dla_blocks[counter->block].name);
	snprintf(answer->name, sizeof(answer->name), "%s", counter->name);
	snprintf(answer->description, sizeof(answer->description), "%s", counter->description);
	return 0;
}

/* A buffer's handle doubles as its offset for mapping. */
static int map_offset(struct sim *sim, struct nvdla_gem_map_offset_args *args)
{
	args->offset = args->handle;
	return handles_find(&sim->buffers, args->handle) ? 0 : -ENOENT;
}

static int destroy_buffer(struct sim *sim, const struct nvdla_gem_destroy_args *args)
{
	struct sim_buffer *buffer = handles_remove(&sim->buffers, args->handle);

	if (!buffer)
		return -ENOENT;
	sim_buffer_put(buffer);
	return 0;
}

static int destroy_network(struct sim *sim, const struct drm_nvdla_network_destroy *args)
{
	struct sim_network *network = handles_remove(&sim->networks, args->handle);

	if (!network)
		return -ENOENT;
	sim_network_put(network);
	return 0;
}

static int dispatch(struct sim *sim, unsigned long request, void *argument)
{
	switch (request) {
	case DRM_IOCTL_NVDLA_QUERY:
		return query(sim, argument);
	case DRM_IOCTL_NVDLA_QUERY_COUNTER:
		return query_counter(sim, argument);
	case DRM_IOCTL_NVDLA_GEM_CREATE:
		return sim_buffer_create(sim, argument);
	case DRM_IOCTL_NVDLA_GEM_MMAP:
		return map_offset(sim, argument);
	case DRM_IOCTL_NVDLA_GEM_DESTROY:
		return destroy_buffer(sim, argument);
	case DRM_IOCTL_NVDLA_GEM_SYNC:
		return 0; /* the model shares the CPU's view */
	case DRM_IOCTL_PRIME_FD_TO_HANDLE:
		return sim_buffer_import(sim, argument);
	case DRM_IOCTL_PRIME_HANDLE_TO_FD:
		return sim_buffer_export(sim, argument);
	case DRM_IOCTL_NVDLA_NETWORK_CREATE:
		return sim_network_create(sim, argument);
	case DRM_IOCTL_NVDLA_NETWORK_DESTROY:
		return destroy_network(sim, argument);
	case DRM_IOCTL_NVDLA_RUN:
		return sim_run(sim, argument);
	case DRM_IOCTL_NVDLA_WAIT:
		return sim_wait(sim, argument);
	default:
		return -ENOTTY;
	}
}

static int sim_ioctl(struct backend *backend, unsigned long request, void *argument)
{
	struct sim *sim = to_sim(backend);
	int error;

	pthread_mutex_lock(&sim->lock);
	error = dispatch(sim, request, argument);
	pthread_mutex_unlock(&sim->lock);
	return error;
}

/* The caller gets the model's own mapping, so that memory is not counted twice. */
static int sim_map(struct backend *backend, uint64_t offset, size_t size, void **address)
{
	struct sim *sim = to_sim(backend);
	const struct sim_buffer *buffer;

	pthread_mutex_lock(&sim->lock);
	buffer = handles_find(&sim->buffers, offset);
	*address = buffer && size <= buffer->size ? buffer->data : NULL;
	pthread_mutex_unlock(&sim->lock);
	return *address ? 0 : -EINVAL;
}

static void sim_unmap(void *address, size_t size)
{
	(void)address;
	(void)size;
}

static int sim_total(struct backend *backend, enum nvdla_total total, uint64_t *value)
{
	struct model_counts counts = model_counts(to_sim(backend)->port.model);

	if (total == NVDLA_TOTAL_REGISTER_READS)
		*value = counts.reads;
	else if (total == NVDLA_TOTAL_REGISTER_WRITES)
		*value = counts.writes;
	else if (total == NVDLA_TOTAL_VIOLATIONS)
		*value = counts.violations;
	else
		return -EOPNOTSUPP;
	return 0;
}

/* The library closes a device only after its buffers and networks. */
static void sim_close(struct backend *backend)
{
	struct sim *sim = to_sim(backend);

	sim_forget_jobs(sim);
	port_close(&sim->port);
	pthread_cond_destroy(&sim->job_ended);
	pthread_mutex_destroy(&sim->lock);
	free(sim->buffers.objects);
	free(sim->networks.objects);
	free(sim);
}

static void init(struct sim *sim, const struct sim_options *options)
{
	sim->backend = (struct backend){
		.ioctl = sim_ioctl,
		.map = sim_map,
		.unmap = sim_unmap,
		.close = sim_close,
		.total = sim_total,
		.fd = -1,
	};
	pthread_mutex_init(&sim->lock, NULL);
	pthread_cond_init(&sim->job_ended, NULL);
	TAILQ_INIT(&sim->queue);
	TAILQ_INIT(&sim->system.buffers);
	TAILQ_INIT(&sim->sram.buffers);
	sim->system.base = options->high ? HIGH_BASE : LOW_BASE;
	sim->system.size = options->high ? HIGH_SIZE : (1ull << 32) - LOW_BASE;
	sim->system.gap = SIM_PAGE;
	sim->sram.base = SRAM_BASE;
	sim->sram.size = options->sram_size;
}

int nvdla_sim_open(const char *version, const char *name, struct backend **backend,
		   struct nvdla_fault *fault)
{
	struct sim_options options = { 0 };
	struct sim *sim;
	int error;

	if (strcmp(version, NVDLA_VERSION) != 0)
		return dla_fault_set(fault, -ENODEV, "", "%s is version %s, and the library is %s",
				     SIM_PLUGIN_FILE, NVDLA_VERSION, version);
	error = sim_parse_options(name, &options, fault);
	if (error)
		return error;
	sim = calloc(1, sizeof(*sim));
	if (!sim)
		return dla_fault_set(fault, -ENOMEM, "", "out of memory");

	init(sim, &options);
	error = port_open(&sim->port, &options, fault);
	if (error)
		sim_close(&sim->backend);
	else
		*backend = &sim->backend;
	return error;
}
