// SPDX-License-Identifier: MIT
/* The multiplier loops for AVX-512 with VNNI. */
#ifdef __x86_64__
#include <immintrin.h>

#define TARGET __attribute__((target("avx512f,avx512bw,avx512dq,avx512vl,avx512vnni")))
#define LANES 16
#define INPUT_BYTES 1
#define INPUT_BIAS 128
#define TILE_VECTORS 4
#define TILE_WINDOWS 6

#include "vp/model/conv/lanes.h"

INLINE u32v dot_words(u32v sum, u32v input, u32v weights)
{
	return (u32v)_mm512_dpbusd_epi32((__m512i)sum, (__m512i)input, (__m512i)weights);
}

/* Both factors fit 16 bits, and the second is not negative. */
INLINE u32v multiply_add(u32v sum, u32v a, u32v b)
{
	return (u32v)_mm512_dpwssd_epi32((__m512i)sum, (__m512i)a, (__m512i)b);
}

INLINE u32v parity(u32v a, u32v b, u32v c)
{
	return (u32v)_mm512_ternarylogic_epi32((__m512i)a, (__m512i)b, (__m512i)c, 0x96);
}

INLINE u32v majority(u32v a, u32v b, u32v c)
{
	return (u32v)_mm512_ternarylogic_epi32((__m512i)a, (__m512i)b, (__m512i)c, 0xe8);
}

/* Shifts of 32 to 127 give zero. */
INLINE u32v shift_right(u32v value, u32v shift)
{
	return (u32v)_mm512_srlv_epi32((__m512i)value, (__m512i)shift);
}

INLINE s32v larger(s32v a, s32v b)
{
	return (s32v)_mm512_max_epi32((__m512i)a, (__m512i)b);
}

INLINE doublev to_doubles(s32v value, int half)
{
	return (doublev)_mm512_cvtepi32_pd(half ? _mm512_extracti64x4_epi64((__m512i)value, 1) :
						  _mm512_castsi512_si256((__m512i)value));
}

#include "vp/model/conv/loops_fp16.h"
#include "vp/model/conv/loops_int8.h"

const struct vector_code avx512_code = {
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
