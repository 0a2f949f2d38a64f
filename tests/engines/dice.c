// SPDX-License-Identifier: MIT
/* Turns any bytes into a task: a few layers as a compiler would draft them, and some damage. */
#include "tests/engines/draft.h"

#define MAX_LAYERS 4
#define MAX_LAYER_OPERATIONS 5
#define MAX_DAMAGE 3

struct dice {
	const u8 *data;
	size_t size;
};

static u32 roll(struct dice *dice, u32 sides)
{
	if (!dice->size)
		return 0;
	dice->size--;
	return *dice->data++ % sides;
}

static bool one_in(struct dice *dice, u32 chances)
{
	return roll(dice, chances) == chances - 1;
}

/* Mostly up to @usual, and now and then close to a power of two up to 8192. */
static u32 roll_count(struct dice *dice, u32 usual)
{
	u32 value = roll(dice, 256);

	if (value < 242)
		return value % usual + 1;
	return (1U << (value - 242)) + roll(dice, 5) - 2;
}

static u32 roll_below(struct dice *dice, u32 limit)
{
	return roll_count(dice, limit ?: 1) - 1;
}

static struct size roll_size(struct dice *dice)
{
	struct size size;

	size.width = roll_count(dice, 10);
	size.height = roll_count(dice, 6);
	size.channels = roll_count(dice, 70);
	return size;
}

static struct window roll_window(struct dice *dice, struct size input)
{
	struct window window;

	window.width = roll_count(dice, min(input.width, 8) ?: 1);
	window.height = roll_count(dice, min(input.height, 8) ?: 1);
	window.stride_x = roll_count(dice, 4);
	window.stride_y = roll_count(dice, 4);
	window.left = roll_below(dice, window.width);
	window.right = roll_below(dice, window.width);
	window.top = roll_below(dice, window.height);
	window.bottom = roll_below(dice, window.height);
	return window;
}

/* What the configuration lacks is asked for too, but seldom. */
static bool roll_feature(struct dice *dice, const struct draft *draft, u32 feature, u32 chances)
{
	return one_in(dice, draft->config->features & feature ? chances : 128);
}

static u32 roll_precision(struct dice *dice, const struct draft *draft)
{
	return roll_feature(dice, draft, DLA_HAS_FP16, 2) ? 1 + roll(dice, 2) : PRECISION_INT8;
}

static void roll_units(struct dice *dice, struct draft *draft, u32 index)
{
	struct dla_sdp_op_desc *op = &draft->operations[index].sdp_op;

	for (u32 unit = 0; unit < 3; unit++) {
		struct dla_sdp_op *operand;
		u32 choice;

		if (!(unit == 2 ? roll_feature(dice, draft, DLA_HAS_SDP_Y, 2) : one_in(dice, 2)))
			continue;

		choice = roll(dice, 24);
		operand = draft_operand(draft, index, unit, choice % 4, choice / 4 % 3,
					op->src_precision ?: choice / 12);
		operand->alu_type = roll_below(dice, 3);
		if (one_in(dice, 2))
			operand->act = operand->type & SDP_OP_MUL ? ACTIVATION_PRELU :
				       unit == 2		  ? ACTIVATION_LUT :
								    ACTIVATION_RELU;
	}
	op->lut_index = (s16)roll_below(dice, 2);
}

static void roll_pdp(struct dice *dice, struct draft *draft, struct pdp_layer layer)
{
	u32 index;

	layer.window = roll_window(dice, layer.input);
	if (!layer.on_the_fly && one_in(dice, 2))
		layer.strip = roll_count(dice, 6);
	index = draft_pdp(draft, &layer);
	draft->operations[index].pdp_op.pool_mode = roll(dice, 3);
}

static void roll_after_sdp(struct dice *dice, struct draft *draft, u32 index)
{
	const struct dla_data_cube *src = &draft->surfaces[index].sdp_surface.src_data;
	struct pdp_layer layer = {
		.input = { src->width, src->height, src->channel },
		.precision = draft->operations[index].sdp_op.dst_precision,
		.on_the_fly = true,
	};

	roll_units(dice, draft, index);
	if (one_in(dice, 5))
		roll_pdp(dice, draft, layer);
}

