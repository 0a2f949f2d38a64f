/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * What the engines share. Every check returns 0, or refuses the task and returns the error, so
 * that checks chain with ?: and each may rely on those before it.
 */
#ifndef DLA_ENGINE_H
#define DLA_ENGINE_H

#include "firmware/lower.h"

/* The largest width, height or number of channels that the registers hold. */
#define DLA_MAX_SIZE	8192

/* @value in its place in a register: DLA_FIELD(CSC_D_BANK, DATA_BANK, 3). */
#define DLA_FIELD(reg, field, value) dla_field_put(reg##__##field, value)

/* The precision and mode fields use the descriptors' own values. The RAM_TYPE fields do not. */
static inline u32 dla_ram_type(u32 memory)
{
	return memory == DLA_MEM_MC ? DLA_RAM_MC : DLA_RAM_CV;
}

static inline u32 dla_element_size(u32 precision)
{
	return precision == PRECISION_INT8 ? 1 : 2;
}

/* How many atoms one pixel's channels fill, which is how many surfaces its cube has. */
static inline u32 dla_surfaces(u32 atom_size, u32 channels, u32 precision)
{
	return DIV_ROUND_UP(channels * dla_element_size(precision), atom_size);
}

/* check.c */
int dla_refuse_range(struct dla_lowering *lowering, const char *field, s64 value, s32 low,
		     u32 high);
int dla_refuse_missing(struct dla_lowering *lowering, const char *field, const char *what);
int dla_check_precision(struct dla_lowering *lowering, const char *field, u32 precision);

/* Like dla_refuse(), for the field "@parent.@member". @parent may be NULL. */
__printf(5, 6)
int dla_refuse_member(struct dla_lowering *lowering, int error, const char *parent,
		      const char *member, const char *format, ...);

static inline int dla_check_range(struct dla_lowering *lowering, const char *field, u32 value,
				  u32 low, u32 high)
{
	if (unlikely(value < low || value > high))
		return dla_refuse_range(lowering, field, value, low, high);
	return 0;
}

/* For a 16-bit register, which may hold a signed number or the bits of an fp16 one. */
static inline bool dla_fits_16_bits(s32 value)
{
	return value >= -0x8000 && value <= 0xffff;
}

static inline int dla_check_16_bits(struct dla_lowering *lowering, const char *field, s32 value)
{
	if (unlikely(!dla_fits_16_bits(value)))
		return dla_refuse_range(lowering, field, value, -0x8000, 0xffff);
	return 0;
}

/* @source says where @expected comes from: "is 3, but SOURCE is 4". */
static inline int dla_check_equal(struct dla_lowering *lowering, const char *field, u32 value,
				  u32 expected, const char *source)
{
	if (unlikely(value != expected))
		return dla_refuse(lowering, -EINVAL, field, "is %u, but %s is %u", value, source,
				  expected);
	return 0;
}

/* Refuses @field, as needing @what, unless the configuration has the DLA_HAS_ @feature. */
static inline int dla_check_feature(struct dla_lowering *lowering, const char *field, u32 feature,
				    const char *what)
{
	if (unlikely(!(lowering->config->features & feature)))
		return dla_refuse_missing(lowering, field, what);
	return 0;
}

/* cube.c */

/* What the hardware walks through, which need not be what the cube's descriptor says. */
struct dla_shape {
	u32 width;
	u32 height;
	u32 surfaces;
};

/* Bytes from the first of @count items, @stride apart, to the end of the last. */
static inline u64 dla_span(u32 count, u32 stride, u64 item)
{
	return (u64)(count - 1) * stride + item;
}

int dla_check_size(struct dla_lowering *lowering, const struct dla_data_cube *cube,
		   const char *name);
int dla_check_holds(struct dla_lowering *lowering, const struct dla_data_cube *dst, u32 width,
		    u32 height, u32 channels);
int dla_check_fed(struct dla_lowering *lowering, const struct dla_data_cube *src,
		  const struct dla_data_cube *sent, const char *feeder);
int dla_check_stride(struct dla_lowering *lowering, const char *name, const char *member,
		     u32 stride, u64 least);

static inline struct dla_shape dla_shape_of(const struct dla_lowering *lowering,
					    const struct dla_data_cube *cube, u32 precision)
{
	return (struct dla_shape) {
		.width = cube->width,
		.height = cube->height,
		.surfaces = dla_surfaces(lowering->config->atom_size, cube->channel, precision),
	};
}

/* A read of @extent bytes at the start of @cube. */
static inline struct dla_access dla_access_to(const struct dla_lowering *lowering,
					      const struct dla_data_cube *cube, const char *name,
					      u64 extent)
{
	return (struct dla_access) {
		.field = name,
		.address = cube->address,
		.memory = cube->type,
		.offset = cube->offset,
		.extent = extent,
		.alignment = lowering->config->atom_size,
	};
}

/* These check the strides of feature data in memory, and work out its access. */
int dla_access_source(struct dla_lowering *lowering, const struct dla_data_cube *src,
		      const struct dla_shape *shape, u32 precision, struct dla_access *access);
int dla_access_destination(struct dla_lowering *lowering, const struct dla_data_cube *dst,
			   const struct dla_shape *shape, u32 precision, struct dla_access *access);

/* Moves the input layer's access to its dynamic ROI, whose left edge counts @unit bytes. */
int dla_move_to_roi(struct dla_lowering *lowering, u32 line_stride, u32 unit,
		    struct dla_access *access);

/* lut.c: checks LUT @index, and has it written to @block unless it is in place. */
int dla_load_lut(struct dla_lowering *lowering, enum dla_block block, int index, u32 precision);

#endif
