// SPDX-License-Identifier: MIT
/* Fetches weights, and expands compressed ones. */
#include "vp/model/conv/layer.h"
#include "vp/model/conv/numbers.h"

static void *read_range(struct fetch *fetch, const char *name, u64 address, u64 bytes,
			struct scratch *scratch)
{
	struct dma dma = {
		.name = name,
		.port = REG(fetch->cdma, CDMA_D_WEIGHT_RAM_TYPE),
		.address = address,
		.line_bytes = bytes,
	};

	if (address % fetch->layer->config->atom_size) {
		model_violation(fetch->model, "%s: not aligned to atoms", name);
		return NULL;
	}
	fetch->bytes += bytes;
	return dma_fetch(fetch->model, &dma, scratch);
}

static void *read_values(struct fetch *fetch, struct scratch *scratch)
{
	const struct layer *layer = fetch->layer;
	u64 address = ADDRESS(fetch->cdma, CDMA_D_WEIGHT_ADDR_HIGH, CDMA_D_WEIGHT_ADDR_LOW);
	void *values = read_range(fetch, "CDMA weights", address, layer->weight_bytes, scratch);

	if (values && layer->precision == PRECISION_FP16)
		specials_scan(&fetch->specials, values, layer->weight_bytes / 2, layer->flush_nan);
	return values;
}

/* CSC starts on a group of kernels only when all entries that the group touches are in. */
static bool span_fits(const struct layer *layer, u64 start, u64 end, u64 capacity)
{
	return end - start / layer->entry_bytes * layer->entry_bytes <= capacity;
}

static u64 group_start(const struct layer *layer, u32 group)
{
	return (u64)smaller(group * layer->group_kernels, layer->kernels) * layer->kernel_bytes;
}

static bool check_groups_fit(struct fetch *fetch)
{
	const struct layer *layer = fetch->layer;
	/* Of compressed weights, only the mask has a size that the registers tell. */
	u32 divisor = layer->compressed ? 8 * layer->element_bytes : 1;
	u64 capacity = layer->compressed ? (u64)layer->bank_entries * layer->entry_bytes :
					   weight_capacity(layer);

	for (u32 group = 0; group * layer->group_kernels < layer->kernels; group++) {
		if (!span_fits(layer, group_start(layer, group) / divisor,
			       divide_up(group_start(layer, group + 1), divisor), capacity))
			return model_violation(fetch->model,
					       "CBUF: overflow: a group of kernels exceeds %s",
					       layer->compressed ? "the mask's bank" : "its banks");
	}
	return true;
}

static bool bit_is_set(const u8 *mask, u64 index)
{
	return mask[index / 8] >> index % 8 & 1;
}

/* CDMA counts bytes by the groups' sizes, and CSC by the mask. Each waits for the other. */
static bool sizes_match_mask(const struct layer *layer, const u32 *sizes, const u8 *mask)
{
	u64 total = 0, bit = 0;

	for (u32 group = 0; group * layer->group_kernels < layer->kernels; group++) {
		u64 end = group_start(layer, group + 1) / layer->element_bytes, bytes = 0;

		for (; bit < end; bit++)
			bytes += bit_is_set(mask, bit) ? layer->element_bytes : 0;
		if (bytes != sizes[group] ||
		    !span_fits(layer, total, total + bytes, weight_capacity(layer)))
			return false;
		total += bytes;
	}
	return align_up(total, layer->entry_bytes) == layer->weight_bytes;
}

static void expand(const struct layer *layer, const u8 *mask, const void *values, void *weights)
{
	u64 count = (u64)layer->kernels * layer->kernel_bytes / layer->element_bytes;
	size_t next = 0;

	for (size_t i = 0; i < count; i++)
		element_set(weights, i, layer->element_bytes,
			    bit_is_set(mask, i) ? integer_at(values, next++, layer->element_bytes) :
						  0);
}

static bool fetch_compressed(struct fetch *fetch, struct scratch *weights)
{
	const struct layer *layer = fetch->layer;
	const struct regs *cdma = fetch->cdma;
	u64 groups = divide_up(layer->kernels, layer->group_kernels);
	const void *sizes, *mask, *values;

	sizes = read_range(fetch, "CDMA weight group sizes",
			   ADDRESS(cdma, CDMA_D_WGS_ADDR_HIGH, CDMA_D_WGS_ADDR_LOW),
			   align_up(groups * sizeof(u32), layer->config->atom_size), weights);
	if (!sizes)
		return false;
	mask = read_range(fetch, "CDMA weight mask",
			  ADDRESS(cdma, CDMA_D_WMB_ADDR_HIGH, CDMA_D_WMB_ADDR_LOW),
			  layer->mask_bytes, &fetch->temporary[0]);
	if (!mask)
		return false;
	values = read_values(fetch, &fetch->temporary[1]);
	if (!values)
		return false;
	/* A stall, but no violation: the driver could not have known. */
	if (!sizes_match_mask(layer, sizes, mask))
		return false;
	if (!scratch_reserve(fetch->model, weights, (u64)layer->kernels * layer->kernel_bytes))
		return false;
	expand(layer, mask, values, weights->data);
	return true;
}

bool weights_fetch(struct fetch *fetch, struct scratch *weights)
{
	if (!check_groups_fit(fetch))
		return false;
	if (fetch->layer->compressed)
		return fetch_compressed(fetch, weights);
	return read_values(fetch, weights);
}
