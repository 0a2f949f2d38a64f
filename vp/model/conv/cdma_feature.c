// SPDX-License-Identifier: MIT
/* Fetches feature data, for direct convolution and for Winograd. */
#include "vp/model/conv/layer.h"
#include "vp/model/conv/numbers.h"

/* The cube in memory, in atoms of elements of @element_bytes. */
static struct store cube_shape(const struct layer *layer, u32 element_bytes)
{
	u32 lanes = layer->config->atom_size / element_bytes;

	return (struct store){
		.size = layer->source.size,
		.batches = layer->batches,
		.surfaces = divide_up(layer->source.channels, lanes),
		.lanes = lanes,
		.element_bytes = element_bytes,
	};
}

struct store feature_shape(const struct layer *layer)
{
	struct store shape = cube_shape(layer, layer->element_bytes);
	struct extent before = layer->source.pad_before, after = layer->source.pad_after;
	struct extent stride = layer->source.stride;

	if (layer->mode == LAYER_WINOGRAD) {
		shape.size.x = (before.x + shape.size.x + after.x) / stride.x;
		shape.size.y = (before.y + shape.size.y + after.y) / stride.y;
		shape.surfaces *= stride.x * stride.y;
	}
	return shape;
}

static bool read_cube(struct fetch *fetch, const struct store *cube)
{
	const struct regs *cdma = fetch->cdma;
	u32 batch_stride = cube->batches > 1 ? REG(cdma, CDMA_D_BATCH_STRIDE) : 0;
	u32 atom = fetch->layer->config->atom_size;
	u64 batch_bytes = store_bytes(cube) / cube->batches;
	struct dma dma = {
		.name = "CDMA input",
		.port = REG(cdma, CDMA_D_DAIN_RAM_TYPE),
		.address = ADDRESS(cdma, CDMA_D_DAIN_ADDR_HIGH_0, CDMA_D_DAIN_ADDR_LOW_0),
		.line_bytes = store_line_bytes(cube),
		.lines = cube->size.y,
		.surfaces = cube->surfaces,
		.line_stride = cube->size.y > 1 ? REG(cdma, CDMA_D_LINE_STRIDE) : 0,
		.surface_stride = cube->surfaces > 1 ? REG(cdma, CDMA_D_SURF_STRIDE) : 0,
	};

	if (fetch->layer->mode == LAYER_DIRECT && cube->size.x * cube->size.y == 1 &&
	    FIELD(cdma, CDMA_D_DAIN_MAP, SURF_PACKED))
		dma.surface_stride = atom;
	if (dma.lines > 1 && FIELD(cdma, CDMA_D_DAIN_MAP, LINE_PACKED) &&
	    dma.line_stride != dma.line_bytes)
		return model_violation(fetch->model, "CDMA: lines are marked packed, but are not");
	if ((dma.address | dma.line_stride | dma.surface_stride | batch_stride) % atom)
		return model_violation(fetch->model, "CDMA: the input is not aligned to atoms");

	for (u32 batch = 0; batch < cube->batches; batch++, dma.address += batch_stride) {
		if (!dma_read(fetch->model, &dma, (u8 *)cube->data + batch * batch_bytes))
			return false;
	}
	fetch->bytes += store_bytes(cube);
	return true;
}

/* Converts to elements of another size, which regroups the channels into atoms. */
static void convert_regrouping(const struct converter *converter, const struct store *from,
			       const struct store *to)
{
	size_t pixels = (size_t)to->size.x * to->size.y;
	u32 run = smaller(from->lanes, to->lanes);
	u32 channels = smaller(from->surfaces * from->lanes, to->surfaces * to->lanes);
	size_t atom = (size_t)to->lanes * to->element_bytes;

	memset(to->data, 0, store_bytes(to));
	for (size_t batch = 0; batch < to->batches; batch++) {
		for (size_t channel = 0; channel < channels; channel += run) {
			const u8 *source = from->data;
			u8 *target = to->data;

			source += (batch * from->surfaces + channel / from->lanes) * pixels * atom +
				  channel % from->lanes * from->element_bytes;
			target += (batch * to->surfaces + channel / to->lanes) * pixels * atom +
				  channel % to->lanes * to->element_bytes;
			for (size_t i = 0; i < pixels; i++)
				converter_apply_all(converter, source + i * atom, target + i * atom,
						    run);
		}
	}
}

static bool read_converted(struct fetch *fetch, const struct store *cube)
{
	const struct converter *converter = &fetch->layer->source.converter;
	struct store raw = cube_shape(fetch->layer, precision_bytes(converter->from));

	if (raw.element_bytes == cube->element_bytes) {
		if (!read_cube(fetch, cube))
			return false;
		converter_apply_all(converter, cube->data, cube->data,
				    store_bytes(cube) / cube->element_bytes);
		return true;
	}
	raw.data = scratch_reserve(fetch->model, &fetch->temporary[0], store_bytes(&raw));
	if (!raw.data || !read_cube(fetch, &raw))
		return false;
	convert_regrouping(converter, &raw, cube);
	return true;
}

/* Winograd knows only stride 1, so CDMA pads the cube and stacks its phases as more channels. */
static void stack_phases(const struct layer *layer, const struct store *cube,
			 const struct store *store)
{
	u16 pad = converter_apply(&layer->source.converter, layer->source.pad_value, 0);
	struct extent stride = layer->source.stride, before = layer->source.pad_before;
	size_t atom = layer->config->atom_size;
	u8 *to = store->data;

	for (u32 surface = 0; surface < store->surfaces; surface++) {
		u32 phase = surface / cube->surfaces;
		size_t first = (size_t)(surface % cube->surfaces) * cube->size.y * cube->size.x;

		for (u32 i = 0; i < store->size.y * store->size.x; i++, to += atom) {
			u32 x = i % store->size.x * stride.x + phase % stride.x - before.x;
			u32 y = i / store->size.x * stride.y + phase / stride.x - before.y;
			size_t index = first + (size_t)y * cube->size.x + x;

			if (x < cube->size.x && y < cube->size.y)
				memcpy(to, (u8 *)cube->data + index * atom, atom);
			else
				elements_fill(to, pad, store->lanes, store->element_bytes);
		}
	}
}

static bool read_for_winograd(struct fetch *fetch, const struct store *store)
{
	struct store cube = cube_shape(fetch->layer, store->element_bytes);

	cube.data = scratch_reserve(fetch->model, &fetch->temporary[1], store_bytes(&cube));
	if (!cube.data || !read_converted(fetch, &cube))
		return false;
	stack_phases(fetch->layer, &cube, store);
	return true;
}

bool feature_fetch(struct fetch *fetch, const struct store *store)
{
	const struct layer *layer = fetch->layer;

	if (!(layer->mode == LAYER_WINOGRAD ? read_for_winograd(fetch, store) :
					      read_converted(fetch, store)))
		return false;
	/* Whole atoms count, with their lanes past the last channel. */
	if (layer->source.converter.from == PRECISION_FP16)
		specials_scan(&fetch->specials, store->data, store_bytes(store) / 2,
			      layer->flush_nan);
	return true;
}
