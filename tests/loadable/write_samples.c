// SPDX-License-Identifier: MIT
/* Writes the sample loadables into the current folder, for tests that are not in C. */
#include "tests/loadable/writer.h"

#include <stdio.h>
#include <stdlib.h>

static void save(const char *name, struct writer *writer)
{
	FILE *file = fopen(name, "wb");

	writer_finish(writer);
	if (!file || fwrite(writer->data, writer->size, 1, file) != 1 || fclose(file)) {
		perror(name);
		exit(1);
	}
	writer_free(writer);
}

int main(void)
{
	const struct shape halves = { NVDLA_TYPE_FP16, 20, 2, 3 };
	const struct cpu_step square = { NVDLA_CPU_POWER, .power = 2, .scale = 1 };
	const struct cpu_step softmax = { .function = NVDLA_CPU_SOFTMAX };

	save("chain.nvdla", sample_chain(2019));
	save("chain-2018.nvdla", sample_chain(2018));
	save("mixed.nvdla", sample_mixed());
	save("square.nvdla", sample_cpu(2019, halves, square));
	save("square-2018.nvdla", sample_cpu(2018, halves, square));
	save("softmax.nvdla", sample_cpu(2019, halves, softmax));
	return 0;
}
