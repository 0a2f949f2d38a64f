/* SPDX-License-Identifier: MIT */
/*
 * Plans a draft, and runs it on the model in buffers that end exactly where the plan says that
 * its reach does. Any other DMA, or a write to a buffer that the plan only reads, is a violation.
 */
#ifndef CAGE_H
#define CAGE_H

#include "tests/engines/draft.h"
#include "vp/model/model.h"

/* Beyond @size, a buffer reads as @fill and forgets what is written, so any reach is cheap. */
struct contents {
	void *data;
	size_t size;
	u8 fill;
};

struct cage {
	struct contents contents[DRAFT_BUFFERS]; /* the caller's to set, before cage_run() */
	struct nvdla_fault fault;
	char complaint[MODEL_TEXT_SIZE];

	const struct dla_config *config;
	struct dla_task *task;
	struct dla_plan *plan;
	struct dla_job job;
	struct dla_buffer buffers[DRAFT_BUFFERS];
	const struct dla_reach *reach;
};

enum cage_result {
	CAGE_FINISHED,
	CAGE_VIOLATION,
	CAGE_HUNG
};

/* Returns 0, or the firmware's error and fault. Either way, cage_release() must follow. */
int cage_plan(struct cage *cage, const struct draft *draft, const struct dla_config *config);
void cage_release(struct cage *cage);

/* @options are the model's. Unless the job finishes, the complaint says what happened. */
enum cage_result cage_run(struct cage *cage, const char *options);

#endif
