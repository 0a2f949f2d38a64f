/* SPDX-License-Identifier: MIT */
/*
 * Between the code that arranges a job for vectors (mac_int8.c, mac_fp16.c) and the loops that
 * each instruction set instantiates (loops_int8.h, loops_fp16.h). A lane is always a kernel.
 */
#ifndef CONV_VECTOR_H
#define CONV_VECTOR_H

#include "vp/model/conv/job.h"

/* int8 */

/* Longer kernels could overflow a sum of 32 bits. */
#define INT8_MAX_ELEMENTS ((1 << 17) - 1)

/* Some kernels, to be run over some windows. */
struct int8_tile {
	const struct job *job;
	const u8 *input;	 /* recoded */
	const u32 *word_offsets; /* in bytes */
	u32 words;
	const u32 *weights; /* [word][kernel of the tile] */
	u32 first_kernel;
	u32 first_window, end_window;
};

/* fp16 */

#define FP16_WINDOWS 64
#define FP16_KERNELS 128

/* An input element that is not zero. */
struct operand {
	u32 significand;
	s32 scale;
	u32 window;
};

/* Up to FP16_WINDOWS windows, against up to FP16_KERNELS kernels. */
struct fp16_block {
	double totals[FP16_KERNELS * FP16_WINDOWS * WINOGRAD_OUTPUTS];
	/* For each element of the current step: its positive operands, then its negative ones. */
	struct operand operands[MAX_STEP_ELEMENTS][2][FP16_WINDOWS + 1];
	u32 counts[MAX_STEP_ELEMENTS][2];
	const struct job *job;
	const struct window *windows;
	u32 num_windows;
	u32 first_kernel, end_kernel;
} __attribute__((aligned(64)));

struct vector_code {
	/* One instruction multiplies and sums a 32-bit word of elements, which may need recoding. */
	u32 input_bytes; /* 2 if elements are widened, and weights too */
	u32 input_bias;	 /* 128 if elements are made unsigned; weights stay signed */
	u32 tile_kernels, tile_windows;
	void (*recode_input)(const s8 *from, void *to, size_t count);
	void (*run_tile)(const struct int8_tile *tile);

	/* Adds one step to the totals, which start as zero, and in the end writes them out. */
	void (*add_step)(struct fp16_block *block, const struct step *step);
	void (*deliver)(const struct fp16_block *block);
};

extern const struct vector_code avx2_code, avx512_code, neon_code;

bool mac_int8(struct job *job, const struct vector_code *code);
bool mac_fp16(struct job *job, const struct vector_code *code);

#endif
