// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Runs a job. After each completion it first enables what that has released, and only then
 * programs the groups that have come free, while the hardware is at work again.
 */
#include "firmware/device.h"

static inline void report(struct dla_device *device, u32 engine, const struct dla_step *step,
			  u32 event)
{
	if (unlikely(device->observed))
		dla_observe(device, engine, step, event);
}

static inline const struct dla_step *next_step(const struct dla_device *device, u32 engine)
{
	return &device->plan->queue[engine][device->counts[DLA_STARTED(engine)]];
}

static inline bool has_free_group(const struct dla_device *device, u32 engine, u32 position)
{
	return position - device->counts[DLA_DONE(engine)] < DLA_NUM_GROUPS;
}

static inline void program_next(struct dla_device *device, u32 engine)
{
	const struct dla_step *step = &device->plan->queue[engine][device->programmed[engine]++];

	dla_program_step(device, step);
	report(device, engine, step, DLA_EVENT_OP_PROGRAMMED);
}

static inline void count_start(struct dla_device *device, u32 engine)
{
	if (++device->counts[DLA_STARTED(engine)] == device->plan->queue_length[engine])
		device->pending_engines &= ~BIT(engine);
}

static inline void count_finish(struct dla_device *device, u32 engine)
{
	u32 position = device->counts[DLA_DONE(engine)]++;

	device->job->operations_done++;
	report(device, engine, &device->plan->queue[engine][position], DLA_EVENT_OP_COMPLETED);
}

/* Marks the engine's next group as running, and returns its status bit. */
static inline u32 take_group(struct dla_device *device, u32 engine)
{
	u32 bit = device->start_turn & dla_engines[engine].bits;

	device->start_turn ^= dla_engines[engine].bits;
	device->running |= bit;
	return bit;
}

static noinline void start_bdma(struct dla_device *device)
{
	const struct dla_step *step = next_step(device, DLA_OP_BDMA);

	device->programmed[DLA_OP_BDMA]++;
	report(device, DLA_OP_BDMA, step, DLA_EVENT_OP_PROGRAMMED);
	if (step->num_programs)
		dla_launch_bdma(device, step, !(take_group(device, DLA_OP_BDMA) & DLA_GROUP_0_BITS));

	count_start(device, DLA_OP_BDMA);
	report(device, DLA_OP_BDMA, step, DLA_EVENT_OP_ENABLED);
	if (!step->num_programs)
		count_finish(device, DLA_OP_BDMA);
}

/* From the far end, so that no block sends before the next one listens. */
static void start_pipeline(struct dla_device *device, u32 first, u32 length)
{
	for (u32 engine = first + length; engine-- > first;) {
		const struct dla_step *step = next_step(device, engine);

		if (device->programmed[engine] == device->counts[DLA_STARTED(engine)])
			program_next(device, engine);
		dla_enable_step(device, engine, step);
		take_group(device, engine);
		count_start(device, engine);
		report(device, engine, step, DLA_EVENT_OP_ENABLED);
	}
}

/* CDMA clears the convolution buffer after a reset, and says so only here. */
static noinline bool poll_flush(struct dla_device *device)
{
	device->flushed = dla_read(device, DLA_BLOCK_CDMA, CDMA_S_CBUF_FLUSH_STATUS) &
			  CDMA_S_CBUF_FLUSH_STATUS__FLUSH_DONE;
	return device->flushed;
}

static inline bool can_start(struct dla_device *device, u32 first, const struct dla_step *head)
{
	if (!head->length || !dla_needs_met(head, device->counts))
		return false;

	for (u32 engine = first; engine < first + head->length; engine++) {
		if (!has_free_group(device, engine, device->counts[DLA_STARTED(engine)]))
			return false;
		/* A fed engine may have work of its own to start first. */
		if (engine != first && next_step(device, engine)->length)
			return false;
	}
	return device->flushed || first != DLA_OP_CONV || poll_flush(device);
}

static void start_ready_pipelines(struct dla_device *device)
{
	for (u32 engines = device->pending_engines; engines;) {
		u32 engine = dla_pop_bit(&engines);
		const struct dla_step *head = next_step(device, engine);

		if (!can_start(device, engine, head))
			continue;

		if (engine == DLA_OP_BDMA)
			start_bdma(device);
		else
			start_pipeline(device, engine, head->length);
		/* That may have released any of the others. */
		engines = device->pending_engines;
	}
}

static void program_ahead(struct dla_device *device)
{
	for (u32 engines = device->pending_engines & ~BIT(DLA_OP_BDMA); engines;) {
		u32 engine = dla_pop_bit(&engines);

		while (has_free_group(device, engine, device->programmed[engine]) &&
		       device->programmed[engine] < device->plan->queue_length[engine])
			program_next(device, engine);
	}
}

