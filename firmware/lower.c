// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Hands each step to its engine, and collects the register writes that come back. */
#include "firmware/planner.h"

/* Room is made for the largest step before each is lowered, so that emitting cannot fail. */
#define STEP_ADDRESSES	(2 * NUM_MAX_BDMA_OPS)
#define STEP_WRITES	(5 * DLA_BLOCK_WORDS)	/* CONV has five blocks */
#define STEP_STARTERS	400			/* a LUT, and a pipeline's enables */
#define CHUNK_SIZE	16384

/* Entries of the planner's held[]: a constant, or a place in a buffer. */
#define HOLDS_VALUE(value)		(BIT_ULL(32) | (value))
#define HOLDS_ADDRESS(buffer, offset)	(((u64)(buffer) + 2) << 32 | (offset))
#define HOLDS_AN_ADDRESS(held)		((held) >> 32 > 1)

static struct dla_planner *to_planner(struct dla_lowering *lowering)
{
	return (struct dla_planner *)lowering;
}

static bool reserve(struct dla_list *list, struct dla_chunk **chunks, size_t bytes)
{
	struct dla_chunk *chunk;

	if ((size_t)(list->end - list->next) >= bytes)
		return true;

	chunk = dla_port_alloc(CHUNK_SIZE);
	if (!chunk)
		return false;

	chunk->next = *chunks;
	*chunks = chunk;
	list->next = chunk->items;
	list->end = (void *)chunk + CHUNK_SIZE;
	return true;
}

static void *take(struct dla_list *list, size_t bytes)
{
	list->next += bytes;
	return list->next - bytes;
}

#define append(list, type) ((type *)take(list, sizeof(type)))

int dla_refuse(struct dla_lowering *lowering, int error, const char *field, const char *format, ...)
{
	struct dla_planner *planner = to_planner(lowering);
	va_list args;

	va_start(args, format);
	dla_vfault_at(planner->fault, error, planner->task, planner->step->node, field, format,
		      args);
	va_end(args);
	return error;
}

static void add_write(struct dla_list *list, u32 offset, u32 value)
{
	*append(list, struct dla_write) = (struct dla_write) { offset, value };
}

static void add_setting(struct dla_planner *planner, u32 reg, u32 high_reg, u32 buffer, u32 value)
{
	*append(&planner->settings, struct dla_setting) =
		(struct dla_setting) { value, buffer, planner->block, reg / 4, high_reg / 4 };
}

/* BDMA's registers pass through the settings, in order, with a trigger after each transfer. */
static void end_transfer(struct dla_planner *planner)
{
	if (planner->step->transfers)
		add_setting(planner, BDMA_CFG_OP, 0, DLA_CONSTANT, 1);
}

void dla_begin_block(struct dla_lowering *lowering, enum dla_block block)
{
	static const u8 enables[DLA_NUM_BLOCKS] = {
		[DLA_BLOCK_CDMA] = CDMA_D_OP_ENABLE,
		[DLA_BLOCK_CSC] = CSC_D_OP_ENABLE,
		[DLA_BLOCK_CMAC_A] = CMAC_A_D_OP_ENABLE,
		[DLA_BLOCK_CMAC_B] = CMAC_B_D_OP_ENABLE,
		[DLA_BLOCK_CACC] = CACC_D_OP_ENABLE,
		[DLA_BLOCK_SDP_RDMA] = SDP_RDMA_D_OP_ENABLE,
		[DLA_BLOCK_SDP] = SDP_D_OP_ENABLE,
		[DLA_BLOCK_PDP_RDMA] = PDP_RDMA_D_OP_ENABLE,
		[DLA_BLOCK_PDP] = PDP_D_OP_ENABLE,
		[DLA_BLOCK_CDP_RDMA] = CDP_RDMA_D_OP_ENABLE,
		[DLA_BLOCK_CDP] = CDP_D_OP_ENABLE,
		[DLA_BLOCK_RBK] = RBK_D_OP_ENABLE,
	};
	struct dla_planner *planner = to_planner(lowering);

	planner->block = block;
	planner->base = dla_block_base(lowering->config, block);
	planner->group = planner->held[block][planner->turn[block]];
	planner->turn[block] ^= 1;
	planner->step->blocks |= BIT(block);
	if (block == DLA_BLOCK_BDMA) {
		end_transfer(planner);
		planner->step->transfers++;
		memset(planner->group, 0, sizeof(planner->held[block][0]));
	} else {
		add_write(&planner->starters, planner->base + enables[block], 1);
	}
}

