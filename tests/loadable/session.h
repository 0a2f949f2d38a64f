/* SPDX-License-Identifier: MIT */
/* What the library's tests share. */
#ifndef TESTS_SESSION_H
#define TESTS_SESSION_H

#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "tests/loadable/writer.h"

#define UNUSED __attribute__((unused))

/* These two fail with the library's reason. */
#define assert_ok(call) check_outcome(!(call), #call, __FILE__, __LINE__)
#define assert_made(pointer) check_outcome((pointer) != NULL, #pointer, __FILE__, __LINE__)
#define assert_error(failed, number, words) check_error(failed, number, words, __FILE__, __LINE__)

void check_outcome(bool good, const char *call, const char *file, int line);
void check_error(bool failed, int number, const char *words, const char *file, int line);

/* An nv_small: the model, unless $NVDLA_DEVICE names another. */
struct nvdla_device *open_device(void);

/* These free the writer. */
struct nvdla_network *try_load(struct nvdla_device *device, struct writer *writer);
/* The request is all that keeps the network and the device alive. NULL is open_device(). */
struct nvdla_request *start(const char *name, struct writer *writer);

#define SAMPLE_SIZE 192

/* Small values that differ from seed to seed. */
int8_t pattern(unsigned int seed, size_t index);
void fill(void *tensor, unsigned int seed);
bool holds_pattern(const void *tensor, unsigned int seed, int addend);

static inline int8_t *input(struct nvdla_request *request, unsigned int index)
{
	return nvdla_request_map(request, NVDLA_INPUT, index);
}

static inline int8_t *output(struct nvdla_request *request, unsigned int index)
{
	return nvdla_request_map(request, NVDLA_OUTPUT, index);
}

#endif
