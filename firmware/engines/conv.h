/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef DLA_CONV_H
#define DLA_CONV_H

#include "firmware/engines/engine.h"

/* The first input to have a plane of chroma beside its plane of luma. */
#define DLA_FIRST_PLANAR_FORMAT FORMAT_T_Y8___U8V8_N444

struct dla_conv {
	struct dla_lowering *lowering;
	const struct dla_conv_op_desc *op;
	const struct dla_conv_surface_desc *surface;
	const struct dla_data_cube *src;
	const struct dla_data_cube *dst;

	/* Found by dla_access_conv_input(). Input in one plane has the same access twice. */
	struct dla_access planes[2];
	u32 x_offset;		/* pixels from the first atom's start to the image's left edge */

	/* Found by dla_check_conv_buffer(); the last two for compressed weights. */
	struct dla_access weights;
	struct dla_access masks;
	struct dla_access group_sizes;
};

static inline bool dla_conv_is_image(const struct dla_conv_op_desc *op)
{
	return op->data_format != FORMAT_FEATURE;
}

static inline bool dla_conv_is_winograd(const struct dla_conv_op_desc *op)
{
	return op->conv_mode == CONV_MODE_WINOGRAD;
}

static inline bool dla_conv_is_compressed(const struct dla_conv_op_desc *op)
{
	return op->weight_format == WEIGHT_FORMAT_COMPRESSED;
}

/* In this order; each relies on those before it. */
int dla_check_conv_shape(const struct dla_conv *conv);
int dla_check_conv_format(const struct dla_conv *conv);
int dla_check_conv_buffer(struct dla_conv *conv);
int dla_check_conv_reuse(const struct dla_conv *conv);
int dla_access_conv_input(struct dla_conv *conv);

#endif