void dla_emit(struct dla_lowering *lowering, u32 reg, u32 value)
{
	struct dla_planner *planner = to_planner(lowering);
	u64 held = planner->group[reg / 4];

	if (held == HOLDS_VALUE(value))
		return;

	planner->group[reg / 4] = HOLDS_VALUE(value);
	if (held) {
		add_write(&planner->writes, planner->base + reg, value);
		planner->plan->rewritten[planner->block] |= BIT_ULL(reg / 4);
	} else {
		add_setting(planner, reg, 0, DLA_CONSTANT, value);
	}
}

static int check_port(struct dla_lowering *lowering, const struct dla_access *access)
{
	if (access->memory != DLA_MEM_MC && access->memory != DLA_MEM_CV)
		return dla_refuse(lowering, -EINVAL, access->field,
				  "has type %u, which is neither system memory nor CV-SRAM",
				  access->memory);
	if (access->memory == DLA_MEM_CV && !(lowering->config->features & DLA_HAS_SRAM_PORT))
		return dla_refuse(lowering, -EOPNOTSUPP, access->field,
				  "needs a CV-SRAM port, and this %s has none",
				  lowering->config->name);
	return 0;
}

static int locate(struct dla_lowering *lowering, const struct dla_access *access,
		  struct dla_range *range)
{
	const struct nvdla_address *entry = dla_task_address(lowering->task, access->address);
	u64 start;

	if (!entry)
		return dla_refuse(lowering, -EINVAL, access->field,
				  "has address %d, which names no buffer", access->address);

	/* A start before the buffer's wraps round, and is caught as too large. */
	start = entry->offset + access->offset;
	if (entry->offset > U32_MAX || start > U32_MAX || access->extent > U32_MAX - start)
		return dla_refuse(lowering, -EINVAL, access->field,
				  "reaches outside the first 4 GiB of its buffer");
	if (!IS_ALIGNED(start, access->alignment))
		return dla_refuse(lowering, -EINVAL, access->field,
				  "begins at offset %llu, and this %s needs a multiple of %u",
				  start, lowering->config->name, access->alignment);

	*range = (struct dla_range) { start, start + access->extent, entry->buffer, access->write };
	return 0;
}

static void record_reach(struct dla_planner *planner, const struct dla_access *access,
			 const struct dla_range *range)
{
	struct dla_reach *reach = &planner->plan->reach[range->buffer];

	if (range->end > reach->end) {
		reach->end = range->end;
		reach->node = planner->step->node;
		reach->field = access->field;
	}
	if (access->alignment > reach->alignment)
		reach->alignment = access->alignment;
	reach->flags |= access->write ? DLA_REACH_WRITE : DLA_REACH_READ;
	reach->flags |= access->memory == DLA_MEM_CV ? DLA_REACH_CV : DLA_REACH_MC;

	*append(&planner->ranges, struct dla_range) = *range;
}

static void emit_place(struct dla_planner *planner, u32 low_reg, u32 high_reg,
		       const struct dla_range *range)
{
	u64 place = HOLDS_ADDRESS(range->buffer, range->start);
	u64 *low = &planner->group[low_reg / 4];
	u64 *high = &planner->group[high_reg / 4];

	if (!*low && !*high) {
		add_setting(planner, low_reg, high_reg, range->buffer, range->start);
	} else if (*low != place || *high != place) {
		*append(&planner->relocs, struct dla_reloc) = (struct dla_reloc) {
			.low_offset = planner->base + low_reg,
			.high_offset = planner->base + high_reg,
			.place = range->start,
			.buffer = range->buffer,
		};
		planner->plan->high_halves_vary |= !HOLDS_AN_ADDRESS(*high);
		planner->plan->rewritten[planner->block] |= BIT_ULL(low_reg / 4) |
							    BIT_ULL(high_reg / 4);
	}
	*low = place;
	*high = place;
}

int dla_emit_address(struct dla_lowering *lowering, u32 low_reg, u32 high_reg,
		     const struct dla_access *access)
{
	struct dla_range range = { 0 };
	int error;

	error = check_port(lowering, access) ?: locate(lowering, access, &range);
	if (error)
		return error;

	record_reach(to_planner(lowering), access, &range);
	emit_place(to_planner(lowering), low_reg, high_reg, &range);
	return 0;
}

static void wait_for_idle_engine(struct dla_planner *planner)
{
	const struct dla_note *note = dla_note(planner, planner->step);

	dla_need(planner, planner->step, DLA_DONE(note->engine), note->position);
}

bool dla_use_lut(struct dla_lowering *lowering, u32 index, u32 precision)
{
	struct dla_planner *planner = to_planner(lowering);
	u32 lut = (index + 1) << 8 | precision;

	if (planner->lut == lut)
		return false;

	planner->lut = lut;
	wait_for_idle_engine(planner);
	return true;
}

