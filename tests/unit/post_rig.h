/* SPDX-License-Identifier: MIT */
/* A model with a little memory, and plain register programs for SDP, PDP and CDP to vary. */
#ifndef TESTS_POST_RIG_H
#define TESTS_POST_RIG_H

#include "vp/model/engine.h"
#include "vp/model/model.h"

#define RIG_INPUT 0x0000
#define RIG_OPERAND 0x4000
#define RIG_OUTPUT 0x8000
#define RIG_MEMORY 0x10000

struct rig {
	const struct dla_config *config;
	struct model *model;
	enum dla_block main, reader;
	u64 bytes_read, bytes_written;
	char violation[MODEL_TEXT_SIZE];
	union {
		s8 bytes[RIG_MEMORY];
		u16 words[RIG_MEMORY / 2];
	};
};

/* Each makes a new model, and programs it to pass a packed cube from input to output. */
void rig_sdp(struct rig *rig, const char *config, struct cube cube);
/* The largest of each window of 1x1. */
void rig_pdp(struct rig *rig, const char *config, struct cube cube);
/* A window of three channels, and tables of zeros. */
void rig_cdp(struct rig *rig, const char *config, struct cube cube);
void rig_destroy(struct rig *rig);

/* These go to the engine's own block, and rig_set_reader() to its RDMA block. */
void rig_set(struct rig *rig, u32 offset, u32 value);
u32 rig_get(struct rig *rig, u32 offset);
void rig_set_reader(struct rig *rig, u32 offset, u32 value);
u32 rig_get_reader(struct rig *rig, u32 offset);

/* Fills both tables with @first, then steps of @step. */
void rig_fill_tables(struct rig *rig, u16 first, u16 step);

/* Returns whether the operation finished. If not, it has usually left a violation. */
bool rig_run(struct rig *rig);

#endif
