// SPDX-License-Identifier: MIT
/* Any file as an image: decoded, resized, and packed for a feature and a pixel format. */
#include <stdlib.h>

#include "umd/tensor/convert.h"
#include "umd/tensor/tensor.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void convert(const struct image *image, unsigned int choice)
{
	const struct nvdla_tensor tensor = {
		.size = 256,
		.n = 1,
		.c = 1 + choice % 4,
		.h = 2,
		.w = 3,
		.data_type = NVDLA_TYPE_INT8,
		.pixel_format = choice / 4 % (FORMAT_FEATURE + 1),
		.atom_size = 8,
		.line_stride = 32,
	};
	const struct conversion conversion = { .resize = choice % 3 };
	struct losses losses = { 0 };
	struct failure failure;
	struct layout layout;
	struct array array;
	uint8_t packed[256] = { 0 };

	if (tensor_layout(&tensor, &layout, &failure))
		return;
	if (!convert_image(image, &conversion, &layout, &array, &failure))
		layout_pack(&layout, &array, 0, packed, &losses);
	array_free(&array);
	/* The default scale suits every format. */
	if (losses.clamped)
		abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct failure failure = { "" };
	struct image image;

	if (!image_read((struct bytes){ (uint8_t *)data, size }, &image, &failure))
		convert(&image, size + data[size - 1]);
	else if (!*failure.reason)
		abort();
	image_free(&image);
	return 0;
}
