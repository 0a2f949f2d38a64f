// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Replays a step's register programs. Most of the driver's time is spent here. */
#include "firmware/device.h"

static inline void write_changed(struct dla_port *port, u64 *held, u32 base, u32 reg, u32 value)
{
	if (held[reg] != value) {
		held[reg] = value;
		dla_port_write(port, base + reg * 4, value);
	}
}

static inline void write_program(struct dla_device *device, const struct dla_program *program,
				 u64 *held, u32 base)
{
	const struct dla_write *write = device->plan->writes + program->first_write;
	const struct dla_reloc *reloc = device->plan->relocs + program->first_reloc;
	struct dla_port *port = device->port;

	for (const struct dla_write *end = write + program->num_writes; write < end; write++)
		write_changed(port, held, base, write->reg, write->value);

	for (const struct dla_reloc *end = reloc + program->num_relocs; reloc < end; reloc++) {
		u64 address = device->job->buffers[reloc->buffer].address + reloc->offset;

		write_changed(port, held, base, reloc->low_reg, address);
		write_changed(port, held, base, reloc->high_reg, address >> 32);
	}
}

void dla_program_step(struct dla_device *device, const struct dla_step *step)
{
	const struct dla_program *program = device->plan->programs + step->first_program;
	const struct dla_program *end = program + step->num_programs;

	for (; program < end; program++) {
		struct dla_block_state *block = &device->blocks[program->block];
		u32 group = block->program_turn;

		block->program_turn = !group;
		dla_select_group(device->port, block, group);
		write_program(device, program, block->held[group], block->base);
	}
}

static noinline void write_lut(struct dla_device *device, u32 engine, const struct dla_step *step)
{
	const struct dla_write *writes = device->plan->writes + step->first_lut_write;

	for (u32 i = 0; i < step->num_lut_writes; i++)
		dla_write(device, dla_engines[engine].block, writes[i].reg * 4, writes[i].value);
}

void dla_enable_step(struct dla_device *device, u32 engine, const struct dla_step *step)
{
	const struct dla_program *program = device->plan->programs + step->first_program;
	const struct dla_program *end = program + step->num_programs;

	if (unlikely(step->num_lut_writes))
		write_lut(device, engine, step);

	for (; program < end; program++) {
		struct dla_block_state *block = &device->blocks[program->block];
		u32 group = block->enable_turn;

		block->enable_turn = !group;
		dla_select_group(device->port, block, group);
		dla_port_write(device->port, block->enable, 1);
	}
}

/* A launch takes every transfer that has been queued, so BDMA cannot be programmed ahead. */
void dla_launch_bdma(struct dla_device *device, const struct dla_step *step, u32 group)
{
	const struct dla_program *programs = device->plan->programs + step->first_program;
	struct dla_block_state *block = &device->blocks[DLA_BLOCK_BDMA];

	for (u32 i = 0; i < step->num_programs; i++) {
		write_program(device, &programs[i], block->held[0], block->base);
		dla_port_write(device->port, block->enable, 1);
	}
	dla_write(device, DLA_BLOCK_BDMA, group ? BDMA_CFG_LAUNCH1 : BDMA_CFG_LAUNCH0, 1);
}
