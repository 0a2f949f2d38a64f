// SPDX-License-Identifier: MIT
#include "umd/tensor/tensor.h"

#define CATEGORY_PLANAR 3

static bool find_element(const struct nvdla_tensor *tensor, enum element *element)
{
	static const enum element by_type[] = {
		[NVDLA_TYPE_FP32] = ELEMENT_FP32,
		[NVDLA_TYPE_FP16] = ELEMENT_FP16,
		[NVDLA_TYPE_INT16] = ELEMENT_INT16,
		[NVDLA_TYPE_INT8] = ELEMENT_INT8,
	};

	if (tensor->data_type < NVDLA_TYPE_FP32 || tensor->data_type > NVDLA_TYPE_INT8)
		return false;
	*element = by_type[tensor->data_type];
	return true;
}

const char *tensor_type_name(const struct nvdla_tensor *tensor)
{
	enum element element;

	return find_element(tensor, &element) ? elements[element].name : "unknown";
}

const char *tensor_format_name(const struct nvdla_tensor *tensor)
{
	struct pixel_format pixel;

	if (pixel_format_get(tensor->pixel_format, &pixel))
		return pixel.name;
	if (tensor->pixel_format > NVDLA_FORMAT_FEATURE_X8)
		return "unknown";
	return tensor->data_category == CATEGORY_PLANAR ? "planar" : "feature";
}

/* A loadable does not give the second plane's stride: that plane takes what the first leaves. */
static int place_chroma(struct layout *layout, struct failure *failure)
{
	uint64_t row = layout->size / layout->shape.n / layout->shape.h;

	if (row < layout->line_stride + (uint64_t)layout->shape.w * layout->pixel.bytes[1])
		return fail(failure, "it has no room for the second plane of %s",
			    layout->pixel.name);
	layout->chroma_stride = row - layout->line_stride;
	return 0;
}

int tensor_layout(const struct nvdla_tensor *tensor, struct layout *layout, struct failure *failure)
{
	*layout = (struct layout){
		.shape = tensor_shape(tensor),
		.size = tensor->size,
		.line_stride = tensor->line_stride,
		.surface_stride = tensor->surface_stride,
		.batch_stride = tensor->n > 1 ? tensor->batch_stride : 0,
	};
	if (shape_check(layout->shape, failure))
		return -1;
	if (pixel_format_get(tensor->pixel_format, &layout->pixel)) {
		layout->element = layout->pixel.element;
		if (layout->pixel.bytes[1] && place_chroma(layout, failure))
			return -1;
		return layout_check(layout, failure);
	}
	if (!find_element(tensor, &layout->element))
		return fail(failure, "its data type, %u, is not known", tensor->data_type);
	if (tensor->data_category == CATEGORY_PLANAR)
		layout->atom = 1;
	else
		layout->atom = tensor->atom_size / elements[layout->element].bytes;
	if (!layout->atom || tensor->pixel_format > NVDLA_FORMAT_FEATURE_X8)
		return fail(failure, "its format, %u, is not known", tensor->pixel_format);
	return layout_check(layout, failure);
}
