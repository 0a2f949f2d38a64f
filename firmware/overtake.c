// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * NVIDIA's firmware enables each operation as soon as its own events have come, which can be ahead
 * of the one before it on the same engine. The hardware takes its groups in turn, so that changes
 * no result; but it shows in a register log, by which the two drivers are compared. This pass
 * finds the two ways in which the compiler's graphs bring it about:
 *
 * - Only the first part of a split layer waits for the layer's input. The two parts are enabled
 *   together, in NVIDIA's order, once the first is released.
 * - An SDP operation waits for another engine, and the next one only for its convolution. That
 *   one is enabled just before the first, which promises that the convolution will follow.
 */
#include "firmware/planner.h"

/* An early enable is given up rather than compared with more of an engine's steps than this. */
#define LOOK_AHEAD 16

static u32 count_blocks(u32 blocks)
{
	u32 count = 0;

	for (; blocks; dla_pop_bit(&blocks))
		count++;
	return count;
}

/* The rank of the step before @step. Its end lets the engine program the one after. */
static u32 rank_before(const struct dla_planner *planner, const struct dla_step *step)
{
	return dla_note(planner, step)->position ? dla_rank(planner, step - 1) : 0;
}

static const struct dla_step *last_step(const struct dla_planner *planner,
					const struct dla_step *step)
{
	while (dla_note(planner, step)->fed)
		step = dla_note(planner, step)->fed;
	return step;
}

/* The blocks of a pipeline that wait for a step beyond @rank, or feed a step that does. */
static u32 held_blocks(const struct dla_planner *planner, const struct dla_step *step, u32 rank)
{
	u32 blocks = 0, held = 0;

	for (; step; step = dla_note(planner, step)->fed) {
		blocks |= step->blocks;
		if (dla_note(planner, step)->last_awaited > rank)
			held = blocks;
	}
	return held;
}

static void find_pair(const struct dla_planner *planner, struct dla_step *head)
{
	const struct dla_step *next = head + 1;
	const struct dla_step *last = last_step(planner, head);
	u32 rank = rank_before(planner, last);

	if (next->length != head->length || last_step(planner, next) != last + 1 ||
	    held_blocks(planner, next, rank))
		return;

	/* The starters end with an enable for each block, and the feeders' come last. */
	head->overtaken = count_blocks(held_blocks(planner, head, rank));
	if (head->overtaken)
		head->reordered = DLA_ORDER_PAIR;
}

static bool writes_operand(const struct dla_note *writer, const struct dla_note *reader)
{
	for_each_in(operand, reader->ranges)
		for_each_in(range, writer->ranges)
			if (!operand->write && dla_ranges_clash(range, operand))
				return true;
	return false;
}

/* Enabled, SDP fetches its operands. Those of the step after @sdp must be there as @sdp starts. */
static bool next_operands_are_ready(const struct dla_planner *planner, const struct dla_step *sdp)
{
	const struct dla_note *note = dla_note(planner, sdp);
	const struct dla_note *next = dla_note(planner, sdp + 1);

	for (u32 engine = 0; engine < DLA_OP_NUM; engine++) {
		const struct dla_step *queue = planner->plan->queue[engine];

		if (engine == DLA_OP_SDP)
			continue;
		if (next->implies[engine] > note->implies[engine] + LOOK_AHEAD)
			return false;
		for (u32 i = note->implies[engine]; i < next->implies[engine]; i++)
			if (writes_operand(dla_note(planner, &queue[i]), next))
				return false;
	}
	return !writes_operand(note, next);
}

static bool is_overtaken(const struct dla_planner *planner, const struct dla_step *sdp)
{
	const struct dla_note *note = dla_note(planner, sdp);
	const struct dla_note *next = dla_note(planner, sdp + 1);

	return next->feeder && !next->fed && !note->fed &&
	       note->last_awaited > rank_before(planner, sdp) &&
	       note->last_awaited > next->last_awaited;
}

/* A new LUT, which comes before the enables, cannot be written until the engine is idle. */
static bool loads_lut(const struct dla_step *head)
{
	return head->starters.start + count_blocks(head->pipeline_blocks) < head->starters.end;
}

static void find_early_sdp(const struct dla_planner *planner, struct dla_step *sdp)
{
	const struct dla_note *note = dla_note(planner, sdp);
	const struct dla_step *next = sdp + 1;
	struct dla_step *head = note->head;
	struct dla_step *next_head = dla_note(planner, next)->head;

	if (!is_overtaken(planner, sdp) || head->reordered || loads_lut(next_head) ||
	    !next_operands_are_ready(planner, sdp))
		return;
	/* The second of a pair has no say in how it is enabled. */
	if (dla_note(planner, head)->position && head[-1].reordered & DLA_ORDER_PAIR)
		return;

	/* Both groups must be free. This wait points backwards, so the rehearsal still holds. */
	dla_need(planner, sdp, DLA_DONE(DLA_OP_SDP), note->position);
	head->reordered = DLA_ORDER_YIELDS;
	head->overtaken = count_blocks(head->pipeline_blocks);

	next_head->reordered |= DLA_ORDER_PROMISED;
	next_head->starters.start += count_blocks(next->blocks);
	next_head->pipeline_blocks &= ~next->blocks;
	next_head->overtaken = min(next_head->overtaken, count_blocks(next_head->pipeline_blocks));
}

int dla_find_overtaking(struct dla_planner *planner)
{
	const struct dla_plan *plan = planner->plan;

	for (u32 engine = DLA_OP_CONV; engine < DLA_OP_NUM; engine++)
		for (u32 i = 0; i + 1 < plan->queue_length[engine]; i++)
			if (plan->queue[engine][i].length)
				find_pair(planner, &plan->queue[engine][i]);

	for (u32 i = 0; i + 1 < plan->queue_length[DLA_OP_SDP]; i++)
		find_early_sdp(planner, &plan->queue[DLA_OP_SDP][i]);
	return 0;
}
