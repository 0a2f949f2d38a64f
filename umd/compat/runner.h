/* SPDX-License-Identifier: MIT */
/* The state behind one nvdla::IRuntime: a device, a network and what is bound to it. */
#ifndef COMPAT_RUNNER_H
#define COMPAT_RUNNER_H

#include "umd/compat/compat.h"

#ifdef __cplusplus
extern "C" {
#endif

/* It starts zeroed. */
struct runner {
	struct nvdla_device *device;
	unsigned int instance;
	struct nvdla_network *network;
	struct nvdla_request *request; /* NULL from a change of strides until the next run */
	struct binding *bindings;      /* the inputs, then the outputs */
	unsigned int num_bindings;
};

void runner_release(struct runner *runner);

/* That of the last load, or else instance 0. */
struct nvdla_device *runner_device(struct runner *runner);

/* A load that fails leaves nothing loaded. */
int runner_load(struct runner *runner, const void *data, unsigned int instance);
void runner_unload(struct runner *runner);

/* All of these fail with EBADFD while nothing is loaded. */
int runner_count(const struct runner *runner, enum nvdla_direction direction);
const struct nvdla_tensor *runner_tensor(const struct runner *runner,
					 enum nvdla_direction direction, int index);
int runner_set_strides(struct runner *runner, enum nvdla_direction direction, int index,
		       uint32_t line_stride, uint32_t surface_stride);
int runner_bind(struct runner *runner, enum nvdla_direction direction, int index, void *handle);
int runner_run(struct runner *runner);

#ifdef __cplusplus
}
#endif

#endif
