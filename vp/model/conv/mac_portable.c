// SPDX-License-Identifier: MIT
/* CMAC and CACC in plain C, one output at a time. */
#include <math.h>

#include "vp/model/conv/job.h"

#define WORTH_SHARING 200000
#define WINDOWS_PER_PIECE 8

struct pieces {
	const struct job *job;
	u32 saturated[MODEL_MAX_THREADS];
};

/* A number as an adder tree leaves it: two words, yet to be added. */
struct carry_save {
	u32 sum, carry;
};

static struct carry_save compress(struct carry_save pair, u32 third)
{
	u32 both = pair.sum & pair.carry, either = pair.sum ^ pair.carry;

	return (struct carry_save){ either ^ third, (both | (either & third)) << 1 };
}

/* Sums the rows of four radix-4 Booth digits of the weight, from digit @first on. */
static struct carry_save booth_half(u32 weight, u32 input, bool negative, u32 first)
{
	u32 rows[5] = { 0 };

	for (u32 i = 0; i < 4; i++) {
		u32 place = 2 * (first + i), bits = weight << 1 >> place;
		int digit = (int)(bits & 1) + (int)(bits >> 1 & 1) - (int)(bits >> 1 & 2);
		u32 inverted;

		digit = negative ? -digit : digit;
		/* A negative row is a ones' complement. The missing one joins the next row. */
		inverted = digit < 0;
		rows[i] |= (MAC_ROW_BIAS + digit * input - inverted) << place;
		rows[i + 1] = inverted << place;
	}
	return compress(
		compress(compress((struct carry_save){ rows[0], rows[1] }, rows[2]), rows[3]),
		rows[4]);
}

/* Both words are shifted before they are added, so this can be one below the exact quotient. */
static s32 aligned_product(u16 weight, u16 input, u32 shift)
{
	u32 a = half_significand(weight), b = half_significand(input);
	bool negative = (weight ^ input) & HALF_SIGN;
	struct carry_save high, total;

	if (shift >= 32)
		return 0;
	high = booth_half(a, b, negative, 4);
	total = compress(compress(booth_half(a, b, negative, 0), high.sum), high.carry);
	return (s32)((total.sum >> shift) + (total.carry >> shift) - (MAC_PRODUCT_BIAS >> shift));
}

/* Aligns a step's products to the largest scale among them, which it returns. */
static u32 multiply_halves(const u16 *weights, const u16 *input, const u32 *offsets, u32 count,
			   s32 *products)
{
	int scales[MAX_STEP_ELEMENTS], largest = 0;

	for (u32 i = 0; i < count; i++) {
		u16 a = weights[i], b = input[offsets[i]];

		scales[i] = a & HALF_MAGNITUDE && b & HALF_MAGNITUDE ?
				    (int)(half_scale(a) + half_scale(b)) :
				    -1;
		largest = scales[i] > largest ? scales[i] : largest;
	}
	for (u32 i = 0; i < count; i++)
		products[i] = scales[i] < 0 ? 0 :
					      aligned_product(weights[i], input[offsets[i]],
							      largest - scales[i]);
	return largest;
}

static s64 sum_products(const struct job *job, const s32 *products, u32 count, u32 output)
{
	s64 sum = 0;

	if (job->layer->mode == LAYER_WINOGRAD) {
		for (u32 i = 0; i < count; i++)
			sum += (s64)winograd_sign(output, i / WINOGRAD_CHANNELS) * products[i];
	} else {
		for (u32 i = 0; i < count; i++)
			sum += products[i];
	}
	return sum;
}

/* Rounds half away from zero. @just_below says that the true magnitude is a little smaller. */
static double round_to_bits(double value, u32 bits, bool just_below)
{
	u64 word, half = DOUBLE_HALF_UNIT(bits);

	memcpy(&word, &value, sizeof(word));
	word = (word - just_below + half) & -(2 * half);
	memcpy(&value, &word, sizeof(word));
	return value;
}

