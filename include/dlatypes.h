/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The scalar types of programs written for NVIDIA's library. See docs/migrating.md. */
#ifndef NVDLA_DLATYPES_H
#define NVDLA_DLATYPES_H

#include <stdbool.h>
#include <stdint.h>

typedef int8_t NvS8;
typedef uint8_t NvU8;
typedef int16_t NvS16;
typedef uint16_t NvU16;
typedef int32_t NvS32;
typedef uint32_t NvU32;
typedef int64_t NvS64;
typedef uint64_t NvU64;
typedef uint64_t NvUPtr; /* on 32-bit machines too */
typedef float NvF32;
typedef double NvF64;
typedef bool NvBool;

#define NV_FALSE 0
#define NV_TRUE 1

#endif
