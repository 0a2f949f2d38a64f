// SPDX-License-Identifier: MIT
/* Which file goes where. input_file.c reads them. */
#include "umd/cli/inputs.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "umd/cli/cli.h"

void inputs_add(struct inputs *inputs, const char *path)
{
	size_t count = inputs->num_paths++;

	/* The list is full whenever its length is a power of two. */
	if (!(count & (count - 1))) {
		const char **grown = cli_allocate(2 * count, sizeof(*grown));

		if (count)
			memcpy(grown, inputs->paths, count * sizeof(*grown));
		free(inputs->paths);
		inputs->paths = grown;
	}
	inputs->paths[count] = path;
}

static int parse_list(const char *option, const char *text, struct per_channel *list)
{
	char *copy = cli_format("%s", text), *rest = copy;
	int status = 0;

	for (list->count = 0; rest && !status; list->count++) {
		if (list->count == MAX_IMAGE_CHANNELS)
			status = cli_usage_error("%s takes at most %d numbers", option,
						 MAX_IMAGE_CHANNELS);
		else
			status = cli_parse_real(option, strsep(&rest, ","),
						&list->values[list->count]);
	}
	free(copy);
	return status;
}

int inputs_option(struct inputs *inputs, char **argv, int option)
{
	struct conversion *conversion = &inputs->conversion;

	switch (option) {
	case 'i':
		inputs_add(inputs, optarg);
		return 0;
	case OPTION_MEAN:
		return parse_list("--mean", optarg, &conversion->mean);
	case OPTION_SCALE:
		return parse_list("--scale", optarg, &conversion->scale);
	case OPTION_ORDER:
		conversion->rgb = !strcasecmp(optarg, "rgb");
		if (!conversion->rgb && strcasecmp(optarg, "bgr") != 0)
			return cli_usage_error("--order takes rgb or bgr, not '%s'", optarg);
		return 0;
	case OPTION_RESIZE:
		if (conversion->resize == RESIZE_NONE)
			conversion->resize = RESIZE_STRETCH;
		return 0;
	case OPTION_CROP:
		conversion->resize = RESIZE_CROP;
		return 0;
	default:
		return cli_bad_option(argv, option);
	}
}

/* A pipe can only be read once, so it is never looked into here. */
static bool is_image_file(const char *path)
{
	uint8_t start[1024];
	struct stat status;
	size_t size;
	FILE *stream;

	if (file_has_suffix(path, ".bin") || stat(path, &status) || !S_ISREG(status.st_mode))
		return false;
	stream = fopen(path, "rbe");
	if (!stream)
		return false;
	size = fread(start, 1, sizeof(start), stream);
	fclose(stream);
	return image_recognise((struct bytes){ start, size });
}

static int plan_tensor(const struct inputs *inputs, unsigned int index, size_t *next)
{
	const struct nvdla_tensor *tensor =
		nvdla_loadable_get_tensor(inputs->loadable, NVDLA_INPUT, index);
	size_t left = inputs->num_paths - *next, needed = 1;

	if (!left)
		return cli_usage_error("no --input for input %u of %u, '%s' (%s " SHAPE_FORMAT ")",
				       index + 1, inputs->num_tensors, tensor->name,
				       tensor_type_name(tensor), SHAPE_ARGS(tensor_shape(tensor)));
	if (tensor->n > 1 && is_image_file(inputs->paths[*next]))
		needed = tensor->n;
	if (needed > left)
		return cli_error("%s: input '%s' is a batch of %zu images (" SHAPE_FORMAT
				 "), but it gets only %zu",
				 inputs->paths[*next], tensor->name, needed,
				 SHAPE_ARGS(tensor_shape(tensor)), left);
	*next += needed;
	return 0;
}

int inputs_plan(struct inputs *inputs, const struct nvdla_loadable *loadable)
{
	size_t next = 0, slot = 0;

	inputs->loadable = loadable;
	inputs->num_tensors = nvdla_loadable_get_info(loadable)->num_inputs;
	inputs->first_path = cli_allocate(inputs->num_paths + 1, sizeof(*inputs->first_path));
	if (inputs->num_paths && !inputs->num_tensors)
		return cli_error("%s: the network has no input to bind it to", inputs->paths[0]);
	for (size_t i = 0; i < inputs->num_paths; i++)
		if (access(inputs->paths[i], R_OK))
			return cli_error("%s: %s", inputs->paths[i], strerror(errno));
	do {
		for (unsigned int i = 0; i < inputs->num_tensors; i++) {
			int status = plan_tensor(inputs, i, &next);

			if (status)
				return status;
			inputs->first_path[++slot] = next;
		}
		inputs->num_runs++;
	} while (next < inputs->num_paths);
	return 0;
}

const char *const *inputs_of_run(const struct inputs *inputs, size_t run, size_t *count)
{
	const size_t *first = inputs->first_path + run * inputs->num_tensors;

	*count = first[inputs->num_tensors] - first[0];
	return *count ? inputs->paths + first[0] : NULL;
}

int inputs_load(struct inputs *inputs, size_t run, struct nvdla_request *request)
{
	for (unsigned int i = 0; i < inputs->num_tensors; i++) {
		void *data = nvdla_request_map(request, NVDLA_INPUT, i);

		if (!data)
			return cli_error("%s", nvdla_last_error());
		if (inputs_read(inputs, run, i, data))
			return 1;
	}
	return 0;
}

void inputs_free(struct inputs *inputs)
{
	free(inputs->first_path);
	free(inputs->paths);
}
