// SPDX-License-Identifier: MIT
/* Reports the layers that would hang the pipeline, or make it compute on stale data. */
#include <inttypes.h>

#include "vp/model/conv/layer.h"

struct agreement {
	const char *what;
	const char *block, *other_block;
	u32 value, other_value;
};

#define AGREE(what, block, value, other_block, other_value)                                        \
	{                                                                                          \
		what, block, other_block, value, other_value                                       \
	}

static bool check_agreements(struct model *model, const struct agreement *list, size_t count)
{
	for (const struct agreement *item = list; item < list + count; item++) {
		if (item->value != item->other_value)
			return model_violation(model, "%s: %s is %#x, but %s has %#x", item->block,
					       item->what, item->value, item->other_block,
					       item->other_value);
	}
	return true;
}

static bool check_cdma_against_csc(struct model *model, const struct layer *layer,
				   const struct regs *cdma, const struct regs *csc)
{
#define SHARED(name, mask)                                                                         \
	AGREE(#name, "CSC", REG(csc, CSC_##name) & (mask), "CDMA", REG(cdma, CDMA_##name) & (mask))
	const struct agreement list[] = {
		SHARED(D_MISC_CFG, ~CSC_D_MISC_CFG__IN_PRECISION),
		SHARED(D_DATAIN_FORMAT, CSC_D_DATAIN_FORMAT__DATAIN_FORMAT),
		SHARED(D_BATCH_NUMBER, ~0U),
		SHARED(D_ENTRY_PER_SLICE, ~0U),
		SHARED(D_BANK, ~0U),
		SHARED(D_WEIGHT_FORMAT, ~0U),
		SHARED(D_WEIGHT_BYTES, ~0U),
		SHARED(D_WMB_BYTES, layer->compressed ? ~0U : 0),
		AGREE("the number of kernels", "CSC", layer->kernels, "CDMA",
		      REG(cdma, CDMA_D_WEIGHT_SIZE_1) + 1),
		AGREE("the size of a kernel", "CSC",
		      layer->kernel.x * layer->kernel.y * layer->kernel_channels *
			      layer->element_bytes,
		      "CDMA", layer->kernel_bytes),
	};
#undef SHARED

	return check_agreements(model, list, ARRAY_SIZE(list));
}

static bool check_later_blocks(struct model *model, const struct layer *layer,
			       const struct conv_regs *regs)
{
	const struct regs *csc = &regs->csc, *cacc = &regs->cacc;
	u32 mode = REG(csc, CSC_D_MISC_CFG) &
		   (CSC_D_MISC_CFG__CONV_MODE | CSC_D_MISC_CFG__PROC_PRECISION);
#define SHARED(name) AGREE(#name, "CACC", REG(cacc, CACC_##name), "CSC", REG(csc, CSC_##name))
	const struct agreement list[] = {
		AGREE("D_MISC_CFG", "CMAC_A", REG(&regs->cmac_a, CMAC_A_D_MISC_CFG), "CSC", mode),
		AGREE("D_MISC_CFG", "CMAC_B", REG(&regs->cmac_b, CMAC_B_D_MISC_CFG), "CSC", mode),
		AGREE("D_MISC_CFG", "CACC", REG(cacc, CACC_D_MISC_CFG), "CSC", mode),
		SHARED(D_DATAOUT_SIZE_0),
		SHARED(D_DATAOUT_SIZE_1),
		SHARED(D_BATCH_NUMBER),
		AGREE("the number of output channels", "CSC", REG(csc, CSC_D_DATAOUT_SIZE_1) + 1,
		      "D_WEIGHT_SIZE_EXT_1", layer->kernels),
	};
#undef SHARED
	u32 atomics = REG(csc, CSC_D_ATOMICS) + 1;

	/* An image is walked line by line instead. */
	if (layer->mode != LAYER_IMAGE && atomics != layer->output.x * layer->output.y)
		return model_violation(model, "CSC: D_ATOMICS counts %u, but the output is %ux%u",
				       atomics, layer->output.x, layer->output.y);
	return check_agreements(model, list, ARRAY_SIZE(list));
}

static bool check_features(struct model *model, const struct layer *layer, const struct regs *cdma)
{
	const struct converter *converter = &layer->source.converter;
	const struct dla_config *config = layer->config;

	if (!model_check_precision(model, "CDMA", converter->from) ||
	    !model_check_precision(model, "CDMA", converter->to))
		return false;
	if (converter->from != converter->to &&
	    (!converter->enabled || converter->from == PRECISION_FP16))
		return model_violation(model, "CDMA: changing precision needs the converter, "
					      "and integer input");
	if (layer->mode == LAYER_WINOGRAD && !(config->features & DLA_HAS_WINOGRAD))
		return model_violation(model, "CDMA: %s has no Winograd mode", config->name);
	if (layer->compressed && !(config->features & DLA_HAS_COMPRESSION))
		return model_violation(model, "CDMA: %s has no weight compression", config->name);
	if (layer->batches > 1 && !(config->features & DLA_HAS_BATCH))
		return model_violation(model, "CDMA: %s has no batch mode", config->name);
	if (layer->batches > 1 && layer->mode != LAYER_DIRECT)
		return model_violation(model, "CDMA: only direct convolution takes batches");
	if (layer->mode == LAYER_WINOGRAD && FIELD(cdma, CDMA_D_DATAIN_FORMAT, DATAIN_FORMAT))
		return model_violation(model, "CDMA: Winograd mode cannot read an image");
	if (layer->mode != LAYER_DIRECT && (layer->dilation.x > 1 || layer->dilation.y > 1))
		return model_violation(model, "CSC: only direct convolution can dilate");
	return true;
}

static bool check_direct(struct model *model, const struct layer *layer)
{
	const struct agreement list[] = {
		AGREE("the input's width", "CSC", layer->input.x, "CDMA", layer->source.size.x),
		AGREE("the input's depth", "CSC", layer->input_channels, "CDMA",
		      layer->source.channels),
		AGREE("the kernel's depth", "CSC", layer->kernel_channels, "the input",
		      layer->input_channels),
	};

	if (layer->joined_rows > 1)
		return model_violation(model, "CSC: post-extension is for images only");
	return check_agreements(model, list, ARRAY_SIZE(list));
}

static bool check_image(struct model *model, const struct layer *layer, const struct regs *cdma)
{
	u32 step = layer->stride.x * layer->input_channels;
	u32 reach = (layer->output.x - 1) * step + layer->kernel_channels;
	u32 limit = layer->config->atomic_c / layer->joined_rows;
	struct store shape = image_shape(layer);

	if (!image_check(model, layer, cdma))
		return false;
	if (layer->input_channels != layer->source.channels)
		return model_violation(model, "CSC: the input's depth is %u, but CDMA has %u",
				       layer->input_channels, layer->source.channels);
	if (layer->kernel.x != 1)
		return model_violation(model, "CSC: an image's kernel must be folded to width 1");
	if (reach > shape.size.x * shape.lanes)
		return model_violation(model, "CSC: the last kernel overhangs the padded line");
	if (layer->joined_rows > 4 ||
	    (layer->joined_rows > 1 && (layer->kernel_channels > limit || step > limit)))
		return model_violation(model,
				       "CSC: the MAC array cannot hold %u rows of this image",
				       layer->joined_rows);
	return true;
}

static bool check_winograd(struct model *model, const struct layer *layer, const struct regs *cdma)
{
	struct extent stride = layer->source.stride, size = layer->source.size;
	struct extent before = layer->source.pad_before, after = layer->source.pad_after;
	struct extent padded = { before.x + size.x + after.x, before.y + size.y + after.y };
	struct store shape = feature_shape(layer);
	const struct agreement list[] = {
		AGREE("the extended width", "CDMA",
		      FIELD(cdma, CDMA_D_DATAIN_SIZE_EXT_0, DATAIN_WIDTH_EXT) + 1,
		      "its padded input", shape.size.x),
		AGREE("the extended height", "CDMA",
		      FIELD(cdma, CDMA_D_DATAIN_SIZE_EXT_0, DATAIN_HEIGHT_EXT) + 1,
		      "its padded input", shape.size.y),
		AGREE("the extended width", "CSC", layer->input.x, "CDMA", shape.size.x),
		AGREE("the extended depth", "CSC", layer->input_channels, "CDMA",
		      shape.surfaces * shape.lanes),
		AGREE("the kernel's depth", "CSC", layer->kernel_channels, "the input",
		      layer->input_channels),
	};

	if (padded.x % (4 * stride.x) || padded.y % (4 * stride.y))
		return model_violation(model, "CDMA: Winograd's input must be whole tiles");
	if (layer->kernel.x != 4 || layer->kernel.y != 4 || layer->stride.x * layer->stride.y > 1)
		return model_violation(model, "CSC: Winograd needs a 4x4 kernel and stride 1");
	if ((layer->output.x | layer->output.y | layer->released_lines) % 4)
		return model_violation(model, "CSC: Winograd writes and releases whole 4x4 tiles");
	if (layer->output.x + 4 > layer->input.x || layer->output.y + 4 > layer->input.y)
		return model_violation(model, "CSC: Winograd's input must exceed its output by 4");
	return check_agreements(model, list, ARRAY_SIZE(list));
}

static u64 entries_per_line(const struct layer *layer)
{
	u32 entry_atoms = layer->entry_bytes / layer->config->atom_size;
	struct store shape = layer->mode == LAYER_IMAGE ? image_shape(layer) : feature_shape(layer);
	u32 rest = shape.surfaces % entry_atoms;

	if (layer->mode != LAYER_DIRECT)
		return divide_up(store_line_bytes(&shape) * shape.surfaces, layer->entry_bytes);

	/* Neighbours share an entry for their last atoms, if at least two of them fit. */
	return (u64)(shape.surfaces / entry_atoms) * shape.size.x +
	       (rest ? divide_up(shape.size.x, entry_atoms / rest) : 0);
}

static bool check_data_banks(struct model *model, const struct layer *layer)
{
	u32 banks = layer->data_banks + layer->weight_banks + layer->compressed;
	u64 entries = (u64)layer->line_entries * layer->input.y * layer->batches;
	u64 line_entries = entries_per_line(layer);

	if (banks > layer->config->cbuf_banks)
		return model_violation(model, "CBUF: overflow: the layer takes %u of %u banks",
				       banks, layer->config->cbuf_banks);
	if (layer->line_entries != line_entries)
		return model_violation(
			model, "CDMA: D_ENTRY_PER_SLICE counts %u, but a line takes %" PRIu64,
			layer->line_entries, (uint64_t)line_entries);
	if (entries > (u64)layer->data_banks * layer->bank_entries)
		return model_violation(model,
				       "CBUF: overflow: %" PRIu64 " entries of input in %u banks",
				       (uint64_t)entries, layer->data_banks);
	if (layer->released_lines > layer->input.y)
		return model_violation(model, "CSC: releases %u of %u lines", layer->released_lines,
				       layer->input.y);
	return true;
}

static bool check_weight_sizes(struct model *model, const struct layer *layer)
{
	/* Whatever their entries hold, NVIDIA's tools pad weights to as much as this. */
	const u32 padding = 128;
	u64 bytes = (u64)layer->kernels * layer->kernel_bytes;

	if (!layer->weight_bytes || layer->weight_bytes % layer->entry_bytes)
		return model_violation(model, "CDMA: %u bytes of weights are not whole entries",
				       layer->weight_bytes);
	if (layer->compressed &&
	    layer->mask_bytes != align_up(divide_up(bytes / layer->element_bytes, 8), padding))
		return model_violation(model, "CDMA: %u bytes of mask do not match the kernels",
				       layer->mask_bytes);
	if (!layer->compressed &&
	    (layer->weight_bytes < bytes || layer->weight_bytes > align_up(bytes, padding)))
		return model_violation(model, "CDMA: %u bytes of weights for %u kernels of %u",
				       layer->weight_bytes, layer->kernels, layer->kernel_bytes);
	if (layer->keep_weights && (layer->weight_bytes > weight_capacity(layer) ||
				    layer->mask_bytes > layer->bank_entries * layer->entry_bytes))
		return model_violation(model,
				       "CBUF: overflow: the kept weights exceed their banks");
	return true;
}

static bool check_mode(struct model *model, const struct layer *layer, const struct regs *cdma)
{
	switch (layer->mode) {
	case LAYER_IMAGE:
		return check_image(model, layer, cdma);
	case LAYER_WINOGRAD:
		return check_winograd(model, layer, cdma);
	default:
		return check_direct(model, layer);
	}
}

bool layer_check(struct model *model, const struct layer *layer, const struct conv_regs *regs)
{
	return check_features(model, layer, &regs->cdma) &&
	       check_cdma_against_csc(model, layer, &regs->cdma, &regs->csc) &&
	       check_later_blocks(model, layer, regs) && check_mode(model, layer, &regs->cdma) &&
	       check_data_banks(model, layer) && check_weight_sizes(model, layer);
}
