/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef DLA_PDP_H
#define DLA_PDP_H

#include "firmware/engines/engine.h"

/* Widths of the vertical strips that a cube is pooled in. All in the middle are alike. */
struct dla_strip_widths {
	u32 first;
	u32 mid;
	u32 last;
};

struct dla_pdp {
	struct dla_lowering *lowering;
	const struct dla_pdp_op_desc *op;
	const struct dla_data_cube *src;
	const struct dla_data_cube *dst;

	/* Found by dla_check_pdp(). Input columns that two strips share count for the left one. */
	u32 strips;
	struct dla_strip_widths in;
	struct dla_strip_widths out;
	struct dla_access input;	/* unless SDP feeds it */
	struct dla_access output;
};

int dla_check_pdp(struct dla_pdp *pdp);

#endif
