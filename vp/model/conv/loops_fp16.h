/* SPDX-License-Identifier: MIT */
/*
 * The fp16 loops: mac_portable.c's arithmetic, on a vector of kernels at a time. The including
 * file defines multiply_add(), parity(), majority(), shift_right(), larger() and to_doubles().
 */

#define DIGITS 8
/* So far below every other scale that its product is shifted out. */
#define SCALE_OF_ZERO (-64)
/* As many products as 32 bits can sum. */
#define PRODUCTS_PER_SUM 8

struct weights {
	u32v significand;
	s32v scale;
	s32v negative; /* -1 or 0 */
};

/* Row i of the multiplier is factors[i] * significand + addends[i]. */
struct booth_rows {
	u32v factors[DIGITS], addends[DIGITS];
	u32v last_ones[2]; /* the fifth row of each half */
};

struct carry_save {
	u32v sum, carry;
};

/* A step's sums for each window. They need 35 bits, and so are split at bit 16. */
struct step_sums {
	s32v scale[FP16_WINDOWS];
	u32v partial[FP16_WINDOWS];
	s32v high[WINOGRAD_OUTPUTS][FP16_WINDOWS], low[WINOGRAD_OUTPUTS][FP16_WINDOWS];
};

INLINE void load_weights(const struct job *job, const struct step *step, u32 first_kernel,
			 struct weights *weights)
{
	u32v halves[MAX_STEP_ELEMENTS];

	if (first_kernel + LANES > job->layer->kernels)
		memset(halves, 0, sizeof(halves));
	for (u32 lane = 0; lane < LANES && first_kernel + lane < job->layer->kernels; lane++) {
		const u16 *from = job->weights;

		from += job_weight_index(job, first_kernel + lane, step);
		for (size_t i = 0; i < step->size; i++)
			((u32 *)halves)[i * LANES + lane] = from[i];
	}
	for (u32 i = 0; i < step->size; i++) {
		u32v half = halves[i], exponent = half >> 10 & 0x1f;
		u32v denormal = (u32v)(exponent == 0);

		weights[i].significand = ((half & HALF_FRACTION) | (0x400 & ~denormal))
					 << ((exponent & 3) - denormal);
		weights[i].scale =
			(s32v)(exponent & 0x1c) + (((half & HALF_MAGNITUDE) == 0) & SCALE_OF_ZERO);
		weights[i].negative = (s32v)(half << 16) >> 31;
	}
}

INLINE void recode_weights(u32v significand, s32v negative, struct booth_rows *rows)
{
	u32v missing_one = { 0 };

	UNROLLED
	for (int i = 0; i < DIGITS; i++) {
		u32v bits = significand << 1 >> 2 * i;
		/* Three bits as a signed number, halved and rounded up, are their Booth digit. */
		s32v digit = (((s32v)(bits << 29) >> 29) + 1) >> 1;
		u32v inverted;

		digit = (digit ^ negative) - negative;
		inverted = (u32v)digit >> 31;
		rows->factors[i] = (u32v)digit << 2 * i;
		rows->addends[i] = (MAC_ROW_BIAS - inverted) << 2 * i;
		if (i % 4)
			rows->addends[i] |= missing_one;
		missing_one = inverted << 2 * i;
		rows->last_ones[i / 4] = missing_one;
	}
}

INLINE struct carry_save compress(struct carry_save pair, u32v third)
{
	u32v carry = majority(pair.sum, pair.carry, third);

	return (struct carry_save){ parity(pair.sum, pair.carry, third), carry + carry };
}

INLINE struct carry_save booth_half(const struct booth_rows *rows, u32v input, int half)
{
	u32v row[4];

	UNROLLED
	for (int i = 0; i < 4; i++)
		row[i] = multiply_add(rows->addends[4 * half + i], rows->factors[4 * half + i],
				      input);
	return compress(compress(compress((struct carry_save){ row[0], row[1] }, row[2]), row[3]),
			rows->last_ones[half]);
}

INLINE void add_products(const struct weights *weights, s32v negative,
			 const struct operand *operands, u32 count, struct step_sums *sums)
{
	s32v scale = weights->scale;
	struct booth_rows rows;

	recode_weights(weights->significand, negative, &rows);
	for (const struct operand *operand = operands; operand < operands + count; operand++) {
		u32v input = broadcast(operand->significand);
		u32v shift = (u32v)(sums->scale[operand->window] - scale - operand->scale);
		struct carry_save high = booth_half(&rows, input, 1);
		struct carry_save total =
			compress(compress(booth_half(&rows, input, 0), high.sum), high.carry);

		sums->partial[operand->window] += shift_right(total.sum, shift) +
						  shift_right(total.carry, shift) -
						  shift_right(broadcast(MAC_PRODUCT_BIAS), shift);
	}
}

