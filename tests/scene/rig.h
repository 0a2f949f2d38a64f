/* SPDX-License-Identifier: MIT */
/* The firmware wired straight to the model, for tests that step in between the interrupts. */
#ifndef SCENE_RIG_H
#define SCENE_RIG_H

#include "firmware/firmware.h"
#include "tests/scene/scene.h"
#include "vp/model/model.h"

struct dla_port {
	struct model *model;
	struct dla_device *device;
	const struct dla_config *config;
	struct nvdla_fault fault;

	/* The scene that is loaded. DMA may reach its buffers and not a byte more. */
	const struct scene *scene;
	struct dla_task *task;
	struct dla_plan *plan;
	struct dla_job job;
	struct dla_buffer *buffers;
	u8 **memory;
};

struct dla_port *rig_create(const char *config, const char *model_options);
void rig_destroy(struct dla_port *rig);

/* Plans the scene and readies rig->job. Returns 0, or a negative errno and rig->fault. */
int rig_load(struct dla_port *rig, const struct scene *scene, const struct nvdla_measure *measure);

/* Lets the model run to its next interrupt, and returns what the firmware made of that. */
u32 rig_interrupt(struct dla_port *rig);

/* Serves interrupts until the job has ended, the device has failed, or nothing more happens. */
u32 rig_finish(struct dla_port *rig, u32 flags);

/* Loads and runs a scene. Returns NULL if it agrees with plain C, or else what went wrong. */
const char *rig_run(struct dla_port *rig, const struct scene *scene,
		    const struct nvdla_measure *measure);

#endif
