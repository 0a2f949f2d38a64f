// SPDX-License-Identifier: MIT
/* Reads a layer out of the registers. Nothing here is trusted until layer_check() has passed. */
#include "vp/model/conv/layer.h"

#define EXTENT(regs, name, x, y, bias) extent_in(REG(regs, name), name##__##x, name##__##y, bias)

static struct extent extent_in(u32 word, u32 x_mask, u32 y_mask, u32 bias)
{
	return (struct extent){ dla_field_get(x_mask, word) + bias,
				dla_field_get(y_mask, word) + bias };
}

static enum layer_mode decode_mode(const struct regs *cdma)
{
	if (FIELD(cdma, CDMA_D_MISC_CFG, CONV_MODE))
		return LAYER_WINOGRAD;
	return FIELD(cdma, CDMA_D_DATAIN_FORMAT, DATAIN_FORMAT) ? LAYER_IMAGE : LAYER_DIRECT;
}

static void decode_converter(struct converter *converter, const struct regs *cdma, bool image)
{
	converter->enabled = FIELD(cdma, CDMA_D_CVT_CFG, CVT_EN);
	converter->from = FIELD(cdma, CDMA_D_MISC_CFG, IN_PRECISION);
	converter->to = FIELD(cdma, CDMA_D_MISC_CFG, PROC_PRECISION);
	converter->is_signed = !image || FIELD(cdma, CDMA_D_DATAIN_FORMAT, PIXEL_SIGN_OVERRIDE);
	converter->scale = (s16)REG(cdma, CDMA_D_CVT_SCALE);
	converter->shift = FIELD(cdma, CDMA_D_CVT_CFG, CVT_TRUNCATE);
	if (image && REG(cdma, CDMA_D_MEAN_FORMAT)) {
		converter->offsets[0] = (s16)FIELD(cdma, CDMA_D_MEAN_GLOBAL_0, MEAN_RY);
		converter->offsets[1] = (s16)FIELD(cdma, CDMA_D_MEAN_GLOBAL_0, MEAN_GU);
		converter->offsets[2] = (s16)FIELD(cdma, CDMA_D_MEAN_GLOBAL_1, MEAN_BV);
		converter->offsets[3] = (s16)FIELD(cdma, CDMA_D_MEAN_GLOBAL_1, MEAN_AX);
		return;
	}
	for (size_t i = 0; i < ARRAY_SIZE(converter->offsets); i++)
		converter->offsets[i] = (s16)REG(cdma, CDMA_D_CVT_OFFSET);
}

static void decode_source(struct layer *layer, const struct regs *cdma)
{
	layer->source.size = EXTENT(cdma, CDMA_D_DATAIN_SIZE_0, DATAIN_WIDTH, DATAIN_HEIGHT, 1);
	layer->source.channels = REG(cdma, CDMA_D_DATAIN_SIZE_1) + 1;
	layer->source.stride = EXTENT(cdma, CDMA_D_CONV_STRIDE, CONV_X_STRIDE, CONV_Y_STRIDE, 1);
	layer->source.pad_before = EXTENT(cdma, CDMA_D_ZERO_PADDING, PAD_LEFT, PAD_TOP, 0);
	layer->source.pad_after = EXTENT(cdma, CDMA_D_ZERO_PADDING, PAD_RIGHT, PAD_BOTTOM, 0);
	layer->source.pad_value = REG(cdma, CDMA_D_ZERO_PADDING_VALUE);
	layer->source.pixel_format = FIELD(cdma, CDMA_D_DATAIN_FORMAT, PIXEL_FORMAT);
	layer->source.pixel_offset = FIELD(cdma, CDMA_D_PIXEL_OFFSET, PIXEL_X_OFFSET);
	decode_converter(&layer->source.converter, cdma, layer->mode == LAYER_IMAGE);
	layer->flush_nan = REG(cdma, CDMA_D_NAN_FLUSH_TO_ZERO);
}