static struct conv_layer roll_conv_layer(struct dice *dice, const struct draft *draft)
{
	static const u8 int8_formats[] = { 0, 12, 13, 14, 15, 16, 17, 18, 19, 26, 27, 28, 29 };
	struct conv_layer layer = { .input = roll_size(dice) };

	layer.window = roll_window(dice, layer.input);
	layer.kernels = roll_count(dice, 40);
	layer.precision = roll_precision(dice, draft);
	layer.compressed = roll_feature(dice, draft, DLA_HAS_COMPRESSION, 4);
	layer.weight_banks = one_in(dice, 2) ? roll_count(dice, 4) : 0;
	layer.image = one_in(dice, 3);
	if (layer.image) {
		layer.format = roll_feature(dice, draft, DLA_HAS_INT16, 2) ?
				       roll(dice, FORMAT_FEATURE) :
				       int8_formats[roll(dice, sizeof(int8_formats))];
		layer.post_extension = one_in(dice, 4) ? roll_count(dice, 2) : 0;
	} else if (roll_feature(dice, draft, DLA_HAS_WINOGRAD, 3)) {
		layer.winograd = true;
	} else {
		layer.dilation = one_in(dice, 8) ? roll_count(dice, 3) : 1;
		layer.batch = roll_feature(dice, draft, DLA_HAS_BATCH, 3) ? roll_count(dice, 4) : 1;
	}
	return layer;
}

/* The same layer again, on weights, rows or the whole input that the first has left behind. */
static u32 roll_reuse(struct dice *dice, struct draft *draft, const struct conv_layer *layer,
		      u32 first)
{
	struct dla_conv_op_desc *before = &draft->operations[first].conv_op;
	u32 index = draft_conv(draft, layer);
	struct dla_conv_op_desc *op = &draft->operations[index].conv_op;
	u32 choice = roll(dice, 6);

	before->skip_weight_rls = op->weight_reuse = choice % 2;
	op->data_reuse = choice >= 2;
	before->skip_data_rls = choice >= 4;
	if (op->data_reuse && !before->skip_data_rls) {
		before->release = roll_count(dice, op->input_height_csc ?: 1);
		draft->surfaces[index].conv_surface.src_data.height = before->release;
	}
	return index;
}

static void roll_conv(struct dice *dice, struct draft *draft)
{
	struct conv_layer layer = roll_conv_layer(dice, draft);
	u32 index = draft_conv(draft, &layer);
	struct dla_conv_op_desc *op = &draft->operations[index].conv_op;

	op->fetch_grain = roll_count(dice, 4);
	op->data_bank -= one_in(dice, 16);
	op->skip_data_rls = one_in(dice, 8);
	op->skip_weight_rls = one_in(dice, 8);
	if (!draft->network.dynamic_roi && one_in(dice, layer.image ? 3 : 32)) {
		u32 left = roll_below(dice, 1 + 2 * draft->line_gap);

		draft_roi(draft, index, &draft->surfaces[index].conv_surface.src_data, left,
			  roll_below(dice, 4));
	}
	if (one_in(dice, 4))
		index = roll_reuse(dice, draft, &layer, index);
	roll_after_sdp(dice, draft, index + 1);
}

static void roll_sdp(struct dice *dice, struct draft *draft)
{
	u32 from = roll_precision(dice, draft);
	u32 to = one_in(dice, 2) ? roll_precision(dice, draft) : from;

	roll_after_sdp(dice, draft, draft_sdp(draft, roll_size(dice), from, to));
}

static void roll_cdp(struct dice *dice, struct draft *draft)
{
	struct size size = roll_size(dice);
	u32 index = draft_cdp(draft, size, roll_precision(dice, draft));
	struct dla_cdp_op_desc *op = &draft->operations[index].cdp_op;
	u32 choice = roll(dice, 32);

	op->local_size = 3 + 2 * (choice % 4);
	op->bypass_sqsum = choice >> 2 & 1;
	op->bypass_out_mul = choice >> 3 & 1;
	op->lut_index = (s16)(choice >> 4);
}

static void roll_rubik(struct dice *dice, struct draft *draft)
{
	struct dla_rubik_op_desc op = { .mode = roll(dice, 3) };

	op.precision = roll_precision(dice, draft);
	op.stride_x = roll_count(dice, 10);
	op.stride_y = roll_count(dice, 3);
	draft_rubik(draft, roll_size(dice), op);
}

