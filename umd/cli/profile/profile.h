/* SPDX-License-Identifier: MIT */
/* The parts of `nvdla profile`. Those that return int report errors and give the exit status. */
#ifndef CLI_PROFILE_H
#define CLI_PROFILE_H

#include "umd/cli/cli.h"
#include "umd/cli/inputs.h"
#include "umd/cli/names.h"
#include "umd/cli/session.h"

/* Options that an input file may give as well. */
enum choice_kind {
	CHOICE_EVENTS,
	CHOICE_METRICS,
	CHOICE_OPERATIONS,
	CHOICE_ENGINES,
	NUM_CHOICE_KINDS,
};

struct choice {
	enum choice_kind kind;
	const char *text;
};

enum profile_format {
	FORMAT_TABLE,
	FORMAT_CSV,
	FORMAT_JSON
};

/* The lists have room for every argument. */
struct profile_options {
	const char *loadable;
	const char *device;
	const char *names;
	const char *choice_file;
	const char *instruments;
	const char *trace, *html;
	struct choice *choices;
	const char **metric_files;
	const char **outputs;
	size_t num_choices, num_metric_files, num_outputs;
	enum profile_format format;
	uint32_t iterations, warmup;
	bool list, help;
};

struct profile {
	struct profile_options options;
	struct inputs inputs;
	struct session session;
	struct layer_names names;
	struct nvdla_measure measure;
};

int profile_parse_options(struct profile *profile, int argc, char **argv);

/* Fills the request's inputs from the files, or with zeros if none was given. */
int profile_load_inputs(struct profile *profile);

/* Times a load and an inference with the chosen instruments, and prints the statistics. */
int profile_benchmark(struct profile *profile);

/* Splits a list at commas and spaces, in place. NULL at its end. */
char *next_word(char **rest);

#endif
