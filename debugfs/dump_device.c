// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The dumps of the device itself: its configuration, its progress and its registers. */
#include "debugfs/dump.h"

static void dump_features(struct dla_sink *sink, u32 features)
{
	/* In the order of the DLA_HAS_ bits. */
	static const char * const names[] = {
		"int16", "fp16", "compression", "winograd", "batch",
		"sram_port", "sdp_lut", "sdp_y", "bdma", "rubik",
	};

	dla_indent(sink);
	dla_print(sink, "features: int8");
	for (u32 i = 0; i < ARRAY_SIZE(names); i++)
		if (features & BIT(i))
			dla_print(sink, " %s", names[i]);
	dla_print(sink, "\n");
}

void dla_dump_config(struct dla_sink *sink, const struct dla_config *config)
{
	dla_line(sink, "config: %s", config->name);
	dla_line(sink, "register_map: v%d", config->map == DLA_MAP_V1 ? 1 : 2);
	dump_features(sink, config->features);
	dla_line(sink, "atomic_c: %u", config->atomic_c);
	dla_line(sink, "atomic_k: %u", config->atomic_k);
	dla_line(sink, "atom_size: %u", config->atom_size);
	dla_line(sink, "max_batch: %u", config->max_batch);
	dla_line(sink, "cbuf_banks: %u", config->cbuf_banks);
	dla_line(sink, "cbuf_bank_width: %u", config->cbuf_bank_width);
	dla_line(sink, "cbuf_bank_depth: %u", config->cbuf_bank_depth);
	dla_line(sink, "address_bits: %u", config->address_bits);
}

static void dump_engine_status(struct dla_sink *sink, const struct dla_engine_status *engine)
{
	dla_line(sink, "done: %u of %u", engine->done, engine->operations);
	for (u32 i = 0; i < DLA_NUM_GROUPS; i++) {
		const struct dla_group_status *group = &engine->groups[i];

		if (group->state == DLA_GROUP_FREE)
			dla_line(sink, "group %u: free", i);
		else
			dla_line(sink, "group %u: operation %u of ROI %u, %s", i, group->index,
				 group->roi,
				 group->state == DLA_GROUP_ENABLED ? "enabled" : "programmed");
	}
}

void dla_dump_status(struct dla_sink *sink, const struct dla_status *status)
{
	dla_line(sink, "job: %s", status->busy ? "running" : "none");
	dla_line(sink, "interrupt_mask: 0x%08x", status->interrupt_mask);
	if (status->stuck_bits)
		dla_line(sink, "stuck_bits: 0x%08x", status->stuck_bits);
	if (!status->busy)
		return;

	dla_line(sink, "operations_done: %u of %u", status->operations_done, status->operations);
	if (status->awaiting_flush)
		dla_line(sink, "awaiting: the flush of the convolution buffer");
	for (u32 engine = 0; engine < DLA_OP_NUM; engine++) {
		if (!status->engines[engine].operations)
			continue;

		dla_open(sink, "%s", dla_engine_name(engine));
		dump_engine_status(sink, &status->engines[engine]);
		dla_close(sink);
	}
}

static void dump_register(struct dla_sink *sink, const struct dla_register_info *reg,
			  enum dla_map map, u32 value)
{
	dla_indent(sink);
	dla_print(sink, "%s: 0x%08x", reg->name, value);
	/* An address or a size is clearer whole. */
	for (u32 i = 0; reg->num_fields > 1 && i < reg->num_fields; i++)
		dla_print(sink, " %s=%u", reg->fields[i].name,
			  dla_field_get(reg->fields[i].mask[map], value));
	dla_print(sink, "\n");
}

/* Returns how many of the block's registers are of the other kind. */
static u32 dump_some_registers(struct dla_sink *sink, const struct dla_block_info *block,
			       enum dla_map map, const u32 *values, bool of_group)
{
	u32 others = 0;

	for (u32 i = 0; i < block->num_registers; i++) {
		const struct dla_register_info *reg = &block->registers[i];

		if ((reg->name[0] == 'D') != of_group)
			others++;
		else if (reg->readable[map] && strcmp(reg->name, "S_LUT_ACCESS_DATA") != 0)
			dump_register(sink, reg, map, values[reg->offset / 4]);
	}
	return others;
}

void dla_dump_registers(struct dla_sink *sink, const struct dla_config *config,
			const struct dla_snapshot *snapshot)
{
	for (u32 i = DLA_BLOCK_GLB; i < DLA_NUM_BLOCKS; i++) {
		const struct dla_block_info *block = &dla_blocks[i];
		bool has_groups;

		if (!dla_config_has_block(config, i))
			continue;

		dla_open(sink, "%s at 0x%05x", block->name, dla_block_base(config, i));
		has_groups = dump_some_registers(sink, block, config->map, snapshot->values[i][0],
						 false);
		for (u32 group = 0; has_groups && group < DLA_NUM_GROUPS; group++) {
			dla_open(sink, "group %u", group);
			dump_some_registers(sink, block, config->map, snapshot->values[i][group],
					    true);
			dla_close(sink);
		}
		dla_close(sink);
	}
}