void dla_emit_lut(struct dla_lowering *lowering, u32 reg, u32 value)
{
	struct dla_planner *planner = to_planner(lowering);
	bool is_sdp = dla_note(planner, planner->step)->engine == DLA_OP_SDP;
	u32 base = dla_block_base(lowering->config, is_sdp ? DLA_BLOCK_SDP : DLA_BLOCK_CDP);

	add_write(&planner->starters, base + reg, value);
}

/* Both groups share BDMA's slots. An empty operation is done as soon as its turn comes. */
static void share_bdma_slots(struct dla_planner *planner, const struct dla_step *previous)
{
	u32 transfers = planner->step->transfers;

	if (!transfers || (previous && previous->transfers + transfers > NUM_MAX_BDMA_OPS))
		wait_for_idle_engine(planner);
}

static struct dla_descriptors descriptors(const struct dla_task *task, const struct dla_step *step)
{
	if (!step)
		return (struct dla_descriptors) { NULL, NULL };

	return (struct dla_descriptors) { &task->operations[step->node],
					  &task->surfaces[step->node] };
}

static const struct dla_roi_desc *region(const struct dla_planner *planner, u32 node)
{
	static const struct dla_roi_desc unknown;
	const struct dla_network_desc *network = &planner->task->network;

	if (!network->dynamic_roi || (int)(node % network->num_operations) != network->input_layer)
		return NULL;

	return planner->rois ? &planner->rois[node / network->num_operations] : &unknown;
}

static int begin_step(struct dla_planner *planner, struct dla_step *step)
{
	struct dla_chunk **kept = &planner->plan->chunks;

	if (!reserve(&planner->starters, kept, STEP_STARTERS * sizeof(struct dla_write)) ||
	    !reserve(&planner->writes, kept, STEP_WRITES * sizeof(struct dla_write)) ||
	    !reserve(&planner->settings, kept, STEP_WRITES * sizeof(struct dla_setting)) ||
	    !reserve(&planner->relocs, kept, STEP_ADDRESSES * sizeof(struct dla_reloc)) ||
	    !reserve(&planner->ranges, &planner->scratch, STEP_ADDRESSES * sizeof(struct dla_range)))
		return dla_fault_no_memory(planner->fault);

	planner->step = step;
	step->settings.start = planner->settings.next;
	step->relocs.start = planner->relocs.next;
	step->writes.start = planner->writes.next;
	step->starters.start = planner->starters.next;
	dla_note(planner, step)->ranges.start = planner->ranges.next;
	return 0;
}

static void end_step(struct dla_planner *planner, struct dla_step *step)
{
	struct dla_note *note = dla_note(planner, step);
	struct dla_step *head = note->head;

	end_transfer(planner);
	step->settings.end = planner->settings.next;
	step->relocs.end = planner->relocs.next;
	step->writes.end = planner->writes.next;
	note->ranges.end = planner->ranges.next;

	/* No block may send before the next one listens, so the feeders are enabled after this. */
	if (step != head)
		for_each_in(write, head->starters)
			add_write(&planner->starters, write->offset, write->value);
	head->starters.start = step->starters.start;
	head->starters.end = planner->starters.next;
	head->pipeline_blocks |= step->blocks;
	head->status_bits |= dla_engines[note->engine].bits;
}

static int lower_step(struct dla_planner *planner, struct dla_step *step)
{
	static int (* const lower[DLA_OP_NUM])(struct dla_lowering *) = {
		dla_lower_bdma, dla_lower_conv, dla_lower_sdp,
		dla_lower_pdp, dla_lower_cdp, dla_lower_rubik,
	};
	struct dla_lowering *lowering = &planner->lowering;
	const struct dla_note *note = dla_note(planner, step);
	const struct dla_step *previous = note->position ? step - 1 : NULL;
	int error;

	if (!previous)
		planner->lut = 0;
	lowering->self = descriptors(planner->task, step);
	lowering->feeder = descriptors(planner->task, note->feeder);
	lowering->previous = descriptors(planner->task, previous);
	lowering->roi = region(planner, step->node);
	error = begin_step(planner, step) ?: lower[note->engine](lowering);
	if (error)
		return error;

	end_step(planner, step);
	if (note->engine == DLA_OP_BDMA)
		share_bdma_slots(planner, previous);
	return 0;
}

int dla_lower_steps(struct dla_planner *planner)
{
	struct dla_plan *plan = planner->plan;
	int error = 0;

	planner->lowering.config = plan->config;
	planner->lowering.task = plan->task;
	for (u32 i = 0; i < plan->num_steps && !error; i++)
		error = lower_step(planner, &plan->steps[i]);
	return error;
}
