/* SPDX-License-Identifier: MIT */
/* The parts of `nvdla run`. Those that return int report their errors and give the exit status. */
#ifndef CLI_RUN_H
#define CLI_RUN_H

#include "umd/cli/cli.h"
#include "umd/cli/inputs.h"
#include "umd/cli/names.h"
#include "umd/cli/session.h"

/*
 * The values of an option that names what a run writes, up to @per_run of them. They serve every
 * run, with {n} and {name} filled in, unless there is one for each tensor of each run.
 */
struct destinations {
	const char *option;
	const char **patterns;
	size_t count;
	unsigned int per_run;
	bool folders;
};

struct run_options {
	const char *loadable;
	const char *device;
	const char *registers;
	const char *labels;
	const char *names;
	struct destinations outputs, input_dumps, layer_dumps;
	uint32_t top; /* 0 for the default */
	uint32_t repeat;
	double timeout;
	bool json, rawdump, quiet, help;
};

struct run_times {
	uint64_t count;
	double total, hardware, cpu; /* seconds */
};

struct run {
	struct run_options options;
	struct inputs inputs;
	struct session session;
	struct lines labels;
	struct layer_names names;
	unsigned int num_outputs;
	size_t index; /* which of the inputs' runs is under way */
	struct run_times times;
	bool warned_constant;
};

int run_parse_options(struct run *run, int argc, char **argv);

/* Refuses, before anything runs, files that cannot be written or that would replace others. */
int destinations_check(const struct run *run);

/* Where tensor @tensor of run @index goes, or NULL. The caller frees it. */
char *destination_path(const struct run *run, const struct destinations *list, size_t index,
		       unsigned int tensor);

/* Writes the current run's inputs or outputs, wherever the options ask for them. */
int save_tensors(const struct run *run, enum nvdla_direction direction);

/* Runs a layer at a time, and writes each. */
int save_layers(const struct run *run);

int report_check(const struct run *run);
void report_begin(const struct run *run);
int report_outputs(struct run *run);
void report_end(const struct run *run);

#endif
