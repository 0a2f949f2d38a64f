/* SPDX-License-Identifier: MIT */
/* A model with a little memory, and the smallest operations, for the tests of the model's core. */
#ifndef MODEL_BENCH_H
#define MODEL_BENCH_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "vp/model/model.h"

#define MEMORY_BASE 0x10000000u
#define MEMORY_SIZE 0x10000u
#define ATOM 32
#define MS 1000000ull

#define SDP_DONE GLB_S_INTR_STATUS__SDP_DONE_STATUS0
#define PDP_DONE GLB_S_INTR_STATUS__PDP_DONE_STATUS0
#define BDMA_DONE GLB_S_INTR_STATUS__BDMA_DONE_STATUS0
#define DATA_DONE GLB_S_INTR_STATUS__CDMA_DAT_DONE_STATUS0
#define WEIGHTS_DONE GLB_S_INTR_STATUS__CDMA_WT_DONE_STATUS0
#define CACC_DONE GLB_S_INTR_STATUS__CACC_DONE_STATUS0

#define GET(block, name) bench_read(DLA_BLOCK_##block, block##_##name)
#define SET(block, name, value) bench_write(DLA_BLOCK_##block, block##_##name, value)
#define ENABLE(block) SET(block, D_OP_ENABLE, 1)

#define cmocka_unit_test_on_bench(test)                                                            \
	cmocka_unit_test_setup_teardown(test, bench_setup, bench_teardown)

extern struct model *model;
extern u8 memory[MEMORY_SIZE]; /* at MEMORY_BASE, on both ports */

/* Replaces the model, and clears the memory. */
void bench_start(const char *config, const char *options);
/* Starts an nv_full. Its teardown fails the test if there is a violation that was not expected. */
int bench_setup(void **state);
int bench_teardown(void **state);

void configure(const char *options);
u32 bench_read(enum dla_block block, u32 offset);
void bench_write(enum dla_block block, u32 offset, u32 value);
void select_group(unsigned int group);

/* Waits for an interrupt, and clears and returns its status. */
u32 take_interrupt(void);
/* Runs until nothing more happens, and clears and returns the status. */
u32 settle(void);
/* The next violation that has not been looked at contains @text. */
void expect_violation(const char *text);
void expect_hang(const char *text);

/* These take offsets in the memory, move one atom of int8, and enable nothing. */
void queue_bdma(u32 from, u32 to);
void program_sdp_copy(u32 from, u32 to);
/* to[0] = from[0] * weights[0] + ... */
void program_conv(u32 from, u32 weights, u32 to);

void start_bdma(u32 from, u32 to);
void start_sdp_copy(u32 from, u32 to);
void enable_conv(void);

#endif
