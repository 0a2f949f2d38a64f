// SPDX-License-Identifier: MIT
/*
 * Arranges an fp16 job for vectors. Recoding a weight for the multiplier costs more than using
 * it, so the input is listed by the weight that it meets, across a block of windows.
 */
#include "vp/model/conv/vector.h"

#define WORTH_SHARING 200000

struct pieces {
	const struct job *job;
	const struct vector_code *code;
	struct fp16_block *blocks; /* one for each thread */
	u32 per_kernels, windows_each;
};

static void list_operands(struct fp16_block *block, const struct step *step)
{
	const struct job *job = block->job;

	for (u32 element = 0; element < step->size; element++) {
		const u16 *input = (const u16 *)job->input + job->offsets[step->first + element];
		u32 positive = 0, negative = 0;

		/* Zeros and signs are unpredictable: write to both lists, and keep what belongs. */
		for (u32 window = 0; window < block->num_windows; window++) {
			u16 half = input[block->windows[window].origin];
			struct operand operand = { half_significand(half), (s32)half_scale(half),
						   window };

			block->operands[element][0][positive] = operand;
			block->operands[element][1][negative] = operand;
			positive += (s16)half > 0;
			negative += half > HALF_SIGN;
		}
		block->counts[element][0] = positive;
		block->counts[element][1] = negative;
	}
}

static void run_piece(void *argument, u32 index, u32 thread)
{
	const struct pieces *pieces = argument;
	const struct job *job = pieces->job;
	struct fp16_block *block = &pieces->blocks[thread];
	u32 first_window = index % pieces->per_kernels * pieces->windows_each;

	block->job = job;
	block->windows = job->windows + first_window;
	block->num_windows = smaller(pieces->windows_each, job->num_windows - first_window);
	block->first_kernel = index / pieces->per_kernels * FP16_KERNELS;
	block->end_kernel = smaller(block->first_kernel + FP16_KERNELS, job->output_kernels);
	memset(block->totals, 0,
	       sizeof(double) * (block->end_kernel - block->first_kernel) * block->num_windows *
		       job->window_outputs);

	for (const struct step *step = job->steps; step < job->steps + job->num_steps; step++) {
		list_operands(block, step);
		pieces->code->add_step(block, step);
	}
	pieces->code->deliver(block);
}

bool mac_fp16(struct job *job, const struct vector_code *code)
{
	struct pieces pieces = {
		.job = job,
		.code = code,
		.blocks = scratch_reserve(job->model, &job->workspace->threads,
					  MODEL_MAX_THREADS * sizeof(struct fp16_block)),
		.windows_each =
			divide_up(job->num_windows, divide_up(job->num_windows, FP16_WINDOWS)),
	};

	if (!pieces.blocks)
		return false;
	pieces.per_kernels = divide_up(job->num_windows, pieces.windows_each);
	job_share(job, WORTH_SHARING,
		  divide_up(job->output_kernels, FP16_KERNELS) * pieces.per_kernels, run_piece,
		  &pieces);
	return true;
}
