// SPDX-License-Identifier: MIT
/* The multiplier loops for AVX2. */
#ifdef __x86_64__
#include <immintrin.h>

#define TARGET __attribute__((target("avx2,fma")))
#define LANES 8
/* AVX2's multiplication of bytes saturates, so they are widened. */
#define INPUT_BYTES 2
#define INPUT_BIAS 0
#define TILE_VECTORS 2
#define TILE_WINDOWS 5

#include "vp/model/conv/lanes.h"

INLINE u32v dot_words(u32v sum, u32v input, u32v weights)
{
	return sum + (u32v)_mm256_madd_epi16((__m256i)input, (__m256i)weights);
}

/* Both factors fit 16 bits, and the second is not negative. */
INLINE u32v multiply_add(u32v sum, u32v a, u32v b)
{
	return dot_words(sum, a, b);
}

INLINE u32v parity(u32v a, u32v b, u32v c)
{
	return a ^ b ^ c;
}

INLINE u32v majority(u32v a, u32v b, u32v c)
{
	return (a & b) | ((a ^ b) & c);
}

/* Shifts of 32 to 127 give zero. */
INLINE u32v shift_right(u32v value, u32v shift)
{
	return (u32v)_mm256_srlv_epi32((__m256i)value, (__m256i)shift);
}

INLINE s32v larger(s32v a, s32v b)
{
	return (s32v)_mm256_max_epi32((__m256i)a, (__m256i)b);
}

INLINE doublev to_doubles(s32v value, int half)
{
	return (doublev)_mm256_cvtepi32_pd(half ? _mm256_extracti128_si256((__m256i)value, 1) :
						  _mm256_castsi256_si128((__m256i)value));
}

#include "vp/model/conv/loops_fp16.h"
#include "vp/model/conv/loops_int8.h"

const struct vector_code avx2_code = {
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
