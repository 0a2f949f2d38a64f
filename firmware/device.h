/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What the firmware remembers about the hardware, so that it need not read it. */
#ifndef DLA_DEVICE_H
#define DLA_DEVICE_H

#include "firmware/plan.h"

/* Each engine has two neighbouring status bits, one for each group. CACC's stand for CONV. */
#define DLA_ENGINE_BITS		0x003003ffu
#define DLA_ALL_BITS		0x003f03ffu
#define DLA_GROUP_0_BITS	0x55555555u

struct dla_engine_info {
	u32 bits;	/* in GLB's status and mask */
	u8 block;	/* that raises them, and holds the LUT */
};

extern const struct dla_engine_info dla_engines[DLA_OP_NUM];

struct dla_block_state {
	u32 base;
	u32 enable;		/* offset of the register that enables a group */
	u8 pointer;		/* the group that accesses reach now */
	u8 program_turn;	/* the group that is programmed next, */
	u8 enable_turn;		/* enabled next, */
	u8 measure_turn;	/* and whose counters are read next */
	/* Wider than a register, so that a value can stand for "unknown". */
	u64 held[DLA_NUM_GROUPS][DLA_BLOCK_WORDS];
};

struct dla_device {
	struct dla_port *port;
	const struct dla_config *config;
	dla_trace_hook *trace;
	bool flushed;

	/* Sets of status bits. */
	u32 mask;
	u32 running;		/* groups that are enabled */
	u32 start_turn;		/* for each engine, the group that starts next, */
	u32 finish_turn;	/* and the one that finishes next */
	u32 stuck;

	struct dla_job *job;
	const struct dla_plan *plan;
	u32 pending_engines;	/* that have steps left to start */
	bool observed;		/* the job is measured or traced */
	u64 now;		/* when a measured job was last entered */
	u16 counts[DLA_NUM_COUNTS];
	u16 programmed[DLA_OP_NUM];

	struct dla_block_state blocks[DLA_NUM_BLOCKS];
};

static inline u32 dla_read(struct dla_device *device, enum dla_block block, u32 reg)
{
	return dla_port_read(device->port, device->blocks[block].base + reg);
}

static inline void dla_write(struct dla_device *device, enum dla_block block, u32 reg, u32 value)
{
	dla_port_write(device->port, device->blocks[block].base + reg, value);
}

static inline void dla_select_group(struct dla_port *port, struct dla_block_state *block, u32 group)
{
	if (block->pointer != group) {
		block->pointer = group;
		dla_port_write(port, block->base + DLA_S_POINTER, group);
	}
}

static inline void dla_set_mask(struct dla_device *device, u32 mask)
{
	device->mask = mask;
	dla_write(device, DLA_BLOCK_GLB, GLB_S_INTR_MASK, mask);
}

/* Whether the device has @block, with two register groups. */
static inline bool dla_has_groups(const struct dla_device *device, enum dla_block block)
{
	return block >= DLA_BLOCK_CDMA && dla_config_has_block(device->config, block);
}

/* replay.c: the only writes that a job makes to an engine. */
void dla_program_step(struct dla_device *device, const struct dla_step *step);
void dla_enable_step(struct dla_device *device, u32 engine, const struct dla_step *step);
void dla_launch_bdma(struct dla_device *device, const struct dla_step *step, u32 group);

/* measure.c */
void dla_switch_counters_off(struct dla_device *device);
void dla_observe(struct dla_device *device, u32 engine, const struct dla_step *step, u32 event);

#endif
