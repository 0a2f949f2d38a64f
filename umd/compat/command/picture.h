/* SPDX-License-Identifier: MIT */
#ifndef COMPAT_PICTURE_H
#define COMPAT_PICTURE_H

#include <nvdla/runtime.h>

#include "umd/compat/command/command.h"

/* Decodes an image file into the first batch item of @tensor, as NVIDIA's command would. */
int picture_store(struct bytes file, const struct options *options,
		  const struct nvdla_tensor *tensor, void *data, struct failure *failure);

#endif