/* CACC rounds the exact sum, so what the addition of doubles loses has to be found again. */
static double accumulate(double total, double addend)
{
	double sum = total + addend, taken = sum - total;
	double lost = (total - (sum - taken)) + (addend - taken);

	return round_to_bits(sum, CACC_SUM_BITS, lost * sum < 0);
}

static void dot_halves(const struct job *job, u32 origin, u32 kernel, u32 *results)
{
	const u16 *weights = job->weights, *input = job->input;
	double totals[WINOGRAD_OUTPUTS] = { 0 };
	s32 products[MAX_STEP_ELEMENTS];

	for (const struct step *step = job->steps; step < job->steps + job->num_steps; step++) {
		u32 scale = multiply_halves(weights + job_weight_index(job, kernel, step),
					    input + origin, job->offsets + step->first, step->size,
					    products);

		for (u32 i = 0; i < job->window_outputs; i++) {
			double sum = (double)sum_products(job, products, step->size, i);

			totals[i] = accumulate(totals[i], ldexp(sum, (int)scale - MAC_SCALE_BIAS));
		}
	}
	for (u32 i = 0; i < job->window_outputs; i++) {
		float result = (float)round_to_bits(totals[i], CACC_OUTPUT_BITS, false);

		memcpy(&results[i], &result, sizeof(result));
	}
}

static inline void multiply_integers(const struct job *job, u32 origin, u32 kernel,
				     const struct step *step, u32 element_bytes, s32 *products)
{
	size_t first = job_weight_index(job, kernel, step);
	const u32 *offsets = job->offsets + step->first;

	for (u32 i = 0; i < step->size; i++)
		products[i] = integer_at(job->weights, first + i, element_bytes) *
			      integer_at(job->input, origin + offsets[i], element_bytes);
}

/* Returns how many results saturated. No kernel is long enough to overflow CACC on the way. */
static u32 dot_integers(const struct job *job, u32 origin, u32 kernel, u32 *results)
{
	s64 totals[WINOGRAD_OUTPUTS] = { 0 };
	s32 products[MAX_STEP_ELEMENTS];
	u32 saturated = 0;

	for (const struct step *step = job->steps; step < job->steps + job->num_steps; step++) {
		if (job->layer->precision == PRECISION_INT8)
			multiply_integers(job, origin, kernel, step, sizeof(s8), products);
		else
			multiply_integers(job, origin, kernel, step, sizeof(s16), products);
		for (u32 i = 0; i < job->window_outputs; i++)
			totals[i] += sum_products(job, products, step->size, i);
	}
	for (u32 i = 0; i < job->window_outputs; i++) {
		s64 value =
			shift_rounded(saturate_to_bits(totals[i], 48), job->layer->output_shift);

		results[i] = (u32)saturate_to_bits(value, 32);
		saturated += (s32)results[i] != value;
	}
	return saturated;
}

static void run_piece(void *argument, u32 index, u32 thread)
{
	struct pieces *pieces = argument;
	const struct job *job = pieces->job;
	u32 first = index * WINDOWS_PER_PIECE, saturated = 0;
	u32 end = smaller(first + WINDOWS_PER_PIECE, job->num_windows);

	for (u32 kernel = 0; kernel < job->output_kernels; kernel++) {
		bool real = kernel < job->layer->kernels;

		for (const struct window *window = job->windows + first;
		     window < job->windows + end; window++) {
			u32 results[WINOGRAD_OUTPUTS] = { 0 };

			if (real && job->layer->precision == PRECISION_FP16)
				dot_halves(job, window->origin, kernel, results);
			else if (real)
				saturated += dot_integers(job, window->origin, kernel, results);
			for (u32 i = 0; i < job->window_outputs; i++)
				job->output[window->target + job_output_index(job, kernel, i)] =
					results[i];
		}
	}
	pieces->saturated[thread] += saturated;
}

void mac_portable(struct job *job)
{
	struct pieces pieces = { .job = job };

	job_share(job, WORTH_SHARING, divide_up(job->num_windows, WINDOWS_PER_PIECE), run_piece,
		  &pieces);
	for (size_t i = 0; i < MODEL_MAX_THREADS; i++)
		job->saturated += pieces.saturated[i];
}
