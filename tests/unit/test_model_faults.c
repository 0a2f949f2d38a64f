// SPDX-License-Identifier: MIT
/* The model's options: injected faults and preset counters. */
#include "tests/unit/model_bench.h"

#include <stdio.h>

/* Returns what waiting for one BDMA operation comes to. */
static enum model_state copy(void)
{
	SET(GLB, S_INTR_STATUS, UINT32_MAX);
	start_bdma(0, ATOM);
	return model_wait(model, MODEL_NEVER);
}

static void a_lost_interrupt_leaves_its_status(void **state)
{
	(void)state;
	configure("fault=lost-irq@2");
	assert_int_equal(copy(), MODEL_INTERRUPT);
	assert_int_equal(copy(), MODEL_IDLE);
	assert_int_equal(GET(GLB, S_INTR_STATUS), BDMA_DONE);
	assert_int_equal(copy(), MODEL_INTERRUPT);
	assert_int_equal(model_counts(model).interrupts, 2);
}

static void a_late_interrupt_follows_its_status(void **state)
{
	(void)state;
	configure("fault=late-irq:7");
	start_bdma(0, ATOM);
	assert_int_equal(model_wait(model, 6 * MS), MODEL_BUSY);
	assert_int_equal(GET(GLB, S_INTR_STATUS), BDMA_DONE);
	assert_in_range(model_injected_delay(model), MS, 2 * MS);
	assert_int_equal(model_wait(model, 8 * MS), MODEL_INTERRUPT);
}

static void a_spurious_interrupt_has_no_status(void **state)
{
	(void)state;
	configure("fault=spurious-irq fault=spurious-irq@1");
	assert_int_equal(take_interrupt(), 0);
	assert_false(model_interrupt(model));

	start_bdma(0, ATOM);
	assert_int_equal(take_interrupt(), BDMA_DONE);
	assert_false(model_interrupt(model));
	assert_int_equal(take_interrupt(), 0);
	assert_int_equal(model_wait(model, MODEL_NEVER), MODEL_IDLE);
}

static void a_disconnected_line_outlasts_a_reset(void **state)
{
	(void)state;
	configure("fault=no-irq");
	model_reset(model);
	assert_int_equal(copy(), MODEL_IDLE);
	configure("fault=none");
	assert_true(model_interrupt(model));
}

static void a_stuck_engine_needs_a_reset(void **state)
{
	(void)state;
	memory[0] = 5;
	configure("fault=stuck-engine:sdp");
	start_sdp_copy(0, 0x100);
	assert_int_equal(copy(), MODEL_INTERRUPT);
	expect_hang("SDP is stuck");
	assert_int_equal(memory[0x100], 0);

	model_reset(model);
	start_sdp_copy(0, 0x100);
	assert_int_equal(take_interrupt(), SDP_DONE);
	assert_int_equal(memory[0x100], 5);
}

static void a_stuck_convolution_holds_its_sdp(void **state)
{
	(void)state;
	configure("fault=stuck-engine@2");
	assert_int_equal(copy(), MODEL_INTERRUPT);
	program_conv(0, 0x100, 0x200);
	enable_conv();
	assert_int_equal(settle(), BDMA_DONE | DATA_DONE | WEIGHTS_DONE);
	expect_hang("CONV is stuck");
}

static void a_stuck_status_bit_can_only_be_masked(void **state)
{
	(void)state;
	configure("fault=stuck-status");
	assert_int_equal(copy(), MODEL_INTERRUPT);
	assert_int_equal(take_interrupt(), BDMA_DONE);
	assert_int_equal(take_interrupt(), BDMA_DONE);
	SET(GLB, S_INTR_MASK, BDMA_DONE);
	assert_false(model_interrupt(model));
	model_reset(model);
	assert_int_equal(GET(GLB, S_INTR_STATUS), 0);
}

static void an_operation_can_end_without_its_status(void **state)
{
	(void)state;
	memory[0] = 5;
	configure("fault=lost-status");
	assert_int_equal(copy(), MODEL_IDLE);
	assert_int_equal(GET(GLB, S_INTR_STATUS), 0);
	assert_int_equal(memory[ATOM], 5);
}

static void the_flush_bit_can_stay_clear(void **state)
{
	(void)state;
	configure("fault=no-flush");
	assert_int_equal(GET(CDMA, S_CBUF_FLUSH_STATUS), 0);
	program_conv(0, 0x100, 0x200);
	enable_conv();
	expect_violation("S_CBUF_FLUSH_STATUS");
}

