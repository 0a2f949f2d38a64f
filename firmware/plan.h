/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What a plan holds: for each engine, a queue of steps that the scheduler replays. */
#ifndef DLA_PLAN_H
#define DLA_PLAN_H

#include "firmware/firmware.h"

/* Registers are numbered in words from their block's base. */
struct dla_write {
	u32 reg;
	u32 value;
};

struct dla_reloc {
	u32 offset;
	u16 buffer;
	u8 low_reg;
	u8 high_reg;
};

/*
 * One block's part of an operation. A block's groups take turns, so what the program before
 * last has already written is left out.
 */
struct dla_program {
	u32 first_write;
	u32 first_reloc;
	u8 num_writes;
	u8 num_relocs;
	u8 block;
};

/*
 * An engine starts and finishes its steps in order, so two counts for each engine tell how far a
 * job has come, and any dependency is a least value for one of them.
 */
#define DLA_DONE(engine)	(engine)
#define DLA_STARTED(engine)	(DLA_OP_NUM + (engine))
#define DLA_NUM_COUNTS		(2 * DLA_OP_NUM)

/*
 * One operation of one ROI. Steps that pass data on the fly (CONV to SDP to PDP) form a pipeline,
 * which is enabled whole or not at all. Whatever has been enabled can therefore drain.
 */
struct dla_step {
	u16 needs[DLA_NUM_COUNTS];	/* a pipeline's first step holds the waits of all */
	u16 need_mask;			/* which of them are not zero */
	u16 node;			/* index into the task's lists */
	u8 length;			/* steps in the pipeline that begins here; 0 if it is fed */
	u8 num_programs;
	u16 num_lut_writes;
	u32 first_program;
	u32 first_lut_write;
};

struct dla_plan {
	const struct dla_config *config;
	const struct dla_task *task;
	struct dla_step *steps;
	u32 num_steps;
	struct dla_step *queue[DLA_OP_NUM];	/* each engine's stretch of the steps */
	u32 queue_length[DLA_OP_NUM];
	u32 engines;				/* those that have work, a bit each */
	u32 last_engines;			/* those that end a pipeline */
	struct dla_program *programs;
	struct dla_write *writes;
	struct dla_reloc *relocs;
	struct dla_reach *reach;
};

/* Takes the lowest member out of a set of bits. */
static inline u32 dla_pop_bit(u32 *set)
{
	u32 bit = __builtin_ctz(*set);

	*set &= *set - 1;
	return bit;
}

static inline bool dla_needs_met(const struct dla_step *head, const u16 *counts)
{
	for (u32 mask = head->need_mask; mask;) {
		u32 count = dla_pop_bit(&mask);

		if (counts[count] < head->needs[count])
			return false;
	}
	return true;
}

/* Plans the first @num_rois ROIs. @rois is NULL while the regions are not known. */
int dla_plan_rois(const struct dla_config *config, const struct dla_task *task,
		  const struct dla_roi_desc *rois, u32 num_rois, struct dla_plan **plan,
		  struct nvdla_fault *fault);

/* Like dla_fault_set(), for a fault of one operation. */
__printf(6, 7)
int dla_fault_at(struct nvdla_fault *fault, int error, const struct dla_task *task, u32 node,
		 const char *field, const char *format, ...);
__printf(6, 0)
int dla_vfault_at(struct nvdla_fault *fault, int error, const struct dla_task *task, u32 node,
		  const char *field, const char *format, va_list args);
int dla_fault_no_memory(struct nvdla_fault *fault);

#endif
