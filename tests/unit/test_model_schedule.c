// SPDX-License-Identifier: MIT
/* When the model's engines read, write and interrupt. */
#include "tests/unit/model_bench.h"

#include <stdio.h>

#define SEEDS 64
#define CONV_EVENTS (DATA_DONE | WEIGHTS_DONE | CACC_DONE | SDP_DONE)

static void an_operation_reads_at_its_enable_and_writes_at_its_end(void **state)
{
	(void)state;
	memory[0] = 5;
	start_sdp_copy(0, 0x100);
	assert_int_equal(model_wait(model, 1), MODEL_BUSY);
	memory[0] = 6;
	assert_int_equal(memory[0x100], 0);
	assert_int_equal(take_interrupt(), SDP_DONE);
	assert_int_equal(memory[0x100], 5);
}

static void rdma_can_read_before_the_previous_output_lands(void **state)
{
	(void)state;
	memory[0] = 5;
	memory[0x100] = 9;
	start_sdp_copy(0, 0x100);
	select_group(1);
	start_sdp_copy(0x100, 0x200);
	settle();
	assert_int_equal(memory[0x100], 5);
	assert_int_equal(memory[0x200], 9);
}

static u8 chain_two_convolutions(bool wait)
{
	bench_start("nv_full", "");
	memory[0] = 5;
	memory[0x100] = 3;
	memory[0x200] = 1;
	program_conv(0, 0x100, 0x200);
	enable_conv();
	if (wait)
		settle();
	select_group(1);
	program_conv(0x200, 0x100, 0x300);
	enable_conv();
	settle();
	return memory[0x300];
}

static void a_missed_dependency_gives_wrong_bytes(void **state)
{
	(void)state;
	assert_int_equal(chain_two_convolutions(true), 5 * 3 * 3);
	assert_int_equal(chain_two_convolutions(false), 1 * 3);
}

static void seeds_vary_interrupts_within_the_hardwares_order(void **state)
{
	bool data_first = false, weights_first = false, merged = false;

	(void)state;
	for (int seed = 1; seed <= SEEDS; seed++) {
		char options[32];
		u32 seen = 0;

		snprintf(options, sizeof(options), "seed=%d", seed);
		bench_start("nv_full", options);
		program_conv(0, 0x100, 0x200);
		enable_conv();
		while (seen != CONV_EVENTS) {
			u32 status = take_interrupt();

			seen |= status;
			data_first |= seen == DATA_DONE;
			weights_first |= seen == WEIGHTS_DONE;
			merged |= status & (status - 1);
			assert_true(!(seen & CACC_DONE) ||
				    (seen & DATA_DONE && seen & WEIGHTS_DONE));
			assert_true(!(seen & SDP_DONE) || seen & CACC_DONE);
		}
	}
	assert_true(data_first && weights_first && merged);
}

static void a_slow_bus_lets_the_hardware_run_between_accesses(void **state)
{
	(void)state;
	start_bdma(0, ATOM);
	assert_int_equal(GET(GLB, S_INTR_STATUS), 0);
	configure("bus=5000");
	assert_int_equal(GET(GLB, S_INTR_STATUS), BDMA_DONE);
}

static void work_that_cannot_finish_is_explained(void **state)
{
	(void)state;
	program_sdp_copy(0, 0x100);
	ENABLE(SDP);
	expect_hang("SDP waits for its RDMA block");

	bench_start("nv_full", "");
	program_conv(0, 0x100, 0x200);
	ENABLE(SDP);
	ENABLE(CACC);
	expect_hang("CONV waits for CMAC_B; SDP waits for a convolution");

	bench_start("nv_full", "");
	select_group(1);
	start_sdp_copy(0, 0x100);
	expect_hang("SDP runs group 0 next");
}

static void an_sdp_rdma_with_nothing_to_read_ends_at_once(void **state)
{
	(void)state;
	program_sdp_copy(0, 0x100);
	SET(SDP_RDMA, D_FEATURE_MODE_CFG, SDP_RDMA_D_FEATURE_MODE_CFG__FLYING_MODE);
	ENABLE(SDP_RDMA);
	assert_int_equal(model_wait(model, MODEL_NEVER), MODEL_IDLE);
	assert_int_equal(GET(SDP_RDMA, S_POINTER), DLA_S_POINTER__CONSUMER);
}

