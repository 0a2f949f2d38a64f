// SPDX-License-Identifier: MIT
/* The multiplier loops for NEON, as every arm64 CPU has it. */
#ifdef __aarch64__
#include <arm_neon.h>

#define TARGET
#define LANES 4
#define INPUT_BYTES 1
#define INPUT_BIAS 0
#define TILE_VECTORS 4
#define TILE_WINDOWS 4

#include "vp/model/conv/lanes.h"

INLINE u32v dot_words(u32v sum, u32v input, u32v weights)
{
	int8x16_t a = (int8x16_t)input, b = (int8x16_t)weights;
	int32x4_t low = vpaddlq_s16(vmull_s8(vget_low_s8(a), vget_low_s8(b)));
	int32x4_t high = vpaddlq_s16(vmull_high_s8(a, b));

	return sum + (u32v)vpaddq_s32(low, high);
}

INLINE u32v multiply_add(u32v sum, u32v a, u32v b)
{
	return sum + a * b;
}

INLINE u32v parity(u32v a, u32v b, u32v c)
{
	return a ^ b ^ c;
}

INLINE u32v majority(u32v a, u32v b, u32v c)
{
	return (u32v)vbslq_u32((uint32x4_t)(a ^ b), (uint32x4_t)c, (uint32x4_t)a);
}

/* Shifts of 32 to 127 give zero. */
INLINE u32v shift_right(u32v value, u32v shift)
{
	return (u32v)vshlq_u32((uint32x4_t)value, (int32x4_t)-shift);
}

INLINE s32v larger(s32v a, s32v b)
{
	return (s32v)vmaxq_s32((int32x4_t)a, (int32x4_t)b);
}

INLINE doublev to_doubles(s32v value, int half)
{
	int32x4_t words = (int32x4_t)value;

	return (doublev)vcvtq_f64_s64(half ? vmovl_high_s32(words) :
					     vmovl_s32(vget_low_s32(words)));
}

#include "vp/model/conv/loops_fp16.h"
#include "vp/model/conv/loops_int8.h"

const struct vector_code neon_code = {
	.input_bytes = INPUT_BYTES,
	.input_bias = INPUT_BIAS,
	.tile_kernels = TILE_KERNELS,
	.tile_windows = TILE_WINDOWS,
	.recode_input = recode_input,
	.run_tile = run_tile,
	.add_step = add_step,
	.deliver = deliver,
};
#endif
