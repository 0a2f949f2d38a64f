// SPDX-License-Identifier: MIT
/* Any description of a tensor that a loadable may hold: if it is accepted, its bytes suffice. */
#include <stdlib.h>
#include <string.h>

#include "umd/tensor/tensor.h"

#define MAX_SIZE 4096

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	uint32_t words[12] = { 0 };
	struct losses losses = { 0 };
	struct nvdla_tensor tensor;
	struct failure failure;
	struct layout layout;
	struct array array;
	uint8_t *bytes;

	memcpy(words, data, size < sizeof(words) ? size : sizeof(words));
	tensor = (struct nvdla_tensor){
		.size = words[0] % MAX_SIZE,
		.n = 1 + words[1] % 4,
		.c = 1 + words[2] % 40,
		.h = 1 + words[3] % 5,
		.w = 1 + words[4] % 5,
		.data_type = words[5] % 6,
		.pixel_format = words[6] % 40,
		.atom_size = words[7] % 33,
		.line_stride = words[8],
		.surface_stride = words[9],
		.batch_stride = words[10],
		.data_category = words[11] % 5,
	};
	if (tensor_layout(&tensor, &layout, &failure))
		return 0;
	bytes = calloc(tensor.size, 1);
	if (!bytes || layout_unpack(&layout, bytes, &array, &failure))
		abort();
	layout_pack(&layout, &array, 0, bytes, &losses);
	array_free(&array);
	free(bytes);
	return 0;
}
