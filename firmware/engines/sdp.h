/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef DLA_SDP_H
#define DLA_SDP_H

#include "firmware/engines/engine.h"

/* In the order that data passes them. The registers call them BS, BN and EW. */
enum dla_sdp_unit_id {
	DLA_SDP_X1,
	DLA_SDP_X2,
	DLA_SDP_Y,
	DLA_SDP_UNITS
};

struct dla_sdp_unit {
	const struct dla_sdp_op *op;
	const struct dla_data_cube *data;
	struct dla_access access;	/* found by dla_check_sdp(), if the unit reads memory */
};

struct dla_sdp {
	struct dla_lowering *lowering;
	const struct dla_sdp_op_desc *op;
	const struct dla_data_cube *src;
	const struct dla_data_cube *dst;
	struct dla_sdp_unit units[DLA_SDP_UNITS];

	/* Found by dla_check_sdp(), unless that end is on the fly. */
	struct dla_access input;
	struct dla_access output;
};

int dla_check_sdp(struct dla_sdp *sdp);

static inline bool dla_sdp_has_alu(const struct dla_sdp_op *unit)
{
	return unit->type == SDP_OP_ADD || unit->type == SDP_OP_BOTH;
}

static inline bool dla_sdp_has_mul(const struct dla_sdp_op *unit)
{
	return unit->type == SDP_OP_MUL || unit->type == SDP_OP_BOTH;
}

static inline bool dla_sdp_reads_memory(const struct dla_sdp_op *unit)
{
	return unit->enable && unit->type != SDP_OP_NONE && unit->mode != SDP_OP_PER_LAYER;
}

/* Between int8 and int16, in either direction, the units work on atoms of int8 channels. */
static inline u32 dla_sdp_working_precision(const struct dla_sdp_op_desc *op)
{
	return op->dst_precision == PRECISION_INT8 ? PRECISION_INT8 : op->src_precision;
}

#endif
