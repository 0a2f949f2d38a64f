/* SPDX-License-Identifier: MIT */
/* From the library's description of a tensor to a layout. */
#ifndef TENSOR_TENSOR_H
#define TENSOR_TENSOR_H

#include <nvdla/runtime.h>

#include "umd/tensor/layout.h"

/* Fails for a tensor that can only be handled as raw bytes. */
int tensor_layout(const struct nvdla_tensor *tensor, struct layout *layout,
		  struct failure *failure);

const char *tensor_type_name(const struct nvdla_tensor *tensor);   /* "int8" */
const char *tensor_format_name(const struct nvdla_tensor *tensor); /* "feature", "A8B8G8R8" */

static inline struct shape tensor_shape(const struct nvdla_tensor *tensor)
{
	return (struct shape){ tensor->n, tensor->c, tensor->h, tensor->w };
}

#endif
