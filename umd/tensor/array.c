// SPDX-License-Identifier: MIT
#include "umd/tensor/array.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define HALF_SIGN 0x8000
#define HALF_INFINITY 0x7c00
#define HALF_NAN 0x7e00

const struct element_info elements[NUM_ELEMENTS] = {
	[ELEMENT_INT8] = { "int8", 'i', 1 },   [ELEMENT_UINT8] = { "uint8", 'u', 1 },
	[ELEMENT_INT16] = { "int16", 'i', 2 }, [ELEMENT_UINT16] = { "uint16", 'u', 2 },
	[ELEMENT_INT32] = { "int32", 'i', 4 }, [ELEMENT_UINT32] = { "uint32", 'u', 4 },
	[ELEMENT_INT64] = { "int64", 'i', 8 }, [ELEMENT_UINT64] = { "uint64", 'u', 8 },
	[ELEMENT_FP16] = { "fp16", 'f', 2 },   [ELEMENT_FP32] = { "fp32", 'f', 4 },
	[ELEMENT_FP64] = { "fp64", 'f', 8 },
};

union float_bits {
	float single;
	double wide;
	uint32_t single_bits;
	uint64_t wide_bits;
};

uint16_t half_from_double(double value, enum tie tie)
{
	uint16_t sign = signbit(value) ? HALF_SIGN : 0;
	double size = fabs(value), steps;
	int exponent;

	if (isnan(value))
		return sign | HALF_NAN;
	if (size >= 65520)
		return sign | HALF_INFINITY;
	exponent = size < 0x1p-14 ? -14 : ilogb(size);
	steps = ldexp(size, 10 - exponent);
	steps = tie == TIE_AWAY ? round(steps) : rint(steps);
	/* The hidden bit, and any carry from rounding, add to the exponent. */
	return sign | (((exponent + 14) << 10) + (int)steps);
}

double half_to_double(uint16_t half)
{
	int exponent = half >> 10 & 31, fraction = half & 1023;
	double size;

	if (exponent == 31)
		size = fraction ? NAN : INFINITY;
	else if (exponent)
		size = ldexp(1024 + fraction, exponent - 25);
	else
		size = ldexp(fraction, -24);
	return half & HALF_SIGN ? -size : size;
}

double element_decode(enum element element, uint64_t bits)
{
	switch (element) {
	case ELEMENT_INT8:
		return (int8_t)bits;
	case ELEMENT_INT16:
		return (int16_t)bits;
	case ELEMENT_INT32:
		return (int32_t)bits;
	case ELEMENT_INT64:
		return (double)(int64_t)bits;
	case ELEMENT_FP16:
		return half_to_double(bits);
	case ELEMENT_FP32:
		return (union float_bits){ .single_bits = bits }.single;
	case ELEMENT_FP64:
		return (union float_bits){ .wide_bits = bits }.wide;
	default:
		return (double)bits;
	}
}

uint64_t element_encode(enum element element, double value)
{
	switch (element) {
	case ELEMENT_FP16:
		return half_from_double(value, TIE_TO_EVEN);
	case ELEMENT_FP32:
		return (union float_bits){ .single = (float)value }.single_bits;
	case ELEMENT_FP64:
		return (union float_bits){ .wide = value }.wide_bits;
	default:
		return value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
	}
}

uint64_t load_le(const uint8_t *bytes, unsigned int size)
{
	uint64_t value = 0;

	while (size--)
		value = value << 8 | bytes[size];
	return value;
}

void store_le(uint8_t *bytes, unsigned int size, uint64_t value)
{
	for (unsigned int i = 0; i < size; i++, value >>= 8)
		bytes[i] = value;
}

bool shape_equal(struct shape a, struct shape b)
{
	return !memcmp(&a, &b, sizeof(a));
}

int shape_check(struct shape shape, struct failure *failure)
{
	double count = (double)shape.n * shape.c * shape.h * shape.w;

	if (count == 0)
		return fail(failure, "the shape " SHAPE_FORMAT " is empty", SHAPE_ARGS(shape));
	if (count > ARRAY_MAX_VALUES)
		return fail(failure, "the shape " SHAPE_FORMAT " is beyond the limit of %u values",
			    SHAPE_ARGS(shape), ARRAY_MAX_VALUES);
	return 0;
}

int array_create(struct array *array, enum element element, struct shape shape,
		 struct failure *failure)
{
	*array = (struct array){ .element = element, .shape = shape };
	if (shape_check(shape, failure))
		return -1;
	array->values = calloc(shape_count(shape), sizeof(*array->values));
	return array->values ? 0 : fail(failure, "out of memory");
}

void array_free(struct array *array)
{
	free(array->values);
	array->values = NULL;
}
