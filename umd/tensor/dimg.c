// SPDX-License-Identifier: MIT
#include "umd/tensor/dimg.h"

#include "umd/tensor/npy.h"

#define DIMG_VERSION 0
#define CODE_INT8_X8 41 /* put in the middle of the list in 2019, under the same version */

static const struct {
	enum element element;
	uint32_t atom;
	uint32_t code;
} surface_formats[] = {
	{ ELEMENT_INT8, 1, 37 },  { ELEMENT_INT16, 1, 38 }, { ELEMENT_FP16, 1, 39 },
	{ ELEMENT_INT8, 32, 40 }, { ELEMENT_INT8, 8, 41 },  { ELEMENT_INT16, 16, 42 },
	{ ELEMENT_FP16, 16, 43 }, { ELEMENT_FP32, 1, 44 },  { ELEMENT_FP32, 8, 45 },
};

static void write_header(FILE *stream, const struct layout *layout, const struct array *array,
			 uint32_t code)
{
	const uint32_t words[] = {
		DIMG_VERSION,
		code,
		array->shape.w,
		array->shape.h,
		array->shape.c * array->shape.n,
		layout->line_stride,
		layout->surface_stride,
		layout->size,
	};

	fputs("DIMG", stream);
	for (size_t i = 0; i < sizeof(words) / sizeof(*words); i++) {
		uint8_t bytes[4];

		store_le(bytes, sizeof(bytes), words[i]);
		fwrite(bytes, sizeof(bytes), 1, stream);
	}
}

int dimg_write(FILE *stream, const struct layout *layout, const struct array *array, bool of_2018,
	       struct failure *failure)
{
	for (size_t i = 0; i < sizeof(surface_formats) / sizeof(*surface_formats); i++) {
		if (surface_formats[i].element == layout->element &&
		    surface_formats[i].atom == layout->atom) {
			uint32_t code = surface_formats[i].code;

			write_header(stream, layout, array,
				     code - (of_2018 && code >= CODE_INT8_X8));
			array_write_values(stream, array);
			return 0;
		}
	}
	return fail(failure, "a .dimg file cannot describe this tensor's layout; use .npy");
}

void dimg_write_text(FILE *stream, const struct array *array)
{
	for (size_t i = 0; i < shape_count(array->shape); i++)
		fprintf(stream, "%g ", array->values[i]);
}
