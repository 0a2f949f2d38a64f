// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <stdlib.h>

#include "tests/unit/conv_rig.h"

#define PAIR(low, high) ((low) | (high) << 16)
#define SIZE_PAIR(extent) PAIR((extent).x - 1, (extent).y - 1)
#define BOTH(rig, name, value)                                                                     \
	(REG(&(rig)->regs.cdma, CDMA_##name) = REG(&(rig)->regs.csc, CSC_##name) = (value))

static bool read_memory(void *context, unsigned int port, u64 address, void *data, size_t size)
{
	struct rig *rig = context;
	u64 region = address / RIG_REGION, offset = address % RIG_REGION;

	if (port != DLA_RAM_MC || region >= NUM_REGIONS || offset + size > RIG_REGION)
		return false;
	memcpy(data, &rig->memory[region][offset], size);
	if (offset + size > rig->reach[region])
		rig->reach[region] = offset + size;
	return true;
}

static void note_violation(void *context, const char *text)
{
	struct rig *rig = context;

	snprintf(rig->violation, sizeof(rig->violation), "%s", text);
}

struct rig *rig_create(const char *config, const char *options)
{
	struct rig *rig = calloc(1, sizeof(*rig));
	struct model_host host = { .context = rig,
				   .read = read_memory,
				   .violation = note_violation };
	char error[MODEL_TEXT_SIZE];

	if (!rig)
		abort();
	rig->config = dla_config_by_name(config);
	rig->model = model_create(rig->config, &host);
	rig->conv = conv_create(rig->model);
	if (!model_configure(rig->model, options, error)) {
		rig_destroy(rig);
		return NULL;
	}
	return rig;
}

void rig_destroy(struct rig *rig)
{
	conv_destroy(rig->conv);
	model_destroy(rig->model);
	free(rig);
}

u32 rig_random(struct rig *rig, u32 low, u32 high)
{
	rig->random = rig->random * 6364136223846793005ULL + 1442695040888963407ULL;
	return low + (u32)(rig->random >> 33) % (high - low + 1);
}

static struct extent random_extent(struct rig *rig, u32 low, u32 high)
{
	u32 x = rig_random(rig, low, high);

	return (struct extent){ x, rig_random(rig, low, high) };
}

static void shape_image(struct rig *rig, struct shape *shape)
{
	u32 widest = shape->kernel.x > shape->stride.x ? shape->kernel.x : shape->stride.x;

	shape->channels = rig_random(rig, 0, 1) ? 4 : 1;
	shape->post_extension = rig_random(rig, 0, 2);
	while (shape->post_extension &&
	       widest * shape->channels << shape->post_extension > rig->config->atomic_c)
		shape->post_extension--;
}

static void shape_winograd(struct rig *rig, struct shape *shape)
{
	struct extent tiles = random_extent(rig, 2, 4);

	shape->stride = random_extent(rig, 1, 2);
	shape->kernel = (struct extent){ 4 * shape->stride.x, 4 * shape->stride.y };
	shape->size.x = tiles.x * shape->kernel.x - shape->before.x - shape->after.x;
	shape->size.y = tiles.y * shape->kernel.y - shape->before.y - shape->after.y;
	shape->channels = rig_random(rig, 1, 2) * 32 / precision_bytes(shape->precision);
	shape->kernels = rig_random(rig, 1, 36);
}

struct shape rig_random_shape(struct rig *rig, enum layer_mode mode, enum precision precision)
{
	struct shape shape = { .mode = mode, .precision = precision };

	shape.kernel = random_extent(rig, 1, mode == LAYER_IMAGE ? 7 : 3);
	shape.size = random_extent(rig, 7, 12);
	shape.stride = random_extent(rig, 1, 3);
	shape.before = random_extent(rig, 0, 2);
	shape.after = random_extent(rig, 0, 2);
	shape.channels = rig_random(rig, 1, 100);
	shape.kernels = rig_random(rig, 1, rig_random(rig, 0, 3) ? 40 : 140);
	shape.shift = rig_random(rig, 0, 1) ? rig_random(rig, 1, 12) : 0;
	shape.pad_value = rig_random(rig, 0, 1) ? rig_random(rig, 0, 0x4fff) : 0;
	shape.compressed = rig->config->features & DLA_HAS_COMPRESSION && rig_random(rig, 0, 1);
	if (mode == LAYER_IMAGE) {
		shape_image(rig, &shape);
	} else if (mode == LAYER_WINOGRAD) {
		shape_winograd(rig, &shape);
	} else {
		shape.dilation = random_extent(rig, 1, 3);
		shape.batches = rig_random(rig, 1, rig->config->features & DLA_HAS_BATCH ? 3 : 1);
	}
	return shape;
}

static struct extent padded_size(const struct shape *shape)
{
	return (struct extent){ shape->before.x + shape->size.x + shape->after.x,
				shape->before.y + shape->size.y + shape->after.y };
}

void rig_set_shape(struct rig *rig, struct shape shape)
{
	struct extent padded = padded_size(&shape);

	shape.stride = (struct extent){ shape.stride.x ?: 1, shape.stride.y ?: 1 };
	shape.dilation = (struct extent){ shape.dilation.x ?: 1, shape.dilation.y ?: 1 };
	shape.batches = shape.batches ?: 1;
	rig->shape = shape;
	rig->output.x =
		(padded.x - (shape.kernel.x - 1) * shape.dilation.x - 1) / shape.stride.x + 1;
	rig->output.y =
		(padded.y - (shape.kernel.y - 1) * shape.dilation.y - 1) / shape.stride.y + 1;
	if (shape.mode == LAYER_WINOGRAD)
		rig->output = (struct extent){ rig->output.x - 1, rig->output.y - 1 };
}

size_t rig_input_count(const struct rig *rig)
{
	const struct shape *shape = &rig->shape;

	return (size_t)shape->batches * shape->size.y * shape->size.x * shape->channels;
}

size_t rig_weight_count(const struct rig *rig)
{
	const struct shape *shape = &rig->shape;

	return (size_t)shape->kernels * shape->kernel.y * shape->kernel.x * shape->channels;
}

void rig_randomise(struct rig *rig, u16 mask)
{
	for (size_t i = 0; i < rig_input_count(rig); i++)
		rig->input[i] = rig_random(rig, 0, 3) ? rig_random(rig, 0, 0xffff) & mask : 0;
	for (size_t i = 0; i < rig_weight_count(rig); i++)
		rig->weights[i] = rig_random(rig, 0, 3) ? rig_random(rig, 0, 0xffff) & mask : 0;
}

static u32 entry_bytes(const struct rig *rig)
{
	return rig->config->map == DLA_MAP_V1 ? 128 : rig->config->cbuf_bank_width;
}

/* Leaves an atom's gap after each line, surface and batch. What nothing writes holds junk. */
static void place_input(struct rig *rig)
{
	const struct shape *shape = &rig->shape;
	struct regs *cdma = &rig->regs.cdma;
	size_t bytes = precision_bytes(shape->precision), atom = rig->config->atom_size;
	size_t lanes = shape->mode == LAYER_IMAGE ? shape->channels : atom / bytes;
	size_t line = align_up(shape->size.x * lanes * bytes, atom) + atom;
	size_t surface = line * shape->size.y + atom;
	size_t batch = surface * divide_up(shape->channels, lanes) + atom;

	memset(rig->memory[REGION_INPUT], 0x5a, batch * shape->batches);
	for (size_t i = 0; i < rig_input_count(rig); i++) {
		size_t channel = i % shape->channels, pixel = i / shape->channels;
		size_t x = pixel % shape->size.x, row = pixel / shape->size.x;
		size_t offset = row / shape->size.y * batch + channel / lanes * surface +
				row % shape->size.y * line + (x * lanes + channel % lanes) * bytes;

		memcpy(&rig->memory[REGION_INPUT][offset], &rig->input[i], bytes);
	}
	REG(cdma, CDMA_D_LINE_STRIDE) = line;
	REG(cdma, CDMA_D_SURF_STRIDE) = surface;
	REG(cdma, CDMA_D_BATCH_STRIDE) = batch;
}

struct stream {
	struct rig *rig;
	size_t elements, bytes;
};

/* @index counts inside the kernel. */
static void emit(struct stream *stream, size_t kernel, size_t index)
{
	struct rig *rig = stream->rig;
	size_t bytes = precision_bytes(rig->shape.precision);
	u16 weight = rig->weights[kernel * (rig_weight_count(rig) / rig->shape.kernels) + index];
	size_t bit = stream->elements++;

	if (rig->shape.compressed && !weight)
		return;
	rig->memory[REGION_MASK][bit / 8] |= 1 << bit % 8;
	memcpy(&rig->memory[REGION_WEIGHTS][stream->bytes], &weight, bytes);
	stream->bytes += bytes;
}

static void emit_group(struct stream *stream, size_t first, size_t end)
{
	const struct shape *shape = &stream->rig->shape;
	size_t folded = shape->mode == LAYER_IMAGE ? shape->kernel.x : 1;
	size_t depth = shape->channels * folded, taps = shape->kernel.x * shape->kernel.y / folded;
	size_t block = stream->rig->config->atomic_c, rows = 1U << shape->post_extension;

	for (size_t channel = 0; channel < depth; channel += block) {
		size_t run = smaller(block, depth - channel);

		for (size_t tap = 0; tap < taps; tap += rows) {
			for (size_t kernel = first; kernel < end; kernel++) {
				for (size_t i = 0; i < smaller(rows, taps - tap) * run; i++)
					emit(stream, kernel,
					     (tap + i / run) * depth + channel + i % run);
			}
		}
	}
}

/* A kernel is [phase][position][channel] here, with a phase for each step of the stride. */
static void emit_winograd_group(struct stream *stream, size_t first, size_t end)
{
	const struct shape *shape = &stream->rig->shape;
	size_t depth = shape->channels;

	for (size_t channel = 0; channel < depth * shape->stride.x * shape->stride.y;
	     channel += 4) {
		for (size_t kernel = first; kernel < end; kernel++) {
			for (size_t i = 0; i < 64; i++)
				emit(stream, kernel,
				     (channel / depth * 16 + i / 4) * depth + channel % depth +
					     i % 4);
		}
	}
}

static void place_weights(struct rig *rig)
{
	const struct shape *shape = &rig->shape;
	size_t group = rig->config->atomic_k / precision_bytes(shape->precision);
	size_t mask_bytes = align_up(divide_up(rig_weight_count(rig), 8), 128);
	struct stream stream = { .rig = rig };

	memset(rig->memory[REGION_MASK], 0, mask_bytes);
	for (size_t first = 0; first < shape->kernels; first += group) {
		u32 size = -stream.bytes;

		(shape->mode == LAYER_WINOGRAD ? emit_winograd_group : emit_group)(
			&stream, first, smaller(first + group, shape->kernels));
		size += stream.bytes;
		memcpy(&rig->memory[REGION_SIZES][first / group * sizeof(size)], &size,
		       sizeof(size));
	}
	memset(&rig->memory[REGION_WEIGHTS][stream.bytes], 0, entry_bytes(rig));
	BOTH(rig, D_WEIGHT_BYTES, align_up(stream.bytes, entry_bytes(rig)));
	BOTH(rig, D_WMB_BYTES, mask_bytes);
	BOTH(rig, D_WEIGHT_FORMAT, shape->compressed);
}

static u32 line_entries(const struct rig *rig)
{
	const struct shape *shape = &rig->shape;
	u32 bytes = shape->channels * precision_bytes(shape->precision), entry = entry_bytes(rig);
	u32 rest = align_up(bytes, rig->config->atom_size) % entry;

	if (shape->mode != LAYER_DIRECT)
		return divide_up((u64)padded_size(shape).x * bytes *
					 (shape->mode == LAYER_WINOGRAD ? shape->stride.y : 1),
				 entry);
	return align_up(bytes, rig->config->atom_size) / entry * shape->size.x +
	       divide_up((u64)shape->size.x * (2 * rest > entry ? entry : rest), entry);
}

static void program_cdma(struct rig *rig)
{
	const struct shape *shape = &rig->shape;
	static const u8 pixel_formats[3][2] = { { 0, 12 }, { 3, 6 }, { 5, 8 } };
	struct regs *cdma = &rig->regs.cdma;

	REG(cdma, CDMA_D_DATAIN_FORMAT) |= pixel_formats[shape->precision][shape->channels > 1]
					   << 8;
	REG(cdma, CDMA_D_DATAIN_SIZE_0) = SIZE_PAIR(shape->size);
	REG(cdma, CDMA_D_DATAIN_SIZE_1) = shape->channels - 1;
	REG(cdma, CDMA_D_DAIN_RAM_TYPE) = DLA_RAM_MC;
	REG(cdma, CDMA_D_DAIN_ADDR_LOW_1) = REGION_CHROMA * RIG_REGION;
	REG(cdma, CDMA_D_WEIGHT_SIZE_0) =
		rig_weight_count(rig) / shape->kernels * precision_bytes(shape->precision) - 1;
	REG(cdma, CDMA_D_WEIGHT_SIZE_1) = shape->kernels - 1;
	REG(cdma, CDMA_D_WEIGHT_RAM_TYPE) = DLA_RAM_MC;
	REG(cdma, CDMA_D_WEIGHT_ADDR_LOW) = REGION_WEIGHTS * RIG_REGION;
	REG(cdma, CDMA_D_WMB_ADDR_LOW) = REGION_MASK * RIG_REGION;
	REG(cdma, CDMA_D_WGS_ADDR_LOW) = REGION_SIZES * RIG_REGION;
	REG(cdma, CDMA_D_CONV_STRIDE) = SIZE_PAIR(shape->stride);
	REG(cdma, CDMA_D_ZERO_PADDING) =
		PAIR(shape->before.x | shape->after.x << 8, shape->before.y | shape->after.y << 8);
}

static void program_csc(struct rig *rig)
{
	const struct shape *shape = &rig->shape;
	struct extent input = shape->size, kernel = shape->kernel, stride = shape->stride;
	u32 channels = shape->channels, folded = shape->mode == LAYER_IMAGE ? kernel.x : 1;
	struct regs *csc = &rig->regs.csc;

	if (shape->mode == LAYER_WINOGRAD) {
		input = (struct extent){ rig->output.x + 4, rig->output.y + 4 };
		channels *= stride.x * stride.y;
		kernel = (struct extent){ 4, 4 };
		stride = (struct extent){ 1, 1 };
	}
	kernel.x /= folded;
	BOTH(rig, D_DATAIN_SIZE_EXT_0, SIZE_PAIR(input));
	REG(csc, CSC_D_DATAIN_SIZE_EXT_1) = channels - 1;
	REG(csc, CSC_D_POST_Y_EXTENSION) = shape->post_extension;
	REG(csc, CSC_D_WEIGHT_SIZE_EXT_0) = SIZE_PAIR(kernel);
	REG(csc, CSC_D_WEIGHT_SIZE_EXT_1) = PAIR(channels * folded - 1, shape->kernels - 1);
	REG(csc, CSC_D_DATAOUT_SIZE_0) = SIZE_PAIR(rig->output);
	REG(csc, CSC_D_DATAOUT_SIZE_1) = shape->kernels - 1;
	REG(csc, CSC_D_ATOMICS) = rig->output.x * rig->output.y - 1;
	REG(csc, CSC_D_RELEASE) = input.y - 1;
	REG(csc, CSC_D_CONV_STRIDE_EXT) = SIZE_PAIR(stride);
	REG(csc, CSC_D_DILATION_EXT) = SIZE_PAIR(shape->dilation);
	REG(csc, CSC_D_ZERO_PADDING) = PAIR(shape->before.x, shape->before.y);
}

void rig_program(struct rig *rig)
{
	const struct shape *shape = &rig->shape;
	struct conv_regs *regs = &rig->regs;
	u32 mode = (shape->mode == LAYER_WINOGRAD) | shape->precision << 12;
	u32 half = rig->config->cbuf_banks / 2;

	memset(regs, 0, sizeof(*regs));
	place_input(rig);
	place_weights(rig);
	BOTH(rig, D_MISC_CFG, mode | shape->precision << 8);
	BOTH(rig, D_DATAIN_FORMAT, shape->mode == LAYER_IMAGE);
	BOTH(rig, D_BATCH_NUMBER, shape->batches - 1);
	BOTH(rig, D_ENTRY_PER_SLICE, line_entries(rig) - 1);
	BOTH(rig, D_ZERO_PADDING_VALUE, shape->pad_value);
	BOTH(rig, D_BANK, PAIR(half - 2, half - 1));
	program_cdma(rig);
	program_csc(rig);
	REG(&regs->cmac_a, CMAC_A_D_MISC_CFG) = mode;
	REG(&regs->cmac_b, CMAC_B_D_MISC_CFG) = mode;
	REG(&regs->cacc, CACC_D_MISC_CFG) = mode;
	REG(&regs->cacc, CACC_D_DATAOUT_SIZE_0) = SIZE_PAIR(rig->output);
	REG(&regs->cacc, CACC_D_DATAOUT_SIZE_1) = shape->kernels - 1;
	REG(&regs->cacc, CACC_D_BATCH_NUMBER) = shape->batches - 1;
	REG(&regs->cacc, CACC_D_CLIP_CFG) = shape->shift;
}

void rig_set_flags(struct rig *rig, u32 flags)
{
	REG(&rig->regs.cdma, CDMA_D_MISC_CFG) |= flags;
	REG(&rig->regs.csc, CSC_D_MISC_CFG) |= flags;
}

bool rig_fetch(struct rig *rig, unsigned int slot)
{
	struct conv_estimate estimate;

	rig->violation[0] = '\0';
	memset(rig->reach, 0, sizeof(rig->reach));
	return conv_fetch(rig->conv, slot, &rig->regs, &estimate);
}

bool rig_finish(struct rig *rig, unsigned int slot)
{
	return conv_run(rig->conv, slot, &rig->regs, &rig->cube);
}

bool rig_run(struct rig *rig)
{
	return rig_fetch(rig, 0) && rig_finish(rig, 0);
}

u32 rig_result(const struct rig *rig, u32 batch, u32 kernel, u32 y, u32 x)
{
	const struct cube *cube = &rig->cube;
	size_t surface = batch * divide_up(cube->channels, cube->lanes) + kernel / cube->lanes;
	size_t atom = (surface * cube->height + y) * cube->width + x;

	return ((const u32 *)cube->data)[atom * cube->lanes + kernel % cube->lanes];
}

size_t rig_result_bytes(const struct rig *rig)
{
	const struct cube *cube = &rig->cube;

	return align_up(cube->channels, cube->lanes) * cube->batches * cube->height * cube->width *
	       sizeof(u32);
}
