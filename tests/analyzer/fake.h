/* SPDX-License-Identifier: MIT */
/* A generator whose clock moves only when it is waited for, with one device that queues. */
#ifndef TESTS_FAKE_H
#define TESTS_FAKE_H

#include "umd/cli/bench/analyzer.h"

#define MS UINT64_C(1000000)
#define SECOND (1000 * MS)
#define FAKE_QUEUE 128
#define FAKE_LOG 20000

struct fake {
	struct generator generator;
	uint64_t now_ns;

	/* A request takes hardware_ms[the second in which it starts]; the last entry goes on. */
	double hardware_ms[12];
	uint64_t cpu_ns;	  /* follows the hardware */
	uint64_t stall_ns;	  /* is added to the hardware time of... */
	unsigned int stall_every; /* ...request 0 and every so many */
	uint64_t oversleep_ns;
	uint64_t stop_ns; /* if not 0, waiting gives @stop_event from then on */
	enum load_event stop_event;

	struct completion queue[FAKE_QUEUE];
	unsigned int reserved, sent, collected, most_in_flight;
	uint64_t idle_ns;
	uint64_t due_ns[FAKE_LOG];
};

void fake_init(struct fake *fake);

#endif
