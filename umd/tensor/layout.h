/* SPDX-License-Identifier: MIT */
/* Tensors as the hardware lays them out. */
#ifndef TENSOR_LAYOUT_H
#define TENSOR_LAYOUT_H

#include "umd/tensor/array.h"
#include "umd/tensor/pixel.h"

struct layout {
	struct shape shape;
	enum element element;
	uint64_t size;
	uint32_t line_stride;
	uint64_t batch_stride;

	/* Feature data: surfaces of @atom channels. Planar data has surfaces of one. */
	uint32_t atom;
	uint32_t surface_stride;

	/* Pixels, when @atom is 0. A second plane follows the first. */
	struct pixel_format pixel;
	uint32_t chroma_stride;
};

/* Whether every value lies within the size. The functions below rely on it. */
int layout_check(const struct layout *layout, struct failure *failure);

/* What had to give when values were packed. */
struct losses {
	size_t clamped;
	size_t rounded; /* to a whole number */
};

/*
 * Stores @array, whose C, H and W are the layout's, from batch item @first on, and adds to
 * @losses. Padding is left as it is. Whole-byte pixel components also take negative values,
 * because a convolution may read them as signed.
 */
void layout_pack(const struct layout *layout, const struct array *array, uint32_t first, void *data,
		 struct losses *losses);

int layout_unpack(const struct layout *layout, const void *data, struct array *array,
		  struct failure *failure);

#endif
