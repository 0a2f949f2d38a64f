/* SPDX-License-Identifier: MIT */
/* Vector types for an isa_*.c, which first defines LANES and its functions' TARGET attribute. */
#ifndef CONV_LANES_H
#define CONV_LANES_H

#include "vp/model/conv/vector.h"

#define VECTOR_OF(type, count) type __attribute__((vector_size((count) * sizeof(type)), may_alias))

typedef VECTOR_OF(u32, LANES) u32v;
typedef VECTOR_OF(s32, LANES) s32v;
/* These hold half as many lanes. */
typedef VECTOR_OF(u64, LANES / 2) u64v;
typedef VECTOR_OF(double, LANES / 2) doublev;
typedef VECTOR_OF(float, LANES / 2) half_floatv;

#define INLINE static inline __attribute__((always_inline)) TARGET
#define UNROLLED _Pragma("GCC unroll 16")

INLINE u32v broadcast(u32 word)
{
	return (u32v){ 0 } + word;
}

#endif
