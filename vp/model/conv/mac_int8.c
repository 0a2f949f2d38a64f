// SPDX-License-Identifier: MIT
/* Arranges an int8 job for vectors: tiles of kernels, whose weights are interleaved by words. */
#include "vp/model/conv/vector.h"

#define WORTH_SHARING 8000000
#define WINDOWS_PER_PIECE 256
#define NO_KERNEL UINT32_MAX

struct pieces {
	const struct vector_code *code;
	struct int8_tile common;
	u32 word_elements;
	u32 per_tile, windows_each;
	u32 *packed; /* a tile's weights for each thread */
	u32 packed_kernel[MODEL_MAX_THREADS];
};

/* A run that ends inside a word meets some input that is not its own, with weights of zero. */
static u32 list_words(const struct job *job, u32 word_elements, u32 *word_offsets)
{
	u32 count = 0, element_bytes = sizeof(u32) / word_elements;

	for (const struct step *step = job->steps; step < job->steps + job->num_steps; step++) {
		for (u32 run = step->first; run < step->first + step->size; run += step->run) {
			for (u32 i = 0; i < step->run; i += word_elements)
				word_offsets[count++] = job->offsets[run + i] * element_bytes;
		}
	}
	return count;
}

/* One word for each of @kernels kernels, from @elements of their weights that lie @stride apart. */
static void pack_words(const s8 *from, size_t stride, u32 elements, bool widen, u32 kernels,
		       u32 *to)
{
	u32 mask = ~0U >> (32 - elements * (widen ? 16 : 8)), word;

	for (u32 i = 0; i < kernels; i++, from += stride) {
		if (widen)
			word = (u16)from[0] | (u32)from[1] << 16;
		else
			memcpy(&word, from, sizeof(word));
		to[i] = word & mask;
	}
}

/* @kernels kernels of one group. */
static void pack_kernels(const struct pieces *pieces, u32 first, u32 kernels, u32 *to)
{
	const struct job *job = pieces->common.job;
	u32 unit = pieces->word_elements, pitch = pieces->code->tile_kernels;

	for (const struct step *step = job->steps; step < job->steps + job->num_steps; step++) {
		const s8 *from = (const s8 *)job->weights + job_weight_index(job, first, step);

		for (u32 run = 0; run < step->size; run += step->run) {
			for (u32 i = 0; i < step->run; i += unit, to += pitch)
				pack_words(from + run + i, step->size, smaller(unit, step->run - i),
					   unit == 2, kernels, to);
		}
	}
}

static void pack_tile(const struct pieces *pieces, u32 first, u32 *to)
{
	const struct layer *layer = pieces->common.job->layer;
	u32 size = pieces->code->tile_kernels, count = smaller(size, layer->kernels - first);
	u32 together = smaller(size, layer->group_kernels);

	if (count < size)
		memset(to, 0, (size_t)pieces->common.words * size * sizeof(*to));
	for (u32 i = 0; i < count; i += together)
		pack_kernels(pieces, first + i, smaller(together, count - i), to + i);
}

static void run_piece(void *argument, u32 index, u32 thread)
{
	struct pieces *pieces = argument;
	struct int8_tile tile = pieces->common;
	u32 size = pieces->code->tile_kernels;
	u32 *packed = pieces->packed + (size_t)thread * tile.words * size;

	tile.weights = packed;
	tile.first_kernel = index / pieces->per_tile * size;
	tile.first_window = index % pieces->per_tile * pieces->windows_each;
	tile.end_window = smaller(tile.first_window + pieces->windows_each, tile.job->num_windows);
	if (pieces->packed_kernel[thread] != tile.first_kernel) {
		if (tile.first_kernel < tile.job->layer->kernels)
			pack_tile(pieces, tile.first_kernel, packed);
		else
			memset(packed, 0, (size_t)tile.words * size * sizeof(*packed));
		pieces->packed_kernel[thread] = tile.first_kernel;
	}
	pieces->code->run_tile(&tile);
}

static const u8 *recoded_input(struct job *job, const struct vector_code *code)
{
	void *recoded;

	if (code->input_bytes == 1 && !code->input_bias)
		return job->input;
	recoded = scratch_reserve(job->model, &job->workspace->recoded,
				  (u64)job->input_elements * code->input_bytes);
	if (recoded)
		code->recode_input(job->input, recoded, job->input_elements);
	return recoded;
}

bool mac_int8(struct job *job, const struct vector_code *code)
{
	struct workspace *workspace = job->workspace;
	u32 wanted = divide_up(job->num_windows, WINDOWS_PER_PIECE);
	struct pieces pieces = {
		.code = code,
		.common.job = job,
		.word_elements = sizeof(u32) / code->input_bytes,
		.windows_each = align_up(divide_up(job->num_windows, wanted), code->tile_windows),
	};
	struct int8_tile *common = &pieces.common;

	common->input = recoded_input(job, code);
	if (!common->input || !scratch_reserve(job->model, &workspace->word_offsets,
					       job->kernel_elements * sizeof(u32)))
		return false;
	common->word_offsets = workspace->word_offsets.data;
	common->words = list_words(job, pieces.word_elements, workspace->word_offsets.data);
	pieces.packed = scratch_reserve(job->model, &workspace->threads,
					(u64)MODEL_MAX_THREADS * common->words *
						code->tile_kernels * sizeof(u32));
	if (!pieces.packed)
		return false;

	for (size_t i = 0; i < MODEL_MAX_THREADS; i++)
		pieces.packed_kernel[i] = NO_KERNEL;
	pieces.per_tile = divide_up(job->num_windows, pieces.windows_each);
	job_share(job, WORTH_SHARING,
		  divide_up(job->output_kernels, code->tile_kernels) * pieces.per_tile, run_piece,
		  &pieces);
	return true;
}