static void roll_layer(struct dice *dice, struct draft *draft)
{
	u32 kind = roll(dice, draft->config->features & DLA_HAS_RUBIK ? 10 : 8);
	struct size size;

	draft->memory = roll_feature(dice, draft, DLA_HAS_SRAM_PORT, 4) ? DLA_MEM_CV : DLA_MEM_MC;
	draft->line_gap = one_in(dice, 2) ? roll_count(dice, 8) : 0;
	draft->surface_gap = one_in(dice, 4) ? roll_count(dice, 8) : 0;

	switch (kind) {
	case 0 ... 3:
		roll_conv(dice, draft);
		break;
	case 4:
		roll_sdp(dice, draft);
		break;
	case 5 ... 6:
		size = roll_size(dice);
		size.width *= kind == 6 ? roll_count(dice, 60) : 1;
		roll_pdp(dice, draft,
			 (struct pdp_layer){ .input = size,
					     .precision = roll_precision(dice, draft) });
		break;
	case 7:
		roll_cdp(dice, draft);
		break;
	case 8:
		roll_rubik(dice, draft);
		break;
	default:
		size = roll_size(dice);
		size.channels = size.channels % 4;
		draft_bdma(draft, roll(dice, NUM_MAX_BDMA_OPS + 2), size);
	}
}

struct target {
	void *start;
	size_t size;
};

static struct target roll_target(struct dice *dice, struct draft *draft)
{
	static const u8 operation_sizes[] = {
		sizeof(struct dla_bdma_op_desc), sizeof(struct dla_conv_op_desc),
		sizeof(struct dla_sdp_op_desc),	 sizeof(struct dla_pdp_op_desc),
		sizeof(struct dla_cdp_op_desc),	 sizeof(struct dla_rubik_op_desc),
	};
	static const u8 surface_sizes[] = {
		4 + 2 * sizeof(struct dla_bdma_transfer_desc),
		sizeof(struct dla_conv_surface_desc),
		sizeof(struct dla_sdp_surface_desc),
		sizeof(struct dla_pdp_surface_desc),
		sizeof(struct dla_cdp_surface_desc),
		sizeof(struct dla_rubik_surface_desc),
	};
	u32 index = roll(dice, draft->network.num_operations);
	u32 engine = draft->graph[index].op_type % DLA_OP_NUM;

	switch (roll(dice, 16)) {
	case 0 ... 5:
		return (struct target){ &draft->operations[index], operation_sizes[engine] };
	case 6 ... 11:
		return (struct target){ &draft->surfaces[index], surface_sizes[engine] };
	case 12:
		return (struct target){ &draft->graph[index], sizeof(*draft->graph) };
	case 13:
		return (struct target){ &draft->addresses[roll(dice, 16)],
					sizeof(*draft->addresses) };
	case 14:
		return (struct target){ &draft->luts[0].linear_exp_offset,
					sizeof(*draft->luts) -
						offsetof(struct dla_lut_param, linear_exp_offset) };
	default:
		return (struct target){ &draft->roi, sizeof(draft->roi) };
	}
}

static void roll_damage(struct dice *dice, struct draft *draft)
{
	struct target target = roll_target(dice, draft);
	u8 *byte = (u8 *)target.start + roll(dice, target.size);
	u32 atom = draft->config->atom_size;
	const u8 values[] = { *byte + 1, *byte - 1, *byte + atom, *byte - atom, 0, 0xff };
	u32 choice = roll(dice, sizeof(values) + 2);

	*byte = choice < sizeof(values) ? values[choice] : roll(dice, 256);
}

void draft_from_bytes(struct draft *draft, const u8 *data, size_t size)
{
	struct dice dice = { data, size };
	/* nv_full comes last and has the most modes, so it gets several chances. */
	u32 config = roll(&dice, DLA_NUM_CONFIGS + 4);
	u32 layers = one_in(&dice, 4) ? 1 + roll(&dice, MAX_LAYERS) : 1;
	u32 damage = roll(&dice, MAX_DAMAGE + 1);

	draft_begin(draft, &dla_configs[min(config, DLA_NUM_CONFIGS - 1)]);
	while (layers-- && draft->network.num_operations + MAX_LAYER_OPERATIONS <= DRAFT_OPERATIONS)
		roll_layer(&dice, draft);
	while (damage--)
		roll_damage(&dice, draft);
}