static void a_slow_device_still_advances(void **state)
{
	(void)state;
	configure("fault=slow:20");
	program_conv(0, 0x100, 0x200);
	enable_conv();
	SET(GLB, S_INTR_MASK, DATA_DONE | WEIGHTS_DONE);
	assert_int_equal(model_wait(model, 19 * MS), MODEL_BUSY);
	assert_true(take_interrupt() & CACC_DONE);
	assert_int_equal(take_interrupt(), SDP_DONE);
	assert_in_range(model_now(model), 40 * MS, 41 * MS);
}

static u32 sdp_write_stalls(unsigned int group, bool counting)
{
	select_group(group);
	SET(SDP, D_PERF_ENABLE, counting);
	start_sdp_copy(0, 0x100);
	settle();
	return GET(SDP, D_PERF_WDMA_WRITE_STALL);
}

static void a_stall_value_arrives_at_its_operation(void **state)
{
	(void)state;
	configure("counter=SDP.D_PERF_WDMA_WRITE_STALL@2:77");
	assert_int_equal(sdp_write_stalls(0, true), 0);
	assert_int_equal(sdp_write_stalls(1, true), 77);
	assert_int_equal(sdp_write_stalls(0, true), 0);
	assert_int_equal(sdp_write_stalls(1, true), 0);

	configure("counter=sdp.d_perf_wdma_write_stall:0x10");
	assert_int_equal(sdp_write_stalls(0, false), 0);
	assert_int_equal(sdp_write_stalls(1, true), 16);
	assert_int_equal(sdp_write_stalls(0, true), 16);
}

static void a_bdma_stall_value_goes_to_the_group_that_ran(void **state)
{
	(void)state;
	configure("counter=BDMA.STATUS_GRP0_READ_STALL:9");
	SET(BDMA, CFG_STATUS, 1);
	queue_bdma(0, ATOM);
	SET(BDMA, CFG_LAUNCH1, 1);
	settle();
	assert_int_equal(GET(BDMA, STATUS_GRP0_READ_STALL), 0);
	assert_int_equal(GET(BDMA, STATUS_GRP1_READ_STALL), 9);
}

static void a_bad_option_is_named_and_changes_nothing(void **state)
{
	static const char *const bad[] = {
		"colour=red",
		"seed",
		"seed=-1",
		"rom=2",
		"threads=9",
		"isa=mmx",
		"bus=1us",
		"fault=fire",
		"fault=lost-irq@0",
		"fault=lost-irq:3",
		"fault=stuck-engine:gpu",
		"fault=slow@2",
		"counter=SDP.D_PERF_LUT_UFLOW:1",
		"counter=PDP.D_PERF_WRITE_STALL",
	};
	char options[MODEL_TEXT_SIZE], error[MODEL_TEXT_SIZE];

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++) {
		snprintf(options, sizeof(options), "fault=no-irq,%s", bad[i]);
		assert_false(model_configure(model, options, error));
		assert_non_null(strstr(error, bad[i]));
	}
	start_bdma(0, ATOM);
	assert_false(model_configure(model, "dirty", error));
	assert_int_equal(take_interrupt(), BDMA_DONE);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_on_bench(a_lost_interrupt_leaves_its_status),
		cmocka_unit_test_on_bench(a_late_interrupt_follows_its_status),
		cmocka_unit_test_on_bench(a_spurious_interrupt_has_no_status),
		cmocka_unit_test_on_bench(a_disconnected_line_outlasts_a_reset),
		cmocka_unit_test_on_bench(a_stuck_engine_needs_a_reset),
		cmocka_unit_test_on_bench(a_stuck_convolution_holds_its_sdp),
		cmocka_unit_test_on_bench(a_stuck_status_bit_can_only_be_masked),
		cmocka_unit_test_on_bench(an_operation_can_end_without_its_status),
		cmocka_unit_test_on_bench(the_flush_bit_can_stay_clear),
		cmocka_unit_test_on_bench(a_slow_device_still_advances),
		cmocka_unit_test_on_bench(a_stall_value_arrives_at_its_operation),
		cmocka_unit_test_on_bench(a_bdma_stall_value_goes_to_the_group_that_ran),
		cmocka_unit_test_on_bench(a_bad_option_is_named_and_changes_nothing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
