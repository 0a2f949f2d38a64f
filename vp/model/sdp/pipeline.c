// SPDX-License-Identifier: MIT
/* Takes a cube through SDP's stages, a block at a time. */
#include "vp/model/post/feature.h"
#include "vp/model/post/smallfloat.h"
#include "vp/model/sdp/sdp.h"

struct block {
	_Alignas(64) s32 values[SDP_BLOCK];
	struct sdp_operands operands[SDP_UNITS];
};

static u32 block_size(size_t remaining)
{
	return remaining < SDP_BLOCK ? (u32)remaining : SDP_BLOCK;
}

static void flush_nan(const struct sdp_job *job, s32 *values, u32 count)
{
	if (!job->program->nan_to_zero)
		return;

	for (u32 i = 0; i < count; i++)
		values[i] = fp32_is_nan(values[i]) ? 0 : values[i];
}

/* Repeats the first @period values until there are @count. */
static void repeat(s32 *values, u32 period, u32 count)
{
	for (u32 done = period; done < count; done *= 2)
		memcpy(values + done, values,
		       (done < count - done ? done : count - done) * sizeof(*values));
}

/* Loads @count operands from number @first on, and repeats them to make @total. */
static void load_operands(const struct sdp_job *job, const struct sdp_stream *stream,
			  struct sdp_operands *operands, size_t first, u32 count, u32 total)
{
	s32 *targets[] = { stream->alu ? operands->alu : operands->mul, operands->mul };
	u32 step = stream->alu + stream->mul;

	for (u32 i = 0; i < step; i++) {
		const u8 *data = stream->memory.data;

		data += (first * step + i) * precision_bytes(stream->precision);
		job->stages->widen(targets[i], data, stream->precision, step, count);
		flush_nan(job, targets[i], count);
		repeat(targets[i], count, total);
	}
}

static void load_input(const struct sdp_job *job, s32 *values, size_t first, u32 count)
{
	if (job->from_cacc) {
		memcpy(values, job->from_cacc + first, count * sizeof(*values));
	} else {
		enum precision precision = job->fetch->input_precision;
		const u8 *data = job->fetch->input.data;

		data += first * precision_bytes(precision);
		job->stages->widen(values, data, precision, 1, count);
	}
	flush_nan(job, values, count);
}

static void compute_block(struct sdp_job *job, struct block *block, size_t first, u32 count)
{
	const struct sdp_program *program = job->program;
	u8 *output = (u8 *)job->output + first * precision_bytes(program->output);

	load_input(job, block->values, first, count);
	for (int unit = SDP_X1; unit <= SDP_X2; unit++)
		if (program->units[unit].enabled)
			job->stages->x_unit(program, &program->units[unit], block->values,
					    &block->operands[unit], count);
	if (program->units[SDP_Y].enabled)
		sdp_y_unit(program, block->values, &block->operands[SDP_Y], count, &job->counts);

	if (!program->equality) {
		job->stages->convert(program, output, block->values, count, &job->counts);
		return;
	}
	for (u32 i = 0; i < count; i++)
		job->counts.unequal |= (u16)block->values[i] != 0;
}

/* Every item of a batch gets the same operands. */
static void compute_surface(struct sdp_job *job, struct block *block, u32 batch, u32 surface)
{
	const struct cube *cube = &job->program->cube;
	size_t size = (size_t)cube->width * cube->height * cube->lanes;
	size_t batch_start = batch * feature_elements(cube);

	for (size_t done = 0; done < size; done += SDP_BLOCK) {
		size_t first = surface * size + done;
		u32 count = block_size(size - done);

		for (int unit = 0; job->fetch && unit < SDP_UNITS; unit++) {
			const struct sdp_stream *stream = &job->fetch->streams[unit];
			struct sdp_operands *operands = &block->operands[unit];

			if (stream->per_element)
				load_operands(job, stream, operands, first, count, count);
			else if (!done)
				load_operands(job, stream, operands, (size_t)surface * cube->lanes,
					      cube->lanes, count);
		}
		compute_block(job, block, batch_start + first, count);
	}
}

void sdp_compute(struct sdp_job *job)
{
	const struct cube *cube = &job->program->cube;
	struct block block;

	for (int unit = 0; unit < SDP_UNITS; unit++) {
		for (u32 i = 0; i < SDP_BLOCK; i++) {
			block.operands[unit].alu[i] = job->program->units[unit].alu.constant;
			block.operands[unit].mul[i] = job->program->units[unit].mul.constant;
		}
	}

	for (u32 batch = 0; batch < cube->batches; batch++)
		for (u32 surface = 0; surface < feature_surfaces(cube); surface++)
			compute_surface(job, &block, batch, surface);
}
