// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* BDMA: up to twenty copies, each of some surfaces of some lines. */
#include "firmware/engines/engine.h"

#define BDMA_UNIT	32
#define MAX_LINE_SIZE	((BDMA_CFG_LINE__SIZE + 1) * BDMA_UNIT)
#define MAX_REPEAT	(BDMA_CFG_LINE_REPEAT__NUMBER + 1)

/* One end of a transfer. */
struct bdma_end {
	struct dla_access access;
	const char *line_field;
	const char *surface_field;
	u32 line_stride;
	u32 surface_stride;
};

static int check_counts(struct dla_lowering *lowering,
			const struct dla_bdma_transfer_desc *transfer)
{
	if (!IS_ALIGNED(transfer->line_size, BDMA_UNIT))
		return dla_refuse(lowering, -EINVAL, "transfers.line_size",
				  "is %u, but must be a multiple of %u", transfer->line_size,
				  BDMA_UNIT);

	return dla_check_range(lowering, "transfers.line_size", transfer->line_size, BDMA_UNIT,
			       MAX_LINE_SIZE) ?:
	       dla_check_range(lowering, "transfers.line_repeat", transfer->line_repeat, 1,
			       MAX_REPEAT) ?:
	       dla_check_range(lowering, "transfers.surface_repeat", transfer->surface_repeat, 1,
			       MAX_REPEAT);
}

/* Lines may not overlap, so a transfer takes no longer than its buffers are large. */
static int check_end(struct dla_lowering *lowering, const struct dla_bdma_transfer_desc *transfer,
		     struct bdma_end *end)
{
	u64 surface = dla_span(transfer->line_repeat, end->line_stride, transfer->line_size);

	end->access.extent = dla_span(transfer->surface_repeat, end->surface_stride, surface);
	end->access.alignment = BDMA_UNIT;

	return dla_check_stride(lowering, "transfers", end->line_field, end->line_stride,
				transfer->line_repeat > 1 ? transfer->line_size : 0) ?:
	       dla_check_stride(lowering, "transfers", end->surface_field, end->surface_stride,
				transfer->surface_repeat > 1 ? surface : 0);
}

static int emit_bdma(struct dla_lowering *lowering, const struct dla_bdma_transfer_desc *transfer,
		     const struct dla_access *from, const struct dla_access *to)
{
	dla_begin_block(lowering, DLA_BLOCK_BDMA);
	dla_emit(lowering, BDMA_CFG_LINE, transfer->line_size / BDMA_UNIT - 1);
	dla_emit(lowering, BDMA_CFG_CMD,
		 DLA_FIELD(BDMA_CFG_CMD, SRC_RAM_TYPE, dla_ram_type(from->memory)) |
		 DLA_FIELD(BDMA_CFG_CMD, DST_RAM_TYPE, dla_ram_type(to->memory)));
	dla_emit(lowering, BDMA_CFG_LINE_REPEAT, transfer->line_repeat - 1);
	dla_emit(lowering, BDMA_CFG_SRC_LINE, transfer->source_line);
	dla_emit(lowering, BDMA_CFG_DST_LINE, transfer->destination_line);
	dla_emit(lowering, BDMA_CFG_SURF_REPEAT, transfer->surface_repeat - 1);
	dla_emit(lowering, BDMA_CFG_SRC_SURF, transfer->source_surface);
	dla_emit(lowering, BDMA_CFG_DST_SURF, transfer->destination_surface);

	return dla_emit_address(lowering, BDMA_CFG_SRC_ADDR_LOW, BDMA_CFG_SRC_ADDR_HIGH, from) ?:
	       dla_emit_address(lowering, BDMA_CFG_DST_ADDR_LOW, BDMA_CFG_DST_ADDR_HIGH, to);
}

static int lower_transfer(struct dla_lowering *lowering,
			  const struct dla_bdma_surface_desc *surface,
			  const struct dla_bdma_transfer_desc *transfer)
{
	struct bdma_end from = {
		.access.field = "transfers.source_address",
		.access.address = transfer->source_address,
		.access.memory = surface->source_type,
		.line_field = "source_line",
		.surface_field = "source_surface",
		.line_stride = transfer->source_line,
		.surface_stride = transfer->source_surface,
	};
	struct bdma_end to = {
		.access.field = "transfers.destination_address",
		.access.address = transfer->destination_address,
		.access.memory = surface->destination_type,
		.access.write = true,
		.line_field = "destination_line",
		.surface_field = "destination_surface",
		.line_stride = transfer->destination_line,
		.surface_stride = transfer->destination_surface,
	};

	return check_counts(lowering, transfer) ?:
	       check_end(lowering, transfer, &from) ?:
	       check_end(lowering, transfer, &to) ?:
	       emit_bdma(lowering, transfer, &from.access, &to.access);
}

/* The count in the surface descriptor is the one that matters; the operation's is a copy. */
int dla_lower_bdma(struct dla_lowering *lowering)
{
	const struct dla_bdma_surface_desc *surface = &lowering->self.surface->bdma_surface;
	int error;

	error = dla_check_range(lowering, "num_transfers", surface->num_transfers, 0,
				NUM_MAX_BDMA_OPS);
	for (u32 i = 0; i < surface->num_transfers && !error; i++)
		error = lower_transfer(lowering, surface, &surface->transfers[i]);
	return error;
}
