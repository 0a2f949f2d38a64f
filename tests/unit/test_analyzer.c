// SPDX-License-Identifier: MIT
/* The load analyzer on a fake clock, where every figure can be worked out by hand. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "tests/analyzer/fake.h"

#define TEST(name) static void name(void **state __attribute__((unused)))
#define assert_near(a, b, margin) assert_true(fabs((double)(a) - (double)(b)) <= (margin))
#define assert_ms(ns, ms) assert_near((ns) / 1e6, ms, (ms) / 1000.0)
#define set_hardware_ms(...)                                                                       \
	memcpy(fake.hardware_ms, (double[]){ __VA_ARGS__ }, sizeof((double[]){ __VA_ARGS__ }))
#define assert_loads(...)                                                                          \
	check_loads((double[]){ __VA_ARGS__ }, sizeof((double[]){ __VA_ARGS__ }) / sizeof(double))

static struct fake fake;
static struct load_plan plan;
static struct analyzer analyzer;
static const struct level *const first = analyzer.levels;

/* Concurrency 1 in windows of a second, on a device that takes 10 ms. */
static int reset(void **state __attribute__((unused)))
{
	fake_init(&fake);
	set_hardware_ms(10);
	plan = (struct load_plan){ .start = 1,
				   .end = 1,
				   .step = 1,
				   .max_in_flight = 16,
				   .window_ns = SECOND,
				   .max_trials = 10,
				   .stability_percent = 10 };
	memset(&analyzer, 0, sizeof(analyzer));
	analyzer.plan = &plan;
	analyzer.generator = &fake.generator;
	return 0;
}

static void set_range(enum load_kind kind, double start, double end, double step)
{
	plan.kind = kind;
	plan.start = start;
	plan.end = end;
	plan.step = step;
}

static void sweep_gives(enum level_verdict outcome)
{
	assert_int_equal(analyzer_sweep(&analyzer), outcome);
}

static void check_loads(const double *loads, size_t count)
{
	assert_int_equal(analyzer.num_levels, count);
	for (size_t i = 0; i < count; i++)
		assert_near(analyzer.levels[i].load, loads[i], 1e-9);
}

static int compare_times(const void *a, const void *b)
{
	return (*(uint64_t *)a > *(uint64_t *)b) - (*(uint64_t *)a < *(uint64_t *)b);
}

TEST(percentiles_go_by_nearest_rank)
{
	struct tally *tally = &analyzer.merged;

	assert_true(isnan(tally_mean(tally)) && isnan(tally_percentile(tally, 50)));
	for (uint64_t ns = 200; ns; ns -= 10)
		tally_add(tally, &(struct completion){ .finished_ns = ns });
	assert_near(tally_mean(tally), 105, 0);
	assert_near(tally_percentile(tally, 1), 10, 0);
	assert_near(tally_percentile(tally, 50), 100, 0);
	assert_near(tally_percentile(tally, 51), 110, 0);
	assert_near(tally_percentile(tally, 95), 190, 0);
	assert_near(tally_percentile(tally, 99), 200, 0);
}

TEST(merged_percentiles_are_within_a_thousandth_of_a_sort)
{
	unsigned short random[3] = { 0 };
	static uint64_t times[3000];

	for (size_t i = 0; i < 3000; i++) {
		times[i] = (uint64_t)exp2(63 * erand48(random));
		tally_add(&analyzer.windows[i % 3],
			  &(struct completion){ .finished_ns = times[i] });
	}
	for (size_t i = 0; i < 3; i++)
		tally_merge(&analyzer.merged, &analyzer.windows[i]);
	qsort(times, 3000, sizeof(*times), compare_times);
	for (int percent = 1; percent <= 100; percent++) {
		double exact = (double)times[30 * percent - 1];

		assert_near(tally_percentile(&analyzer.merged, percent), exact, exact / 1000);
	}
}

TEST(a_steady_device_is_stable_after_three_windows)
{
	set_hardware_ms(8);
	fake.cpu_ns = 2 * MS;
	sweep_gives(LEVEL_STABLE);
	assert_int_equal(first->windows, 3);
	assert_int_equal(first->requests, 300);
	assert_near(first->throughput, 100, 0);
	for (unsigned int i = 0; i < NUM_LATENCIES; i++)
		assert_ms(first->latency_ns[i], 10);
	assert_ms(first->part_ns[PART_HARDWARE], 8);
	assert_ms(first->part_ns[PART_CPU], 2);
	assert_near(first->part_ns[PART_OTHER], 0, 0);
	assert_int_equal(fake.collected, fake.sent);
}

