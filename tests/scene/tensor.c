// SPDX-License-Identifier: MIT
/* Tensors in memory: their layouts, and their comparison after a run. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/scene/parts.h"

#define HALF_SIGN 0x8000
#define HALF_BIAS 15
#define HALF_FRACTION_BITS 10

/* Exact up to 2048. */
static u16 to_half(s32 value)
{
	u32 magnitude = abs(value);
	int exponent;

	if (!magnitude)
		return 0;

	exponent = 31 - __builtin_clz(magnitude);
	return (value < 0 ? HALF_SIGN : 0) | (exponent + HALF_BIAS) << HALF_FRACTION_BITS |
	       (magnitude << HALF_FRACTION_BITS >> exponent & 0x3ff);
}

void scene_store(u8 *place, int precision, s32 value)
{
	u16 bits = precision == PRECISION_FP16 ? to_half(value) : (u16)value;

	place[0] = bits & 0xff;
	if (precision != PRECISION_INT8)
		place[1] = bits >> 8;
}

static bool holds(const u8 *place, int precision, s32 value)
{
	u8 wanted[2];

	if (precision == PRECISION_FP16 && !value && !place[0] && place[1] == HALF_SIGN >> 8)
		return true;

	scene_store(wanted, precision, value);
	return !memcmp(place, wanted, element_size(precision));
}

s32 scene_random_value(struct scene *scene, int precision, int limit)
{
	return (s32)saturate(scene_random(scene, -limit, limit), 8 * element_size(precision));
}

struct tensor *scene_tensor(struct scene *scene, int precision, int width, int height, int channels)
{
	struct tensor *tensor = scene_allocate(sizeof(*tensor));
	u32 atom = scene->config->atom_size;

	*tensor = (struct tensor){
		.width = width,
		.height = height,
		.channels = channels,
		.precision = precision,
		.values = scene_allocate(sizeof(s32) * width * height * channels),
		.cube = { .type = DLA_MEM_HW,
			  .address = -1,
			  .width = width,
			  .height = height,
			  .channel = channels,
			  .line_stride = width * atom,
			  .surf_stride = width * height * atom },
		.producer = SCENE_NO_OPERATION,
		.next = scene->tensors,
	};
	scene->tensors = tensor;
	return tensor;
}

static u32 random_gap(struct scene *scene)
{
	return scene_chance(scene, 30) ? scene_random(scene, 1, 3) * scene->config->atom_size : 0;
}

/* The buffer ends with the tensor's last atom, so that reaching any further is caught. */
static void give_buffer(struct scene *scene, struct dla_data_cube *cube, u32 size)
{
	cube->type = DLA_MEM_MC;
	cube->offset = random_gap(scene);
	cube->size = size;
	cube->address = (s16)scene_add_buffer(scene, cube->offset + size);
}

static u32 line_size(const struct scene *scene, const struct tensor *tensor)
{
	u32 atom = scene->config->atom_size;

	if (tensor->planar)
		return CEIL(tensor->width * element_size(tensor->precision), atom) * atom;
	return tensor->width * atom;
}

static int surfaces(const struct scene *scene, const struct tensor *tensor)
{
	int atom = (int)scene->config->atom_size;

	if (tensor->planar)
		return tensor->channels;
	return CEIL(tensor->channels * element_size(tensor->precision), atom);
}

static size_t line_offset(const struct tensor *tensor, int surface, int y)
{
	const struct dla_data_cube *cube = &tensor->cube;
	size_t stride = tensor->planar ? cube->plane_stride : cube->surf_stride;

	return cube->offset + surface * stride + (size_t)y * cube->line_stride;
}

static u32 extent(const struct scene *scene, const struct tensor *tensor)
{
	return line_offset(tensor, surfaces(scene, tensor) - 1, tensor->height - 1) +
	       line_size(scene, tensor);
}

