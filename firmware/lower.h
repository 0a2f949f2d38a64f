/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Between the planner and the engines. The planner hands each engine its operations in the order
 * that they will run; the engine checks one and describes its register writes.
 *
 * Group pointers, enables, BDMA's triggers and the counters' switches are the scheduler's. So is
 * leaving out a write whose value the group already holds.
 */
#ifndef DLA_LOWER_H
#define DLA_LOWER_H

#include "firmware/firmware.h"

/* An operation's descriptors; both are NULL where there is no such operation. */
struct dla_descriptors {
	const union dla_operation_container *op;
	const union dla_surface_container *surface;
};

struct dla_lowering {
	const struct dla_config *config;
	const struct dla_task *task;
	struct dla_descriptors self;

	/*
	 * The next two have passed their own check: engines are lowered in DLA_OP_ order.
	 * Every CONV feeds an SDP. An SDP or PDP has a feeder exactly when its source is
	 * DLA_MEM_HW, and an SDP feeds a PDP exactly when its destination is.
	 */
	struct dla_descriptors feeder;
	struct dla_descriptors previous;	/* on the same engine, in this task */

	/*
	 * Set for the input layer of a task with dynamic ROIs, whose source is then entry
	 * surface_index of the address list. Each run is planned for its own regions, and
	 * registration with a region of all zeros. The region has not been checked.
	 */
	const struct dla_roi_desc *roi;
};

/* What the hardware does from one address register on. */
struct dla_access {
	const char *field;	/* a literal, such as "src_data" */
	int address;		/* entry of the address list; checked by the planner, as are all these */
	u32 memory;		/* DLA_MEM_MC or DLA_MEM_CV */
	s64 offset;		/* added to the entry's own */
	u64 extent;		/* bytes from there to the end of the last atom touched */
	u32 alignment;		/* a power of two that the address must be a multiple of */
	bool write;
};

/*
 * Begins a block's registers. Blocks are enabled in the order that they were begun, so begin
 * them from the far end: CACC, CMAC_A, CMAC_B, CSC, CDMA. A block that is not begun is not
 * enabled. BDMA is begun once for each transfer, and not at all for an empty operation.
 */
void dla_begin_block(struct dla_lowering *lowering, enum dla_block block);

/* A D_ or CFG_ register of the current block, at most once each. */
void dla_emit(struct dla_lowering *lowering, u32 reg, u32 value);

/* The halves of an address, and the memory that is touched through it. */
int dla_emit_address(struct dla_lowering *lowering, u32 low_reg, u32 high_reg,
		     const struct dla_access *access);

/*
 * Says that the operation uses LUT @index, which the caller has checked, at @precision. Returns
 * true unless an earlier operation has left just that in place. The caller then gives the table
 * and its S_LUT_ registers to dla_emit_lut(), before it begins a block. They are written in that
 * order, when the engine is idle, just before the operation is enabled.
 */
bool dla_use_lut(struct dla_lowering *lowering, u32 index, u32 precision);
void dla_emit_lut(struct dla_lowering *lowering, u32 reg, u32 value);

/*
 * Refuses the task and returns @error. The reason becomes
 * "operation 3 (CONV): FIELD TEXT", so the text goes on from the field's name.
 */
__printf(4, 5)
int dla_refuse(struct dla_lowering *lowering, int error, const char *field, const char *format,
	       ...);

/* In engines/. The planner has checked that the configuration has the engine. */
int dla_lower_bdma(struct dla_lowering *lowering);
int dla_lower_conv(struct dla_lowering *lowering);
int dla_lower_sdp(struct dla_lowering *lowering);
int dla_lower_pdp(struct dla_lowering *lowering);
int dla_lower_cdp(struct dla_lowering *lowering);
int dla_lower_rubik(struct dla_lowering *lowering);

#endif
