// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The compiler often lets only the first part of a split layer wait for the layer's input.
 * NVIDIA's firmware then enables the second part ahead of the first. The hardware takes its groups
 * in turn, so that changes no result; but it shows in a register log, by which the two drivers
 * are compared. This pass finds such pairs. They are enabled together once the first is released,
 * so that both can still drain, in NVIDIA's order.
 */
#include "firmware/planner.h"

static const struct dla_step *last_step(const struct dla_planner *planner,
					const struct dla_step *step)
{
	while (dla_note(planner, step)->fed)
		step = dla_note(planner, step)->fed;
	return step;
}

/* The blocks of a pipeline that wait for a node from @later on, or feed a step that does. */
static u32 held_blocks(const struct dla_planner *planner, const struct dla_step *step, u32 later)
{
	u32 blocks = 0, held = 0;

	for (; step; step = dla_note(planner, step)->fed) {
		blocks |= step->blocks;
		if (dla_note(planner, step)->last_awaited > later)
			held = blocks;
	}
	return held;
}

static void compare_with_next(const struct dla_planner *planner, struct dla_step *head)
{
	const struct dla_step *next = head + 1;
	const struct dla_step *last = last_step(planner, head);
	/* The next pipeline is programmed when the step before this one's last has ended. */
	u32 later = dla_note(planner, last)->position ? last[-1].node + 1 : 0;

	if (next->length != head->length || last_step(planner, next) != last + 1 ||
	    held_blocks(planner, next, later))
		return;

	/* The starters end with an enable for each block, and the feeders' come last. */
	for (u32 blocks = held_blocks(planner, head, later); blocks; dla_pop_bit(&blocks))
		head->overtaken++;
}

int dla_find_overtaking(struct dla_planner *planner)
{
	const struct dla_plan *plan = planner->plan;

	for (u32 engine = DLA_OP_CONV; engine < DLA_OP_NUM; engine++)
		for (u32 i = 0; i + 1 < plan->queue_length[engine]; i++)
			if (plan->queue[engine][i].length)
				compare_with_next(planner, &plan->queue[engine][i]);
	return 0;
}
