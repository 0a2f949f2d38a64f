// SPDX-License-Identifier: MIT
/* The names of the files that a run writes. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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

/* The files that the command touches, by their real paths. */
struct claims {
	struct claim {
		char *path;
		bool written;
	} * items;
	size_t count;
};

static void claim_read(struct claims *claims, const char *path)
{
	char *real = path ? realpath(path, NULL) : NULL;

	if (real)
		claims->items[claims->count++] = (struct claim){ real, false };
}

/* NULL, with errno set, if its folder is missing or closed to us. */
static char *resolve_new(const char *path)
{
	char *folder = cli_format("%s", path), *name, *real, *result = NULL;

	for (size_t end = strlen(folder); end > 1 && folder[end - 1] == '/'; end--)
		folder[end - 1] = 0;
	name = cli_format("%s", basename(folder));
	*basename(folder) = 0;
	real = realpath(*folder ? folder : ".", NULL);
	if (real && !access(real, W_OK))
		result = cli_format("%s/%s", real, name);
	free(real);
	free(name);
	free(folder);
	return result;
}

static int claim_written(struct claims *claims, const char *path, bool folder)
{
	struct stat status;
	char *real = NULL;

	if (stat(path, &status)) {
		if (errno == ENOENT)
			real = resolve_new(path);
	} else if (folder != S_ISDIR(status.st_mode)) {
		errno = folder ? ENOTDIR : EISDIR;
	} else if (!access(path, W_OK)) {
		if (!folder && !S_ISREG(status.st_mode))
			return 0; /* a pipe or a device loses nothing */
		real = realpath(path, NULL);
	}
	if (!real)
		return cli_error("%s: cannot write: %s", path, strerror(errno));
	claims->items[claims->count++] = (struct claim){ real, true };
	return 0;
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

static int by_path(const void *a, const void *b)
{
	return strcmp(((const struct claim *)a)->path, ((const struct claim *)b)->path);
}

static int find_conflict(struct claims *claims)
{
	qsort(claims->items, claims->count, sizeof(*claims->items), by_path);
	for (size_t i = 1; i < claims->count; i++) {
		const struct claim *a = &claims->items[i - 1], *b = &claims->items[i];

		if (by_path(a, b))
			continue;
		if (a->written && b->written)
			return cli_usage_error("%s would be written twice: put {n} in its name",
					       a->path);
		if (a->written || b->written)
			return cli_usage_error("%s would be both read and written", a->path);
	}
	return 0;
}

int destinations_check(const struct run *run)
{
	const struct run_options *options = &run->options;
	const char *const read[] = { options->loadable, options->labels, options->names };
	size_t written =
		run->inputs.num_runs * (run->inputs.num_tensors + run->num_outputs + 1) + 1;
	struct claims claims = {
		.items = cli_allocate(COUNT_OF(read) + run->inputs.num_paths + written,
				      sizeof(*claims.items)),
	};
	int status = options->registers ? claim_written(&claims, options->registers, false) : 0;

	for (size_t i = 0; i < COUNT_OF(read); i++)
		claim_read(&claims, read[i]);
	for (size_t i = 0; i < run->inputs.num_paths; i++)
		claim_read(&claims, run->inputs.paths[i]);
	status = status ?: claim_list(&claims, run, &options->outputs);
	status = status ?: claim_list(&claims, run, &options->input_dumps);
	status = status ?: claim_list(&claims, run, &options->layer_dumps);
	status = status ?: find_conflict(&claims);
	for (size_t i = 0; i < claims.count; i++)
		free(claims.items[i].path);
	free(claims.items);
	return status;
}
