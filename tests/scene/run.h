/* SPDX-License-Identifier: MIT */
/* Runs a scene through the library, and so on the model or through the kernel alike. */
#ifndef SCENE_RUN_H
#define SCENE_RUN_H

#include <nvdla/runtime.h>

#include "tests/scene/scene.h"

struct scene_run {
	struct nvdla_network *network;
	struct nvdla_request *request;
	u8 **memory; /* each buffer's mapping */
};

/* Makes the network and a request with filled buffers. Returns NULL, or what went wrong. */
const char *scene_load(struct scene_run *run, struct nvdla_device *device,
		       const struct scene *scene);

/* Loads and runs. Returns NULL if the result agrees with plain C, or else what went wrong. */
const char *scene_run(struct scene_run *run, struct nvdla_device *device, const struct scene *scene,
		      const struct nvdla_measure *measure);
void scene_run_release(struct scene_run *run);

#endif
