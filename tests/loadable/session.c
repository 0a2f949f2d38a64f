// SPDX-License-Identifier: MIT
#include "tests/loadable/session.h"

void check_outcome(bool good, const char *call, const char *file, int line)
{
	if (good)
		return;
	print_error("%s: %s\n", call, nvdla_last_error());
	_fail(file, line);
}

void check_error(bool failed, int number, const char *words, const char *file, int line)
{
	int actual = errno;

	if (failed && actual == number && strstr(nvdla_last_error(), words))
		return;
	print_error("expected errno %d and \"%s\"; got %s, errno %d and \"%s\"\n", number, words,
		    failed ? "failure" : "success", actual, nvdla_last_error());
	_fail(file, line);
}

struct nvdla_device *open_device(void)
{
	struct nvdla_device *device =
		nvdla_device_open(getenv("NVDLA_DEVICE") ? NULL : "sim:nv_small");

	assert_made(device);
	return device;
}

struct nvdla_network *try_load(struct nvdla_device *device, struct writer *writer)
{
	struct nvdla_loadable *loadable;
	struct nvdla_network *network;

	writer_finish(writer);
	loadable = nvdla_loadable_parse(writer->data, writer->size);
	assert_made(loadable);
	network = nvdla_network_load(device, loadable);
	nvdla_loadable_close(loadable);
	/* The network must need nothing of the file. */
	explicit_bzero(writer->data, writer->size);
	writer_free(writer);
	return network;
}

struct nvdla_request *start(const char *name, struct writer *writer)
{
	struct nvdla_device *device = name ? nvdla_device_open(name) : open_device();
	struct nvdla_network *network;
	struct nvdla_request *request;

	assert_made(device);
	network = try_load(device, writer);
	assert_made(network);
	request = nvdla_request_create(network);
	assert_made(request);
	nvdla_device_close(device);
	nvdla_network_free(network);
	return request;
}

int8_t pattern(unsigned int seed, size_t index)
{
	return (int8_t)((int)((seed + 7 * index) % 61) - 30);
}

void fill(void *tensor, unsigned int seed)
{
	for (size_t i = 0; i < SAMPLE_SIZE; i++)
		((int8_t *)tensor)[i] = pattern(seed, i);
}

bool holds_pattern(const void *tensor, unsigned int seed, int addend)
{
	for (size_t i = 0; i < SAMPLE_SIZE; i++)
		if (((const int8_t *)tensor)[i] != pattern(seed, i) + addend)
			return false;
	return true;
}
