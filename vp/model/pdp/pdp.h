/* SPDX-License-Identifier: MIT */
/*
 * PDP pools along each line, then down the columns of those results. Its line buffer limits the
 * output's width, so a wide cube is split into strips that are pooled one after another.
 */
#ifndef MODEL_PDP_H
#define MODEL_PDP_H

#include "vp/model/engine.h"

#define PDP_MAX_KERNEL 8
#define PDP_MAX_WIDTH 128 /* of a strip's output */
#define PDP_MAX_LANES 32

/* Values of POOLING_METHOD. */
enum pdp_method {
	PDP_AVERAGE,
	PDP_MAX,
	PDP_MIN,
};

/* The width or the height of a strip. */
struct pdp_axis {
	s32 input, output;
	s32 kernel, stride;
	s32 pad_before, pad_after;
	u32 reciprocal; /* of the kernel: in 65536ths, or fp17 */
};

struct pdp_strip {
	enum pdp_method method;
	enum precision precision;
	u32 lanes, surfaces;
	struct pdp_axis x, y;
	u32 padding[PDP_MAX_KERNEL]; /* what so many padded elements add to a sum */
};

/* The results along the last few lines. */
struct pdp_lines {
	s32 line[PDP_MAX_KERNEL][PDP_MAX_WIDTH * PDP_MAX_LANES];
};

/* pool.c. Both sides are dense. */
void pdp_pool(const struct pdp_strip *strip, const void *input, void *output,
	      struct pdp_lines *lines);

#endif
