/* SPDX-License-Identifier: MIT */
/*
 * Plans a draft, and runs it on the model in buffers that end exactly where the plan says that
 * its reach does. Any other DMA, or a write to a buffer that the plan only reads, is a violation.
 */
#ifndef RIG_H
#define RIG_H

#include "tests/engines/draft.h"
#include "vp/model/model.h"

/* Beyond @size, a buffer reads as @fill and forgets what is written, so any reach is cheap. */
struct contents {
	void *data;
	size_t size;
	u8 fill;
};

struct rig {
	struct contents contents[DRAFT_BUFFERS]; /* the caller's to set, before rig_run() */
	struct nvdla_fault fault;
	char complaint[MODEL_TEXT_SIZE];

	const struct dla_config *config;
	struct dla_task *task;
	struct dla_plan *plan;
	struct dla_job job;
	struct dla_buffer buffers[DRAFT_BUFFERS];
	const struct dla_reach *reach;
};

enum rig_result {
	RIG_FINISHED,
	RIG_VIOLATION,
	RIG_HUNG
};

/* Returns 0, or the firmware's error and fault. Either way, rig_release() must follow. */
int rig_plan(struct rig *rig, const struct draft *draft, const struct dla_config *config);
void rig_release(struct rig *rig);

/* @options are the model's. Unless the job finishes, the complaint says what happened. */
enum rig_result rig_run(struct rig *rig, const char *options);

#endif
