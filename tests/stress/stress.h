/* SPDX-License-Identifier: MIT */
#ifndef STRESS_H
#define STRESS_H

#include <stdatomic.h>

/* In memory that the supervisor shares with its workers. */
struct tally {
	atomic_long right;
	atomic_long failed; /* because the hardware hung or was found broken */
	atomic_bool stop;
};

/* Runs jobs until told to stop. Exits with a failure on a wrong result or an unexpected error. */
_Noreturn void work(struct tally *tally, const char *name, unsigned int seed);

#endif