TEST(each_percentile_has_its_own_figure)
{
	/* All are due at once, so request N has a latency of N times 10 ms. */
	set_range(LOAD_CONCURRENCY, 100, 100, 1);
	plan.total_requests = 100;
	sweep_gives(LEVEL_STABLE);
	assert_int_equal(first->verdict, LEVEL_COUNTED);
	assert_int_equal(fake.sent, 100);
	assert_ms(first->latency_ns[LATENCY_MEAN], 505);
	assert_ms(first->latency_ns[LATENCY_MIN], 10);
	assert_ms(first->latency_ns[LATENCY_P50], 500);
	assert_ms(first->latency_ns[LATENCY_P90], 900);
	assert_ms(first->latency_ns[LATENCY_P95], 950);
	assert_ms(first->latency_ns[LATENCY_P99], 990);
	assert_ms(first->latency_ns[LATENCY_MAX], 1000);
}

TEST(concurrency_beyond_the_device_only_queues)
{
	set_range(LOAD_CONCURRENCY, 1, 6, 2);
	sweep_gives(LEVEL_STABLE);
	assert_loads(1, 3, 5);
	assert_int_equal(fake.most_in_flight, 5);
	assert_near(first[2].throughput, 100, 0);
	assert_ms(first[2].latency_ns[LATENCY_P50], 50);
	assert_near(first[2].part_ns[PART_QUEUE] / 1e6, 40, 0.5);
}

TEST(only_the_last_three_windows_count)
{
	set_hardware_ms(40, 10, 10, 20, 5);
	sweep_gives(LEVEL_STABLE);
	assert_int_equal(first->windows, 7);
	assert_int_equal(first->requests, 600);
	assert_ms(first->latency_ns[LATENCY_MAX], 5);
}

TEST(max_trials_ends_the_sweep)
{
	set_hardware_ms(40, 10, 10, 20, 5);
	set_range(LOAD_CONCURRENCY, 1, 4, 1);
	plan.max_trials = 6;
	sweep_gives(LEVEL_UNSTABLE);
	assert_loads(1);
	assert_int_equal(first->windows, 6);
	assert_near(first->throughput_spread, 300, 1e-6);
}

/* At a rate that the device keeps up with, only the latency changes. */
static enum level_verdict with_latencies(double second_ms, double third_ms)
{
	reset(NULL);
	set_hardware_ms(10, second_ms, third_ms);
	set_range(LOAD_CONSTANT_RATE, 10, 10, 1);
	plan.max_trials = 3;
	return analyzer_sweep(&analyzer);
}

TEST(latency_must_agree_from_smallest_to_largest)
{
	assert_int_equal(with_latencies(11, 10.5), LEVEL_STABLE);
	assert_int_equal(with_latencies(11.01, 10.5), LEVEL_UNSTABLE);
	assert_int_equal(with_latencies(10.6, 11.2), LEVEL_UNSTABLE);
	assert_near(first->throughput_spread, 0, 0);
}

TEST(throughput_must_agree_too)
{
	/* Windows get 2, 1 and 2 requests. */
	set_range(LOAD_CONSTANT_RATE, 1.5, 1.5, 1);
	sweep_gives(LEVEL_UNSTABLE);
	assert_near(first->latency_spread, 0, 0);
	assert_near(first->throughput_spread, 100, 1e-6);
}

TEST(empty_windows_never_agree)
{
	set_hardware_ms(20000);
	sweep_gives(LEVEL_UNSTABLE);
	assert_int_equal(first->windows, 10);
	assert_int_equal(first->requests, 0);
}

TEST(a_percentile_is_judged_instead_of_the_mean)
{
	for (int percentile = 0; percentile <= 90; percentile += 90) {
		reset(NULL);
		set_range(LOAD_CONSTANT_RATE, 10, 10, 1);
		plan.percentile = percentile;
		fake.stall_every = 20;
		fake.stall_ns = 50 * MS;
		sweep_gives(percentile ? LEVEL_STABLE : LEVEL_UNSTABLE);
	}
	assert_ms(first->judged_ns, 10);
}

TEST(count_windows_need_both_requests_and_time)
{
	plan.window_requests = 250;
	sweep_gives(LEVEL_STABLE);
	assert_int_equal(first->requests, 750);
	assert_int_equal(first->duration_ns, 7500 * MS);

	reset(NULL);
	plan.window_requests = 5;
	set_hardware_ms(30);
	sweep_gives(LEVEL_STABLE);
	assert_int_equal(first->requests, 3 * 34);
	assert_near(first->throughput, 1000 / 30.0, 1e-9);
}

