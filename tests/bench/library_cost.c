// SPDX-License-Identifier: MIT
/*
 * Loads a network and runs it RUNS more times once it is warm. Prints, as name=value lines, the
 * memory that the whole system gave up for the load and the allocations of the warm runs.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#include <nvdla/runtime.h>

#include "tests/support/spare_memory.h"

static unsigned long allocations;

/* The library's calls resolve to these, which count on their way to glibc's. */
#pragma GCC visibility push(default)
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-*) */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t size);

void *malloc(size_t size)
{
	allocations++;
	return __libc_malloc(size);
}

void *calloc(size_t count, size_t size)
{
	allocations++;
	return __libc_calloc(count, size);
}

void *realloc(void *memory, size_t size)
{
	allocations++;
	return __libc_realloc(memory, size);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-*) */
#pragma GCC visibility pop

static void require(bool success)
{
	if (!success)
		errx(EXIT_FAILURE, "%s", nvdla_last_error());
}

static unsigned long long map_tensors(struct nvdla_network *network, struct nvdla_request *request,
				      enum nvdla_direction direction)
{
	unsigned long long bytes = 0;

	for (unsigned int i = 0; i < nvdla_network_count_tensors(network, direction); i++) {
		require(nvdla_request_map(request, direction, i));
		bytes += nvdla_network_get_tensor(network, direction, i)->size;
	}
	return bytes;
}

int main(int argc, char **argv)
{
	struct nvdla_device *device = nvdla_device_open(NULL);
	long before = spare_bytes();
	struct nvdla_loadable *loadable;
	struct nvdla_network *network;
	struct nvdla_request *request;
	unsigned long long buffers;

	if (argc != 3)
		errx(EXIT_FAILURE, "usage: library-cost LOADABLE RUNS");

	require(device);
	require((loadable = nvdla_loadable_open(argv[1])));
	require((network = nvdla_network_load(device, loadable)));
	require((request = nvdla_request_create(network)));
	buffers = nvdla_loadable_get_info(loadable)->system_size +
		  map_tensors(network, request, NVDLA_INPUT) +
		  map_tensors(network, request, NVDLA_OUTPUT);
	require(!nvdla_request_run(request));
	printf("buffers=%llu\ntaken=%ld\n", buffers, before - spare_bytes());

	allocations = 0;
	for (long runs = strtol(argv[2], NULL, 10); runs > 0; runs--)
		require(!nvdla_request_run(request));
	printf("allocations=%lu\n", allocations);

	nvdla_request_free(request);
	nvdla_network_free(network);
	nvdla_loadable_close(loadable);
	nvdla_device_close(device);
	return EXIT_SUCCESS;
}
