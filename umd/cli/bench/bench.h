/* SPDX-License-Identifier: MIT */
/* `nvdla bench`. Functions that return int give 0, or report the error and give another value. */
#ifndef BENCH_BENCH_H
#define BENCH_BENCH_H

#include "umd/cli/bench/analyzer.h"
#include "umd/cli/bench/pool.h"
#include "umd/cli/cli.h"
#include "umd/cli/inputs.h"

/* Of the JSON and the CSV. */
#define BENCH_FORMAT_VERSION 1

enum bench_format {
	BENCH_TABLE,
	BENCH_CSV,
	BENCH_JSON,
};

struct bench_options {
	const char *loadable;
	const char *devices[BENCH_MAX_DEVICES];
	unsigned int num_devices;
	bool all_devices;
	struct inputs inputs;
	bool zero_input;

	struct load_plan plan;
	bool open_ended;	/* the range goes on until the threshold */
	uint32_t max_in_flight; /* for each device */

	enum bench_format format;
	const char *csv_path;
	bool verbose;
	bool answered; /* by --help or --version */
};

struct bench {
	struct bench_options options;
	struct nvdla_loadable *loadable;
	struct pool pool;
	struct analyzer analyzer;
	enum level_verdict outcome;
};

int bench_parse_options(struct bench_options *options, int argc, char **argv);

/* Completes and checks the plan, whose limits depend on the number of devices. */
int bench_fit_plan(struct bench_options *options, unsigned int num_devices);

/* Gives the pool its input tensors, from files or made up. */
int bench_make_inputs(struct bench *bench);

/* The table grows while the sweep runs, and warnings come as they arise. */
struct analyzer_observer bench_observer(struct bench *bench);
void bench_print_heading(const struct bench *bench);
void bench_print_conclusion(const struct bench *bench);
void bench_explain_instability(const struct bench *bench);

void bench_write_csv(const struct bench *bench, FILE *stream);
json_t *bench_to_json(const struct bench *bench);

const char *bench_verdict_word(enum level_verdict verdict);

/* NaN for what is not known. */
double bench_part_ns(const struct bench *bench, const struct level *level, enum latency_part part);

#endif
