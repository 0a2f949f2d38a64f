// SPDX-License-Identifier: MIT
/*
 * Plays any bytes to the server as a client's. Loadables and images have their own fuzzers, so a
 * stand-in takes the place of the inference and checks how it is called.
 */
#include <stdlib.h>
#include <string.h>

#include "umd/compat/command/inference.h"
#include "umd/compat/command/protocol.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static struct {
	bool loaded, passed;
	unsigned int outputs;
} network;

static void require(bool condition)
{
	if (!condition)
		abort();
}

/* Reads every byte, for the sanitizer. */
static unsigned int sum(struct bytes file)
{
	unsigned int total = 0;

	for (size_t i = 0; i < file.size; i++)
		total += file.data[i];
	require(!file.data[file.size]);
	return total;
}

int inference_load_bytes(struct inference *inference, struct bytes file, struct failure *failure)
{
	(void)inference;
	network.outputs = sum(file) % 4;
	network.loaded = file.size && file.data[0] != '!';
	network.passed = false;
	return network.loaded ? 0 : fail(failure, "a bad loadable");
}

void inference_release(struct inference *inference)
{
	(void)inference;
	network.loaded = network.passed = false;
}

int inference_run(struct inference *inference, const struct pictures *pictures,
		  struct failure *failure)
{
	(void)inference;
	require(network.loaded);
	network.passed = !pictures->count || sum(pictures->items[0].file) % 4;
	return network.passed ? 0 : fail(failure, "%s: a bad image", pictures->items[0].name);
}

unsigned int inference_count(const struct inference *inference, enum nvdla_direction direction)
{
	(void)inference, (void)direction;
	return network.passed ? network.outputs : 0;
}

int inference_write(const struct inference *inference, enum nvdla_direction direction,
		    unsigned int index, enum form form, FILE *stream, struct failure *failure)
{
	require(index < inference_count(inference, direction) && form == FORM_DIMG);
	fputs("DIMG\n", stream);
	return index == 2 ? fail(failure, "a layout that has no file") : 0;
}

static void require_whole_messages(char *replies, size_t size)
{
	for (char *at = replies, *end = replies + size; at < end;) {
		unsigned long length = strtoul(at, &at, 10);

		require(length && *at++ == '\n' && length <= (size_t)(end - at));
		at += length;
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct options options;
	static const struct pictures none;
	char *replies;
	size_t length;
	FILE *from = fmemopen((void *)data, size, "r"), *to = open_memstream(&replies, &length);
	enum ending ending = protocol_serve(from, to, &options, &none);

	require(!network.loaded);
	require(ending != CLIENT_LEFT || feof(from));
	require(ending != CLIENT_SHUT_DOWN || memmem(data, size, "8\nSHUTDOWN", 10));
	fclose(from);
	fclose(to);
	require_whole_messages(replies, length);
	require(ending != CLIENT_DROPPED || memmem(replies, length, "[ERR]", 5));
	free(replies);
	return 0;
}
