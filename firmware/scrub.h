/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Keeps clients apart in the convolution buffer, where compressed weights defeat the check. */
#ifndef DLA_SCRUB_H
#define DLA_SCRUB_H

#include "firmware/firmware.h"

/* What jobs may have left in the buffer. Zeroed, it stands for an earlier driver's data. */
struct dla_residue {
	u64 client;		/* for whom the buffer was last scrubbed */
	bool exclusive;		/* no other has used it since */
	u64 splits;		/* of the banks, that its compressed weights have used since */
};

bool dla_plan_is_compressed(const struct dla_plan *plan);

/* Whether the scrub must run before @plan. Never, until a compressed plan comes. */
bool dla_scrub_is_due(const struct dla_residue *residue, const struct dla_plan *plan, u64 client);

/* The host calls one when a scrub has run to its end, and the other as any other job starts. */
void dla_residue_clear(struct dla_residue *residue, u64 client);
void dla_residue_add(struct dla_residue *residue, const struct dla_plan *plan, u64 client);

/* The task that overwrites every bank. Its one buffer is zeroed system memory. */
int dla_scrub_task_create(const struct dla_config *config, struct dla_task **task,
			  struct nvdla_fault *fault);

#endif
