// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Data cubes: their sizes, their strides, and how far they reach into memory.
 *
 * Feature data is a stack of surfaces. Each holds one atom of channels for every pixel, line by
 * line. The hardware never sees a cube's size field, so reach follows from the strides alone.
 */
#include "firmware/engines/engine.h"

#define SMALLEST_ATOM	8
#define LARGEST_ATOM	32
#define MAX_ROI_EDGE	0xffff

static int check_dimension(struct dla_lowering *lowering, const char *name, const char *member,
			   u32 value)
{
	if (value < 1 || value > DLA_MAX_SIZE)
		return dla_refuse_member(lowering, -EINVAL, name, member,
					 "is %u, but must be from 1 to %u", value, DLA_MAX_SIZE);
	return 0;
}

int dla_check_size(struct dla_lowering *lowering, const struct dla_data_cube *cube,
		   const char *name)
{
	return check_dimension(lowering, name, "width", cube->width) ?:
	       check_dimension(lowering, name, "height", cube->height) ?:
	       check_dimension(lowering, name, "channel", cube->channel);
}

/* For engines whose output's size follows from their input's. It may be part of a larger cube. */
int dla_check_holds(struct dla_lowering *lowering, const struct dla_data_cube *dst, u32 width,
		    u32 height, u32 channels)
{
	if (dst->width < width || dst->height < height || dst->channel < channels)
		return dla_refuse(lowering, -EINVAL, "dst_data",
				  "is %ux%ux%u, too small for the %ux%ux%u that is written",
				  dst->width, dst->height, dst->channel, width, height, channels);
	return 0;
}

/* Each end of a stream counts elements for itself, and waits for ever if the other stops first. */
int dla_check_fed(struct dla_lowering *lowering, const struct dla_data_cube *src,
		  const struct dla_data_cube *sent, const char *feeder)
{
	if (src->width != sent->width || src->height != sent->height ||
	    src->channel != sent->channel)
		return dla_refuse(lowering, -EINVAL, "src_data",
				  "is %ux%ux%u, but %s sends %ux%ux%u", src->width, src->height,
				  src->channel, feeder, sent->width, sent->height, sent->channel);
	return 0;
}

/* The hardware drops a stride's bits below the atom. */
int dla_check_stride(struct dla_lowering *lowering, const char *name, const char *member,
		     u32 stride, u64 least)
{
	const struct dla_config *config = lowering->config;

	if (!IS_ALIGNED(stride, config->atom_size))
		return dla_refuse_member(lowering, -EINVAL, name, member,
					 "is %u, but this %s needs a multiple of %u", stride,
					 config->name, config->atom_size);
	if (stride < least)
		return dla_refuse_member(lowering, -EINVAL, name, member,
					 "is %u, but the data in between is %llu bytes long",
					 stride, least);
	return 0;
}

/*
 * Whether a cube was laid out for atoms of another size. Lines that are too short show that.
 * Long lines could be padded ones, unless the cube's size also leaves no room for our surfaces.
 */
static bool is_laid_out_for(u32 atom_size, u32 our_atom_size, const struct dla_data_cube *cube,
			    u32 precision)
{
	u32 surfaces = dla_surfaces(atom_size, cube->channel, precision);

	if (cube->line_stride != cube->width * atom_size)
		return false;
	if (atom_size < our_atom_size)
		return true;

	return cube->size == (u64)cube->line_stride * cube->height * surfaces &&
	       surfaces < dla_surfaces(our_atom_size, cube->channel, precision);
}

static int check_atom_size(struct dla_lowering *lowering, const struct dla_data_cube *cube,
			   const char *name, u32 precision)
{
	const struct dla_config *config = lowering->config;

	if (cube->line_stride == cube->width * config->atom_size)
		return 0;

	for (u32 size = SMALLEST_ATOM; size <= LARGEST_ATOM; size *= 2)
		if (is_laid_out_for(size, config->atom_size, cube, precision))
			return dla_refuse_member(lowering, -EOPNOTSUPP, name, "line_stride",
						 "needs atoms of %u bytes, and this %s has %u",
						 size, config->name, config->atom_size);
	return 0;
}

static int access_features(struct dla_lowering *lowering, const struct dla_data_cube *cube,
			   const char *name, const struct dla_shape *shape, u32 precision,
			   struct dla_access *access)
{
	u32 line = shape->width * lowering->config->atom_size;
	u64 surface = dla_span(shape->height, cube->line_stride, line);
	bool interleaved = dla_span(shape->surfaces, cube->surf_stride, line) <= cube->line_stride;
	u64 least = shape->surfaces == 1 ? 0 : interleaved ? line : surface;

	*access = dla_access_to(lowering, cube, name,
				dla_span(shape->surfaces, cube->surf_stride, surface));

	return check_atom_size(lowering, cube, name, precision) ?:
	       dla_check_stride(lowering, name, "line_stride", cube->line_stride, line) ?:
	       dla_check_stride(lowering, name, "surf_stride", cube->surf_stride, least);
}

int dla_access_source(struct dla_lowering *lowering, const struct dla_data_cube *src,
		      const struct dla_shape *shape, u32 precision, struct dla_access *access)
{
	return access_features(lowering, src, "src_data", shape, precision, access);
}

int dla_access_destination(struct dla_lowering *lowering, const struct dla_data_cube *dst,
			   const struct dla_shape *shape, u32 precision, struct dla_access *access)
{
	int error = access_features(lowering, dst, "dst_data", shape, precision, access);

	access->write = true;
	return error;
}

int dla_move_to_roi(struct dla_lowering *lowering, u32 line_stride, u32 unit,
		    struct dla_access *access)
{
	const struct dla_roi_desc *roi = lowering->roi;

	if (!roi)
		return 0;
	if (access->address != -1)
		return dla_refuse(lowering, -EINVAL, "src_data.address",
				  "is %d, but the layer that reads a dynamic ROI must have -1",
				  access->address);
	if (roi->top > MAX_ROI_EDGE || roi->left > MAX_ROI_EDGE)
		return dla_refuse(lowering, -EINVAL, "roi", "begins at (%u, %u), beyond %u",
				  roi->left, roi->top, MAX_ROI_EDGE);

	access->address = lowering->task->network.surface_index;
	access->offset = (u64)roi->top * line_stride + roi->left * unit;
	return 0;
}
