// SPDX-License-Identifier: MIT
/* What the requests take as input. */
#include <stdlib.h>

#include "umd/cli/bench/bench.h"

/* The high byte of an fp16 number of magnitude 0.5 to 1: never NaN, nor soon an infinity. */
#define HALF_RANDOM_BITS 0x83
#define HALF_EXPONENT 0x38

static void fill_random(const struct nvdla_tensor *tensor, uint8_t *data, unsigned short state[3])
{
	bool real = tensor->data_type == NVDLA_TYPE_FP16 || tensor->data_type == NVDLA_TYPE_FP32;

	for (size_t i = 0; i < tensor->size; i++) {
		data[i] = nrand48(state) >> 16;
		if (real && i % 2)
			data[i] = (data[i] & HALF_RANDOM_BITS) | HALF_EXPONENT;
	}
}

int bench_make_inputs(struct bench *bench)
{
	struct inputs *files = &bench->options.inputs;
	unsigned short state[3] = { 1, 2, 3 };
	struct pool *pool = &bench->pool;

	if (files->num_paths && inputs_plan(files, bench->loadable))
		return 1;
	if (files->num_runs > 1)
		return cli_error("the input files are enough for %zu runs, but every request gets "
				 "the same input: give those of one",
				 files->num_runs);

	pool->num_inputs = nvdla_loadable_get_info(bench->loadable)->num_inputs;
	pool->inputs = cli_allocate(pool->num_inputs, sizeof(*pool->inputs));
	for (unsigned int i = 0; i < pool->num_inputs; i++) {
		const struct nvdla_tensor *tensor =
			nvdla_loadable_get_tensor(bench->loadable, NVDLA_INPUT, i);

		pool->inputs[i] = calloc(1, (size_t)tensor->size);
		if (!pool->inputs[i])
			return cli_error("no memory for input '%s'", tensor->name);
		if (files->num_paths && inputs_read(files, 0, i, pool->inputs[i]))
			return 1;
		if (!files->num_paths && !bench->options.zero_input)
			fill_random(tensor, pool->inputs[i], state);
	}
	return 0;
}
