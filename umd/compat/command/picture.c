// SPDX-License-Identifier: MIT
#include "umd/compat/command/picture.h"

#include "umd/tensor/tensor.h"

static bool asks_to_normalise(const struct options *options)
{
	for (int c = 0; c < MAX_IMAGE_CHANNELS; c++)
		if (options->mean[c] != 0)
			return true;
	return options->normalize != 1;
}

/* The compiler gives pixels four components, whatever the network has. The others stay 0. */
static uint32_t channels_used(const struct image *image, const struct layout *layout)
{
	return layout->atom || layout->shape.c < image->colours ? layout->shape.c : image->colours;
}

/* A division in single precision: a reciprocal, or a double, would round some values otherwise. */
static void normalise(struct array *array, uint32_t channels, const struct options *options)
{
	size_t plane = (size_t)array->shape.h * array->shape.w;

	for (size_t i = 0; i < channels * plane; i++) {
		float centred = (float)array->values[i] - options->mean[i / plane];

		array->values[i] = centred / options->normalize;
	}
}

static int store(const struct image *image, const struct options *options,
		 const struct layout *layout, void *data, struct failure *failure)
{
	const struct conversion conversion = {
		.rgb = options->rgb,
		.resize = options->resize ? RESIZE_STRETCH : RESIZE_NONE,
	};
	struct losses losses = { 0 };
	struct array array;
	int error = convert_image(image, &conversion, layout, &array, failure);

	if (!error) {
		/* Scripts pass the same options for int8, and rely on their having no effect. */
		if (layout->element == ELEMENT_FP16)
			normalise(&array, channels_used(image, layout), options);
		else if (asks_to_normalise(options))
			complain("warning: --mean and --normalize apply only to fp16 inputs");
		layout_pack(layout, &array, 0, data, &losses);
	}
	array_free(&array);
	return error;
}

int picture_store(struct bytes file, const struct options *options,
		  const struct nvdla_tensor *tensor, void *data, struct failure *failure)
{
	struct layout layout;
	struct image image;
	int error;

	if (tensor_layout(tensor, &layout, failure) || image_read(file, &image, failure))
		return -1;
	error = store(&image, options, &layout, data, failure);
	image_free(&image);
	return error;
}