static void bdma_has_twenty_slots(void **state)
{
	(void)state;
	memset(memory, 7, ATOM);
	for (u32 i = 1; i <= 21; i++)
		queue_bdma(0, i * ATOM);
	expect_violation("BDMA: all 20 slots are full");
	assert_int_equal(GET(BDMA, STATUS), 0);

	SET(BDMA, CFG_LAUNCH1, 1);
	assert_int_equal(GET(BDMA, STATUS), BDMA_STATUS__GRP1_BUSY);
	assert_int_equal(take_interrupt(), BDMA_DONE << 1);
	assert_int_equal(GET(BDMA, STATUS), BDMA_STATUS__IDLE | 20);
	assert_int_equal(memory[20 * ATOM + ATOM - 1], 7);
	assert_int_equal(memory[20 * ATOM + ATOM], 0);
}

static void bdma_groups_run_in_the_order_of_their_launches(void **state)
{
	(void)state;
	memory[0] = 7;
	start_bdma(0, 0x100);
	SET(BDMA, CFG_LAUNCH0, 1);
	expect_violation("group 0 is launched while it is busy");
	queue_bdma(0x100, 0x200);
	SET(BDMA, CFG_LAUNCH1, 1);
	assert_int_equal(take_interrupt(), BDMA_DONE);
	assert_int_equal(take_interrupt(), BDMA_DONE << 1);
	assert_int_equal(memory[0x200], 7);

	SET(BDMA, CFG_LAUNCH0, 1);
	expect_violation("launched with no transfer");
	expect_hang("BDMA stopped");
}

/* Two pixels a line and one line, from @from to @to. Every stride is 64 bytes. */
static void run_rubik(u32 mode, u32 channels, u32 from, u32 to)
{
	SET(RBK, D_MISC_CFG, mode);
	SET(RBK, D_DATAIN_SIZE_0, 2 - 1);
	SET(RBK, D_DATAIN_SIZE_1, channels - 1);
	SET(RBK, D_DATAOUT_SIZE_1, channels - 1);
	SET(RBK, D_DAIN_ADDR_LOW, MEMORY_BASE + from);
	SET(RBK, D_DAOUT_ADDR_LOW, MEMORY_BASE + to);
	SET(RBK, D_DAIN_PLANAR_STRIDE, 64);
	SET(RBK, D_DAOUT_PLANAR_STRIDE, 64);
	SET(RBK, D_CONTRACT_STRIDE_0, 64);
	ENABLE(RBK);
	SET(RBK, S_POINTER, !(GET(RBK, S_POINTER) & 1));
	settle();
}

static void rubik_splits_merges_and_contracts(void **state)
{
	(void)state;
	memcpy(memory, "abc", 4);
	memcpy(memory + ATOM, "ABC", 4);
	run_rubik(1, 3, 0, 0x100);
	assert_string_equal((char *)memory + 0x100, "aA");
	assert_string_equal((char *)memory + 0x180, "cC");
	run_rubik(2, 3, 0x100, 0x40);
	assert_memory_equal(memory + 0x40, memory, 0x40);

	memory[0x40] = 'x';
	SET(RBK, D_DECONV_STRIDE, 2 - 1);
	run_rubik(0, ATOM, 0, 0x200);
	assert_string_equal((char *)memory + 0x200, "abc");
	assert_string_equal((char *)memory + 0x220, "xbc");
	assert_string_equal((char *)memory + 0x240, "ABC");

	run_rubik(3, 3, 0, 0x100);
	expect_violation("RBK: mode 3 is undefined");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_on_bench(an_operation_reads_at_its_enable_and_writes_at_its_end),
		cmocka_unit_test_on_bench(rdma_can_read_before_the_previous_output_lands),
		cmocka_unit_test_on_bench(a_missed_dependency_gives_wrong_bytes),
		cmocka_unit_test_on_bench(seeds_vary_interrupts_within_the_hardwares_order),
		cmocka_unit_test_on_bench(a_slow_bus_lets_the_hardware_run_between_accesses),
		cmocka_unit_test_on_bench(work_that_cannot_finish_is_explained),
		cmocka_unit_test_on_bench(an_sdp_rdma_with_nothing_to_read_ends_at_once),
		cmocka_unit_test_on_bench(bdma_has_twenty_slots),
		cmocka_unit_test_on_bench(bdma_groups_run_in_the_order_of_their_launches),
		cmocka_unit_test_on_bench(rubik_splits_merges_and_contracts),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
