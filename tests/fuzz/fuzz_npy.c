// SPDX-License-Identifier: MIT
/* Any file as a .npy array, packed into a tensor of its shape and read back. */
#include <stdlib.h>

#include "umd/tensor/npy.h"
#include "umd/tensor/tensor.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void round_trip(const struct array *array, enum nvdla_data_type type)
{
	struct shape shape = array->shape;
	uint32_t surface = 8 * shape.w * shape.h, item = surface * shape.c;
	const struct nvdla_tensor tensor = {
		.size = (uint64_t)item * shape.n,
		.n = shape.n,
		.c = shape.c,
		.h = shape.h,
		.w = shape.w,
		.data_type = type,
		.pixel_format = FORMAT_FEATURE,
		.atom_size = 8,
		.line_stride = 8 * shape.w,
		.surface_stride = surface,
		.batch_stride = item,
	};
	uint8_t *packed = calloc(tensor.size, 1);
	struct losses losses = { 0 };
	struct failure failure;
	struct layout layout;
	struct array back;

	if (!packed || tensor_layout(&tensor, &layout, &failure))
		abort();
	layout_pack(&layout, array, 0, packed, &losses);
	if (layout_unpack(&layout, packed, &back, &failure))
		abort();
	if (elements[layout.element].kind == 'i' && !losses.clamped && !losses.rounded)
		for (size_t i = 0; i < shape_count(shape); i++)
			if (back.values[i] != array->values[i])
				abort();
	array_free(&back);
	free(packed);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct failure failure = { "" };
	struct array array;

	if (!npy_read((struct bytes){ (uint8_t *)data, size }, &array, &failure))
		round_trip(&array, NVDLA_TYPE_FP32 + data[size - 1] % 4);
	else if (!*failure.reason)
		abort();
	array_free(&array);
	return 0;
}
