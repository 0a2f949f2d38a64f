// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A convolution's input: feature data or an image, its conversion, and where it lies. */
#include "firmware/engines/conv.h"

#define MAX_CVT_TRUNCATE 63

/* The left edge of a dynamic ROI in feature data counts two bytes, as in NVIDIA's firmware. */
#define FEATURE_ROI_UNIT 2

struct pixel_format {
	u8 precision;
	u8 channels;
	u8 bytes;	/* of a pixel in the first plane; in the second, it has twice as many */
};

static const struct pixel_format pixel_formats[FORMAT_FEATURE] = {
	[FORMAT_T_R8]						= { PRECISION_INT8, 1, 1 },
	[FORMAT_T_R10 ... FORMAT_T_R16_I]			= { PRECISION_INT16, 1, 2 },
	[FORMAT_T_R16_F]					= { PRECISION_FP16, 1, 2 },
	[FORMAT_T_A16B16G16R16 ... FORMAT_T_X16B16G16R16]	= { PRECISION_INT16, 4, 8 },
	[FORMAT_T_A16B16G16R16_F]				= { PRECISION_FP16, 4, 8 },
	[FORMAT_T_A16Y16U16V16 ... FORMAT_T_V16U16Y16A16]	= { PRECISION_INT16, 4, 8 },
	[FORMAT_T_A16Y16U16V16_F]				= { PRECISION_FP16, 4, 8 },
	[FORMAT_T_A8B8G8R8 ... FORMAT_T_R8G8B8X8]		= { PRECISION_INT8, 4, 4 },
	[FORMAT_T_A2B10G10R10 ... FORMAT_T_V10U10Y10A2]		= { PRECISION_INT16, 4, 4 },
	[FORMAT_T_A8Y8U8V8 ... FORMAT_T_V8U8Y8A8]		= { PRECISION_INT8, 4, 4 },
	[FORMAT_T_Y8___U8V8_N444 ... FORMAT_T_Y8___V8U8_N444]	= { PRECISION_INT8, 3, 1 },
	[FORMAT_T_Y10___U10V10_N444 ... FORMAT_T_Y16___V16U16_N444] = { PRECISION_INT16, 3, 2 },
};

static int check_converter(struct dla_lowering *lowering, const struct dla_conv_op_desc *op)
{
	if (op->in_precision != op->out_precision) {
		if (!dla_conv_is_image(op) || op->in_precision == PRECISION_FP16)
			return dla_refuse(lowering, -EINVAL, "out_precision",
					  "is %u, but only integer images can be converted",
					  op->out_precision);
		if (!op->in_cvt.enable)
			return dla_refuse(lowering, -EINVAL, "in_cvt.enable",
					  "is 0, but in_precision and out_precision differ");
	}
	if (!op->in_cvt.enable)
		return 0;

	return dla_check_range(lowering, "in_cvt.truncate", op->in_cvt.truncate, 0,
			       MAX_CVT_TRUNCATE) ?:
	       dla_check_16_bits(lowering, "in_cvt.offset", op->in_cvt.offset);
}

static int check_pixels(const struct dla_conv *conv)
{
	struct dla_lowering *lowering = conv->lowering;
	const struct dla_conv_op_desc *op = conv->op;
	const struct pixel_format *format = &pixel_formats[op->data_format];

	return dla_check_equal(lowering, "in_precision", op->in_precision, format->precision,
			       "that of data_format") ?:
	       dla_check_equal(lowering, "src_data.channel", conv->src->channel, format->channels,
			       "that of data_format") ?:
	       dla_check_range(lowering, "pixel_mapping", op->pixel_mapping, MAP_PITCH_LINEAR,
			       MAP_PITCH_LINEAR) ?:
	       dla_check_range(lowering, "pixel_override", op->pixel_override, 0,
			       PIXEL_OVERRIDE_INT) ?:
	       dla_check_range(lowering, "mean_format", op->mean_format, 0, MEAN_FORMAT_ENABLE);
}

int dla_check_conv_format(const struct dla_conv *conv)
{
	return (dla_conv_is_image(conv->op) ? check_pixels(conv) : 0) ?:
	       check_converter(conv->lowering, conv->op);
}

/* Lines are read in whole atoms, from the one that holds the left edge. */
static int access_plane(const struct dla_conv *conv, const char *name, u32 line_stride,
			u32 pixel_size, struct dla_access *access)
{
	struct dla_lowering *lowering = conv->lowering;
	u32 atom_size = lowering->config->atom_size;
	u32 line = conv->src->width * pixel_size;
	u32 left, skipped;
	int error;

	*access = dla_access_to(lowering, conv->src, name, 0);
	error = dla_move_to_roi(lowering, line_stride, pixel_size, access);
	if (error)
		return error;

	left = lowering->roi ? lowering->roi->left * pixel_size : 0;
	if (left + line > line_stride)
		return dla_refuse(lowering, -EINVAL, "roi",
				  "ends %u bytes into lines that are %u long", left + line,
				  line_stride);

	skipped = left & (atom_size - 1);
	access->offset -= skipped;
	access->extent = dla_span(conv->src->height, line_stride, ALIGN(skipped + line, atom_size));
	return 0;
}

static int access_chroma(struct dla_conv *conv, u32 pixel_size)
{
	u32 line_stride = conv->surface->in_line_uv_stride;
	s64 distance = conv->surface->offset_u;
	int error;

	if (distance < -(s64)U32_MAX || distance > U32_MAX)
		return dla_refuse(conv->lowering, -EINVAL, "offset_u", "is %lld, more than 4 GiB",
				  distance);

	error = dla_check_stride(conv->lowering, NULL, "in_line_uv_stride", line_stride,
				 conv->src->width * pixel_size) ?:
		access_plane(conv, "offset_u", line_stride, pixel_size, &conv->planes[1]);
	conv->planes[1].offset += distance;
	return error;
}

static int access_image(struct dla_conv *conv)
{
	struct dla_lowering *lowering = conv->lowering;
	u32 pixel_size = pixel_formats[conv->op->data_format].bytes;
	u32 line_stride = conv->src->line_stride;
	int error;

	error = dla_check_stride(lowering, "src_data", "line_stride", line_stride,
				 conv->src->width * pixel_size) ?:
		access_plane(conv, "src_data", line_stride, pixel_size, &conv->planes[0]);
	if (error)
		return error;

	if (lowering->roi)
		conv->x_offset = lowering->roi->left % (lowering->config->atom_size / pixel_size);
	if (conv->op->data_format >= DLA_FIRST_PLANAR_FORMAT)
		return access_chroma(conv, 2 * pixel_size);

	conv->planes[1] = conv->planes[0];
	return 0;
}

static int access_features(struct dla_conv *conv)
{
	struct dla_lowering *lowering = conv->lowering;
	const struct dla_conv_op_desc *op = conv->op;
	struct dla_shape shape = dla_shape_of(lowering, conv->src, op->in_precision);
	struct dla_access *access = &conv->planes[0];
	int error;

	error = dla_access_source(lowering, conv->src, &shape, op->in_precision, access) ?:
		dla_move_to_roi(lowering, conv->src->line_stride, FEATURE_ROI_UNIT, access);
	if (!error && op->batch > 1) {
		error = dla_check_stride(lowering, NULL, "batch_stride", op->batch_stride, 0);
		access->extent = dla_span(op->batch, op->batch_stride, access->extent);
	}

	conv->planes[1] = *access;
	return error;
}

int dla_access_conv_input(struct dla_conv *conv)
{
	return dla_conv_is_image(conv->op) ? access_image(conv) : access_features(conv);
}
