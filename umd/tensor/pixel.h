/* SPDX-License-Identifier: MIT */
/* Where each pixel format keeps its components. */
#ifndef TENSOR_PIXEL_H
#define TENSOR_PIXEL_H

#include "umd/tensor/array.h"

struct pixel_component {
	uint8_t plane;
	uint8_t shift; /* bits from the start of the little-endian pixel */
	uint8_t bits;
};

struct pixel_format {
	const char *name;
	enum element element;
	uint8_t channels;
	uint8_t bytes[2]; /* of one pixel in each plane */
	/* In the order in which the convolution sees them: R or Y, G or U, B or V, then A or X. */
	struct pixel_component components[4];
	bool yuv;
};

/* Describes a FORMAT_T_ value. False if it is none. */
bool pixel_format_get(uint32_t format, struct pixel_format *pixel);

#endif