INLINE void find_scales(const struct fp16_block *block, const struct weights *weights, u32 size,
			s32v *scales)
{
	for (u32 element = 0; element < size; element++) {
		s32v scale = weights[element].scale;

		for (int sign = 0; sign < 2; sign++) {
			const struct operand *operand = block->operands[element][sign];
			const struct operand *end = operand + block->counts[element][sign];

			for (; operand < end; operand++)
				scales[operand->window] =
					larger(scales[operand->window], scale + operand->scale);
		}
	}
}

INLINE void collect_partials(const struct fp16_block *block, u32 position, struct step_sums *sums)
{
	u32 outputs = block->job->window_outputs, windows = block->num_windows;

	for (u32 output = 0; output < outputs; output++) {
		int sign = outputs > 1 ? winograd_sign(output, position) : 1;
		u32 flip = sign < 0 ? ~0U : 0;

		for (u32 window = 0; sign && window < windows; window++) {
			s32v partial = (s32v)((sums->partial[window] ^ flip) - flip);

			sums->high[output][window] += partial >> 16;
			sums->low[output][window] += partial & 0xffff;
		}
	}
	memset(sums->partial, 0, windows * sizeof(u32v));
}

INLINE void sum_step(const struct fp16_block *block, const struct step *step, u32 first_kernel,
		     struct step_sums *sums)
{
	u32 outputs = block->job->window_outputs;
	u32 together = outputs > 1 ? WINOGRAD_CHANNELS : PRODUCTS_PER_SUM;
	size_t used = block->num_windows * sizeof(u32v);
	struct weights weights[MAX_STEP_ELEMENTS];

	memset(sums->scale, 0, used);
	memset(sums->partial, 0, used);
	for (u32 output = 0; output < outputs; output++) {
		memset(sums->high[output], 0, used);
		memset(sums->low[output], 0, used);
	}
	load_weights(block->job, step, first_kernel, weights);
	find_scales(block, weights, step->size, sums->scale);

	for (u32 first = 0; first < step->size; first += together) {
		for (u32 i = first; i < smaller(first + together, step->size); i++) {
			for (int sign = 0; sign < 2; sign++) {
				if (block->counts[i][sign])
					add_products(&weights[i], weights[i].negative ^ -sign,
						     block->operands[i][sign],
						     block->counts[i][sign], sums);
			}
		}
		collect_partials(block, first / WINOGRAD_CHANNELS, sums);
	}
}

INLINE doublev round_to_bits(u64v word, u32 bits)
{
	return (doublev)((word + DOUBLE_HALF_UNIT(bits)) & -(2 * DOUBLE_HALF_UNIT(bits)));
}

INLINE doublev accumulate(doublev total, doublev addend)
{
	doublev sum = total + addend, taken = sum - total;
	doublev lost = (total - (sum - taken)) + (addend - taken);

	return round_to_bits((u64v)sum + (u64v)(lost * sum < 0), CACC_SUM_BITS);
}

INLINE doublev step_sum(const struct step_sums *sums, u32 window, u32 output, int half)
{
	/* A whole number added to 2^52 lands in the low bits, from where it moves to the exponent. */
	doublev exponent = to_doubles(sums->scale[window], half) + (0x1p52 + 1023 - MAC_SCALE_BIAS);

	return (to_doubles(sums->high[output][window], half) * 0x1p16 +
		to_doubles(sums->low[output][window], half)) *
	       (doublev)((u64v)exponent << 52);
}

/* The totals are in the order [vector of kernels][window][output][lane]. */
static TARGET void add_step(struct fp16_block *block, const struct step *step)
{
	u32 outputs = block->job->window_outputs, windows = block->num_windows;
	doublev *total = (doublev *)block->totals;
	struct step_sums sums;

	for (u32 kernel = block->first_kernel; kernel < block->end_kernel; kernel += LANES) {
		sum_step(block, step, kernel, &sums);
		for (u32 window = 0; window < windows; window++) {
			for (u32 output = 0; output < outputs; output++, total += 2) {
				total[0] = accumulate(total[0], step_sum(&sums, window, output, 0));
				total[1] = accumulate(total[1], step_sum(&sums, window, output, 1));
			}
		}
	}
}

static TARGET void deliver(const struct fp16_block *block)
{
	const u64v *total = (const u64v *)block->totals;
	const struct job *job = block->job;

	for (u32 kernel = block->first_kernel; kernel < block->end_kernel; kernel += LANES) {
		for (u32 window = 0; window < block->num_windows; window++) {
			for (u32 output = 0; output < job->window_outputs; output++) {
				u32 *to = job->output + block->windows[window].target +
					  job_output_index(job, kernel, output);

				for (int half = 0; half < 2; half++)
					((half_floatv *)to)[half] = __builtin_convertvector(
						round_to_bits(*total++, CACC_OUTPUT_BITS),
						half_floatv);
			}
		}
	}
}
