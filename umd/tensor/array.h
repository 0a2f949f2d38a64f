/* SPDX-License-Identifier: MIT */
/* Plain NCHW values, between the files and the hardware's layouts. */
#ifndef TENSOR_ARRAY_H
#define TENSOR_ARRAY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "umd/tensor/failure.h"

#define ARRAY_MAX_VALUES (1u << 27)

enum element {
	ELEMENT_INT8,
	ELEMENT_UINT8,
	ELEMENT_INT16,
	ELEMENT_UINT16,
	ELEMENT_INT32,
	ELEMENT_UINT32,
	ELEMENT_INT64,
	ELEMENT_UINT64,
	ELEMENT_FP16,
	ELEMENT_FP32,
	ELEMENT_FP64,
	NUM_ELEMENTS,
};

struct element_info {
	const char *name;
	char kind; /* NumPy's letter: i, u or f */
	uint8_t bytes;
};

extern const struct element_info elements[NUM_ELEMENTS];

double element_decode(enum element element, uint64_t bits);

/* An integer element takes a whole number. */
uint64_t element_encode(enum element element, double value);

/* NumPy and IEEE 754 round a tie to even; NVIDIA's command rounds it away from zero. */
enum tie {
	TIE_TO_EVEN,
	TIE_AWAY
};

uint16_t half_from_double(double value, enum tie tie);
double half_to_double(uint16_t half);

uint64_t load_le(const uint8_t *bytes, unsigned int size);
void store_le(uint8_t *bytes, unsigned int size, uint64_t value);

struct shape {
	uint32_t n, c, h, w;
};

#define SHAPE_FORMAT "%ux%ux%ux%u"
#define SHAPE_ARGS(shape) (shape).n, (shape).c, (shape).h, (shape).w

bool shape_equal(struct shape a, struct shape b);

/* Refuses an empty shape, and one beyond ARRAY_MAX_VALUES. */
int shape_check(struct shape shape, struct failure *failure);

static inline size_t shape_count(struct shape shape)
{
	return (size_t)shape.n * shape.c * shape.h * shape.w;
}

struct array {
	enum element element; /* what the values were read from, or are to be written as */
	struct shape shape;
	double *values;
};

/* The values start at zero. Freeing is safe after any failure. */
int array_create(struct array *array, enum element element, struct shape shape,
		 struct failure *failure);
void array_free(struct array *array);

#endif
