// SPDX-License-Identifier: MIT
/* The names of the files that a run writes. */
#include <stdlib.h>
#include <string.h>

#include "umd/cli/claims.h"
#include "umd/cli/run/run.h"

static char *expand(const struct run *run, const char *pattern, size_t index)
{
	size_t count;
	const char *const *paths = inputs_of_run(&run->inputs, index, &count);
	const char *name = basename(count ? paths[0] : run->options.loadable);
	const char *dot = strrchr(name, '.');
	int stem = (int)(dot && dot != name ? (size_t)(dot - name) : strlen(name));
	char *path = cli_format("%s", "");

	while (*pattern) {
		int plain = 1 + (int)strcspn(pattern + 1, "{");
		char *before = path;

		if (!strncmp(pattern, "{n}", 3)) {
			path = cli_format("%s%zu", before, index);
			pattern += 3;
		} else if (!strncmp(pattern, "{name}", 6)) {
			path = cli_format("%s%.*s", before, stem, name);
			pattern += 6;
		} else {
			path = cli_format("%s%.*s", before, plain, pattern);
			pattern += plain;
		}
		free(before);
	}
	return path;
}

char *destination_path(const struct run *run, const struct destinations *list, size_t index,
		       unsigned int tensor)
{
	if (list->count > list->per_run)
		return expand(run, list->patterns[index * list->per_run + tensor], index);
	return tensor < list->count ? expand(run, list->patterns[tensor], index) : NULL;
}

static int claim_list(struct claims *claims, const struct run *run, const struct destinations *list)
{
	size_t runs = run->inputs.num_runs;
	int status = 0;

	if (list->count > list->per_run && list->count != runs * list->per_run)
		return cli_usage_error("%s was given %zu times, but there %s %zu %s of %u",
				       list->option, list->count, runs == 1 ? "is" : "are", runs,
				       runs == 1 ? "run" : "runs", list->per_run);
	for (size_t i = 0; i < runs * list->per_run && !status; i++) {
		char *path = destination_path(run, list, i / list->per_run, i % list->per_run);

		if (path)
			status = claim_written(claims, path, list->folders);
		free(path);
	}
	return status;
}

int destinations_check(const struct run *run)
{
	const struct run_options *options = &run->options;
	const char *const read[] = { options->loadable, options->labels, options->names };
	struct claims claims = { 0 };
	int status = options->registers ? claim_written(&claims, options->registers, false) : 0;

	for (size_t i = 0; i < COUNT_OF(read); i++)
		claim_read(&claims, read[i]);
	for (size_t i = 0; i < run->inputs.num_paths; i++)
		claim_read(&claims, run->inputs.paths[i]);
	status = status ?: claim_list(&claims, run, &options->outputs);
	status = status ?: claim_list(&claims, run, &options->input_dumps);
	status = status ?: claim_list(&claims, run, &options->layer_dumps);
	status = status ?: claims_check(&claims, ": put {n} in its name");
	claims_free(&claims);
	return status;
}
