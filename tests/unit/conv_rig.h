/* SPDX-License-Identifier: MIT */
/* Lays a convolution out in memory and in registers, and runs it on the model's CONV alone. */
#ifndef CONV_RIG_H
#define CONV_RIG_H

#include "vp/model/conv/layer.h"
#include "vp/model/model.h"

#define RIG_REGION (1 << 20)
#define RIG_ELEMENTS (RIG_REGION / 4)

/* Each is RIG_REGION bytes of memory, in this order. */
enum region {
	REGION_INPUT,
	REGION_CHROMA,
	REGION_WEIGHTS,
	REGION_MASK,
	REGION_SIZES,
	NUM_REGIONS
};

/* A zero stride, dilation or number of batches counts as 1. Images are R8 or A8B8G8R8, or wider. */
struct shape {
	enum layer_mode mode;
	enum precision precision;
	struct extent size, kernel, stride, dilation, before, after;
	u32 channels, kernels, batches;
	u32 post_extension, shift;
	u16 pad_value;
	bool compressed;
};

struct rig {
	const struct dla_config *config;
	struct model *model;
	struct conv *conv;
	u64 random;
	struct shape shape;
	struct extent output;
	struct conv_regs regs;
	struct cube cube;
	char violation[MODEL_TEXT_SIZE];
	u64 reach[NUM_REGIONS]; /* the end of the furthest read */

	u16 input[RIG_ELEMENTS];   /* [batch][y][x][channel] */
	u16 weights[RIG_ELEMENTS]; /* [kernel][y][x][channel]; for Winograd, already transformed */
	u8 memory[NUM_REGIONS][RIG_REGION];
};

/* Returns NULL if the CPU lacks the instructions that @options ask for. */
struct rig *rig_create(const char *config, const char *options);
void rig_destroy(struct rig *rig);
u32 rig_random(struct rig *rig, u32 low, u32 high);

/* Some valid layer of the rig's configuration. */
struct shape rig_random_shape(struct rig *rig, enum layer_mode mode, enum precision precision);
void rig_set_shape(struct rig *rig, struct shape shape);
size_t rig_input_count(const struct rig *rig);
size_t rig_weight_count(const struct rig *rig);
/* Random bits, with only those of @mask, and a quarter of the elements zero. */
void rig_randomise(struct rig *rig, u16 mask);

/* Writes the input and the weights to memory, and fills the registers. */
void rig_program(struct rig *rig);
/* Sets flags of D_MISC_CFG in both CDMA and CSC. */
void rig_set_flags(struct rig *rig, u32 flags);
bool rig_fetch(struct rig *rig, unsigned int slot);
bool rig_finish(struct rig *rig, unsigned int slot);
bool rig_run(struct rig *rig);
u32 rig_result(const struct rig *rig, u32 batch, u32 kernel, u32 y, u32 x);
size_t rig_result_bytes(const struct rig *rig);

#endif