void scene_place(struct scene *scene, struct tensor *tensor)
{
	struct dla_data_cube *cube = &tensor->cube;

	/* The hardware takes a cube of one point to be packed. */
	if (tensor->width * tensor->height > 1) {
		cube->line_stride += random_gap(scene);
		cube->surf_stride = cube->line_stride * tensor->height + random_gap(scene);
	}
	give_buffer(scene, cube, extent(scene, tensor));
}

void scene_place_planar(struct scene *scene, struct tensor *tensor)
{
	struct dla_data_cube *cube = &tensor->cube;

	tensor->planar = true;
	/* RUBIK moves planar lines in pairs of atoms. */
	cube->line_stride = CEIL(line_size(scene, tensor), 64) * 64;
	cube->plane_stride = cube->line_stride * tensor->height;
	cube->surf_stride = 0;
	give_buffer(scene, cube, cube->plane_stride * tensor->channels);
}

static size_t element_offset(const struct scene *scene, const struct tensor *tensor, int x, int y,
			     int c)
{
	size_t size = element_size(tensor->precision);
	size_t atom = scene->config->atom_size;

	if (tensor->planar)
		return line_offset(tensor, c, y) + x * size;
	return line_offset(tensor, (int)(c * size / atom), y) + x * atom + c * size % atom;
}

struct tensor *scene_input(struct scene *scene, int precision, int width, int height, int channels,
			   int limit)
{
	struct tensor *tensor = scene_tensor(scene, precision, width, height, channels);
	u8 *bytes;

	scene_place(scene, tensor);
	bytes = scene->buffers[tensor->cube.address].bytes;
	for_each_element(tensor, x, y, c) {
		*element(tensor, x, y, c) = scene_random_value(scene, precision, limit);
		scene_store(bytes + element_offset(scene, tensor, x, y, c), precision,
			    *element(tensor, x, y, c));
	}
	return tensor;
}

static char text[160];

static const char *wrong_value(const struct scene *scene, const struct tensor *tensor,
			       const u8 *memory)
{
	for_each_element(tensor, x, y, c) {
		const u8 *place = memory + element_offset(scene, tensor, x, y, c);
		int found = tensor->precision == PRECISION_INT8 ? (s8)place[0] :
								  (s16)(place[0] | place[1] << 8);

		if (holds(place, tensor->precision, *element(tensor, x, y, c)))
			continue;
		snprintf(text, sizeof(text),
			 "operation %d gave %d for %d at x %d, y %d, channel %d", tensor->producer,
			 found, *element(tensor, x, y, c), x, y, c);
		return text;
	}
	return NULL;
}

static const struct tensor *output_in(const struct scene *scene, int buffer)
{
	for (const struct tensor *tensor = scene->tensors; tensor; tensor = tensor->next)
		if (tensor->cube.address == buffer && tensor->producer != SCENE_NO_OPERATION)
			return tensor;
	return NULL;
}

static const char *stray_write(const struct scene *scene, int buffer, const u8 *memory)
{
	const struct scene_buffer *before = &scene->buffers[buffer];
	const struct tensor *output = output_in(scene, buffer);
	u8 *wanted = memcpy(scene_allocate(before->size), before->bytes, before->size);
	bool same;

	for (int surface = 0; output && surface < surfaces(scene, output); surface++) {
		for (int y = 0; y < output->height; y++) {
			size_t offset = line_offset(output, surface, y);

			memcpy(wanted + offset, memory + offset,
			       output->planar ? output->cube.line_stride :
						line_size(scene, output));
		}
	}
	same = !memcmp(wanted, memory, before->size);
	free(wanted);
	snprintf(text, sizeof(text), "buffer %d changed outside any output", buffer);
	return same ? NULL : text;
}

const char *scene_difference(const struct scene *scene, u8 *const *memory)
{
	const char *difference = NULL;

	for (int i = 0; i < scene->num_buffers && !difference; i++) {
		const struct tensor *output = output_in(scene, i);

		if (output && !output->unknown)
			difference = wrong_value(scene, output, memory[i]);
		if (!difference && i != scene->network.stat_list_index)
			difference = stray_write(scene, i, memory[i]);
	}
	return difference;
}