/* Whether any of @bits, which were just cleared, is still set. A level interrupt would storm. */
static noinline bool found_stuck(struct dla_device *device, u32 bits)
{
	device->stuck = dla_read(device, DLA_BLOCK_GLB, GLB_S_INTR_STATUS) & bits;
	if (device->stuck)
		dla_set_mask(device, DLA_ALL_BITS);
	return device->stuck;
}

static noinline u32 end_job(struct dla_device *device)
{
	/* Otherwise a stuck bit could pass for the last completion. */
	if (found_stuck(device, DLA_ENGINE_BITS))
		return DLA_DEVICE_FAILED;

	if (device->job->results)
		dla_switch_counters_off(device);
	device->job = NULL;
	return DLA_JOB_ENDED;
}

static u32 advance(struct dla_device *device)
{
	struct dla_job *job = device->job;
	u32 flags = 0;

	start_ready_pipelines(device);
	program_ahead(device);
	if (!device->running && !device->pending_engines)
		flags = end_job(device);

	if (unlikely(job->results))
		job->driver_ns += dla_port_now(device->port) - device->now;
	return flags;
}

static inline void enter_job(struct dla_device *device)
{
	if (unlikely(device->job->results))
		device->now = dla_port_now(device->port);
}

/* A pipeline's other engines have finished by the time that its last one interrupts. */
static void unmask_interrupts(struct dla_device *device)
{
	u32 engines = device->job->results ? device->plan->engines : device->plan->last_engines;
	u32 mask = DLA_ALL_BITS;

	while (engines)
		mask &= ~dla_engines[dla_pop_bit(&engines)].bits;
	if (mask != device->mask)
		dla_set_mask(device, mask);
}

u32 dla_device_start(struct dla_device *device, struct dla_job *job)
{
	if (device->stuck)
		return DLA_DEVICE_FAILED;

	job->operations_done = 0;
	device->job = job;
	device->plan = job->plan;
	device->pending_engines = job->plan->engines;
	device->observed = job->results || device->trace;
	memset(device->counts, 0, sizeof(device->counts));
	memset(device->programmed, 0, sizeof(device->programmed));

	/* A cancelled job may have programmed groups that it never enabled. */
	for (u32 i = 0; i < DLA_NUM_BLOCKS; i++) {
		device->blocks[i].program_turn = device->blocks[i].enable_turn;
		device->blocks[i].measure_turn = device->blocks[i].enable_turn;
	}

	enter_job(device);
	unmask_interrupts(device);
	return advance(device);
}

static inline u32 engine_of_bit(u32 bit)
{
	/* By pairs of bits. Those between RUBIK's and CACC's are never asked for. */
	static const u8 engines[] = {
		DLA_OP_SDP, DLA_OP_CDP, DLA_OP_PDP, DLA_OP_BDMA, DLA_OP_RUBIK, [10] = DLA_OP_CONV,
	};

	return engines[bit / 2];
}

/* Retires operations in the order that they were enabled, and ignores any other bit. */
static u32 retire(struct dla_device *device, u32 status)
{
	u32 flags = 0;
	u32 finished;

	while ((finished = status & device->running & device->finish_turn)) {
		u32 bit = __builtin_ctz(finished);
		u32 engine = engine_of_bit(bit);

		device->running &= ~BIT(bit);
		device->finish_turn ^= dla_engines[engine].bits;
		count_finish(device, engine);
		flags = DLA_MADE_PROGRESS;
	}
	return flags;
}

u32 dla_device_service(struct dla_device *device)
{
	u32 status, surprises, flags;

	if (unlikely(device->stuck))
		return DLA_DEVICE_FAILED;

	/* Masked bits are cleared along with the rest, and so before their groups are reused. */
	status = dla_read(device, DLA_BLOCK_GLB, GLB_S_INTR_STATUS) & DLA_ALL_BITS;
	if (status)
		dla_write(device, DLA_BLOCK_GLB, GLB_S_INTR_STATUS, status);
	flags = status & ~device->mask ? DLA_SAW_INTERRUPT : 0;

	/* A bit that did not clear last time shows up out of turn. Only that costs a second read. */
	surprises = status & DLA_ENGINE_BITS & ~(device->running & device->finish_turn);
	if (unlikely(surprises) && found_stuck(device, status & DLA_ENGINE_BITS))
		return flags | DLA_DEVICE_FAILED;
	if (!device->job)
		return flags;

	enter_job(device);
	flags |= retire(device, status);
	return flags | advance(device);
}

u32 dla_device_cancel(struct dla_device *device)
{
	if (device->stuck)
		return DLA_DEVICE_FAILED;
	if (!device->job)
		return 0;

	device->pending_engines = 0;
	enter_job(device);
	return advance(device);
}
