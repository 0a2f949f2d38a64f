// SPDX-License-Identifier: MIT
/*
 * An output that meets NaNs becomes the first of them, even if that is multiplied by zero.
 * Within a step, the weights come before the input.
 */
#include "vp/model/conv/job.h"

#define NO_STEP UINT32_MAX

struct first_nan {
	u32 step;
	u16 value;
};

static struct first_nan first_in_kernel(const struct job *job, u32 kernel)
{
	for (u32 step = 0; step < job->num_steps; step++) {
		const u16 *weights = job->weights;

		weights += job_weight_index(job, kernel, &job->steps[step]);
		for (u32 i = 0; i < job->steps[step].size; i++) {
			if (half_is_nan(weights[i]))
				return (struct first_nan){ step, weights[i] };
		}
	}
	return (struct first_nan){ .step = NO_STEP };
}

static struct first_nan first_in_window(const struct job *job, const struct window *window)
{
	const u16 *input = (const u16 *)job->input + window->origin;

	for (u32 step = 0; step < job->num_steps; step++) {
		const u32 *offsets = job->offsets + job->steps[step].first;

		for (u32 i = 0; i < job->steps[step].size; i++) {
			if (half_is_nan(input[offsets[i]]))
				return (struct first_nan){ step, input[offsets[i]] };
		}
	}
	return (struct first_nan){ .step = NO_STEP };
}

/* Unlike in IEEE's conversion, the payload stays in the low bits. */
static u32 widen_nan(u16 half)
{
	return (u32)(half & HALF_SIGN) << 16 | 0x7f800000 | (half & HALF_FRACTION);
}

bool job_propagate_nans(struct job *job)
{
	u32 kernels = job->layer->kernels;
	struct first_nan *in_kernels =
		scratch_reserve(job->model, &job->workspace->nans, kernels * sizeof(*in_kernels));

	if (!in_kernels)
		return false;
	for (u32 kernel = 0; kernel < kernels; kernel++)
		in_kernels[kernel] = first_in_kernel(job, kernel);

	for (u32 window = 0; window < job->num_windows; window++) {
		struct first_nan in_window = first_in_window(job, &job->windows[window]);
		u32 *output = job->output + job->windows[window].target;

		for (u32 kernel = 0; kernel < kernels; kernel++) {
			struct first_nan first = in_kernels[kernel];

			if (in_window.step < first.step)
				first = in_window;
			for (u32 i = 0; first.step != NO_STEP && i < job->window_outputs; i++)
				output[job_output_index(job, kernel, i)] = widen_nan(first.value);
		}
	}
	return true;
}
