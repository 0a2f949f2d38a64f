// SPDX-License-Identifier: MIT
/* GLB: interrupt status, mask and line, with the faults that can befall them. */
#include "vp/model/core.h"

/* A spurious interrupt keeps its distance from the real one, and ends even if nobody looks. */
#define SPURIOUS_GAP_NS (NS_PER_MS / 10)
#define SPURIOUS_LENGTH_NS (20 * NS_PER_MS)

static void pending_began(struct model *model)
{
	struct interrupts *irq = &model->hw.irq;
	u64 delay;

	if (fault_strikes(model, FAULT_LATE_IRQ, ENGINE_ANY, &delay)) {
		irq->withheld = true;
		schedule(model, EVENT_LATE_IRQ, model->now + delay, delay);
	}
	if (fault_strikes(model, FAULT_LOST_IRQ, ENGINE_ANY, NULL))
		irq->withheld = true;
	if (fault_strikes(model, FAULT_STUCK_STATUS, ENGINE_ANY, NULL))
		irq->stuck |= irq->status & ~irq->mask;
	irq->spurious_follows = fault_strikes(model, FAULT_SPURIOUS_IRQ, ENGINE_ANY, NULL);
}

static void pending_ended(struct model *model)
{
	model->hw.irq.withheld = false;
	model->hw.due[EVENT_LATE_IRQ] = MODEL_NEVER;
	if (model->hw.irq.spurious_follows)
		schedule(model, EVENT_SPURIOUS_RISE, model->now + SPURIOUS_GAP_NS, SPURIOUS_GAP_NS);
}

void interrupt_update(struct model *model)
{
	struct interrupts *irq = &model->hw.irq;
	bool pending = irq->status & ~irq->mask;
	bool line;

	if (pending && !irq->pending)
		pending_began(model);
	else if (!pending && irq->pending)
		pending_ended(model);
	irq->pending = pending;

	line = !model->options.no_irq && (irq->spurious || (pending && !irq->withheld));
	if (line == model->line)
		return;

	model->line = line;
	model->counts.interrupts += line;
	if (model->host.interrupt)
		model->host.interrupt(model->host.context, line);
}

void interrupt_set(struct model *model, u32 bits)
{
	model->hw.irq.status |= bits;
	interrupt_update(model);
}

void interrupt_operation_done(struct model *model, u32 bit)
{
	model->counts.operations++;
	if (!fault_strikes(model, FAULT_LOST_STATUS, ENGINE_ANY, NULL))
		interrupt_set(model, bit);
}

static void set_spurious(struct model *model, bool high)
{
	model->hw.irq.spurious = high;
	schedule(model, EVENT_SPURIOUS_FALL, high ? model->now + SPURIOUS_LENGTH_NS : MODEL_NEVER,
		 SPURIOUS_LENGTH_NS);
}

void interrupt_event(struct model *model, enum event event)
{
	if (event == EVENT_LATE_IRQ)
		model->hw.irq.withheld = false;
	else
		set_spurious(model, event == EVENT_SPURIOUS_RISE);
	interrupt_update(model);
}

u32 glb_read(struct model *model, u32 offset)
{
	switch (offset) {
	case GLB_S_INTR_MASK:
		return model->hw.irq.mask;
	case GLB_S_INTR_STATUS:
		set_spurious(model, false);
		interrupt_update(model);
		return model->hw.irq.status;
	default:
		return REG(&model->hw.block[DLA_BLOCK_GLB].group[0], offset);
	}
}

void glb_write(struct model *model, u32 offset, u32 value)
{
	struct interrupts *irq = &model->hw.irq;

	value &= model->layout[DLA_BLOCK_GLB].info[offset / 4]->writable[model->config->map];
	if (offset == GLB_S_INTR_MASK)
		irq->mask = value;
	else if (offset == GLB_S_INTR_SET)
		irq->status |= value;
	else if (offset == GLB_S_INTR_STATUS)
		irq->status &= ~value | irq->stuck;
	interrupt_update(model);
}

bool model_interrupt(struct model *model)
{
	bool line;

	pthread_mutex_lock(&model->lock);
	line = model->line;
	pthread_mutex_unlock(&model->lock);
	return line;
}