static void decode_buffer(struct layer *layer, const struct regs *csc)
{
	/* nv_full joins two rows of a bank into one entry. */
	u32 rows = layer->config->map == DLA_MAP_V1 ? 2 : 1;

	layer->entry_bytes = layer->config->cbuf_bank_width * rows;
	layer->bank_entries = layer->config->cbuf_bank_depth / rows;
	layer->data_banks = FIELD(csc, CSC_D_BANK, DATA_BANK) + 1;
	layer->weight_banks = FIELD(csc, CSC_D_BANK, WEIGHT_BANK) + 1;
	layer->line_entries = REG(csc, CSC_D_ENTRY_PER_SLICE) + 1;
	layer->reuse_data = FIELD(csc, CSC_D_MISC_CFG, DATA_REUSE);
	layer->reuse_weights = FIELD(csc, CSC_D_MISC_CFG, WEIGHT_REUSE);
	layer->keep_data = FIELD(csc, CSC_D_MISC_CFG, SKIP_DATA_RLS);
	layer->keep_weights = FIELD(csc, CSC_D_MISC_CFG, SKIP_WEIGHT_RLS);
	layer->released_lines = layer->keep_data ? 0 : REG(csc, CSC_D_RELEASE) + 1;
}

static void decode_walk(struct layer *layer, const struct regs *csc)
{
	layer->input = EXTENT(csc, CSC_D_DATAIN_SIZE_EXT_0, DATAIN_WIDTH_EXT, DATAIN_HEIGHT_EXT, 1);
	layer->input_channels = REG(csc, CSC_D_DATAIN_SIZE_EXT_1) + 1;
	layer->stride = EXTENT(csc, CSC_D_CONV_STRIDE_EXT, CONV_X_STRIDE_EXT, CONV_Y_STRIDE_EXT, 1);
	layer->dilation = EXTENT(csc, CSC_D_DILATION_EXT, X_DILATION_EXT, Y_DILATION_EXT, 1);
	layer->pad = EXTENT(csc, CSC_D_ZERO_PADDING, PAD_LEFT, PAD_TOP, 0);
	layer->pad_value = REG(csc, CSC_D_ZERO_PADDING_VALUE);
	layer->output = EXTENT(csc, CSC_D_DATAOUT_SIZE_0, DATAOUT_WIDTH, DATAOUT_HEIGHT, 1);
	layer->joined_rows = 1U << REG(csc, CSC_D_POST_Y_EXTENSION);
	layer->winograd_shift = REG(csc, CSC_D_PRA_CFG);

	/* CDMA has already padded the sides of an image, and all of Winograd's input. */
	if (layer->mode != LAYER_DIRECT)
		layer->pad.x = 0;
	if (layer->mode == LAYER_WINOGRAD) {
		layer->pad.y = 0;
		layer->joined_rows = 1;
	}
}

static void decode_weights(struct layer *layer, const struct regs *cdma, const struct regs *csc)
{
	layer->kernel =
		EXTENT(csc, CSC_D_WEIGHT_SIZE_EXT_0, WEIGHT_WIDTH_EXT, WEIGHT_HEIGHT_EXT, 1);
	layer->kernel_channels = FIELD(csc, CSC_D_WEIGHT_SIZE_EXT_1, WEIGHT_CHANNEL_EXT) + 1;
	layer->kernels = FIELD(csc, CSC_D_WEIGHT_SIZE_EXT_1, WEIGHT_KERNEL) + 1;
	layer->kernel_bytes = REG(cdma, CDMA_D_WEIGHT_SIZE_0) + 1;
	layer->group_kernels = layer->config->atomic_k / layer->element_bytes;
	layer->compressed = REG(csc, CSC_D_WEIGHT_FORMAT);
	layer->weight_bytes = REG(cdma, CDMA_D_WEIGHT_BYTES);
	layer->mask_bytes = layer->compressed ? REG(cdma, CDMA_D_WMB_BYTES) : 0;
}

void layer_decode(struct layer *layer, const struct dla_config *config,
		  const struct conv_regs *regs)
{
	layer->config = config;
	layer->mode = decode_mode(&regs->cdma);
	layer->precision = FIELD(&regs->cdma, CDMA_D_MISC_CFG, PROC_PRECISION);
	layer->element_bytes = precision_bytes(layer->precision);
	layer->lanes = config->atom_size / layer->element_bytes;
	layer->batches = REG(&regs->cdma, CDMA_D_BATCH_NUMBER) + 1;
	layer->output_shift = REG(&regs->cacc, CACC_D_CLIP_CFG);
	decode_source(layer, &regs->cdma);
	decode_buffer(layer, &regs->csc);
	decode_walk(layer, &regs->csc);
	decode_weights(layer, &regs->cdma, &regs->csc);
}
