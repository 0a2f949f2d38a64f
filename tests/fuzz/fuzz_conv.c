// SPDX-License-Identifier: MIT
/*
 * Runs valid convolutions with some registers changed, which random registers would never reach.
 * The model must compute them, or say why not. Only compressed weights may stall it in silence.
 */
#include <stdlib.h>

#include "tests/unit/conv_rig.h"

#define MAX_LAYERS 3
#define MAX_WORK 2000000

int LLVMFuzzerTestOneInput(const u8 *data, size_t size);

struct header {
	u8 config, mode, precision, seed;
};

/* One that has no blocks runs the layer as it stands. */
struct change {
	u8 blocks, word, shift;
	s8 amount;
};

static void add_to(struct rig *rig, enum dla_block block, struct regs *regs, const char *name,
		   u32 amount)
{
	const struct dla_block_info *info = &dla_blocks[block];

	for (u32 i = 0; i < info->num_registers; i++) {
		const struct dla_register_info *item = &info->registers[i];
		u32 *word = &regs->word[item->offset / 4];

		if (!strcmp(item->name, name))
			*word = (*word + amount) & item->writable[rig->config->map];
	}
}

/* Changes registers of one name in several blocks, so that they may still agree. */
static void apply(struct rig *rig, const struct change *change)
{
	const struct dla_block_info *info =
		&dla_blocks[change->blocks & 8 ? DLA_BLOCK_CSC : DLA_BLOCK_CDMA];
	const char *name = info->registers[change->word % info->num_registers].name;
	u32 amount = (u32)change->amount << change->shift % 32;

	if (change->blocks & 1)
		add_to(rig, DLA_BLOCK_CDMA, &rig->regs.cdma, name, amount);
	if (change->blocks & 2)
		add_to(rig, DLA_BLOCK_CSC, &rig->regs.csc, name, amount);
	if (change->blocks & 4) {
		add_to(rig, DLA_BLOCK_CMAC_A, &rig->regs.cmac_a, name, amount);
		add_to(rig, DLA_BLOCK_CMAC_B, &rig->regs.cmac_b, name, amount);
		add_to(rig, DLA_BLOCK_CACC, &rig->regs.cacc, name, amount);
	}
}

static void run_layer(struct rig *rig)
{
	const struct regs *csc = &rig->regs.csc;
	u64 outputs = (u64)(FIELD(csc, CSC_D_DATAOUT_SIZE_0, DATAOUT_WIDTH) + 1) *
		      (FIELD(csc, CSC_D_DATAOUT_SIZE_0, DATAOUT_HEIGHT) + 1);

	if (outputs * REG(csc, CSC_D_WEIGHT_BYTES) > MAX_WORK)
		return;
	if (!rig_run(rig) && !rig->violation[0] && !REG(csc, CSC_D_WEIGHT_FORMAT))
		abort();
}

static void program_small_layer(struct rig *rig, const struct header *header)
{
	bool full = rig->config->map == DLA_MAP_V1;
	struct shape shape;

	rig->random = header->seed;
	shape = rig_random_shape(rig, header->mode % (full ? 3 : 2),
				 full ? header->precision % 3 : 0);
	shape.kernels = shape.kernels % 18 + 1;
	if (shape.mode == LAYER_DIRECT)
		shape.channels = shape.channels % 40 + 1;
	rig_set_shape(rig, shape);
	rig_randomise(rig, 0xffff);
	rig_program(rig);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	static const char *const options[] = { "isa=best", "isa=avx2", "isa=portable" };
	static struct rig *rigs[DLA_NUM_CONFIGS * ARRAY_SIZE(options)];
	const struct header *header = (const struct header *)data;
	size_t index, layers = 1;
	struct rig *rig;

	if (size < sizeof(*header))
		return 0;
	index = header->config % ARRAY_SIZE(rigs);
	if (!rigs[index])
		rigs[index] = rig_create(dla_configs[index % DLA_NUM_CONFIGS].name,
					 options[index / DLA_NUM_CONFIGS]);
	rig = rigs[index];
	if (!rig)
		return 0;

	/* Fresh buffers, so that a large one left by an earlier input hides no overrun. */
	conv_destroy(rig->conv);
	rig->conv = conv_create(rig->model);
	program_small_layer(rig, header);
	for (size_t at = sizeof(*header); at + sizeof(struct change) <= size;
	     at += sizeof(struct change)) {
		const struct change *change = (const struct change *)(data + at);

		if (change->blocks & 7)
			apply(rig, change);
		else if (layers++ < MAX_LAYERS)
			run_layer(rig);
	}
	run_layer(rig);
	return 0;
}