TEST(warm_up_is_not_measured_and_leaves_no_backlog)
{
	set_range(LOAD_CONSTANT_RATE, 50, 50, 1);
	fake.stall_every = 1000;
	fake.stall_ns = 2 * SECOND;
	plan.warmup_requests = 7;
	plan.total_requests = 20;
	sweep_gives(LEVEL_STABLE);
	assert_int_equal(fake.sent, 27);
	assert_near(first->throughput, 50, 0);
	assert_ms(first->latency_ns[LATENCY_MAX], 10);
}

TEST(a_constant_schedule_does_not_drift)
{
	set_range(LOAD_CONSTANT_RATE, 3, 3, 1);
	plan.total_requests = 3001;
	fake.oversleep_ns = MS;
	sweep_gives(LEVEL_STABLE);
	assert_int_equal(fake.due_ns[1], 333333333);
	assert_int_equal(fake.due_ns[3000], 1000 * SECOND);
	assert_ms(first->latency_ns[LATENCY_P50], 11);
	assert_int_equal(first->late, 0);
}

TEST(poisson_gaps_are_exponential)
{
	unsigned int longer[3] = { 0 };

	set_range(LOAD_POISSON_RATE, 50, 50, 1);
	plan.total_requests = FAKE_LOG;
	sweep_gives(LEVEL_STABLE);
	assert_near(first->throughput, 50, 1);
	for (unsigned int i = 1; i < FAKE_LOG; i++)
		for (unsigned int k = 0; k < 3; k++)
			longer[k] += fake.due_ns[i] - fake.due_ns[i - 1] > (k + 1) * 20 * MS;
	for (unsigned int k = 0; k < 3; k++)
		assert_near((double)longer[k] / FAKE_LOG, exp(-1.0 - k), 0.01);
	/* An M/D/1 queue at half load waits for half a service time. */
	assert_near(first->part_ns[PART_QUEUE] / 1e6, 5, 0.5);
}

/* The first request takes 210 ms, so the next two go out 110 and 20 ms late. */
static void stall_once(uint32_t requests)
{
	reset(NULL);
	set_range(LOAD_CONSTANT_RATE, 10, 10, 1);
	plan.max_in_flight = 1;
	plan.total_requests = requests;
	fake.stall_every = 1000;
	fake.stall_ns = 200 * MS;
	sweep_gives(LEVEL_STABLE);
	assert_int_equal(first->late, 2);
}

TEST(latency_counts_from_when_a_request_was_due)
{
	stall_once(4);
	assert_ms(first->latency_ns[LATENCY_MEAN], (210 + 120 + 30 + 10) / 4.0);
	assert_ms(first->part_ns[PART_DELAY], (110 + 20) / 4.0);
}

TEST(the_warning_begins_above_one_percent_late)
{
	stall_once(200);
	assert_false(level_missed_schedule(&plan, first));
	stall_once(199);
	assert_true(level_missed_schedule(&plan, first));
}

TEST(a_range_reaches_its_end_despite_rounding)
{
	set_range(LOAD_CONSTANT_RATE, 0.1, 0.3, 0.1);
	plan.total_requests = 1;
	sweep_gives(LEVEL_STABLE);
	assert_loads(0.1, 0.2, 0.3);
}

TEST(a_climb_stops_at_the_threshold)
{
	set_range(LOAD_CONCURRENCY, 1, 128, 1);
	plan.threshold_ns = 30 * MS;
	sweep_gives(LEVEL_STABLE);
	assert_loads(1, 2, 3, 4);
	assert_ptr_equal(analyzer_best(&analyzer), first + 2);
}

static void search(double start, double end, double step, double threshold_ms)
{
	reset(NULL);
	set_range(LOAD_CONCURRENCY, start, end, step);
	plan.binary_search = true;
	plan.threshold_ns = threshold_ms * MS;
	plan.window_ns = 20 * SECOND;
	sweep_gives(LEVEL_STABLE);
}

TEST(binary_search_finds_every_boundary)
{
	for (int answer = 1; answer <= 33; answer++) {
		search(1, 33, 1, answer * 10 + 5);
		assert_near(analyzer_best(&analyzer)->load, answer, 0);
		assert_in_range(analyzer.num_levels, 2, 7);
	}
	search(1, 30, 4, 205);
	assert_loads(1, 30, 17, 25, 21);
	search(2, 30, 1, 15);
	assert_loads(2);
	assert_null(analyzer_best(&analyzer));
}

