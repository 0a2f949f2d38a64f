/* SPDX-License-Identifier: MIT */
/*
 * The load analyzer's logic. It knows time and devices only through a struct generator, and
 * prints nothing.
 *
 *   window   a stretch of time, and the requests that finished in it
 *   level    one concurrency or request rate, held until its windows agree
 *   sweep    the levels of a range, in order or by bisection
 */
#ifndef BENCH_ANALYZER_H
#define BENCH_ANALYZER_H

#include <stdbool.h>

#include "umd/cli/bench/tally.h"

#define STABLE_WINDOWS 3
#define MAX_LEVELS 1000
#define NO_DEADLINE UINT64_MAX

enum load_event {
	LOAD_OK,
	LOAD_TIMED_OUT,
	LOAD_INTERRUPTED,
	LOAD_FAILED, /* the generator has said why */
};

/* A clock, and something that runs requests. */
struct generator {
	uint64_t (*now)(struct generator *generator);
	/* Prepares for @count requests in flight. None is in flight meanwhile. */
	enum load_event (*reserve)(struct generator *generator, unsigned int count);
	enum load_event (*send)(struct generator *generator, uint64_t due_ns);
	/* Fills @request with the next one to finish, unless the clock reaches @until_ns first. */
	enum load_event (*wait)(struct generator *generator, uint64_t until_ns,
				struct completion *request);
};

enum load_kind {
	LOAD_CONCURRENCY,
	LOAD_CONSTANT_RATE,
	LOAD_POISSON_RATE,
};

struct load_plan {
	enum load_kind kind;
	double start, end, step;
	bool binary_search;
	uint32_t max_in_flight; /* at a request rate */
	uint32_t warmup_requests;

	/* A window lasts @window_ns, and then until it has @window_requests. */
	uint64_t window_ns;
	uint32_t window_requests;
	uint32_t total_requests; /* if not 0: one window of so many, and no test of stability */
	uint32_t max_trials;
	double stability_percent;

	double percentile;   /* the latency that is judged; 0 for the mean */
	double threshold_ns; /* 0 for none */
};

enum level_verdict {
	LEVEL_STABLE,
	LEVEL_COUNTED,	/* it ran its total_requests */
	LEVEL_TOO_SLOW, /* not stable, but beyond the threshold in any case */
	LEVEL_UNSTABLE,
	LEVEL_INTERRUPTED,
	LEVEL_FAILED,
};

enum latency_figure {
	LATENCY_MEAN,
	LATENCY_MIN,
	LATENCY_P50,
	LATENCY_P90,
	LATENCY_P95,
	LATENCY_P99,
	LATENCY_MAX,
	NUM_LATENCIES,
};

/* The figures are those of the last STABLE_WINDOWS windows together. */
struct level {
	double load;
	enum level_verdict verdict;
	unsigned int windows;
	uint64_t duration_ns;
	uint64_t requests, late;
	uint64_t per_device[BENCH_MAX_DEVICES];
	double throughput;
	double latency_ns[NUM_LATENCIES];
	double judged_ns;
	double part_ns[NUM_PARTS]; /* means */
	/* How far the largest window is above the smallest, in percent. */
	double throughput_spread, latency_spread;
};

/* Each function may be NULL. The first is called often, with a window that is still open. */
struct analyzer_observer {
	void (*progress)(void *context, const struct level *level, const struct tally *window);
	void (*window)(void *context, const struct level *level, const struct tally *window);
	void (*level)(void *context, const struct level *level);
	void *context;
};

/* Large. The caller zeroes it and sets the first three members. */
struct analyzer {
	const struct load_plan *plan;
	struct generator *generator;
	struct analyzer_observer observer;

	/* In the order in which they were measured. */
	struct level levels[MAX_LEVELS];
	unsigned int num_levels;

	struct tally windows[STABLE_WINDOWS];
	struct tally merged;
};

/* Measures the plan's range. Returns LEVEL_STABLE for success, or the verdict that prevents it. */
enum level_verdict analyzer_sweep(struct analyzer *analyzer);

/* The highest load that was measured within the threshold, or NULL. */
const struct level *analyzer_best(const struct analyzer *analyzer);

/* Measures one level, whose load is set and whose other members are zero. */
void analyzer_measure(struct analyzer *analyzer, struct level *level);

/* The latency that stability and the threshold go by. */
double plan_judged_latency(const struct load_plan *plan, const struct tally *tally);

/* How many loads the range holds. A binary search measures only a few of them. */
uint64_t plan_count_loads(const struct load_plan *plan);

/* More than 1% of its requests were late. Only a request rate has a schedule to miss. */
bool level_missed_schedule(const struct load_plan *plan, const struct level *level);

#endif
