// SPDX-License-Identifier: MIT
/*
 * Fuzzes the firmware's check against the model. An input is the model's seed, then the bytes of a
 * task. Whatever the check accepts must finish on the model, with no violation and no DMA beyond
 * the reach that it claimed.
 */
#include <stdlib.h>

#include "tests/engines/cage.h"

#define MAX_GROUPS 512

/* Larger tasks are checked but not run. A unit is about one byte moved, or 64 products. */
#define MAX_WORK 100000

static struct {
	unsigned long inputs, accepted, run;
} totals;

static u64 volume(const struct dla_data_cube *cube)
{
	return (u64)cube->width * cube->height * ALIGN((u32)cube->channel, 32);
}

static u64 work_of(const struct draft *draft, u32 index)
{
	const union dla_operation_container *op = &draft->operations[index];
	const union dla_surface_container *surface = &draft->surfaces[index];
	const struct dla_bdma_transfer_desc *transfers = surface->bdma_surface.transfers;
	const struct dla_conv_surface_desc *conv = &surface->conv_surface;
	u64 work = 0;

	switch (draft->graph[index].op_type) {
	case DLA_OP_BDMA:
		for (u32 i = 0; i < surface->bdma_surface.num_transfers; i++)
			work += (u64)transfers[i].line_size * transfers[i].line_repeat *
				transfers[i].surface_repeat;
		return work;
	case DLA_OP_CONV:
		work = volume(&conv->dst_data) * (1 + op->conv_op.bytes_per_kernel / 64);
		return (work + volume(&conv->src_data) / 4) * op->conv_op.batch;
	case DLA_OP_RUBIK:
		return volume(&surface->rubik_surface.dst_data);
	default: /* SDP, PDP and CDP all begin with their source */
		return volume(&surface->sdp_surface.src_data);
	}
}

/* Fills in masks that keep every weight, and the group sizes to match. Damage may undo that. */
static bool supply_compression(struct cage *cage, const struct draft *draft, u32 index)
{
	static u32 sizes[DRAFT_OPERATIONS][MAX_GROUPS];
	const struct dla_conv_surface_desc *surface = &draft->surfaces[index].conv_surface;
	const struct dla_conv_op_desc *op = &draft->operations[index].conv_op;
	u32 per_group = draft->config->atomic_k / element_size(op->out_precision);

	if (draft->graph[index].op_type != DLA_OP_CONV || !op->weight_format)
		return false;

	for (u32 first = 0; first < surface->dst_data.channel; first += per_group)
		sizes[index][first / per_group] =
			min(surface->dst_data.channel - first, per_group) * op->bytes_per_kernel;
	cage->contents[draft->addresses[surface->wgs_data.address].buffer] =
		(struct contents){ sizes[index], sizeof(sizes[index]), 0 };
	cage->contents[draft->addresses[surface->wmb_data.address].buffer].fill = 0xff;
	return true;
}

static void run(struct cage *cage, const struct draft *draft, u32 seed)
{
	bool compressed = false;
	enum cage_result result;
	char options[48];
	u64 work = 0;

	for (u32 index = 0; index < draft->network.num_operations; index++) {
		work += work_of(draft, index);
		compressed |= supply_compression(cage, draft, index);
	}
	if (work > MAX_WORK)
		return;

	totals.run++;
	snprintf(options, sizeof(options), "threads=1,seed=%u%s", seed, seed % 2 ? ",dirty" : "");
	result = cage_run(cage, options);
	if (result == CAGE_FINISHED ||
	    (result == CAGE_HUNG && compressed && strstr(cage->complaint, "compressed")))
		return;

	fprintf(stderr, "accepted on %s, but: %s\n", draft->config->name, cage->complaint);
	abort();
}

static void check_refusal(const struct cage *cage, int error)
{
	if ((error == -EINVAL || error == -EOPNOTSUPP) && cage->fault.field[0] &&
	    strstr(cage->fault.reason, cage->fault.field))
		return;

	fprintf(stderr, "refused with %d, and no field named: %s\n", error, cage->fault.reason);
	abort();
}

__attribute__((destructor)) static void report(void)
{
	fprintf(stderr, "%lu inputs, %lu accepted, %lu run on the model\n", totals.inputs,
		totals.accepted, totals.run);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size);

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	static struct draft draft;
	static struct cage cage;
	int error;

	if (!size)
		return 0;

	draft_from_bytes(&draft, data + 1, size - 1);
	totals.inputs++;
	error = cage_plan(&cage, &draft, draft.config);
	if (error) {
		check_refusal(&cage, error);
	} else {
		totals.accepted++;
		run(&cage, &draft, data[0]);
	}
	cage_release(&cage);
	return 0;
}