TEST(binary_search_gets_past_rates_that_never_settle)
{
	set_range(LOAD_CONSTANT_RATE, 20, 340, 20);
	plan.binary_search = true;
	plan.threshold_ns = 50 * MS;
	sweep_gives(LEVEL_STABLE);
	assert_loads(20, 340, 180, 100, 140, 120);
	assert_int_equal(first[1].verdict, LEVEL_TOO_SLOW);
	assert_int_equal(first[1].windows, 3);
	assert_near(analyzer_best(&analyzer)->load, 100, 0);
}

TEST(a_level_that_ends_above_the_threshold_is_too_slow)
{
	set_hardware_ms(10, 10, 10, 10, 50);
	set_range(LOAD_CONCURRENCY, 1, 2, 1);
	plan.threshold_ns = 25 * MS;
	plan.max_trials = 3;
	sweep_gives(LEVEL_STABLE);
	assert_int_equal(first[1].verdict, LEVEL_TOO_SLOW);
}

TEST(an_overload_alone_is_no_stable_measurement)
{
	for (int threshold_ms = 0; threshold_ms <= 50; threshold_ms += 50) {
		reset(NULL);
		set_range(LOAD_CONSTANT_RATE, 200, 200, 1);
		plan.threshold_ns = (double)threshold_ms * MS;
		sweep_gives(LEVEL_UNSTABLE);
		assert_near(first->throughput, 100, 0);
		assert_int_equal(fake.most_in_flight, 16);
	}
}

TEST(an_interruption_or_failure_keeps_what_was_measured)
{
	for (int fails = 0; fails <= 1; fails++) {
		reset(NULL);
		set_range(LOAD_CONCURRENCY, 1, 4, 1);
		fake.stop_ns = 4500 * MS;
		fake.stop_event = fails ? LOAD_FAILED : LOAD_INTERRUPTED;
		sweep_gives(fails ? LEVEL_FAILED : LEVEL_INTERRUPTED);
		assert_loads(1, 2);
		assert_int_equal(first->verdict, LEVEL_STABLE);
		assert_int_equal(first[1].requests, 150);
		assert_near(first[1].throughput, 100, 0);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(percentiles_go_by_nearest_rank, reset),
		cmocka_unit_test_setup(merged_percentiles_are_within_a_thousandth_of_a_sort, reset),
		cmocka_unit_test_setup(a_steady_device_is_stable_after_three_windows, reset),
		cmocka_unit_test_setup(each_percentile_has_its_own_figure, reset),
		cmocka_unit_test_setup(concurrency_beyond_the_device_only_queues, reset),
		cmocka_unit_test_setup(only_the_last_three_windows_count, reset),
		cmocka_unit_test_setup(max_trials_ends_the_sweep, reset),
		cmocka_unit_test_setup(latency_must_agree_from_smallest_to_largest, reset),
		cmocka_unit_test_setup(throughput_must_agree_too, reset),
		cmocka_unit_test_setup(empty_windows_never_agree, reset),
		cmocka_unit_test_setup(a_percentile_is_judged_instead_of_the_mean, reset),
		cmocka_unit_test_setup(count_windows_need_both_requests_and_time, reset),
		cmocka_unit_test_setup(warm_up_is_not_measured_and_leaves_no_backlog, reset),
		cmocka_unit_test_setup(a_constant_schedule_does_not_drift, reset),
		cmocka_unit_test_setup(poisson_gaps_are_exponential, reset),
		cmocka_unit_test_setup(latency_counts_from_when_a_request_was_due, reset),
		cmocka_unit_test_setup(the_warning_begins_above_one_percent_late, reset),
		cmocka_unit_test_setup(a_range_reaches_its_end_despite_rounding, reset),
		cmocka_unit_test_setup(a_climb_stops_at_the_threshold, reset),
		cmocka_unit_test_setup(binary_search_finds_every_boundary, reset),
		cmocka_unit_test_setup(binary_search_gets_past_rates_that_never_settle, reset),
		cmocka_unit_test_setup(a_level_that_ends_above_the_threshold_is_too_slow, reset),
		cmocka_unit_test_setup(an_overload_alone_is_no_stable_measurement, reset),
		cmocka_unit_test_setup(an_interruption_or_failure_keeps_what_was_measured, reset),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
