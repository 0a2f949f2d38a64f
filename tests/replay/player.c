// SPDX-License-Identifier: MIT
/*
 * Plays a register log on the model: `model-replay CONFIG OPTIONS < LOG`. See replay.py.
 *
 * Besides the log's own lines it knows `L ADDRESS SIZE`, followed by that many bytes to load, and
 * `D ADDRESS SIZE`, which writes memory to standard output. Both ports see the same memory.
 */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "umd/cli/trace/memory.h"
#include "vp/model/model.h"

static struct sparse_memory memory;

static bool read_memory(void *context, unsigned int port, u64 address, void *data, size_t size)
{
	(void)port;
	return sparse_read(context, DLA_RAM_MC, address, data, size);
}

static bool write_memory(void *context, unsigned int port, u64 address, const void *data,
			 size_t size)
{
	(void)port;
	return sparse_write(context, DLA_RAM_MC, address, data, size);
}

static void print_violation(void *context, const char *text)
{
	(void)context;
	fprintf(stderr, "violation: %s\n", text);
}

static bool copy_memory(bool load, u64 address, size_t size)
{
	u8 *data = malloc(size + 1);
	bool ok = data;

	if (ok && load)
		ok = fread(data, 1, size, stdin) == size &&
		     write_memory(&memory, 0, address, data, size);
	else if (ok)
		ok = read_memory(&memory, 0, address, data, size) &&
		     fwrite(data, 1, size, stdout) == size;
	free(data);
	return ok;
}

static bool await_status(struct model *model, u32 offset, u32 bits)
{
	char reason[MODEL_TEXT_SIZE];

	while ((model_read(model, offset) & bits) != bits) {
		if (!model_step(model, MODEL_NEVER)) {
			model_explain(model, reason);
			fprintf(stderr, "interrupt status %#x never comes: %s\n", bits, reason);
			return false;
		}
	}
	return true;
}

static bool play(struct model *model, const struct dla_config *config)
{
	u32 status = dla_block_base(config, DLA_BLOCK_GLB) + GLB_S_INTR_STATUS;
	clock_t computing = 0;
	char line[128];
	bool ok = true;

	while (ok && fgets(line, sizeof(line), stdin)) {
		char *rest;
		u64 first = strtoull(line + 1, &rest, 16), second = strtoull(rest, NULL, 16);

		if (line[0] == 'W') {
			model_write(model, first, second);
		} else if (line[0] == 'R' && first != status) {
			model_read(model, first);
		} else if (line[0] == 'R' || line[0] == 'I') {
			computing -= clock();
			ok = await_status(model, status, line[0] == 'I' ? first : second);
			computing += clock();
		} else if (line[0] == 'L' || line[0] == 'D') {
			ok = copy_memory(line[0] == 'L', first, second);
		}
	}
	fprintf(stderr, "cpu %.3f s, estimate %.3f ms\n", (double)computing / CLOCKS_PER_SEC,
		(double)model_now(model) / 1e6);
	return ok;
}

int main(int argc, char **argv)
{
	const struct dla_config *config = argc == 3 ? dla_config_by_name(argv[1]) : NULL;
	const struct model_host host = { .context = &memory,
					 .read = read_memory,
					 .write = write_memory,
					 .violation = print_violation };
	struct model *model = config ? model_create(config, &host) : NULL;
	char error[MODEL_TEXT_SIZE] = "usage: model-replay CONFIG OPTIONS < LOG";
	bool ok = model && model_configure(model, argv[2], error);

	if (!ok)
		fprintf(stderr, "%s\n", error);
	ok = ok && play(model, config);
	model_destroy(model);
	sparse_free(&memory);
	return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
