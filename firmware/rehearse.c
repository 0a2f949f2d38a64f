// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Walks through a plan as if it ran one pipeline at a time, in the order of the operations'
 * numbers wherever the graph leaves a choice. That proves that it can finish.
 *
 * On the way, a pipeline is made to wait for each earlier one that touches the same memory and
 * that might still be running. NVIDIA's compiler leaves some of these waits out. They only point
 * backwards in the walk, so they cannot cause a deadlock.
 */
#include "firmware/planner.h"

/* Steps further back on an engine are waited for unseen, which keeps the walk linear. */
#define LOOK_BACK 16

struct rehearsal {
	struct dla_planner *planner;
	union dla_counts counts;
	/* For each engine, what was surely done when it last started a step. */
	u16 settled[DLA_OP_NUM][DLA_OP_NUM];
	/* The pipeline at hand, and what is surely done when it starts. */
	struct dla_step *members[3];
	u32 first_engine;
	u32 length;
	u16 known[DLA_OP_NUM];
};

static struct dla_step *next_step(const struct rehearsal *walk, u32 engine)
{
	const struct dla_plan *plan = walk->planner->plan;
	u32 position = walk->counts.of[DLA_STARTED(engine)];

	return position < plan->queue_length[engine] ? &plan->queue[engine][position] : NULL;
}

static bool pick_pipeline(struct rehearsal *walk)
{
	u32 operations = walk->planner->task->network.num_operations;
	const struct dla_step *best = NULL;

	for (u32 engines = walk->planner->plan->engines; engines;) {
		u32 engine = dla_pop_bit(&engines);
		const struct dla_step *head = next_step(walk, engine);

		if (!head || !dla_needs_met(head, &walk->counts))
			continue;
		if (!best || head->node % operations < best->node % operations) {
			best = head;
			walk->first_engine = engine;
		}
	}
	if (!best)
		return false;

	walk->length = best->length;
	for (u32 i = 0; i < walk->length; i++)
		walk->members[i] = next_step(walk, walk->first_engine + i);
	return true;
}

static void merge(u16 *known, const u16 *more)
{
	for (u32 engine = 0; engine < DLA_OP_NUM; engine++)
		known[engine] = max(known[engine], more[engine]);
}

static void learn_done(struct rehearsal *walk, u32 engine, u32 count)
{
	const struct dla_step *queue = walk->planner->plan->queue[engine];

	if (count > walk->known[engine])
		merge(walk->known, dla_note(walk->planner, &queue[count - 1])->implies);
}

static void gather_known(struct rehearsal *walk)
{
	const struct dla_step *head = walk->members[0];

	memset(walk->known, 0, sizeof(walk->known));
	for (u32 i = 0; i < walk->length; i++)
		merge(walk->known, walk->settled[walk->first_engine + i]);
	for (u32 engine = 0; engine < DLA_OP_NUM; engine++)
		learn_done(walk, engine, head->needs.of[DLA_DONE(engine)]);
}

/* Whether @engine is one of those that the pipeline of @note's step runs on. */
static bool passes_through(const struct dla_planner *planner, const struct dla_note *note,
			   u32 engine)
{
	u32 first = dla_note(planner, note->head)->engine;

	return engine >= first && engine < first + note->head->length;
}

static bool conflicts(const struct dla_planner *planner, const struct dla_note *earlier,
		      const struct dla_note *later)
{
	/* An engine reads ahead, but it writes only when its earlier work is through. */
	bool writes_are_safe = passes_through(planner, earlier, later->engine);

	for_each_in(b, later->ranges) {
		if (b->write && writes_are_safe)
			continue;
		for_each_in(a, earlier->ranges)
			if (dla_ranges_clash(a, b))
				return true;
	}
	return false;
}

static bool must_follow(const struct rehearsal *walk, const struct dla_step *earlier)
{
	const struct dla_planner *planner = walk->planner;

	for (u32 i = 0; i < walk->length; i++)
		if (conflicts(planner, dla_note(planner, earlier),
			      dla_note(planner, walk->members[i])))
			return true;
	return false;
}

static void add_missing_wait(struct rehearsal *walk, u32 engine)
{
	const struct dla_step *queue = walk->planner->plan->queue[engine];
	u32 started = walk->counts.of[DLA_STARTED(engine)];

	for (u32 count = started; count > walk->known[engine]; count--) {
		if (started - count == LOOK_BACK || must_follow(walk, &queue[count - 1])) {
			dla_need(walk->planner, walk->members[0], DLA_DONE(engine), count);
			learn_done(walk, engine, count);
			return;
		}
	}
}

static void run_pipeline(struct rehearsal *walk)
{
	u32 end = walk->first_engine + walk->length;

	for (u32 engine = walk->first_engine; engine < end; engine++)
		memcpy(walk->settled[engine], walk->known, sizeof(walk->known));

	for (u32 engine = walk->first_engine; engine < end; engine++) {
		struct dla_step *step = walk->members[engine - walk->first_engine];

		walk->counts.of[DLA_STARTED(engine)]++;
		walk->known[engine] = ++walk->counts.of[DLA_DONE(engine)];
		memcpy(dla_note(walk->planner, step)->implies, walk->known, sizeof(walk->known));
	}
	walk->planner->plan->last_engines |= BIT(end - 1);
}

int dla_rehearse(struct dla_planner *planner)
{
	struct rehearsal walk = { .planner = planner };

	while (pick_pipeline(&walk)) {
		gather_known(&walk);
		for (u32 engines = planner->plan->engines; engines;)
			add_missing_wait(&walk, dla_pop_bit(&engines));
		run_pipeline(&walk);
	}

	for (u32 engine = 0; engine < DLA_OP_NUM; engine++) {
		const struct dla_step *stuck = next_step(&walk, engine);

		if (stuck)
			return dla_refuse_node(planner, stuck->node, "consumers",
					       "form a cycle, so this operation could never start");
	}
	return 0;
}
