/* SPDX-License-Identifier: MIT */
/*
 * The int8 loops. The including file defines INPUT_BYTES, INPUT_BIAS, dot_words(), and a tile
 * of TILE_VECTORS vectors by TILE_WINDOWS windows that fits its registers.
 */

#define TILE_KERNELS (TILE_VECTORS * LANES)
/* The kernels that are neighbours in the output of every configuration. */
#define CHUNK (LANES < 8 ? LANES : 8)
#define BIAS_WORD (INPUT_BIAS * 0x01010101U)

typedef VECTOR_OF(s8, 2 * LANES) half_s8v;
typedef VECTOR_OF(s16, 2 * LANES) s16v;

static TARGET void recode_input(const s8 *from, void *to, size_t count)
{
	if (INPUT_BYTES == 2) {
		for (size_t i = 0; i < divide_up(count, sizeof(half_s8v)); i++)
			((s16v *)to)[i] =
				__builtin_convertvector(((const half_s8v *)from)[i], s16v);
	} else {
		for (size_t i = 0; i < divide_up(count, sizeof(u32v)); i++)
			((u32v *)to)[i] = ((const u32v *)from)[i] ^ BIAS_WORD;
	}
}

/* What the sums start from, to cancel the bias of the input. */
INLINE void find_starts(const struct int8_tile *tile, u32v *starts)
{
	const u32v *weights = (const u32v *)tile->weights;
	u32v sums[TILE_VECTORS] = { 0 };

	for (u32 word = 0; INPUT_BIAS && word < tile->words; word++) {
		UNROLLED
		for (int v = 0; v < TILE_VECTORS; v++)
			sums[v] = dot_words(sums[v], broadcast(BIAS_WORD), *weights++);
	}
	UNROLLED
	for (int v = 0; v < TILE_VECTORS; v++)
		starts[v] = -sums[v];
}

INLINE void sum_windows(const struct int8_tile *tile, const u8 *const *origins, int windows,
			const u32v *starts, u32v (*results)[TILE_VECTORS])
{
	const u32v *weights = (const u32v *)tile->weights;
	u32v sums[TILE_WINDOWS][TILE_VECTORS];

	UNROLLED
	for (int w = 0; w < windows; w++) {
		UNROLLED
		for (int v = 0; v < TILE_VECTORS; v++)
			sums[w][v] = starts[v];
	}
	for (u32 word = 0; word < tile->words; word++, weights += TILE_VECTORS) {
		UNROLLED
		for (int w = 0; w < windows; w++) {
			u32 input;

			memcpy(&input, origins[w] + tile->word_offsets[word], sizeof(input));
			UNROLLED
			for (int v = 0; v < TILE_VECTORS; v++)
				sums[w][v] = dot_words(sums[w][v], broadcast(input), weights[v]);
		}
	}
	UNROLLED
	for (int w = 0; w < windows; w++) {
		UNROLLED
		for (int v = 0; v < TILE_VECTORS; v++)
			results[w][v] = sums[w][v];
	}
}

/* Kept apart from its caller, so that the sums have all the registers. */
static TARGET __attribute__((noinline)) void sum_tile(const struct int8_tile *tile,
						      const struct window *windows, u32 count,
						      const u32v *starts,
						      u32v (*results)[TILE_VECTORS])
{
	const u8 *origins[TILE_WINDOWS];

	UNROLLED
	for (u32 w = 0; w < TILE_WINDOWS; w++)
		origins[w] =
			tile->input + (size_t)windows[smaller(w, count - 1)].origin * INPUT_BYTES;
	if (count <= 2)
		sum_windows(tile, origins, 2, starts, results);
	else
		sum_windows(tile, origins, TILE_WINDOWS, starts, results);
}

INLINE void shift_results(u32v *results, u32 count, u32 shift)
{
	for (u32 i = 0; i < count; i++) {
		u32v sign = (u32v)((s32v)results[i] >> 31), magnitude = (results[i] ^ sign) - sign;

		results[i] = (((magnitude + (1U << shift >> 1)) >> shift) ^ sign) - sign;
	}
}

static TARGET void run_tile(const struct int8_tile *tile)
{
	const struct job *job = tile->job;
	u32 chunks = smaller(TILE_KERNELS, job->output_kernels - tile->first_kernel) / CHUNK;
	u32v starts[TILE_VECTORS], results[TILE_WINDOWS][TILE_VECTORS];
	u32 *outputs[TILE_KERNELS / CHUNK];

	for (u32 i = 0; i < chunks; i++)
		outputs[i] = job->output + job_output_index(job, tile->first_kernel + i * CHUNK, 0);
	find_starts(tile, starts);

	for (u32 first = tile->first_window; first < tile->end_window; first += TILE_WINDOWS) {
		const struct window *windows = job->windows + first;
		u32 count = smaller(TILE_WINDOWS, tile->end_window - first);

		sum_tile(tile, windows, count, starts, results);
		for (u32 w = 0; job->layer->output_shift && w < count; w++)
			shift_results(results[w], TILE_VECTORS, job->layer->output_shift);
		for (size_t i = 0; i < chunks; i++) {
			for (u32 w = 0; w < count; w++)
				memcpy(outputs[i] + windows[w].target,
				       (u32 *)results[w] + i * CHUNK, CHUNK * sizeof(u32));
		}
	}
}
