// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Hands each step to its engine, and collects the register writes that come back. */
#include "firmware/planner.h"

/* More than any one operation emits, so that emitting cannot fail. */
#define STEP_PROGRAMS	NUM_MAX_BDMA_OPS
#define STEP_ADDRESSES	(2 * NUM_MAX_BDMA_OPS)
#define STEP_WRITES	1024

/* Entries of the planner's held[]: a constant, or a place in a buffer. */
#define HOLDS_VALUE(value)		(BIT_ULL(32) | (value))
#define HOLDS_ADDRESS(buffer, offset)	(((u64)(buffer) + 2) << 32 | (offset))

static struct dla_planner *to_planner(struct dla_lowering *lowering)
{
	return (struct dla_planner *)lowering;
}

static bool reserve(struct dla_list *list, size_t item_size, u32 more)
{
	u32 capacity = 2 * list->count + more;
	void *items;

	if (list->count + more <= list->capacity)
		return true;

	items = dla_port_alloc(capacity * item_size);
	if (!items)
		return false;
	if (list->count)
		memcpy(items, list->items, list->count * item_size);
	dla_port_free(list->items);
	list->items = items;
	list->capacity = capacity;
	return true;
}

#define append(list, type) ((type *)(list)->items + (list)->count++)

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

void dla_begin_block(struct dla_lowering *lowering, enum dla_block block)
{
	struct dla_planner *planner = to_planner(lowering);

	planner->program = append(&planner->programs, struct dla_program);
	*planner->program = (struct dla_program) {
		.first_write = planner->writes.count,
		.first_reloc = planner->relocs.count,
		.block = block,
	};
	planner->step->num_programs++;
	planner->group = planner->held[block][planner->turn[block]];
	if (block != DLA_BLOCK_BDMA)
		planner->turn[block] ^= 1;
}

void dla_emit(struct dla_lowering *lowering, u32 reg, u32 value)
{
	struct dla_planner *planner = to_planner(lowering);

	if (planner->group[reg / 4] == HOLDS_VALUE(value))
		return;

	planner->group[reg / 4] = HOLDS_VALUE(value);
	*append(&planner->writes, struct dla_write) = (struct dla_write) { reg / 4, value };
	planner->program->num_writes++;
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
	dla_note(planner, planner->step)->num_ranges++;
}

int dla_emit_address(struct dla_lowering *lowering, u32 low_reg, u32 high_reg,
		     const struct dla_access *access)
{
	struct dla_planner *planner = to_planner(lowering);
	u64 *low = &planner->group[low_reg / 4];
	u64 *high = &planner->group[high_reg / 4];
	struct dla_range range = { 0 };
	u64 place;
	int error;

	error = check_port(lowering, access) ?: locate(lowering, access, &range);
	if (error)
		return error;
	record_reach(planner, access, &range);

	place = HOLDS_ADDRESS(range.buffer, range.start);
	if (*low == place && *high == place)
		return 0;

	*low = place;
	*high = place;
	*append(&planner->relocs, struct dla_reloc) =
		(struct dla_reloc) { range.start, range.buffer, low_reg / 4, high_reg / 4 };
	planner->program->num_relocs++;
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
	planner->step->first_lut_write = planner->writes.count;
	wait_for_idle_engine(planner);
	return true;
}

void dla_emit_lut(struct dla_lowering *lowering, u32 reg, u32 value)
{
	struct dla_planner *planner = to_planner(lowering);

	*append(&planner->writes, struct dla_write) = (struct dla_write) { reg / 4, value };
	planner->step->num_lut_writes++;
}

/* Both groups share BDMA's slots. An empty operation is done as soon as its turn comes. */
static void share_bdma_slots(struct dla_planner *planner, const struct dla_step *previous)
{
	u32 transfers = planner->step->num_programs;

	if (!transfers || (previous && previous->num_programs + transfers > NUM_MAX_BDMA_OPS))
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

static int lower_step(struct dla_planner *planner, struct dla_step *step)
{
	static int (* const lower[DLA_OP_NUM])(struct dla_lowering *) = {
		dla_lower_bdma, dla_lower_conv, dla_lower_sdp,
		dla_lower_pdp, dla_lower_cdp, dla_lower_rubik,
	};
	struct dla_lowering *lowering = &planner->lowering;
	struct dla_note *note = dla_note(planner, step);
	const struct dla_step *previous = note->position ? step - 1 : NULL;
	int error;

	if (!reserve(&planner->programs, sizeof(struct dla_program), STEP_PROGRAMS) ||
	    !reserve(&planner->writes, sizeof(struct dla_write), STEP_WRITES) ||
	    !reserve(&planner->relocs, sizeof(struct dla_reloc), STEP_ADDRESSES) ||
	    !reserve(&planner->ranges, sizeof(struct dla_range), STEP_ADDRESSES))
		return dla_fault_no_memory(planner->fault);

	planner->step = step;
	step->first_program = planner->programs.count;
	note->first_range = planner->ranges.count;
	if (!previous)
		planner->lut = 0;

	lowering->self = descriptors(planner->task, step);
	lowering->feeder = descriptors(planner->task, note->feeder);
	lowering->previous = descriptors(planner->task, previous);
	lowering->roi = region(planner, step->node);
	error = lower[note->engine](lowering);
	if (!error && note->engine == DLA_OP_BDMA)
		share_bdma_slots(planner, previous);
	return error;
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
