/* SPDX-License-Identifier: MIT */
/* A device, the network that was loaded last, and the tensors of its last run. */
#ifndef COMPAT_INFERENCE_H
#define COMPAT_INFERENCE_H

#include <nvdla/runtime.h>

#include "umd/compat/command/command.h"

struct inference {
	const struct options *options;
	struct nvdla_device *device; /* opened by the first load */
	struct nvdla_network *network;
	struct nvdla_request *request; /* only after a run that passed */
	bool of_2018;
};

/* Either replaces the network, also when it fails. @file is not needed afterwards. */
int inference_load_path(struct inference *inference, const char *path, struct failure *failure);
int inference_load_bytes(struct inference *inference, struct bytes file, struct failure *failure);
void inference_release(struct inference *inference);

/* Prints NVIDIA's lines about its progress. */
int inference_run(struct inference *inference, const struct pictures *pictures,
		  struct failure *failure);

/* 0 unless the last run passed. */
unsigned int inference_count(const struct inference *inference, enum nvdla_direction direction);

enum form {
	FORM_BYTES,
	FORM_DIMG,
	FORM_TEXT,
};

/* @index is below the count. Write errors stay in the stream. */
int inference_write(const struct inference *inference, enum nvdla_direction direction,
		    unsigned int index, enum form form, FILE *stream, struct failure *failure);

#endif
