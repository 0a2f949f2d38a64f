/* SPDX-License-Identifier: MIT */
/*
 * CDP converts its input, sums the squares of neighbouring channels, looks that sum up,
 * multiplies the element by the result, and converts back.
 */
#ifndef MODEL_CDP_H
#define MODEL_CDP_H

#include "vp/model/engine.h"
#include "vp/model/post/fixed.h"
#include "vp/model/post/lookup.h"

#define CDP_MAX_CHANNELS 8192
#define CDP_MAX_RADIUS 4

/* CDP's registers, decoded. */
struct cdp_program {
	struct cube cube;
	u32 radius;	  /* neighbours on each side */
	bool sum_squares; /* otherwise the element itself is looked up */
	bool multiply;
	struct converter input, output; /* for integers */
	struct lookup lookup;
};

struct cdp_counts {
	u32 saturated;
	struct lookup_counts lut;
};

/* One pixel's channels after the input converter, and their squares between margins of zero. */
struct cdp_pixel {
	s32 values[CDP_MAX_CHANNELS];
	s64 squares[CDP_MAX_CHANNELS + 2 * CDP_MAX_RADIUS];
};

/* normalise.c. Works in place on a dense cube. */
void cdp_normalise(const struct cdp_program *program, void *data, struct cdp_pixel *pixel,
		   struct cdp_counts *counts);

#endif
