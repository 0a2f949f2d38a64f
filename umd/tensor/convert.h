/* SPDX-License-Identifier: MIT */
/* From a picture or an array to the values that a network expects. */
#ifndef TENSOR_CONVERT_H
#define TENSOR_CONVERT_H

#include "umd/tensor/layout.h"
#include "umd/tensor/resize.h"

#define MAX_IMAGE_CHANNELS 4

/* One value for all channels, one for each, or none for the default. */
struct per_channel {
	unsigned int count;
	double values[MAX_IMAGE_CHANNELS];
};

/* Zeroed, it converts as NVIDIA's command does when that is given no options. */
struct conversion {
	struct per_channel mean;
	struct per_channel scale;
	bool rgb; /* red first, not blue */
	enum resize resize;
};

/*
 * Makes one batch item for @layout: (sample - mean) * scale, where white is 255 at any bit depth.
 * Channels of a pixel format that the picture does not fill stay 0.
 */
int convert_image(const struct image *image, const struct conversion *conversion,
		  const struct layout *layout, struct array *array, struct failure *failure);

/* Gives @array the shape of @layout if it holds the same axes, and applies any mean and scale. */
int convert_array(struct array *array, const struct conversion *conversion,
		  const struct layout *layout, struct failure *failure);

#endif
