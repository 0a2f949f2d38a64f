/* SPDX-License-Identifier: MIT */
/* The requests of one level: when each is due, and sending it then. */
#ifndef BENCH_TRAFFIC_H
#define BENCH_TRAFFIC_H

#include "umd/cli/bench/analyzer.h"

#define ENDLESS_TRAFFIC UINT64_MAX

struct traffic {
	struct generator *generator;
	enum load_kind kind;
	double rate;
	unsigned int capacity, in_flight;
	uint64_t unsent;
	uint64_t start_ns, due_ns;
	double gaps; /* from the start to due_ns, in mean gaps, so that no rounding adds up */
	unsigned short random[3];
};

/* Begins @count requests at @load. The first is due at once. */
enum load_event traffic_start(struct traffic *traffic, struct generator *generator,
			      const struct load_plan *plan, double load, uint64_t count);

/* Keeps the load up until a request finishes, or until @until_ns. */
enum load_event traffic_next(struct traffic *traffic, uint64_t until_ns,
			     struct completion *request);

/* Sends no more, and waits for those in flight. */
enum load_event traffic_stop(struct traffic *traffic);

#endif
