// SPDX-License-Identifier: MIT
#include "umd/cli/bench/tally.h"

#include <math.h>

static unsigned int bucket_of(uint64_t ns)
{
	unsigned int shift = 63 - __builtin_clzll(ns | 1u << TALLY_BITS) - TALLY_BITS;

	return (shift << TALLY_BITS) + (unsigned int)(ns >> shift);
}

static uint64_t middle_of(unsigned int bucket)
{
	unsigned int shift = bucket >> TALLY_BITS ? (bucket >> TALLY_BITS) - 1 : 0;
	uint64_t first = (uint64_t)(bucket - (shift << TALLY_BITS)) << shift;

	return first + (UINT64_C(1) << shift) / 2;
}

/* Comes before the count grows. */
static void widen(struct tally *tally, uint64_t min_ns, uint64_t max_ns)
{
	if (!tally->count || min_ns < tally->min_ns)
		tally->min_ns = min_ns;
	if (max_ns > tally->max_ns)
		tally->max_ns = max_ns;
}

void tally_add(struct tally *tally, const struct completion *request)
{
	uint64_t latency = request->finished_ns - request->due_ns;
	uint64_t delay = request->sent_ns - request->due_ns;
	uint64_t known = delay + request->queue_ns + request->hardware_ns + request->cpu_ns;

	widen(tally, latency, latency);
	tally->count++;
	tally->late += delay > LATE_NS;
	tally->total_ns += (double)latency;
	tally->part_ns[PART_DELAY] += (double)delay;
	tally->part_ns[PART_QUEUE] += (double)request->queue_ns;
	tally->part_ns[PART_HARDWARE] += (double)request->hardware_ns;
	tally->part_ns[PART_CPU] += (double)request->cpu_ns;
	tally->part_ns[PART_OTHER] += (double)latency - (double)known;
	tally->per_device[request->device]++;
	tally->buckets[bucket_of(latency)]++;
}

void tally_merge(struct tally *tally, const struct tally *other)
{
	tally->duration_ns += other->duration_ns;
	if (!other->count)
		return;
	widen(tally, other->min_ns, other->max_ns);
	tally->count += other->count;
	tally->late += other->late;
	tally->total_ns += other->total_ns;
	for (unsigned int i = 0; i < NUM_PARTS; i++)
		tally->part_ns[i] += other->part_ns[i];
	for (unsigned int i = 0; i < BENCH_MAX_DEVICES; i++)
		tally->per_device[i] += other->per_device[i];
	for (unsigned int i = bucket_of(other->min_ns); i <= bucket_of(other->max_ns); i++)
		tally->buckets[i] += other->buckets[i];
}

double tally_throughput(const struct tally *tally)
{
	return tally->duration_ns ? (double)tally->count * 1e9 / (double)tally->duration_ns : 0;
}

double tally_mean(const struct tally *tally)
{
	return tally->count ? tally->total_ns / (double)tally->count : NAN;
}

double tally_percentile(const struct tally *tally, double percent)
{
	uint64_t rank = (uint64_t)ceil(percent * (double)tally->count / 100);
	unsigned int bucket = bucket_of(tally->min_ns);
	uint64_t seen = tally->buckets[bucket];

	if (!tally->count)
		return NAN;
	if (rank >= tally->count)
		return (double)tally->max_ns;
	while (seen < rank)
		seen += tally->buckets[++bucket];
	return fmin(fmax((double)middle_of(bucket), (double)tally->min_ns), (double)tally->max_ns);
}
