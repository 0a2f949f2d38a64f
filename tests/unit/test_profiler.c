// SPDX-License-Identifier: MIT
/* The stage profiler's recording and its trace. */
#include <errno.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>
#include <jansson.h>

#include <nvdla/profiler.h>

#define WORKERS 4
#define ROUNDS 2000

static size_t recorded(void)
{
	const struct nvdla_profiler_event *events;

	return nvdla_profiler_events(&events, NULL);
}

static void nothing_is_recorded_while_it_is_off(void **state)
{
	size_t before = recorded();

	(void)state;
	assert_int_equal(nvdla_profiler_enable(0), 0);
	NVDLA_PROFILER_START("off");
	NVDLA_PROFILER_STOP("off");
	assert_int_equal(recorded(), before);
}

static void *work(void *argument)
{
	int index = *(int *)argument;

	for (int round = 0; round < ROUNDS; round++)
		NVDLA_PROFILER_DATA_INDEX("round", index, round);
	return NULL;
}

static void parallel_workers_lose_no_event(void **state)
{
	const struct nvdla_profiler_event *events;
	int indices[WORKERS], next[WORKERS] = { 0 };
	pthread_t threads[WORKERS];
	size_t first = recorded();

	(void)state;
	assert_int_equal(nvdla_profiler_enable(1), 0);
	for (int i = 0; i < WORKERS; i++) {
		indices[i] = i;
		assert_int_equal(pthread_create(&threads[i], NULL, work, &indices[i]), 0);
	}
	for (int i = 0; i < WORKERS; i++)
		pthread_join(threads[i], NULL);

	assert_int_equal(nvdla_profiler_events(&events, NULL) - first, WORKERS * ROUNDS);
	for (size_t i = first; i < recorded(); i++)
		assert_int_equal(events[i].value, next[events[i].index]++);
}

static void assert_entry(json_t *entries, size_t from_end, const char *name, const char *phase)
{
	json_t *entry = json_array_get(entries, json_array_size(entries) - from_end);

	assert_string_equal(json_string_value(json_object_get(entry, "name")), name);
	assert_string_equal(json_string_value(json_object_get(entry, "ph")), phase);
}

static void the_trace_is_json_whatever_the_names(void **state)
{
	const char *odd = "a \"b\"\\\n";
	char path[] = "/tmp/nvdla-trace-XXXXXX";
	json_t *trace, *entries;

	(void)state;
	assert_int_equal(close(mkstemp(path)), 0);
	assert_int_equal(nvdla_profiler_enable(1), 0);
	NVDLA_PROFILER_START(odd);
	NVDLA_PROFILER_STOP(odd);
	NVDLA_PROFILER_START_INDEX("worker", 3);
	NVDLA_PROFILER_DATA("0123456789012345678901234567890123\xc3\xa9", 5);
	NVDLA_PROFILER_SPAN("span", 1000, 3500);
	assert_int_equal(nvdla_profiler_write(path), 0);
	trace = json_load_file(path, 0, NULL);
	unlink(path);

	entries = json_object_get(trace, "traceEvents");
	assert_int_equal(json_array_size(entries), 1 + recorded() + 1);
	assert_entry(entries, 6, odd, "B");
	assert_entry(entries, 5, odd, "E");
	assert_entry(entries, 4, "worker[3]", "b");
	assert_entry(entries, 3, "0123456789012345678901234567890123", "C");
	assert_entry(entries, 1, "span", "e");
	assert_true(json_real_value(
			    json_object_get(json_array_get(entries, recorded() + 1), "ts")) == 3.5);
	json_decref(trace);

	assert_int_equal(nvdla_profiler_write("/nonexistent/trace.json"), -ENOENT);
}

static void events_beyond_the_limit_are_counted(void **state)
{
	const struct nvdla_profiler_event *events;
	size_t dropped;

	(void)state;
	assert_int_equal(nvdla_profiler_enable(1), 0);
	for (size_t i = recorded(); i < NVDLA_PROFILER_MAX_EVENTS + 7; i++)
		NVDLA_PROFILER_DATA("flood", 0);
	assert_int_equal(nvdla_profiler_events(&events, &dropped), NVDLA_PROFILER_MAX_EVENTS);
	assert_int_equal(dropped, 7);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(nothing_is_recorded_while_it_is_off),
		cmocka_unit_test(parallel_workers_lose_no_event),
		cmocka_unit_test(the_trace_is_json_whatever_the_names),
		cmocka_unit_test(events_beyond_the_limit_are_counted),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
